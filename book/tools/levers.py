"""The sections of book/levers.md. Each asserts the reading that it gives the published runs."""

from scanlib.claims import mean_accuracy
from scanlib.store import Store
from scanlib.studies.curriculum.runs import Curriculum
from scanlib.studies.meta.experiments import AROUND, JUMP, LENGTH, METHODS, THRICE
from scanlib.studies.structure import analysis
from scanlib.studies.structure.experiments import RUNS
from scanlib.studies.vars.experiments import RECALL


def text(store: Store) -> str:
    return "\n\n".join(x(store) for x in (_order, _structure, _target, _episodes, _augmentation))


def _section(lever: str, task: str, notebook: str, told: str, bought: str, but: str) -> str:
    return (
        f"## {lever}\n\nTried on [{task}](../notebooks/{notebook}).\n\n"
        f"- **It is told** {told}\n- **It bought** {bought}\n- **But** {but}"
    )


def _order(store: Store) -> str:
    cells = [Curriculum(), Curriculum(order="interleaved")]
    cells += [Curriculum(mapping="polar", eta=eta) for eta in (0.1, 0)]
    blocks, shuffled, gated, ungated = (x.metrics["held out"] for _, x in store.results(cells))
    assert blocks > shuffled + 10 and abs(gated - ungated) < 5
    return _section(
        "Order",
        "five shapes in five colours",
        "exp10_curriculum",
        "which examples differ in one thing only, by showing them in a row.",
        f"{blocks:.0f}% of new cues with our gated network, against {shuffled:.0f}% from the same "
        "examples shuffled.",
        "our gating rule was made for the grid. On the polar mapping, blocks give "
        f"{gated:.0f}% with it and {ungated:.0f}% without.",
    )


def _structure(store: Store) -> str:
    networks, control = (
        analysis.learners(store.results(RUNS[kind])) for kind in ("network", "nearest scene")
    )
    r, low, _ = analysis.trend(networks, "generalization")
    assert low > 0 and abs(analysis.lead(networks, control, "generalization")[0]) < 0.05
    return _section(
        "Input structure",
        "ten miniature languages",
        "exp11_input_structure",
        "nothing beyond its examples. The language itself is more regular.",
        f"more systematic labels for new scenes: that score correlates with structure at {r:.2f}.",
        "copying the label of the nearest familiar scene does as well: "
        f"{control.generalization.mean():.2f} on average, against the networks' "
        f"{networks.generalization.mean():.2f}.",
    )


def _target(store: Store) -> str:
    means = {name: mean_accuracy(store.results(runs)) for name, runs in RECALL.items()}
    assert means["slot input only"] + 10 > means["full VARS"] > means["baseline"] + 10
    return _section(
        "Supervision target",
        "recalling a filler by its role",
        "exp12_vars",
        "the structure of every training example, and a random slot for each of its symbols.",
        f"{means['full VARS']:.0f}% on a new pair of role and filler, against the baseline's "
        f"{means['baseline']:.0f}%, in shorter runs than the authors'.",
        f"the random slots alone, with no target, give {means['slot input only']:.0f}%.",
    )


def _episodes(store: Store) -> str:
    own, none = _means(
        store, "Meta seq2seq, own training set", "Meta seq2seq's network, no episodes"
    )
    assert own[JUMP] > 90 > none[JUMP] and own[THRICE] < none[THRICE] + 10 and own[LENGTH] < 30
    return _section(
        "Episodes",
        "SCAN, with a compact meta seq2seq",
        "exp8_meta_seq2seq",
        "which words form a class and what each does. It gets invented members of the class, and "
        "a support set at test time.",
        f"{own[JUMP]:.1f}% on add-jump from that split's own training set, against "
        f"{none[JUMP]:.1f}% with no episodes.",
        f'it helps only with what the episodes vary. Long "thrice" gets {own[THRICE]:.0f}% with '
        f"them and {none[THRICE]:.0f}% without, and length gets {own[LENGTH]:.0f}%.",
    )


def _augmentation(store: Store) -> str:
    plain, swaps, geca = _means(store, "Plain", "Swapped words", "GECA")
    assert min(swaps[JUMP], geca[JUMP], geca[AROUND]) > 50 > max(plain[JUMP], plain[AROUND])
    assert all(METHODS["GECA"][split] == METHODS["Plain"][split] for split in (LENGTH, THRICE))
    return _section(
        "Augmentation",
        "SCAN, with the paper's `top-jump`",
        "exp9_augmentation",
        "the same class and actions, for swapped words. GECA is told only that fragments which "
        "share one context share all.",
        f"{swaps[JUMP]:.1f}% on add-jump by swapping verbs, and {geca[JUMP]:.1f}% by GECA, "
        f"against {plain[JUMP]:.1f}% with neither.",
        'the pairs that they add are largely test pairs. For length and long "thrice", GECA '
        "finds none to add.",
    )


def _means(store: Store, *methods: str) -> list[dict[str, float]]:
    """For each method, its mean test accuracy on each split."""
    return [
        {split: mean_accuracy(store.results(runs)) for split, runs in METHODS[method].items()}
        for method in methods
    ]

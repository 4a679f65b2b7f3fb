"""The sections of book/levers.md. Each asserts the reading that it gives the published runs."""

from scanlib.claims import mean_accuracy
from scanlib.storage.store import Store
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
    cells += [Curriculum(eta=0, sigma=0.1, alpha=0.2)]
    scores = (record.metrics["held out"] for _, record in store.results(cells))
    blocks, shuffled, gated, ungated, retuned = scores
    assert retuned > blocks > shuffled + 10 and abs(gated - ungated) < 5
    return _section(
        "Order",
        "five shapes in five colours",
        "exp10_curriculum",
        "which examples differ in one thing only, by showing them in a row.",
        f"{blocks:.0f}% of new cues with our gated network, against {shuffled:.0f}% from the same "
        "examples shuffled.",
        "we made the gating for the grid, and chose its settings by a pilot. On the polar mapping, "
        f"blocks give {gated:.0f}% with it and {ungated:.0f}% without. And with other settings, a "
        f"network with no gating gets {retuned:.0f}% on the grid.",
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
        f"by the end of those runs the random slots alone give {means['slot input only']:.0f}%. "
        "Nine runs of each are too few to say what the target adds.",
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
        f"{none[JUMP]:.1f}% with no episodes and no memory.",
        f'long "thrice", which the episodes do not anticipate, gets {own[THRICE]:.0f}% with them '
        f"and {none[THRICE]:.0f}% without. And length gets only {own[LENGTH]:.0f}%, although its "
        "episodes practise for it.",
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
        'both only recombine what training has. For length and long "thrice", GECA finds no pair '
        "to add.",
    )


def _means(store: Store, *methods: str) -> list[dict[str, float]]:
    """For each method, its mean test accuracy on each split."""
    return [
        {split: mean_accuracy(store.results(runs)) for split, runs in METHODS[method].items()}
        for method in methods
    ]

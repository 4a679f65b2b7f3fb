"""What every notebook shares: its parameters, the reader's own run, and how it shows results."""

import ast
import io
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import Image, display
from matplotlib.figure import Figure

from scanbook import catalog, labels, plots, scorecard, tables
from scanbook.claims import Conclusion, Row
from scanbook.shortening import shortened
from scanlib.bench import listing
from scanlib.errors import ScanlibError, check_choice, suggestion, whole_number
from scanlib.files import csv_bytes, write_atomically
from scanlib.runs import progress, sweep, workers
from scanlib.runs.learners import METHOD, method_of
from scanlib.runs.records import Record
from scanlib.runs.run import Run
from scanlib.runs.store import Result, Store
from scanlib.settings import PRESETS, Protocol
from scanlib.splits import Split

COMMON = ("rerun", "seed", "jobs", "output_dir")
SETTINGS = ("cell", "layers", "hidden", "attention", "dropout", "learning_rate")


class Chapter:
    """Checks a notebook's parameters, before anything is trained.

    Of its further ones, `own` choose the reader's one run, and `views` choose what is shown.
    """

    def __init__(
        self,
        name: str,
        *,
        rerun: str,
        seed: int,
        jobs: int | None,
        output_dir: str | None,
        trials: int | None = None,
        own: Sequence[str] = (),
        views: Sequence[str] = (),
    ) -> None:
        known = [*COMMON, *own, *views]
        if trials is not None:
            known.insert(len(COMMON), "trials")
        for given in _injected_names():
            if rerun == "all" and name in catalog.EXPERIMENTS and given in ("seed", *own):
                raise ScanlibError(
                    f"rerun=all trains the chapter's own runs, so {given!r} would have no effect. "
                    "Leave it out, or use rerun=one."
                )
            if given not in known:
                raise ScanlibError(
                    f"This notebook has no parameter {given!r}.{suggestion(given, known)} "
                    f"Its parameters: {', '.join(known)}."
                )
        # `-p rerun None` reaches us as Python's None.
        self.name, self.rerun = name, "none" if rerun is None else rerun
        check_choice("rerun", self.rerun, ("one", "none", "all"))
        if not isinstance(output_dir, str | Path | None):
            raise ScanlibError(f"output_dir must be a folder's name, not {output_dir!r}.")
        self.seed = whole_number("seed", seed, least=0)
        self.trials = None if trials is None else whole_number("trials", trials, least=1)
        self.jobs = workers.job_count(jobs)
        self.local, self.published = Store(output_dir), Store.published()
        self.local.check_writable()
        self.figures = self.local.folder / "figures" / name
        self._store: Store | None = None
        self._of_the_paper = name in catalog.OF_THE_PAPER
        self._shortened = False  # whether a test has cut the reader's run short
        self._yours = ""  # the label of that run

    check_choice, whole_number = staticmethod(check_choice), staticmethod(whole_number)

    def check_model(self, model: object, *stand_ins: str) -> None:
        check_choice("model", model, [*stand_ins, *PRESETS])

    def store(self) -> Store:
        """The runs to draw: the published ones, or with rerun="all" the reader's, trained now."""
        if self.rerun != "all":
            self._store = self.published
            return self._store
        declared = catalog.runs_of([self.name])
        twins = {
            run: sweep.with_usable_engine(self._shorten(_with_trials(run, self.trials)))
            for run in declared
        }
        runs = list(twins.values())
        forecast = progress.forecast(list(sweep.plan(runs, self.local).values()), self.jobs)
        print(f"Every figure below is drawn from {len(runs)} runs of your own{self._sweep_note()}.")
        print(forecast, flush=True)
        sweep.run_all(runs, out=self.local.folder, jobs=self.jobs)
        self._store = _Reruns(self.local.folder, twins)
        return self._store

    def announce(self, run: Run) -> Run:
        """With rerun="one", say what is about to be trained, and how long that should take.

        Returns the run as it is, unless a test wants it shortened.
        """
        run = self._shorten(run)
        if self.rerun == "one":
            usable = sweep.with_usable_engine(run)
            print(f"Training {self._label(usable.specification(), usable)}.")
            if usable.engine == "compiled":
                print("The first run on a machine also compiles the trainer.", flush=True)
            print(progress.forecast([run.kind.estimate(usable)], self.jobs), flush=True)
        return run

    @staticmethod
    def offline(wanted: Any, stand_in: str = "miniscan") -> Any:
        """This split or model, unless a test runs the notebook, which must download nothing."""
        return stand_in if _max_steps() else wanted

    def plan(
        self, split: Split, model: Any, protocol: Protocol | None = None, quietly: bool = False
    ) -> tuple[Split, Any, Protocol]:
        """The same for what a cell is about to give to `scanlib.train`."""
        run = sweep.run_for(split, model, seed=self.seed, protocol=protocol)
        run = self._shorten(run) if quietly else self.announce(run)
        split = run.load_split() if self._shortened else split
        return split, method_of(run) if run.kind == METHOD else model, run.protocol

    def report(self, record: Record, run: Run | None = None) -> None:
        """Say what was trained, and how it did. A later study's record needs its run as well."""
        self._yours = self._label(record.specification, run)
        if record.folder.is_relative_to(self.local.folder):  # on stderr, which the book leaves out
            progress.say(f"It took {record.seconds:.0f} s, and is in {record.folder}")
        print(f"The run {record.status}: {self._yours}.")
        metrics = record.metrics
        if "train_accuracy" in metrics:
            print(f"Training accuracy: {metrics['train_accuracy']:.2%}")
        if "test_total" in metrics:
            counts = f"{metrics['test_correct']:,} of {metrics['test_total']:,}"
            print(f"Test accuracy: {metrics['test_accuracy']:.2%} ({counts}){self._paper(record)}")
        for remark in listing.remarks(record):
            print(f"Note: {remark}.")

    def row(self, record: Record) -> pd.DataFrame:
        """The reader's seq2seq run as a table, to draw among the published ones."""
        return labels.row(record, self._shortened)

    def forecast(self, split: Split, model: Any, protocol: Protocol, times: int) -> str:
        run = sweep.run_for(split, model, protocol=protocol)
        return progress.forecast([run.kind.estimate(run)] * times, self.jobs)

    def show(self, name: str, figure: Figure, numbers: pd.DataFrame) -> None:
        """Display a figure, and save it with its numbers under `output_dir`."""
        if note := self._note(name):
            plots.footnote(figure, note)
        picture = io.BytesIO()
        figure.savefig(picture, format="png")
        write_atomically(self.figures / f"{name}.png", picture.getvalue())
        write_atomically(self.figures / f"{name}.csv", csv_bytes(numbers))
        display(Image(picture.getvalue(), retina=True), metadata={"figure": name})

    def show_curve(self, record: Record, xlabel: str = "Trials") -> None:
        """The learning curve of the run that was last reported, if it has one."""
        if record.curve:
            points = pd.DataFrame(record.curve)
            self.show(
                "curve", plots.one_curve(points, xlabel), points.assign(**tables.origin(record))
            )

    def say(self, text: str, holds: object, folded: str = "") -> None:
        """Show prose with results in it, if the reading that it gives them holds.

        `folded` is the title of a note that opens on a tap.
        """
        if self.check(text, holds):
            display(_Prose(_fold(folded, text) if folded else text))

    def check(self, text: str, holds: object) -> bool:
        """A false sentence about the published runs is an error. A reader's own runs may differ."""
        if not holds and self.rerun != "all":
            raise AssertionError(f"The published runs do not support this: {text}")
        if not holds:
            display(_Prose(f"**Your runs do not support this reading:** {text}"))
        return bool(holds)

    def check_conclusions(self, text: str) -> None:
        """The text is true only if each of the chapter's conclusions holds."""
        claims = [x for x in catalog.claims_of(self.name) if isinstance(x, Conclusion)]
        verdicts = {claim.score(self._store or self.store()).verdict for claim in claims}
        self.check(text, verdicts == {"holds"})

    def table(self, frame: pd.DataFrame) -> None:
        display(_Prose(tables.markdown(frame)))

    def show_claims(self, only_conclusions: bool = False) -> None:
        """This chapter's claims, scored. All but those that differ or fail are folded."""
        claims = catalog.claims_of(self.name)
        claims = [x for x in claims if isinstance(x, Conclusion) or not only_conclusions]
        rows = scorecard.score_claims(self._store or self.store(), claims)

        def as_table(some: list[Row]) -> str:
            table = scorecard.table(some)
            return tables.markdown(table.drop(columns="Source") if self._of_the_paper else table)

        if apart := scorecard.apart(rows):
            display(_Prose(as_table(apart)))
        if rest := [row for row in rows if row not in apart]:
            title = f"{'The others' if apart else 'Every claim'} ({scorecard.tally(rest)})"
            display(_Prose(_fold(title, as_table(rest))))

    def _shorten(self, run: Run) -> Run:
        if steps := _max_steps():
            self._shortened = True
            return shortened(run, steps)
        return run

    def _label(self, specification: labels.Specification, run: Run | None) -> str:
        if "protocol" in specification:
            return labels.of_seq2seq(specification, self._shortened)
        if run is None or run.kind == METHOD:
            return labels.of_method(specification, self._shortened)
        published = catalog.EXPERIMENTS.get(self.name, [])
        return labels.of_later_study(run, published, self._shortened)

    def _paper(self, record: Record) -> str:
        if record.kind == "seq2seq" and (
            figure := labels.paper_figure(record.specification, self._shortened)
        ):
            return f"; {figure}"
        return "; the paper has no figure for this" if self._of_the_paper else ""

    def _sweep_note(self) -> str:
        """How the runs of rerun="all" stand to the published ones, in brackets."""
        if self._shortened:
            return f" ({labels.SHORTENED})"
        return f" ({Protocol(self.trials).label})" if self.trials else ""

    def _note(self, name: str) -> str:
        """What stands under a figure that is not of the published runs alone."""
        if self.rerun == "all":
            return f"Your own training{self._sweep_note()}"
        if name == "fresh":
            return f"Your own training: {self._yours}"
        return self._yours if name == "curve" else ""


@dataclass(frozen=True, repr=False)
class _Prose:
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return self.text


class _Reruns(Store):
    """Answers for each declared run with the reader's own, which may be shorter."""

    def __init__(self, folder: Path, twins: dict[Run, Run]) -> None:
        super().__init__(folder)
        self.twins = twins

    def results(self, runs: Iterable[Any]) -> list[Result]:
        return super().results(self.twins[run] for run in runs if run in self.twins)


def _fold(title: str, text: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{text}\n\n</details>"


def _with_trials(run: Run, trials: int | None) -> Run:
    """A notebook's `trials` applies where the run's protocol has not chosen another number."""
    if hasattr(run.settings, "of"):
        of = _with_trials(run.settings.of, trials)
        return replace(run, settings=replace(run.settings, of=of))
    if trials and run.engine and run.protocol.trials == Protocol.trials:
        return replace(run, protocol=replace(run.protocol, trials=trials))
    return run


def _max_steps() -> int | None:
    """Tests set SCANLIB_MAX_STEPS to cut training short."""
    if limit := os.environ.get("SCANLIB_MAX_STEPS"):
        return whole_number("SCANLIB_MAX_STEPS", int(limit) if limit.isdigit() else limit, least=1)
    return None


def _injected_names() -> list[str]:
    """What papermill's injected cell assigns. papermill itself only warns of unknown names."""
    shell = get_ipython()
    cells = [x for x in shell.user_ns["In"] if x.startswith("# Parameters\n")] if shell else []
    nodes = (node for cell in cells[-1:] for node in ast.parse(cell).body)
    return [ast.unparse(node.targets[0]) for node in nodes if isinstance(node, ast.Assign)]

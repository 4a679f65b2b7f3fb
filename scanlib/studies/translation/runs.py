"""A translation run: a seq2seq run on a corpus, and then BLEU and the probes."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from scanlib.errors import ScanlibError, at_least, check_choice
from scanlib.machinery.runs import ENGINES, SAMPLE, Run, specify
from scanlib.scoring import Prediction, read_predictions
from scanlib.settings import Architecture, Protocol, preset
from scanlib.splits import Split
from scanlib.storage.records import PREDICTIONS, WEIGHTS, Draft, OnProgress, Record
from scanlib.studies.translation import probes
from scanlib.studies.translation.corpus import TATOEBA_DIGEST, Corpus, load_corpus


@dataclass(frozen=True)
class Translation:
    """One network, trained on a corpus and on `copies` of "I am daxy".

    The seed also draws the test pairs, so runs that differ only in copies share them.
    """

    kind: ClassVar[str] = "translation"
    revision: ClassVar[int] = Run.revision

    corpus: str | Corpus = "tatoeba"
    model: str | Architecture = "translation"
    _: KW_ONLY
    copies: int = 0
    seed: int = 0
    protocol: Protocol = Protocol()  # noqa: RUF009
    engine: str = "compiled"

    def __post_init__(self) -> None:
        if self.corpus != "tatoeba" and not isinstance(self.corpus, Corpus):
            object.__setattr__(self, "corpus", load_corpus(self.corpus))
        if not isinstance(self.model, Architecture):
            object.__setattr__(self, "model", preset(self.model))
        check_choice("engine", self.engine, ENGINES)
        if self.protocol.needs_torch:
            raise ScanlibError("A translation run takes no batches, validation share or device.")
        at_least(self, copies=0, most=100_000)
        at_least(self, seed=0)

    def __str__(self) -> str:
        words = [self.corpus_name, str(self.model), f"{self.copies} copies", f"seed {self.seed}"]
        return ", ".join(words + self.protocol.departures + ["torch"] * (self.engine == "torch"))

    @property
    def corpus_name(self) -> str:
        return self.corpus if isinstance(self.corpus, str) else self.corpus.name

    def load_corpus(self) -> Corpus:
        return load_corpus(self.corpus) if isinstance(self.corpus, str) else self.corpus

    def load_split(self) -> Split:
        """The run's lines in sorted order, which is also the order of its predictions."""
        split = self.load_corpus().split(self.seed)
        train = [*split.train, *[probes.NEW_PAIR] * self.copies]
        return Split(split.name, sorted(train), sorted(split.test))

    def shortened(self, steps: int) -> "Translation":
        corpus = self.load_corpus()
        sample = Corpus(corpus.name, corpus.pairs[:: len(corpus.pairs) // SAMPLE + 1])
        return replace(self, corpus=sample, protocol=self.protocol.shortened(steps))

    def specification(self, defaults: bool = True) -> dict[str, Any]:
        digest = TATOEBA_DIGEST if isinstance(self.corpus, str) else self.corpus.digest
        data = {"name": self.corpus_name, "digest": digest, "copies": self.copies}
        return specify(self, data, defaults)

    def recount(self, record: Record) -> dict[str, Any]:
        run = self._seq2seq()
        found = measure(run.load_split(), read_predictions(record.file(PREDICTIONS)))
        del found["bleu_signature"]  # which names a version
        return run.recount(record) | found

    def estimate(self) -> float:
        return self._seq2seq().estimate()

    def execute(self, folder: Path, on_progress: OnProgress) -> Draft:
        from scanlib.machinery.processor import one_thread
        from scanlib.network import Network

        run = self._seq2seq()
        outcome = run.execute(folder, on_progress)
        with one_thread():
            answers = Network.load(folder / WEIGHTS).predict_all(probes.PROBES)
        found = measure(run.load_split(), read_predictions(folder / PREDICTIONS))
        found["probes"] = {x: y.actions for x, y in zip(probes.PROBES, answers, strict=True)}
        return outcome._replace(metrics=outcome.metrics | found)

    def _seq2seq(self) -> Run:
        split = self.load_split()
        return Run(split, self.model, seed=self.seed, protocol=self.protocol, engine=self.engine)


def measure(split: Split, predictions: Sequence[Prediction]) -> dict[str, Any]:
    """BLEU on all test pairs and on those whose English is new, and what training showed."""
    from sacrebleu import BLEU

    bleu = BLEU(tokenize="none", force=True)  # preparation has split the words already
    seen = {line.command for line in split.train}
    every = [(x.actions, line) for x, line in zip(predictions, split.test, strict=True)]
    unseen = [(output, line) for output, line in every if line.command not in seen]

    def score(items: list[tuple[str, Any]]) -> float:
        outputs, references = [x for x, _ in items], [line.actions for _, line in items]
        return round(float(bleu.corpus_score(outputs, [references]).score), 4)

    return {
        "bleu": score(every),
        "unseen_bleu": score(unseen) if unseen else None,
        "unseen_total": len(unseen),
        "bleu_signature": str(bleu.get_signature()),
        "exposure": probes.exposure(split.train),
    }

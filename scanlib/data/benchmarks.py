"""The splits that no rule defines, and so come from other people's files."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from scanlib.data import examples, geoquery, text
from scanlib.data.downloads import HOST, Download
from scanlib.pairs import Pair

Parts = tuple[Sequence[Pair], Sequence[Pair], Sequence[str] | None]  # train, test, categories


class Benchmark(NamedTuple):
    files: Sequence[Download]
    read: Callable[[Path, Path], Parts]
    digest: str  # of the split, so that its runs can be found without the files
    credit: str  # with the licence
    longest: int  # actions in an answer, as its authors describe it


def _official(train: Path, test: Path) -> Parts:
    first, second = (examples.official_pairs(x, _lines(x)) for x in (train, test))
    return first, second, None


def cogs_lines(path: Path) -> tuple[list[Pair], list[str]]:
    """With the case of each."""
    rows = [line.split("\t") for line in _lines(path)]
    return [Pair(x, y) for x, y, _ in rows], [case for *_, case in rows]


def _cogs(train: Path, test: Path) -> Parts:
    return cogs_lines(train)[0], *cogs_lines(test)


def _geoquery(corpus: Path, split: Path) -> Parts:
    pairs, rows = geoquery.read_corpus(corpus), json.loads(split.read_bytes())
    return [pairs[n] for n in rows["train"]], [pairs[n] for n in rows["test"]], None


def _lines(path: Path) -> list[str]:
    return text.lines_of(path, text.read_bytes(path))


_KINDS = {
    "SCAN": (_official, "Lake & Baroni (2018), BSD 3-clause; MCD: Keysers et al. (2020)", 48),
    "COGS": (_cogs, "Kim & Linzen (2020), MIT", 480),
    "variable-free": (_cogs, "Kim & Linzen (2020), as in Wu, Manning & Potts (2023), MIT", 144),
    "GeoQuery": (_geoquery, "Zelle & Mooney (1996), GPL 2.0; Shaw et al. (2021), Apache 2.0", 58),
}


def _declared(name: str, kind: str, digest: str, *files: str) -> tuple[str, Benchmark]:
    """A line of benchmarks.tsv. Each file has its place here, its address, and its checksum."""
    read, credit, longest = _KINDS[kind]
    downloads = [Download(x, f"{HOST}/{y}", z) for x, y, z in (files[:3], files[3:])]
    return name, Benchmark(downloads, read, digest, credit, longest)


_, *_ROWS = Path(__file__).with_name("benchmarks.tsv").read_text("utf-8").splitlines()
BENCHMARKS = dict(_declared(*row.split("\t")) for row in _ROWS)

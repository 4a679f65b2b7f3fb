"""A page with the whole source of each chapter's model and of its training loop."""

from collections.abc import Iterator
from pathlib import Path

from sphinx.application import Sphinx

ROOT = Path(__file__).parents[2]
STUDIES, METHODS = "book/scanbook/studies", "scanlib/methods"
NETWORKS = "cnn transformer syntactic_attention lexicon neural trainer"

SOURCES = {
    "the_paper": ("scanlib", "model training"),
    "exp8_meta_seq2seq": (f"{STUDIES}/meta", "model training"),
    "exp10_curriculum": (f"{STUDIES}/curriculum", "networks runs"),
    "exp11_input_structure": (f"{STUDIES}/structure", "network"),
    "exp12_vars": (f"{STUDIES}/vars", "recall odd_one_out training"),
    "exp13_symbol_correctness": (f"{STUDIES}/symbols", "training"),
    "exp14_leaderboard": (METHODS, NETWORKS),
    "exp15_rules": (METHODS, "rules compression extraction nqg"),
    "exp17_beyond_scan": (METHODS, NETWORKS),
    "exp18_pretrained": (METHODS, "t5 trainer prompted"),
    "exp19_people": (f"{STUDIES}/mlc", "network rows episodes training muon"),
}


def page_of(chapter: str) -> str:
    """A chapter that is not listed trains the paper's networks."""
    return f"_code/{chapter if chapter in SOURCES else 'the_paper'}"


def pages(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    for chapter, (folder, names) in SOURCES.items():
        parts = ["<h1>Model and loop</h1>"]
        for path in (f"{folder}/{name}.py" for name in names.split()):
            code = (ROOT / path).read_text("utf-8")
            parts += [f"<h2>{path}</h2>", app.builder.highlighter.highlight_block(code, "python")]
        yield page_of(chapter), {"title": "Model and loop", "body": "\n".join(parts)}, "page.html"

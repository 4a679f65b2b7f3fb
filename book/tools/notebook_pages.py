"""The notebooks are in plain Markdown, so that they read well anywhere. This makes them pages."""

import json
from itertools import pairwise
from pathlib import Path

import source_pages
from docutils import nodes
from sphinx.application import Sphinx


def _attach_captions(app: Sphinx, page: str, source: list[str]) -> None:
    """A cell tagged "caption" becomes that of the figure above it, with a link to its numbers."""
    if not page.startswith("notebooks/"):
        return
    notebook = json.loads(source[0])
    for above, cell in pairwise(list(notebook["cells"])):
        if "caption" in cell["metadata"].get("tags", []):
            notebook["cells"].remove(cell)
            text = " ".join("".join(cell["source"]).strip("*").split())
            for output in above["outputs"]:
                if name := output.get("metadata", {}).get("figure"):
                    numbers = f"/book/numbers/{Path(page).name}/{name}.csv"
                    caption = f"{text} {{download}}`Its numbers (CSV) <{numbers}>`"
                    above["metadata"]["mystnb"]["figure"] = {"caption": caption}
    source[0] = json.dumps(notebook)


def _add_links(app: Sphinx, page: str, source: list[str]) -> None:
    """Under a chapter's title: what a reader needs to run it, or to read its code."""
    if not page.startswith("notebooks/"):
        return
    notebook = json.loads(source[0])
    title, *rest = notebook["cells"][0]["source"]
    code = f'<a href="../{source_pages.page_of(Path(page).name)}.html">Model and loop</a>'
    links = ["[Install](/book/manual/installing.md)", code, "[Glossary](/book/glossary.md)"]
    notebook["cells"][0]["source"] = [title, f"\n{' · '.join(links)}\n", *rest]
    for cell in notebook["cells"]:
        if "parameters" in cell["metadata"].get("tags", []):
            prompts = {f"code_prompt_{x}": f"{x.title()} the parameters" for x in ("show", "hide")}
            cell["metadata"]["mystnb"] = prompts
    source[0] = json.dumps(notebook)


def _box_asides(app: Sphinx, page: nodes.document) -> None:
    """A quotation that opens in bold becomes a box with that title."""
    for quote in list(page.findall(nodes.block_quote)):
        opening = [x for x in quote[0].children if x.astext()]
        if app.env.docname.startswith("notebooks/") and isinstance(opening[0], nodes.strong):
            quote[0].remove(opening[0])
            title = nodes.title(text=opening[0].astext().removesuffix("."))
            quote.replace_self(nodes.admonition("", title, *quote.children, classes=["warning"]))


def _fold_side_questions(app: Sphinx, page: nodes.document) -> None:
    """A section whose title begins so shows only its first paragraph, until it is opened."""
    for section in page.findall(nodes.section):
        if section[0].astext().startswith("A side question:"):
            section.insert(
                2, nodes.raw("", "<details><summary>The evidence</summary>", format="html")
            )
            section.append(nodes.raw("", "</details>", format="html"))


def connect(app: Sphinx) -> None:
    app.connect("source-read", _attach_captions)
    app.connect("source-read", _add_links)
    app.connect("html-collect-pages", source_pages.pages)
    app.connect("doctree-read", _box_asides)
    app.connect("doctree-read", _fold_side_questions)

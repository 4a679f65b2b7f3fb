"""How a reader of the site gets the source: an archive, and links if the repository has an address.

The address comes from SCANLIB_REPOSITORY, which the Pages workflow sets.
"""

import os
import zipfile
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell
from sphinx.application import Sphinx
from sphinx.config import Config

from scanbook.copies import standalone
from scanlib.runs.provenance import provenance

ROOT = Path(__file__).parents[2]
ARCHIVE = "_build/source/scanlib.zip"
BRANCH, COLAB_BRANCH = "main", "colab"

SOURCE = """.binder .ci .gitattributes .github .gitignore CHANGELOG.md CITATION.cff LICENSE Makefile
    README.md _config.yml _toc.yml benchmarks book conftest.py constraints.txt
    environment.yml hatch_build.py notebooks pyproject.toml
    results/local/.gitkeep results/published scanlib tests"""
LEFT_OUT = {"__pycache__", ".ipynb_checkpoints", ".locks", ".partial", "COMMIT"}

INSTALL = """\
# Where scanlib is missing, as on Colab, this installs it.
from importlib.util import find_spec

if find_spec("scanlib") is None:
    %pip install --quiet "scanlib @ git+{address}@{revision}\""""

ADVICE = """\
*This notebook needs scanlib. Download its source from the page "Install" of the book that this
came from, and in that folder run `python -m pip install ".[lab]"`.*"""


def address() -> str:
    return os.environ.get("SCANLIB_REPOSITORY", "").rstrip("/").removesuffix(".git")


def source_files() -> list[Path]:
    """Listed by name and not by git, since the book may be built from the archive itself."""
    found = (x for name in SOURCE.split() for x in (ROOT / name, *(ROOT / name).rglob("*")))
    return sorted(x for x in found if x.is_file() and not LEFT_OUT & {*x.relative_to(ROOT).parts})


def write_archive(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
        for file in source_files():
            packed = file.suffix in (".png", ".safetensors", ".xz")
            method = zipfile.ZIP_STORED if packed else zipfile.ZIP_DEFLATED
            archive.write(file, "scanlib" / file.relative_to(ROOT), method)
        if commit := provenance()["commit"]:
            archive.writestr("scanlib/scanlib/COMMIT", f"{commit}\n")


def installing_copy(notebook: Path) -> nbformat.NotebookNode:
    """The notebook, after a cell that installs scanlib or, with no address, says how to."""
    home = f"{address()}/blob/{BRANCH}" if address() else None
    copy = nbformat.reads(standalone(notebook, home).decode(), 4)
    revision = (provenance()["commit"] or BRANCH).removesuffix("-dirty")
    source = INSTALL.format(address=address(), revision=revision)
    first = new_code_cell(source) if address() else new_markdown_cell(ADVICE)
    copy.cells.insert(0, nbformat.from_dict(first | {"id": "install"}))
    return copy


def _configure(app: Sphinx, config: Config) -> None:
    write_archive(ROOT / ARCHIVE)
    if address():
        launch = {"binderhub_url": "https://mybinder.org", "notebook_interface": "jupyterlab"}
        if address().startswith("https://github.com/"):  # Colab knows no other host
            launch["colab_url"] = "https://colab.research.google.com"
        config.html_theme_options |= {
            "repository_url": address(),
            "repository_branch": BRANCH,
            "use_repository_button": True,
            "launch_buttons": launch,
        }


def _offer_source(app: Sphinx, page: str, source: list[str]) -> None:
    """Fills in the `<!-- source -->` of a page."""
    size = (ROOT / ARCHIVE).stat().st_size / 10**6
    text = f"{{download}}`Download the source </{ARCHIVE}>` ({size:.0f} MB) and unpack it"
    if address():
        text += f", or clone [the repository]({address()}):\n\n```text\ngit clone {address()}\n```"
    else:
        text += "."
    source[0] = source[0].replace("<!-- source -->", text)


def _lead_colab_to_its_branch(app: Sphinx, _: str, __: str, context: Any, ___: object) -> None:
    for group in context.get("header_buttons", []):
        for button in group.get("buttons", []):
            if button.get("text") == "Colab":
                button["url"] = button["url"].replace(f"/blob/{BRANCH}/", f"/blob/{COLAB_BRANCH}/")


def _replace_downloads(app: Sphinx, error: Exception | None) -> None:
    """A notebook that is downloaded from its page has no repository around it."""
    for path in Path(app.outdir).glob("_sources/notebooks/*.ipynb"):
        nbformat.write(installing_copy(ROOT / "notebooks" / path.name), path)


def connect(app: Sphinx) -> None:
    app.connect("config-inited", _configure)
    app.connect("source-read", _offer_source)
    app.connect("html-page-context", _lead_colab_to_its_branch, priority=900)
    app.connect("build-finished", _replace_downloads)

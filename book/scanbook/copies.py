"""Copies of the book's notebooks, which work away from the repository."""

import json
import posixpath
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from scanlib import files
from scanlib.errors import ScanlibError, check_choice

DIAGRAM = re.compile(r"!\[([^\]]+)\]\(\.\./book/[^)]+\)")
LINK = re.compile(r"\[([^\]]+)\]\((\.\./book/[^)]+|\w+\.ipynb)(#[^)]*)?\)")


def standalone(notebook: Path, address: str | None = None, beside: Collection[str] = ()) -> bytes:
    """The notebook, with its links to the book led to `address`, or else removed.

    Those to the notebooks that lie `beside` it stay as they are.
    """

    def led(link: re.Match[str]) -> str:
        if link[2] in beside:
            return link[0]
        path = posixpath.normpath(f"notebooks/{link[2]}")
        return f"[{link[1]}]({address}/{path})" if address else link[1]

    content = json.loads(notebook.read_text("utf-8"))
    content["metadata"].pop("jupytext", None)  # its script stays behind
    for cell in content["cells"]:
        text = "".join(cell["source"]).replace("papermill notebooks/", "papermill ")
        text = DIAGRAM.sub(r"*The book has a diagram here. \1*", text)
        cell["source"] = LINK.sub(led, text).splitlines(keepends=True)
        for shown in (output.get("data", {}) for output in cell.get("outputs", [])):
            if "text/markdown" in shown:
                shown["text/markdown"] = LINK.sub(led, "".join(shown["text/markdown"]))
    return f"{json.dumps(content, indent=1, ensure_ascii=False)}\n".encode()


def write_notebooks(folder: Path, names: Sequence[str] = ()) -> list[Path]:
    """Write these, or all, unless that would replace a notebook that the reader has changed."""
    known = {path.stem: path for path in sorted(files.bundled("notebooks").glob("*.ipynb"))}
    names = [name.removesuffix(".ipynb") for name in names] or [*known]
    for name in names:
        check_choice("notebook", name, known)
    beside = [known[name].name for name in names]
    copies = {folder / known[x].name: standalone(known[x], beside=beside) for x in names}
    for path, content in copies.items():
        if path.exists() and path.read_bytes() != content:
            raise ScanlibError(f"{path} exists, and differs from ours. Choose another folder.")
    for path, content in copies.items():
        files.write_atomically(path, content)
    with files.writing(folder):  # papermill does not make the folder of its output
        (folder / "results" / "local").mkdir(parents=True, exist_ok=True)
    return list(copies)

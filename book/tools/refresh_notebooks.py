"""Execute each notebook's script into its .ipynb.

python book/tools/refresh_notebooks.py [NAME ...]
"""

import os
import sys
from pathlib import Path

import jupytext
import nbformat
from nbclient import NotebookClient

from scanlib.book.chapter import UNSUPPORTED

FOLDER = Path(__file__).parents[2] / "notebooks"


def unsupported(notebook: nbformat.NotebookNode) -> list[str]:
    """The sentences whose assertions failed."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    texts = (output.get("data", {}).get("text/markdown", "") for output in outputs)
    return [text for text in texts if text.startswith(UNSUPPORTED)]


def refresh(script: Path) -> None:
    notebook = jupytext.read(script)
    where = {"metadata": {"path": str(FOLDER)}}
    NotebookClient(notebook, timeout=600, record_timing=False, resources=where).execute()
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"  # random ids would change every cell in every commit
        if "fresh" in cell.metadata.get("tags", []):
            cell.outputs = []  # a shortened run is no result
    nbformat.write(notebook, script.with_suffix(".ipynb"))
    if sentences := unsupported(notebook):
        sys.exit("\n\n".join(sentences))


if __name__ == "__main__":
    os.environ.setdefault("SCANLIB_MAX_STEPS", "5")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    for script in [FOLDER / f"{x}.py" for x in sys.argv[1:]] or sorted(FOLDER.glob("*.py")):
        print(f"Executing {script.name}", flush=True)
        refresh(script)

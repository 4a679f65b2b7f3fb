"""The package's shape, and the package as it is installed away from the repository."""

import ast
import graphlib
import json
import os
import site
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

import scanlib

PACKAGE = Path(scanlib.__file__).parent

BOOK = Path(__file__).parents[1] / "book" / "scanbook"

# A module imports only from its own row or the rows above, as the manual's architecture page says.
ROWS = [
    "errors files plugins grammar pairs vocabulary draws settings scoring statistics interfaces",
    "renaming miniscan",
    "data splits tensor_files runs.provenance runs.records runs.predictions runs.run",
    "model decoding network representations training trainers compiled experiment",
    "methods",
    "runs",
    "bench",
    "__init__ __main__ cli",
]
ROW_OF = {name: n for n, row in enumerate(ROWS) for name in row.split()}

COMPARING = (
    "beyond",
    "leaderboard",
    "levers",
    "people",
    "pretrained",
    "rules",
)  # the studies that may draw on others


def imports_of(path):
    """Each dotted name that a module imports, wherever in its text it does so."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            yield from (prefix + x.name for x in node.names)


def import_graph(folder, package="scanlib"):
    paths = {
        ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): path
        for path in folder.rglob("*.py")
    }
    graph = {name: set() for name in paths}
    for importer, path in paths.items():
        for top, *parts in (name.split(".") for name in imports_of(path)):
            names = (".".join(parts[:n]) for n in range(len(parts), 0, -1))
            if top == package:
                graph[importer].add(next((x for x in names if x in paths), "__init__"))
    return graph


def test_imports_flow_one_way_with_no_circle():
    def row(name):
        return ROW_OF[name if name in ROW_OF else name.partition(".")[0]]

    graph = import_graph(PACKAGE)
    assert "experiment" in graph["runs.networks"]  # which is imported inside a function
    graphlib.TopologicalSorter(graph).prepare()
    assert [(x, y) for x in graph for y in graph[x] if row(y) > row(x)] == []

    graph = import_graph(BOOK, "scanbook")
    graphlib.TopologicalSorter(graph).prepare()
    for importer, imported in ((x.split("."), y.split(".")) for x in graph for y in graph[x]):
        if imported[0] == importer[0] == "studies" and importer[1] not in COMPARING:
            assert imported[1] in (importer[1], "stacked", "entry"), (importer, imported)


def test_the_library_neither_imports_nor_names_the_book_s_package():
    assert [x.name for x in PACKAGE.rglob("*.py") if "scanbook" in x.read_text("utf-8")] == []


def test_the_library_works_with_the_book_s_package_absent(tmp_path):
    program = """
        import sys
        sys.modules["scanbook"] = None
        import scanlib, scanlib.cli
        scanlib.add_run({"jump twice": "JUMP JUMP"}, "addprim_jump", "mine", subset=True)
        table = scanlib.compare("mine", "addprim_jump")
        print(sorted({*table.source}), len(scanlib.leaderboard()) > 70, "torch" in sys.modules)
        scanlib.cli.main(["verify", "--runs", "results/local"])
    """
    command = [sys.executable, "-c", textwrap.dedent(program)]
    first, second, *_ = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert first == "['scanlib', 'yours'] True False"
    assert second.startswith("Recounted 1 runs") and second.endswith("0 failures.")


def test_a_circle_inside_a_function_is_seen(tmp_path):
    (tmp_path / "a.py").write_text("from scanlib.b import f")
    (tmp_path / "b.py").write_text("def f():\n    from scanlib import a")
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(import_graph(tmp_path)).prepare()


def test_the_grammar_the_scorer_and_the_scorecard_load_neither_torch_nor_numba():
    program = (
        "import sys, scanlib.cli, scanbook.scorecard, scanbook.plots;"
        "scanlib.score(['I_JUMP'], test=[('jump', scanlib.interpret('jump'))]); scanlib.list_runs;"
        "print({'torch', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_every_public_name_exists_and_is_in_the_manual():
    manual = (Path(__file__).parents[1] / "book/manual/api.md").read_text("utf-8")
    for name in scanlib.__all__:
        assert getattr(scanlib, name)
        assert f"scanlib.{name}" in manual


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(clone, tmp_path, source, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)

    def run(*command, cwd=tmp_path, status=0):
        done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout if status == 0 else done.stderr

    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in ["init"], ["add", "."], [*author, "commit", "-m", "Test"]:
        run("git", *step, cwd=clone)
    commit = run("git", "rev-parse", "HEAD", cwd=clone).strip()
    requirement = f"git+{clone.as_uri()}"
    if source == "wheel":  # made from the source distribution, which has no history
        run(sys.executable, "-m", "build", "--outdir", tmp_path, clone)
        (requirement,) = tmp_path.glob("*.whl")

    # A new environment that borrows our dependencies, but not our editable scanlib.
    home = {"base": str(tmp_path / "env"), "platbase": str(tmp_path / "env")}
    run(sys.executable, "-m", "venv", "--without-pip", home["base"])
    packages, scripts = (Path(sysconfig.get_path(x, "venv", home)) for x in ("purelib", "scripts"))
    python = scripts / ("python.exe" if os.name == "nt" else "python")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", requirement)
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()), "utf-8")
    assert run(python, "-c", "import scanlib; print(scanlib.__file__)").startswith(str(packages))

    command = scripts / "scanlib"
    run(command, "export", "addprim_turn_left", "data")
    scoring = "score data/test.txt --column OUT --split addprim_turn_left --json"
    scored = run(command, *scoring.split())
    assert json.loads(scored)["correct"] == 1208
    engine = "compiled" if source == "wheel" else "torch"  # compiling once is enough
    options = f"--train data/test.txt --test data/test.txt --model top-length --engine {engine}"
    trained = json.loads(run(command, "train", *options.split(), "--trials", 20, "--json"))
    assert Path(trained["weights"]).is_relative_to(tmp_path.resolve() / "results" / "local")
    assert scanlib.Record.read(trained["folder"]).provenance["commit"] == commit

    verdicts = {row["verdict"] for row in json.loads(run(command, "scorecard", "--json"))}
    assert "matches" in verdicts and "not run" not in verdicts
    assert "inside a clone" in run(command, "publish", status=2)
    protocol = "scanlib.Protocol(trials=2, batch_size=2)"  # which needs no compiling
    table = f"scanlib.compare('top-length', 'addprim_turn_left', [0], protocol={protocol})"
    assert "'scanlib'" in run(python, "-c", f"import scanlib; print(list({table}.source))")

    run(command, "notebooks", "lab")
    if source == "git":  # on the PyTorch trainer, since compiling once is enough
        monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    name = "exp2_addjump"
    monkeypatch.setenv("SCANLIB_MAX_STEPS", "5")
    paths = f"{name}.ipynb", "results/local/out.ipynb"
    run(python, "-m", "papermill", *paths, cwd=tmp_path / "lab")
    figures = tmp_path / "lab" / "results" / "local" / "figures" / name
    assert (figures / "accuracy.png").is_file()
    assert commit in (figures / "fresh.csv").read_text("utf-8")

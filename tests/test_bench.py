"""Outside predictions, one's stored runs, and the table for a paper."""

import json
import math
import shutil
import subprocess
from itertools import pairwise

import pytest
from scipy import stats
from test_cli import scanlib as command  # noqa: F401

import scanlib
from scanbook import catalog
from scanlib import ScanlibError, Split
from scanlib.runs.store import Store
from scanlib.runs.sweep import run_for

TEST = [(f"w{n}", f"W{n}") for n in (3, 1, 2, 0)]  # not in sorted order
SPLIT = Split("mine", [("w", "W")], TEST)


def answers(right):
    return {x: y if n < right else "W" for n, (x, y) in enumerate(TEST)}


def test_outside_predictions_become_a_run(tmp_path):
    record = scanlib.add_run(answers(1), SPLIT, name="m", seed=2, settings={"t": 0.5}, out=tmp_path)
    (row,) = scanlib.list_runs(tmp_path).to_dict("records")
    assert [row[x] for x in ("id", "split", "model", "seed", "settings", "scores")] == [
        *(record.id, "mine", "m", 2, {"t": 0.5}, {"test_accuracy": 0.25})
    ]
    assert scanlib.score(record, SPLIT).items.to_numpy().tolist()[:2] == [
        ["w3", "W3", "W3", None],
        ["w1", "W1", "W", "other"],
    ]
    assert "w3" not in (record.folder / "record.json").read_text("utf-8")


def test_other_predictions_never_replace_a_run_unasked_nor_pass_for_it(tmp_path):
    first = scanlib.add_run(answers(1), SPLIT, "m", out=tmp_path)
    assert scanlib.add_run(answers(1), SPLIT, "m", out=tmp_path) == first
    with pytest.raises(ScanlibError, match="holds other predictions"):
        scanlib.add_run(answers(2), SPLIT, "m", out=tmp_path)
    assert Store(tmp_path).records() == [first]
    forced = scanlib.add_run(answers(2), SPLIT, "m", out=tmp_path, force=True)
    assert (forced.id, forced.metrics["test_correct"]) == (first.id, 2)


def test_a_subset_must_be_stated_and_is_labelled_wherever_it_shows(tmp_path):
    some = {"w0": "W", "w3": "W3"}
    with pytest.raises(ScanlibError, match="give --subset"):
        scanlib.add_run(some, SPLIT, "m", out=tmp_path)
    with pytest.raises(ScanlibError, match="with its command"):
        scanlib.score(["W3"], SPLIT, subset=True)
    record = scanlib.add_run(some, SPLIT, "m", out=tmp_path, subset=True)
    result = scanlib.score(record, SPLIT)
    assert result == scanlib.score(some, SPLIT, subset=True)
    assert (result.correct, result.total, result.subset_of) == (1, 2, 4)
    assert result.items.command.tolist() == ["w3", "w0"]

    scanlib.add_run(answers(3), SPLIT, "m", out=tmp_path)
    table = scanlib.compare("m", SPLIT, out=tmp_path)
    assert dict(zip(table.model, table["mean"], strict=True)) == {"m": 75, "m (subset: 2 of 4)": 50}
    drawn = str(table.draw().axes[0].get_yticklabels())
    listed = str(scanlib.list_runs(tmp_path).split.tolist())
    for shown in str(result), result._repr_html_(), table.latex(), drawn, listed, repr(record):
        assert "subset" in shown


@pytest.mark.parametrize(
    "run", [run_for("random_p80", seed=3), run_for("length", "top-length")], ids=str
)
def test_a_stored_run_scores_as_its_record_says_in_any_order(run):
    record, split = Store.published().find(run), run.load_split()
    for given in None, run.split_name, Split(split.name, split.train, split.test[::-1]):
        assert scanlib.score(record, given).correct == record.metrics["test_correct"]
    with pytest.raises(ScanlibError, match="not its lines"):
        scanlib.score(record, scanlib.load_split("random_p80"))


def test_a_score_shows_each_kind_of_error_with_users_text_as_text():
    test = [("<b>a</b>", "A B"), ("b", "A B"), ("c", "A")]
    shown = scanlib.score(["A", "B A", "A"], test=test)._repr_html_()
    assert "stopped early" in shown and "wrong order" in shown and "1 of 3" in shown
    assert "&lt;b&gt;a" in shown and "<b>" not in shown


def test_the_command_line_stores_and_lists(command, tmp_path):  # noqa: F811
    SPLIT.export(tmp_path)
    (tmp_path / "out.txt").write_text("W3\nW\nW\nW\n", "utf-8")
    scoring, out = ["score", tmp_path / "out.txt", "--test", tmp_path / "test.txt"], tmp_path / "r"
    saving = ["--save-as", "=m", "--seed", 4, "--setting", "n=64", "--setting", "s=a", "--out", out]
    saved = json.loads(command(*scoring, *saving, "--json").out)
    (row,) = json.loads(command("runs", "--runs", out, "--json").out)
    assert [row[x] for x in ("id", "model", "seed", "test_accuracy")] == [
        saved["id"],
        "=m",
        4,
        0.25,
    ]
    assert "25.00% n=64, s=a" in command("runs", "--runs", out).out
    assert "1 of 4" in command("score", saved["folder"], "--test", tmp_path / "test.txt").out
    assert scanlib.compare("=m", SPLIT, out=out)["mean"].tolist() == [25]  # it has those test lines
    assert "go with --save-as" in command(*scoring, "--out", out, status=2).err
    assert "no folder" in command("runs", "--runs", tmp_path / "nowhere", status=2).err


def test_every_kind_of_run_is_listed_and_a_damaged_one_is_named(tmp_path):
    kinds = {x.kind: x for x in Store.published().records()}
    for record in kinds.values():
        last = shutil.copytree(record.folder, tmp_path / record.folder.name)
    assert scanlib.list_runs(tmp_path).kind.nunique() == len(kinds) > 10
    (last / "record.json").write_text("{", "utf-8")
    with pytest.warns(UserWarning, match=last.name):
        assert len(scanlib.list_runs(tmp_path)) == len(kinds) - 1


@pytest.fixture
def added(tmp_path):
    for name, rights in {"a_b": [0, 1, 2], "c & d": [2, 3, 3, 3]}.items():
        for seed, right in enumerate(rights):
            scanlib.add_run(answers(right), SPLIT, name, seed, out=tmp_path)
    return tmp_path


def test_intervals_and_tests_are_student_s_and_welch_s(added):
    table = scanlib.compare(["a_b", "c & d"], SPLIT, baseline="c & d", out=added)
    first, second = table.to_dict("records")
    assert (first["mean"], first["difference"], second["runs"]) == (25, -43.75, 4)
    assert (first["low"], first["high"]) == (0, pytest.approx(25 + 4.3027 * 25 / 3**0.5, abs=0.01))
    expected = stats.ttest_ind([0, 25, 50], [50, 75, 75, 75], equal_var=False).pvalue
    assert first["p"] == pytest.approx(expected) and math.isnan(second["p"])


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        ("a-b", {}, "Did you mean 'a_b'"),
        ("a_b", {"baseline": "c"}, "baseline 'c' is no model"),
        ("a_b", {"protocol": scanlib.Protocol(5)}, "no effect"),
        ("a_b", {"splits": "length"}, "no run of 'a_b' on length"),
        ([], {}, "Give a model"),
    ],
)
def test_a_wrong_comparison_is_refused(added, models, options, message):
    with pytest.raises(ScanlibError, match=message):
        scanlib.compare(models, **{"splits": SPLIT, "out": added} | options)


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    out, splits = tmp_path_factory.mktemp("runs"), ["addprim_jump", "template_around_right"]
    for split in splits:
        some = dict(scanlib.load_split(split).test[:3]) | {scanlib.load_split(split).test[0][0]: ""}
        scanlib.add_run(some, split, r"[50%] $x_1^ \ & <y>", out=out, subset=True)
    return scanlib.compare(r"[50%] $x_1^ \ & <y>", splits, variants=True, out=out)


def test_the_table_has_every_run_of_the_book_and_every_figure_s_source(wide):
    def is_on_these(record):
        name = (record.specification.get("data") or {"name": ""})["name"]
        split, _, change = name.partition("+")
        if "subset" in record.specification:  # a chat model's, on a sample of the test
            return False
        return split in {*wide.split} and change not in ("parse", "blanks")  # which change the test

    ours = wide[wide.source == "scanlib"]
    assert {*ours.ids.explode()} == {x.id for x in Store.published().records() if is_on_these(x)}
    published = wide[wide.source.isin(["paper", "literature"])]
    assert published.citation.str.contains(r"\(20\d\d\)").all()
    assert sorted(published[published.model.str.startswith("CNN")]["mean"]) == [8.7, 56.7, 69.2]
    assert {"mcd1", "mcd2", "mcd3"} < {figure.split for figure in catalog.FIGURES}


def test_latex_keeps_small_numbers_and_escapes_names(wide, tmp_path):
    chosen = wide.query("source == 'yours' or model in ['overall-best', 'Meta seq2seq']")
    text = chosen.latex(tmp_path / "table.tex")
    assert text == (tmp_path / "table.tex").read_text("utf-8")
    assert r"overall-best & $0.03 \pm 0.01$ (5) & " in text and "$99.95$" in text
    assert r"\textsuperscript{1} & $66.7$ (1) & -- \\" in text  # no run on the second split
    assert r"{[}50\%] \$x\_1\textasciicircum{} \textbackslash{} \&" in text
    assert "nan" not in text.lower() and r"Lake \& Baroni (2018)" in text
    chosen.draw(tmp_path / "table.pdf")
    assert (tmp_path / "table.pdf").read_bytes().startswith(b"%PDF")


def test_by_default_a_table_has_the_leaderboard_s_rows_and_its_figure_fits_a_page(tmp_path):
    splits, board = ["addprim_jump", "template_around_right", "length"], scanlib.leaderboard()
    for split in splits:
        scanlib.add_run(
            dict(scanlib.load_split(split).test[:3]), split, "m", out=tmp_path, subset=True
        )
    table = scanlib.compare("m", splits, out=tmp_path)
    theirs = table[table.source != "yours"].set_index(["model", "split"])["mean"]
    expected = board[board.split.isin(splits)].set_index(["method", "split"])["mean"]
    assert theirs.to_dict() == pytest.approx(expected.to_dict())
    assert r"\caption{A \emph{b}}\label{tab:c}" in table.latex(caption=r"A \emph{b}", label="tab:c")

    figure = table.draw()
    figure.draw_without_rendering()
    assert (figure.get_size_inches() < (7, 5)).all()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_yticklabels()]
    assert len(boxes) == 3 + 12 and not any(x.overlaps(y) for x, y in pairwise(boxes))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_with_no_package(wide, tmp_path):
    wide[~wide.model.str.contains("dropout")].latex(tmp_path / "table.tex")
    document = r"\documentclass{article}\begin{document}\input{table.tex}\end{document}"
    subprocess.run(["pdflatex", "-halt-on-error", document], cwd=tmp_path, check=True)
    assert any(tmp_path.glob("*.pdf"))


def test_splits_of_one_name_and_a_baseline_that_is_no_row(added):
    other = Split("mine", [("v", "V")], [("w", "W")])
    scanlib.add_run(["W"], other, "a_b", out=added)
    with pytest.warns(UserWarning, match="no row 'a_b .k=9.' to test against"):
        table = scanlib.compare("a_b", [SPLIT, other], baseline="a_b (k=9)", out=added)
    assert table.split.tolist() == ["mine", "mine (2)"]


def test_a_split_as_a_frame():
    frame = Split("x", [("a", "A")] * 2, [("b", "B")]).to_frame()
    assert frame.to_dict("list") == {
        "command": ["a", "a", "b"],
        "actions": ["A", "A", "B"],
        "part": ["train", "train", "test"],
    }


def test_divergence_worked_out_on_paper():
    # Words: (jump ⅓, and ⅓, run ⅓) against (jump 1). Clauses: (jump ½, run ½) against (jump 1).
    found = Split("x", [("jump and run", "I_JUMP I_RUN")], [("jump", "I_JUMP")]).divergence()
    assert (found.atom, found.compound) == pytest.approx((1 - (1 / 3) ** 0.5, 1 - 0.5**0.1))
    assert "scanlib's own" in found.definition and "clauses" in found.definition
    other = Split("x", [("a b", "X")], [("b a", "X")]).divergence()
    assert other[:2] == pytest.approx((0, 1)) and "neighbouring" in other.definition

"""The built book in headless Chromium, served under a sub-path as GitHub Pages serves it."""

import os
import re
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, takewhile
from operator import eq
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pytest
from playwright.sync_api import expect, sync_playwright

import scanlib
from scanbook.claims import median_run
from scanbook.studies.scan import experiments, pictures
from scanlib import miniscan
from scanlib.runs.store import Store

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
BUILT = ROOT / "_build" / "html"
PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text("utf-8"))
PHONE = {"width": 360, "height": 740}
LEAKS = re.compile(r"Warning:|Traceback|\d%\|| at 0x|<Figure|<Axes|/tmp/|/home/|\{cite|<!--")


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site():
    if not (BUILT / "index.html").is_file():
        pytest.skip("needs the built book: make book")
    handler = partial(Quiet, directory=BUILT.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{BUILT.name}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("SCANLIB_CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("needs chromium on the PATH, or SCANLIB_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, site):
    """A phone's tab. The test fails if it logs an error, or asks for anything off the site."""
    tab, faults = browser.new_page(viewport=PHONE), []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", lambda x: x.type == "error" and faults.append(f"{x.text} {x.location}"))

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    tab.route(lambda url: not url.startswith((site, BUILT.as_uri())), refuse)
    yield tab
    tab.close()
    assert faults == []


# The words of these elements that run over two lines.
BROKEN_WORDS = """cells => cells.flatMap(cell => {
  const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), broken = [];
  while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
    const range = new Range();
    range.setStart(texts.currentNode, word.index);
    range.setEnd(texts.currentNode, word.index + word[0].length);
    if (new Set([...range.getClientRects()].map(box => box.top)).size > 1) broken.push(word[0]);
  }
  return broken;
})"""


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_and_fits_a_phone(page, site, name):
    page.goto(f"{site}{name}.html")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert LEAKS.findall(page.inner_text("article")) == []
    images = page.locator("article img").evaluate_all("x => x.map(i => [i.naturalWidth, i.alt])")
    assert all(width > 0 and " " in alt for width, alt in images)
    broken = page.locator("article td").evaluate_all(BROKEN_WORDS)
    assert broken == []
    for link in set(page.locator("a[href]").evaluate_all("x => x.map(a => a.href)")):
        if link.startswith("http://127.0.0.1"):
            address, anchor = urldefrag(link)
            target = BUILT / unquote(address.removeprefix(site).partition("?")[0])
            assert target.is_file(), link
            assert not anchor or f'id="{anchor}"' in target.read_text("utf-8"), link


def test_a_chapter_shows_its_experiment_and_links_each_figure_to_its_numbers(page, site):
    page.goto(f"{site}notebooks/exp2_addjump.html")
    text = page.inner_text("article")
    assert "scanlib.train(" in text and "Test accuracy:" in text and "chapter." not in text
    expect(page.locator("article summary")).to_contain_text(["parameters", "others", "Solution"])
    verdicts = page.locator("td.claims-verdict:visible").all_inner_texts()
    assert {verdict.strip() for verdict in verdicts} == {"differs", "fails"}
    links = page.locator("figure figcaption a[download]")
    expect(links).to_have_count(page.locator("article img").count())
    for link in links.evaluate_all("x => x.map(a => a.href)"):
        assert page.request.get(link).text().splitlines()[0].endswith(",id,commit")


@pytest.mark.parametrize("name", [x for x in PAGES if x.startswith("notebooks/exp")])
def test_a_chapter_s_answer_is_within_two_screens_and_its_code_one_tap_away(page, site, name):
    page.goto(f"{site}{name}.html")
    figure = page.locator("article figure img").first.bounding_box()
    assert figure["y"] + figure["height"] <= 2 * PHONE["height"]
    expect(page.get_by_role("link", name="Install", exact=True).last).to_be_in_viewport()
    page.get_by_role("link", name="Model and loop").click()
    expect(page.locator("article")).to_contain_text(re.compile(r"def (run_trials|train|learn)\("))


def test_a_wide_table_shows_that_it_scrolls_until_its_end_is_in_view(page, site):
    page.goto(f"{site}notebooks/exp9_augmentation.html")
    box = page.locator(".pst-scrollable-table-container", has_text="It is given")
    expect(box).not_to_have_css("mask-image", "none")
    assert box.locator("td.wordy").first.bounding_box()["width"] >= 100
    box.evaluate("box => box.scrollTo(box.scrollWidth, 0)")
    expect(box).to_have_css("mask-image", "none")


def test_a_side_question_shows_its_evidence_on_a_tap(page, site):
    page.goto(f"{site}notebooks/exp4_composed_jump.html")
    section = page.locator("section[id^=a-side-question]")
    expect(section.locator("p").first).to_be_visible()
    expect(section.locator("img")).to_be_hidden()
    section.locator("summary").click()
    expect(section.locator("img")).to_be_visible()


def test_the_install_page_opens_with_the_source(page, site):
    page.goto(f"{site}book/manual/installing.html")
    link = page.locator("article a[download]").first.evaluate("a => a.href")
    with zipfile.ZipFile(BUILT / unquote(link.removeprefix(site))) as archive:
        assert archive.read("scanlib/Makefile") == (ROOT / "Makefile").read_bytes()


def test_with_an_address_a_page_links_to_the_repository_and_its_launchers(clone):
    """Builds two pages, with an address that only this test has. Nothing is fetched from it."""
    toc = (
        "format: jb-book\nroot: book/manual/installing\nchapters:\n- file: notebooks/exp3_length\n"
    )
    (clone / "_toc.yml").write_text(toc, "utf-8")
    with (clone / "book/tools/explorer_data.py").open("a", encoding="utf-8") as module:
        module.write("\nrefresh = lambda: None\n")  # neither page needs the explorer's data
    build = [Path(sys.executable).with_name("jupyter-book"), "build", "--quiet", "."]
    address = {"SCANLIB_REPOSITORY": "https://github.com/OWNER/NAME"}
    subprocess.run(build, cwd=clone, env=os.environ | address, check=True, capture_output=True)
    built = clone / "_build" / "html"
    chapter = (built / "notebooks/exp3_length.html").read_text("utf-8")
    assert 'href="https://github.com/OWNER/NAME"' in chapter
    assert "google.com/github/OWNER/NAME/blob/colab/notebooks/exp3_length.ipynb" in chapter
    assert "mybinder.org/v2/gh/OWNER/NAME/main?urlpath=lab/tree/notebooks/exp3_length" in chapter
    assert "%pip install" in (built / "_sources/notebooks/exp3_length.ipynb").read_text("utf-8")
    assert "git clone https" in (built / "book/manual/installing.html").read_text("utf-8")


def test_equations_are_typeset(page, site):
    page.goto(f"{site}book/models.html")
    expect(page.locator("div.math math msub").first).to_be_visible()


def test_the_explorer_agrees_with_the_package_also_from_disk(page):
    page.goto((BUILT / "book" / "explorer.html").as_uri())
    store = Store.published()
    for n, split in enumerate(["addprim_jump", "random_p80", "length"]):
        median = median_run(store.results(experiments.condition(split, "overall-best")))
        network = scanlib.Network.load(median.record.weights)
        trained = {line.command for line in median.run.load_split().train}
        card = page.locator(".explorer-card").nth(2 * n)
        for command in "jump twice", "run left after look", "walk around left thrice":
            page.fill("#explorer-first", f" {command.upper()}. ")
            target, answer = map(
                pictures.short, (scanlib.interpret(command), network.predict(command))
            )
            assert card.locator(".actions").inner_text().removesuffix(" (stops)") == answer
            note = card.locator(".note").inner_text()
            assert ("In its training set" in note) == (command in trained)
            agreeing = map(eq, target.split(), answer.split())
            same = len(list(takewhile(bool, agreeing)))
            assert note.startswith("✓" if answer == target else f"✗ Wrong at action {same + 1}.")
            expect(card.locator("mark")).to_have_count(int(answer != target))


def test_the_explorer_opens_on_the_finding_and_plays_it(page, site):
    page.goto(f"{site}book/explorer.html")
    first = page.locator(".explorer-network").first
    expect(first.locator(".title")).to_contain_text('Trained on "jump" alone')
    expect(first.locator(".command")).to_have_text(["“run twice”", "“jump twice”"])
    expect(first.locator(".note")).to_contain_text(["✓ Right", "✗ Wrong"])
    expect(first).to_be_in_viewport(ratio=1)
    page.click("#explorer-play")
    assert first.locator(".agent").first.evaluate("agent => agent.getAnimations().length")
    assert "JavaScript" not in page.inner_text("article")


def test_the_explorer_has_the_methods_stored_answers_and_a_parse(page, site):
    page.goto(f"{site}book/explorer.html?second=jump+around+right+twice")
    median = median_run(
        Store.published().results(experiments.condition("addprim_jump", "top-jump"))
    )
    answers = scanlib.score(median.record).items.set_index("command").prediction
    cells = page.locator("#explorer-methods .title:has(strong:text-is('top-jump')) + .pair > div")
    expected = pictures.short(answers["jump around right twice"])
    expect(cells).to_contain_text(["Not in this split's test set", expected])
    page.select_option("#explorer-split", label="length")
    expect(cells).to_contain_text(["Not in this split's test set"] * 2)
    rules = ["X twice → X X", "X around Y → Y X Y X Y X Y X", "jump → JUMP", "right → RTURN"]
    expect(page.locator("#explorer-parses > ul").last.locator("code")).to_have_text(rules)


def test_the_address_holds_the_commands_and_the_history_each_finished_one(page, site):
    page.goto(f"{site}book/explorer.html")
    field, entries = page.locator("#explorer-second"), page.evaluate("history.length")
    for command in "look left twice", "walk thrice":
        field.clear()
        field.press_sequentially(command)
    assert page.evaluate("history.length") == entries + 2
    page.reload()
    expect(field).to_have_value("walk thrice")
    page.go_back()
    expect(page.locator(".explorer-card .command").nth(1)).to_have_text("“look left twice”")


def test_coming_back_shows_the_split_that_the_menu_names(page, site):
    page.goto(f"{site}book/explorer.html")
    page.select_option("#explorer-split", label="around right")
    answers = page.inner_text("#explorer-methods")
    assert answers.startswith("“run twice”\n\n“jump twice”") and "Right" not in answers
    page.locator("article a", has_text="the leaderboard").click()
    page.go_back()
    expect(page.locator("#explorer-split")).to_have_value("template_around_right")
    assert page.inner_text("#explorer-methods") == answers


def test_a_typo_is_named_whichever_box_has_the_focus(page, site):
    page.goto(f"{site}book/explorer.html?first=dax+twice")
    page.focus("#explorer-second")
    expect(page.locator("#explorer-status")).to_contain_text(
        re.compile("first command: Word 1, “dax”.* it shows “run twice”")
    )


def test_the_explorer_says_when_its_answers_did_not_load(page, site):
    page.route("**/explorer-data.js*", lambda route: route.fulfill(body=""))
    page.goto(f"{site}book/explorer.html")
    expect(page.locator("#explorer-status")).to_contain_text("did not load")


def test_typing_is_forgiving(page, site):
    page.goto(f"{site}book/explorer.html")
    field, words = page.locator("#explorer-first"), page.locator("#explorer-words button")
    field.fill("run tw and walk")
    expect(page.locator("#explorer-status")).not_to_contain_text("cannot")
    words.first.click()
    expect(field).to_have_value("run twice and walk ")
    page.keyboard.press("Space")  # which must not press a button
    assert field.input_value().split() == ["run", "twice", "and", "walk"]

    field.fill("turn")
    expect(words.first).to_have_text("around")
    words.nth(1).press("Enter")
    expect(field).to_have_value("turn left ")
    expect(field).to_be_focused()
    field.fill("run left and walk right")
    path = page.locator(".explorer-card svg").first
    expect(path).to_have_attribute("aria-label", re.compile("-2 cells to the right and 1 up"))


def test_typed_text_stays_text(page, site):
    page.goto(f"{site}book/explorer.html?second=jump+<b>twice</b>")
    expect(page.locator("#explorer-status")).to_contain_text("Word 2, “<b>twice</b>”")
    expect(page.locator(".explorer b")).to_have_count(0)


def test_the_scorecard_is_short_and_each_row_links_and_shows_its_verdict(page, site):
    page.goto(f"{site}book/scorecard.html")
    rows = page.locator("table.claims tbody tr")
    assert rows.count() == rows.locator("a[href*='notebooks/exp']").count() > 40
    assert page.locator("table.claims tbody tr:visible").count() < 35
    verdicts = (page.locator(f".verdict-{x} p").first for x in ("matches", "differs"))
    assert len({x.evaluate("p => getComputedStyle(p).backgroundColor") for x in verdicts}) == 2


def test_a_figure_enlarges_and_the_drawer_closes_after_a_tap(page, site):
    page.goto(f"{site}book/models.html")
    page.locator("article img").first.click()
    assert page.locator("dialog.enlarged img").bounding_box()["width"] > 2 * PHONE["width"]
    page.keyboard.press("Escape")
    page.locator(".secondary-toggle:visible").first.click()
    link = page.locator(".bd-sidebar-secondary a", has_text="The protocol")
    link.click()
    expect(link).not_to_be_in_viewport()
    expect(page.locator("#the-protocol h2")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("words", "name"), [("attention", "models"), ("your method", "own_models")]
)
def test_a_search_finds_the_page_that_answers(page, site, words, name):
    page.goto(f"{site}search.html?q={words}")
    expect(page.locator("ul.search li a").first).to_have_attribute(
        "href", re.compile(f"/{name}.html")
    )


def answer_by_keyboard(page, swap=False):
    """Reads the language off the study items, as a reader would."""
    items = page.locator("#test-study .item").all_inner_texts()
    phrases = [[word for word in item.split() if word.islower()] for item in items]
    roles = dict(zip(chain(*phrases), " ".join(miniscan.STUDY).split(), strict=True))
    letters = dict(zip(miniscan.COLOURS.values(), (x.split()[-1] for x in items), strict=False))
    for n in range(10):
        command = " ".join(roles[x] for x in page.inner_text("#test-asked strong").split())
        page.focus("#test-next")
        target = miniscan.interpret(command, {"kiki"} if swap and n == 0 else ())
        page.keyboard.type("".join(letters[colour] for colour in target.split()))
        page.keyboard.press("Enter")


def test_a_reader_takes_the_test_and_sees_her_errors_named(page, site):
    page.goto(f"{site}book/take_the_test.html")
    expect(page.locator("#test-question")).to_be_in_viewport(ratio=1)
    expect(page.locator("#test-results")).to_be_empty()
    answer_by_keyboard(page, swap=True)
    expect(page.locator(".test .score")).to_have_text("You got 9 of 10. People get 8.1 on average.")
    notes = page.locator(".test .note")
    expect(notes.first).to_have_text(re.compile("^19 of 22 people got it right. An iconic error"))
    expect(notes.last).to_have_text("14 of 20 people got it right.")
    expect(page.locator(".result .item:has-text('rules') .right")).to_have_count(10)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_reload_keeps_her_answers_and_a_link_repeats_a_draw(page, site):
    page.goto(f"{site}book/take_the_test.html")
    address, study = page.url, page.inner_text("#test-study")
    page.click("#test-next")
    expect(page.locator("#test-status")).to_contain_text("at least one circle")
    for colour in "red", "pink", "blue":
        page.get_by_role("button", name=colour).click()
    page.click("#test-undo")
    page.reload()
    expect(page.locator("#test-answer")).to_have_text("RP")
    page.click("#test-again")
    expect(page.locator("#test-answer")).to_have_text("(no answer)")
    assert page.inner_text("#test-study") != study
    page.goto(address)
    assert page.inner_text("#test-study") == study

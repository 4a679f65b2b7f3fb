"""`prompted`, against a server of our own that knows SCAN's grammar."""

import json
import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import scanlib
from scanlib import METHODS, ScanlibError, Split
from scanlib.cli import main
from scanlib.runs.store import Store
from scanlib.runs.verification import verify

KEY = "sk-a-secret-of-some-length"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        command = re.findall("Input: (.*)", body["messages"][0]["content"])[-1]
        with self.server.lock:
            self.server.asked.append(command)
            self.server.last = body | {"key": self.headers["Authorization"]}
            status, content = self.server.answer(command)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *arguments):
        pass


def reply(text, reason="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.lock = [], threading.Lock()
        server.answer = lambda command: reply(scanlib.interpret(command))
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.method = replace(METHODS["prompted"], base_url=server.url, model="mock", sample=12)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def all_text(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_run_asks_a_sample_of_the_test_once_and_keeps_no_key_and_no_prompt(
    server, tmp_path, capsys
):
    server.answer = lambda x: reply(f"Answer: ```\n{scanlib.interpret(x)}\n```")
    method = replace(server.method, sample=100)
    record = scanlib.train("addprim_jump", method, out=tmp_path)
    assert "at most 100 requests" in capsys.readouterr().err
    assert METHODS["prompted"].sample == len(server.asked) == len({*server.asked}) == 100
    assert {*server.asked} <= {line.command for line in scanlib.load_split("addprim_jump").test}
    expected = {"test_correct": 100, "test_total": 100, "subset_of": 7706, "tidied": 100}
    expected |= {"prompt_tokens": 700, "completion_tokens": 300, "cut_off": 0}
    assert expected.items() <= record.metrics.items() and "train_total" not in record.metrics
    assert server.last["key"] == f"Bearer {KEY}" and server.last["temperature"] == 0
    assert not re.search(f"{KEY}|Input: (walk|run|look|jump)".encode(), all_text(tmp_path))

    assert scanlib.train("addprim_jump", method, out=tmp_path).id == record.id
    assert scanlib.score(record).subset_of == 7706 and len(server.asked) == 100
    checked = verify(Store(tmp_path))
    assert (checked.recounted, checked.failures) == (1, [])


def test_a_right_answer_is_right_after_the_prompt_s_own_label(server, tmp_path):
    label = server.method.prompt.split()[-1]
    server.answer = lambda x: reply(f"{label} {scanlib.interpret(x)}")
    assert scanlib.train("simple", server.method, out=tmp_path).metrics["test_correct"] == 12


def test_a_prompt_has_training_pairs_alone_and_each_word_of_its_command(server):
    split = scanlib.load_split("addprim_jump")
    method, train = server.method.fit(*zip(*split.train, strict=True)), {*split.train}
    for command, _ in split.test[::500]:
        shown = re.findall("Input: (.*)\nOutput: (.*)", method.prompt_for(command))
        assert len({*shown}) == 16 and {*shown} <= train and ("jump", "I_JUMP") in shown
        assert {*command.split()} <= {word for x, _ in shown for word in x.split()}
    own = replace(method, prompt="{a} {examples} | {command}", shots=1).fit(["{command}"], ["A"])
    assert own.prompt_for("b") == "{a} Input: {command}\nOutput: A | b" and not server.asked


def test_a_failed_request_fails_the_run_which_resumes_without_asking_twice(server, tmp_path):
    answered = []

    def fails_after_five(command):
        if len(answered) >= 5:
            return 401, {"error": {"message": f"Bad key {KEY}"}}
        answered.append(command)
        return reply(scanlib.interpret(command))

    working, server.answer = server.answer, fails_after_five
    with pytest.raises(ScanlibError, match=r"Bad key \[key\]") as failure:
        scanlib.train("length", server.method, out=tmp_path)
    assert failure.value.__cause__ is None and not Store(tmp_path).folders()
    assert len(server.asked) <= 9
    with next(tmp_path.rglob("replies.jsonl")).open("a") as log:
        log.write('{"request": "torn')

    server.answer, server.asked = working, []
    metrics = scanlib.train("length", server.method, out=tmp_path).metrics
    assert len(server.asked) == 7 and not {*answered} & {*server.asked}
    assert metrics["test_correct"] == metrics["requests"] == 12


@pytest.mark.parametrize(
    "answer", [(500, {}), (200, {"choices": []}), (200, "a page"), reply("", "content_filter")]
)
def test_what_is_no_reply_is_never_a_wrong_answer(server, answer):
    server.answer = lambda command: answer
    with pytest.raises(ScanlibError, match="gave no chat reply"):
        server.method.fit(["walk"], ["I_WALK"]).predict(["walk"])


def test_a_busy_server_is_asked_again_and_a_cut_reply_is_counted_apart(server, tmp_path):
    answers = [reply("I_RUN", "length"), (429, {})]
    server.answer = lambda command: answers.pop()
    split = Split("tiny", [("walk", "I_WALK")], [("run", "I_RUN")])
    metrics = scanlib.train(split, server.method, out=tmp_path).metrics
    assert (metrics["cut_off"], metrics["answered"], metrics["test_correct"]) == (1, 0, 0)
    assert "subset_of" not in metrics
    assert "counted as no answer: 1" in scanlib.list_runs(tmp_path).note[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "needs a server's base_url"),
        ({"base_url": f"https://me:{KEY}@localhost/v1"}, "plain address"),
        ({"base_url": f"https://localhost/v1?key={KEY}"}, "plain address"),
        ({"base_url": "localhost:8000"}, "plain address"),
        ({"prompt": "{command}"}, "must have {examples}"),
        ({"options": {"stream": True}}, "options must be"),
    ],
)
def test_bad_settings_are_refused_before_any_request(settings, message, tmp_path):
    with pytest.raises(ScanlibError, match=message) as failure:
        scanlib.train("length", replace(METHODS["prompted"], **settings), out=tmp_path)
    assert KEY not in str(failure.value)


def test_compare_scores_every_row_on_the_sample(server, tmp_path):
    split = scanlib.load_split("addprim_jump")
    halves = {x: y if "twice" in x else "" for x, y in split.test}
    scanlib.add_run(halves, "addprim_jump", "mine", out=tmp_path)
    table = scanlib.compare([server.method, "mine"], "addprim_jump", [0], out=tmp_path)
    table = table.set_index(table.model.str.removesuffix(" (subset: 12 of 7,706)"))
    share = 100 * sum("twice" in x for x in server.asked) / 12
    assert table["mean"]["prompted"] == 100 and table["mean"]["mine"] == pytest.approx(share)
    assert table.difference["mine"] == pytest.approx(share - 100)
    ours = table[(table.source == "scanlib") & table.difference.notna()]
    assert len(ours) > 5 and ours.model.str.contains("subset").all()
    assert all(round(x * 12 / 100, 6).is_integer() for each in ours.accuracies for x in each)


def test_the_command_asks_about_a_renamed_split(server, tmp_path, capsys):
    key = dict(scanlib.load_split("length").renamed(3).test)
    server.answer = lambda command: reply(key[command])
    given = ["--split", "length", "--renamed", "3"]
    settings = [f"base_url={server.url}", "model=4", "sample=5"]
    options = [x for setting in settings for x in ("--setting", setting)]
    command = ["train", *given, "--model", "prompted", *options, "--out", str(tmp_path)]
    main(command)
    printed = capsys.readouterr().out
    assert "100.00% (5 of 5)" in printed and "sample of the test's 3,920" in printed
    assert server.last["model"] == "4"
    main(["score", str(Store(tmp_path).folders()[0]), *given, "--json"])
    assert json.loads(capsys.readouterr().out)["correct"] == 5

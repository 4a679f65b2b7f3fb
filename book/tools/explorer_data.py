"""Write what the explorer shows: every command, its meaning, and three networks' answers.

It is a script and not JSON, because a page opened from disk may not fetch a file.
"""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import scanlib
from scanlib import grammar
from scanlib.claims import median_run
from scanlib.machinery.runs import Run
from scanlib.storage.files import write_atomically
from scanlib.storage.store import Result, Store
from scanlib.studies.scan import experiments

PATH = Path(__file__).parents[2] / "_build" / "explorer" / "explorer-data.js"
SPLITS = {"random_p80": "Random split", "addprim_jump": "Add-jump", "length": "Length split"}


class Move(NamedTuple):
    letter: str
    turn: int  # quarter turns to the left
    step: int  # cells forward


# SCAN has no world. This is only how the book draws its actions.
MOVES = {
    "I_WALK": Move("w", 0, 1),
    "I_RUN": Move("r", 0, 2),
    "I_JUMP": Move("j", 0, 1),
    "I_LOOK": Move("o", 0, 0),
    "I_TURN_LEFT": Move("<", 1, 0),
    "I_TURN_RIGHT": Move(">", -1, 0),
}


def letters(actions: str) -> str:
    return "".join(MOVES[x].letter if x in MOVES else "?" for x in actions.split())


def network_data(title: str, median: Result[Run]) -> dict[str, Any]:
    """`answers` has 0 where the network is right, and ends in … where it never stopped."""
    commands = grammar.generate()
    outputs = scanlib.Network.load(median.record.weights).predict_all([*map(str, commands)])
    trained = {line.command for line in median.run.load_split().train}
    return {
        "title": title,
        "seed": median.run.seed,
        "trained": "".join(f"{str(command) in trained:d}" for command in commands),
        "answers": [
            0 if x.matches(command.actions) else letters(x.actions) + ("" if x.ended else "…")
            for x, command in zip(outputs, commands, strict=True)
        ],
    }


def refresh() -> None:
    """Write the file, unless it was made from these very weights and this very code."""
    store = Store.published()
    medians = {
        title: median_run(store.results(experiments.condition(split, "overall-best")))
        for split, title in SPLITS.items()
    }
    sources = [
        Path(__file__),
        Path(grammar.__file__),
        *(x.record.weights for x in medians.values()),
    ]
    key = f"// {hashlib.sha256(b''.join(x.read_bytes() for x in sources)).hexdigest()}\n"
    if PATH.is_file() and PATH.read_text("utf-8").startswith(key):
        return
    print("Decoding every command with three networks, for the explorer.", flush=True)
    data = {
        "moves": {
            move.letter: {"name": grammar.PAPER_SPELLING[action], **move._asdict()}
            for action, move in MOVES.items()
        },
        "commands": [str(command) for command in grammar.generate()],
        "targets": [letters(command.actions) for command in grammar.generate()],
        "networks": [network_data(title, median) for title, median in medians.items()],
    }
    write_atomically(PATH, f"{key}window.SCAN = {json.dumps(data, separators=',:')};\n".encode())


if __name__ == "__main__":
    refresh()

"""Time and memory at one and at ten times SCAN's size, each in a process of its own.

python benchmarks/scaling.py

The larger data has ten copies of SCAN, each with a word of its own before every command.
"""

import resource
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import scanlib

TRIALS = 5000
LONG = (" ".join(["walk"] * 500), " ".join(["I_WALK"] * 500))


def measure(times: int, long_line: bool, folder: Path) -> None:
    base = scanlib.load_split("random_p80")
    train, test = (
        [(f"copy{n} {line.command}", line.actions) for n in range(times) for line in part]
        for part in (base.train, base.test)
    )
    scanlib.Split("x", [*train, LONG] if long_line else train, test).export(folder)
    protocol = scanlib.Protocol(trials=TRIALS)
    scanlib.train(
        scanlib.Split("x", train[:9], test[:9]),
        "top-length",
        protocol=protocol.shortened(1),
        out=folder,
    )

    clock, memory = [time.process_time()], peak()
    split = scanlib.Split.from_files(folder / "train.txt", folder / "test.txt")
    clock.append(time.process_time())
    record = scanlib.train(split, "top-length", protocol=protocol, out=folder, jobs=1)
    clock.append(time.process_time())
    scanlib.score(record, split)
    clock.append(time.process_time())
    seconds = " | ".join(f"{b - a:.1f} s" for a, b in pairwise(clock))
    name = f"{times}×, with a line of 500 words" if long_line else f"{times}×"
    lines = len(split.train) + len(split.test)
    print(f"| {name} | {lines:,} | {seconds} | {peak():,} MB ({memory:,} before) |")


def peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000  # Linux counts in kB


if __name__ == "__main__":
    if sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            measure(int(sys.argv[1]), sys.argv[2] == "long", Path(folder))
    else:
        print("| Data | Lines | Reading | A run | Scoring | Peak memory |", flush=True)
        for case in ("1", "short"), ("1", "long"), ("10", "short"):
            subprocess.run([sys.executable, __file__, *case], check=True, stderr=subprocess.DEVNULL)

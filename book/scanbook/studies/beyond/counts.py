"""The book builds without GeoQuery and COGS, so it keeps the counts that need their lines.

Run this module to count them again.
"""

import json
from pathlib import Path
from typing import Any

from scanbook.studies.beyond import cases, questions
from scanlib.runs.store import Store

PATH = Path(__file__).with_name("counts.json")


def stored() -> dict[str, Any]:
    return dict(json.loads(PATH.read_text("utf-8")))


def counted(store: Store) -> dict[str, Any]:
    return {"geoquery": questions.counted(store), "cogs": cases.counted(store)}


if __name__ == "__main__":
    PATH.write_text(json.dumps(counted(Store.published()), indent=1) + "\n", "utf-8", newline="\n")

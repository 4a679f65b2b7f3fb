"""The runs of small chat models, with `prompted`'s own prompt. They need a server to be running:

transformers serve --dtype float32, for 135M; --dtype bfloat16, which is quicker, for 360M
"""

import json
from itertools import product

from scanbook.study import changed_method
from scanlib.runs.run import Data, Run
from scanlib.splits import load_split

ADDRESS = "http://localhost:8000/v1"
# By SmolLM2's size. The larger gets nothing on the random split, so add-jump could show nothing.
SPLITS = {"135M": ["simple", "addprim_jump"], "360M": ["simple"]}
OPTIONS = {
    "temperature": 0,
    "max_tokens": 300,  # SCAN's longest answer takes 264
    # The server guesses ahead from repeats, and checks each guess. That changes only its speed.
    "generation_config": json.dumps(
        {"prompt_lookup_num_tokens": 32, "max_matching_ngram_size": 64}
    ),
}


def model_of(size: str) -> str:
    return f"HuggingFaceTB/SmolLM2-{size}-Instruct"


def _with_made_up_words(split: str) -> Data:
    name = f"{split}_renamed0"
    return Data(name, lambda seed: load_split(split).renamed(0), base=split, derived=True)


def _prompted(size: str, split: str, is_renamed: bool) -> Run:
    data = _with_made_up_words(split) if is_renamed else split
    return changed_method(
        data, "prompted", 0, base_url=ADDRESS, model=model_of(size), options=OPTIONS
    )


PROMPTED = {
    key: _prompted(*key) for size in SPLITS for key in product([size], SPLITS[size], (False, True))
}

"""A small language model that learns a language from its prompt: a stand-in for the paper's GPT."""

import copy
import itertools
import re
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from scanbook.studies.structure.languages import Block, Labels, Language, Scene
from scanlib.errors import ScanlibError
from scanlib.methods.t5 import cache_name
from scanlib.runs.records import OnProgress

try:
    from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache, logging
    from transformers.utils.hub import cached_file
except ImportError as error:
    advice = 'In the clone, run: pip install ".[language-model]"'
    raise ScanlibError(f"The language model needs transformers. {advice}") from error

END = re.compile('["\n]')  # of a label
# A model's name can come to mean other weights. These are those of the published run.
REVISIONS = {"HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac"}


@torch.no_grad()
def answer(
    languages: Mapping[str, Language],
    count: int,
    name: str,
    most_tokens: int,
    on_progress: OnProgress,
) -> dict[str, list[Labels]]:
    """Each learner's prompt lists the items in the order of one person's last exposure."""
    tokenizer, model = _load(name)
    answered, argument = itertools.count(1), cache_name(model)
    total = count * sum(len(x.scenes) + len(x.new_scenes) for x in languages.values())

    def tokens(text: str) -> Any:
        return tokenizer(text, return_tensors="pt", add_special_tokens=False).input_ids

    def complete(scene: Scene, prompt: Any) -> str:
        cache, new, text = copy.deepcopy(prompt), tokens(opening(scene)), ""
        emitted: list[int] = []
        while len(emitted) < most_tokens and not END.search(text):
            new = model(new, **{argument: cache}).logits[:, -1:].argmax(-1)
            emitted.append(int(new))
            text = tokenizer.decode(emitted)
        on_progress(next(answered) / total)
        return END.split(text)[0]

    def learn(language: Language, lesson: list[Block]) -> Labels:
        *_, last = (block for block in lesson if block.task == "Exposure")
        items = (f'{opening(language.scenes[n])}{language.labels[n]}"}}\n' for (n,) in last.trials)
        prompt = DynamicCache()
        model(tokens("".join(items)), **{argument: prompt})
        if not prompt.get_seq_length():
            raise ScanlibError(f"{name!r} ignores its cache, so it would never see the prompt.")
        tests = language.scenes, language.new_scenes
        return Labels(*([complete(scene, prompt) for scene in test] for test in tests))

    return {key: [learn(x, lesson) for lesson in x.lessons[:count]] for key, x in languages.items()}


def versions(name: str) -> dict[str, str | None]:
    """A model from a folder has no revision."""
    folder = Path(str(cached_file(name, "config.json", revision=REVISIONS.get(name)))).parent
    revision = folder.name if folder.parent.name == "snapshots" else None
    return {"revision": revision, "transformers": version("transformers")}


def opening(scene: Scene) -> str:
    return f'{{"shape": {scene.shape}, "angle": {scene.angle}, "word": "'


def _load(name: str) -> tuple[Any, Any]:
    logging.disable_progress_bar()  # the run has one of its own
    revision = REVISIONS.get(name, "main")
    try:
        model = AutoModelForCausalLM.from_pretrained(
            name, revision=revision, dtype=torch.float32, use_safetensors=True
        )
        return AutoTokenizer.from_pretrained(name, revision=revision), model.eval()
    except (OSError, ValueError) as error:
        raise ScanlibError(
            f"Cannot load the language model {name!r} ({str(error).splitlines()[0]}). Give the "
            "name of a model on Hugging Face, or a folder that holds one."
        ) from error

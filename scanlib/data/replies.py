"""The answer inside what a model wrote: one rule, applied once, before anything is stored."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from scanlib.data.key import Key

_LABELS = {x: re.compile(rf"\b{x}\**:", re.IGNORECASE) for x in ("Answer", "Output")}
_BYTES = re.compile(r"""b(['"]).*\1""")


def extract(replies: Iterable[str], key: Key) -> Iterator[tuple[str, list[str]]]:
    """Each reply's answer, and what was dropped. A mark that the test's answers have is text."""
    own = " ".join(key.answers.words).lower()
    has_stops = any(answer.endswith(".") for answer in key.answers.texts)
    for text in replies:
        dropped = []
        if _BYTES.fullmatch(text.strip()) and text not in key.answers:
            with suppress(SyntaxError, ValueError, AttributeError):
                text = ast.literal_eval(text.strip()).decode()
                dropped.append("b'…'")
        if ("@@" in text and "@@" not in own) or (
            "▁" in text.partition("<｜")[0] and "▁" not in own
        ):
            text = re.sub("@@( |$)", "", text) if "@@" in text else _joined(text)
            dropped.append("subword marks")
        if ("<think>" in text or "</think>" in text) and "think>" not in own:
            text = text.rpartition("</think>")[2].partition("<think>")[0]
            dropped.append("a <think> block")
        for name, label in _LABELS.items():
            if label.search(text) and f"{name.lower()}:" not in own:
                text = label.split(text)[-1].strip().strip("*")
                dropped.append(f"all up to '{name}:'")
        if "```" in text and "```" not in own:
            parts = text.split("```")
            fenced = parts[-2] if len(parts) > 2 or not parts[-1].strip() else parts[-1]
            text = re.sub(r"^[a-z]*\n(?=\s*\S)", "", fenced)
            dropped.append("a code fence")
        if "." in text and not has_stops and (plain := key.answers.tidy(text)).endswith("."):
            text = plain[:-1]
            dropped.append("a final full stop")
        if key.answers.goes_on_after_end(text):
            dropped.append("text after an end marker")
        yield " ".join(text.split()), dropped


def _joined(pieces: str) -> str:
    return pieces.replace(" ", "").replace("▁", " ")

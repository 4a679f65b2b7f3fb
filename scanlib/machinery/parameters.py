"""What tells one of a user's models from another: its settings as JSON, and a hash of its code."""

import dataclasses
import dis
import hashlib
import inspect
import json
import math
import os
import sysconfig
import uuid
from collections.abc import Iterator, Mapping, Set
from functools import partial
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from scanlib.interfaces import HasParameters

LONGEST = 1000  # characters of one setting. A longer one is data, and only its hash is recorded
_INSTALLED = (*(sysconfig.get_path(x) for x in ("stdlib", "purelib", "platlib")), "<frozen")


def parameters_of(thing: object) -> dict[str, Any]:
    """What `get_params` gives, or a dataclass's fields, or else the object's attributes."""
    if isinstance(thing, HasParameters):
        takes_deep = "deep" in inspect.signature(thing.get_params).parameters
        return dict(thing.get_params(deep=False) if takes_deep else thing.get_params())
    if dataclasses.is_dataclass(thing):
        return {x.name: getattr(thing, x.name) for x in dataclasses.fields(thing) if x.init}
    state = thing.__getstate__()  # with __slots__, a pair of dictionaries
    parts = state if isinstance(state, tuple) else [state]
    return {name: x for part in parts if isinstance(part, dict) for name, x in part.items()}


def arguments_of(build: object) -> dict[str, Any]:
    """What a `functools.partial` has filled in."""
    if not isinstance(build, partial):
        return {}
    return {"arguments": build.args, **build.keywords} if build.args else build.keywords


def as_json(settings: Mapping[str, Any]) -> str:
    return json.dumps({str(name): _brief(x) for name, x in settings.items()}, sort_keys=True)


def code_digest(thing: type | FunctionType) -> str:
    """A hash of a class or a function, with the user's own code and constants that it names.

    Installed packages are not followed. Whatever the code itself assigns to is state, and left out.
    """
    codes: list[CodeType] = []
    constants, seen = [], set()
    waiting: list[tuple[str, Any]] = [("", thing)]
    while waiting:
        name, each = waiting.pop()
        if isinstance(each, str | float | int | tuple | None):
            constants.append((name, repr(each)))
        elif id(each) not in seen:
            seen.add(id(each))
            if isinstance(each, FunctionType) and _is_own(each):
                codes += _nested(each.__code__)
            waiting += _named_by(each)
    steps = (step for code in codes for step in dis.get_instructions(code))
    state = {x.argval for x in steps if x.opname in ("STORE_ATTR", "STORE_GLOBAL", "STORE_DEREF")}
    parts = [(x.co_name, x.co_code, x.co_names, [*map(_literal, x.co_consts)]) for x in codes]
    return _hash(repr([parts, [pair for pair in constants if pair[0] not in state]]))


def _named_by(thing: object) -> list[tuple[str, Any]]:
    if isinstance(thing, staticmethod | classmethod):
        return [("", thing.__func__)]
    if isinstance(thing, property):
        return [("", thing.fget)]
    if isinstance(thing, type):
        classes = [vars(x) for x in thing.__mro__ if any(map(_is_own, vars(x).values()))]
        members = (member for each in classes for member in each.items())
        return [(name, x) for name, x in members if callable(x) or not name.startswith("__")]
    if not isinstance(thing, FunctionType):
        return []
    found = [("", vars(thing).get("__wrapped__"))]  # under a decorator
    if _is_own(thing):
        names = [name for code in _nested(thing.__code__) for name in code.co_names]
        found += [(name, thing.__globals__[name]) for name in names if name in thing.__globals__]
        found += inspect.getclosurevars(thing).nonlocals.items()
        found += [("", x) for x in thing.__defaults__ or ()]
        found += [("", x) for x in (thing.__kwdefaults__ or {}).values()]
    return found


def _is_own(thing: object) -> bool:
    return isinstance(thing, FunctionType) and not thing.__code__.co_filename.startswith(_INSTALLED)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _literal(constant: object) -> object:
    if isinstance(constant, frozenset):  # whose order changes from one process to the next
        return sorted(map(repr, constant))
    return None if isinstance(constant, CodeType) else constant


def _brief(value: object) -> Any:
    text = json.dumps(plain := _plain(value), sort_keys=True)
    return plain if len(text) <= LONGEST else f"{type(value).__name__} {_hash(text)}"


def _plain(value: object) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, os.PathLike) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    if isinstance(value, str | float | int | None):
        return value
    if isinstance(value, Mapping):
        return {str(name): _plain(x) for name, x in value.items()}
    if isinstance(value, list | tuple | Set):
        return [*map(_plain, sorted(value, key=repr) if isinstance(value, Set) else value)]
    if isinstance(value, partial):
        return [_plain(value.func), _plain(arguments_of(value))]
    if isinstance(value, type | FunctionType):
        return f"{value.__name__} {code_digest(value)}"
    if isinstance(value, HasParameters) or dataclasses.is_dataclass(value):
        return [_plain(type(value)), _plain(parameters_of(value))]
    import joblib

    try:
        return f"{type(value).__name__} {joblib.hash(value)[:12]}"
    except Exception:  # pickle raises many kinds. What cannot be told apart is never reused
        return f"{type(value).__name__} {uuid.uuid4().hex[:12]}"


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]

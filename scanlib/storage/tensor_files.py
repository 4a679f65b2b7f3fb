"""Weights or a checkpoint as a safetensors file, with a JSON header and a format version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
from torch import Tensor

from scanlib.errors import ScanlibError
from scanlib.storage.files import write_atomically
from scanlib.storage.records import check_format


def write_tensors(path: Path, tensors: Mapping[str, Tensor], header: dict[str, Any]) -> None:
    # Copies, since safetensors refuses tied weights. One metadata key, since it reorders several.
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.torch.save(copies, {"scanlib": json.dumps(header)}))


def read_tensors(path: Path, newest_format: int) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Tensors and their JSON header. Nothing in the file is ever executed."""
    if not path.is_file():
        raise ScanlibError(f"There is no file {path}.")
    try:
        with safetensors.safe_open(path, framework="pt") as file:
            header = json.loads((file.metadata() or {})["scanlib"])
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, KeyError, OSError, ValueError) as error:
        raise ScanlibError(
            f"{path} is damaged, or was not written by scanlib ({error})."
        ) from error
    check_format(path, header, newest_format)
    return tensors, header

"""How PyTorch is to use the machine: which device, how many threads, which kernels."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from scanlib.errors import ScanlibError


def check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).item()
    except (AssertionError, ImportError, RuntimeError) as error:
        reason = str(error).splitlines()[0]
        raise ScanlibError(f"Cannot use the device {device!r}: {reason}") from error


@contextmanager
def without_onednn() -> Iterator[None]:
    """oneDNN repacks an LSTM's weights at each call, which pays only for large batches."""
    enabled = torch.backends.mkldnn.enabled
    torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
    try:
        yield
    finally:
        torch.backends.mkldnn.enabled = enabled


@contextmanager
def one_thread() -> Iterator[None]:
    """One thread makes results repeatable; parallelism is across runs.

    Denormal numbers are flushed to zero as well. Adam's moments decay into that range, where
    arithmetic is many times slower. The caller's settings and random state come back afterwards.
    """
    threads, flushing = torch.get_num_threads(), bool(torch.tensor(1e-40) * 2 == 0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_flush_denormal(flushing)
        torch.set_num_threads(threads)

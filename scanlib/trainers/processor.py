"""How PyTorch is to use the machine: how many threads, and which kernels."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch


def flushes_denormals() -> bool:
    return bool(torch.tensor(1e-40) * 2 == 0)


def _has_onednn() -> bool:
    return bool(torch.backends.mkldnn.is_available() and torch.backends.mkldnn.enabled)


def product_precision(device: str) -> torch.dtype:
    """bfloat16 on a processor that has instructions for it, since any other would emulate them."""
    is_native = (
        torch.backends.cpu.get_cpu_capability() == "AVX512"
        and torch.cpu._is_avx512_bf16_supported()
    )
    return torch.bfloat16 if device == "cpu" and is_native and _has_onednn() else torch.float32


class LinearByOneDNN(torch.overrides.TorchFunctionMode):
    """For inference, in the same precision. On AMD's processors it is twice as quick as MKL."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.nn.functional.linear and _has_onednn() and args[0].is_cpu:
            return func(args[0].to_mkldnn(), *args[1:], **kwargs or {}).to_dense()
        return func(*args, **kwargs or {})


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
    """PyTorch's results depend on its number of threads, so it gets one.

    Denormal numbers are flushed to zero as well. Adam's moments decay into that range, where
    arithmetic is many times slower. The caller's settings and random state come back afterwards.
    """
    threads, flushing = torch.get_num_threads(), flushes_denormals()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_flush_denormal(flushing)
        torch.set_num_threads(threads)

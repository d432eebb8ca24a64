"""The Heston paths of heston.cpp in Triton, which reads its kernels from a file of their own."""

import importlib
from collections.abc import Callable
from functools import partial

from algorithms.cases import Foreign

triton: Foreign = importlib.import_module("triton")
tl: Foreign = importlib.import_module("triton.language")


def _step(log_price: tl.tensor, variance: tl.tensor, z: tl.tensor, other: tl.tensor) -> Foreign:
    dt = 1 / 252
    positive = tl.maximum(variance, 0.0)
    deviation = tl.sqrt(positive * dt)
    log_price += deviation * z + (0.03 - positive / 2) * dt
    variance += deviation * 0.3 * (other * 0.714 - 0.7 * z) + 2 * (0.04 - positive) * dt
    return log_price, variance


step = triton.jit(_step)


def _paths(payoffs: tl.tensor, seed: int, block: tl.constexpr) -> None:
    path = tl.program_id(0) * block + tl.arange(0, block)
    log_price = tl.zeros([block], tl.float32)
    variance = log_price + 0.04
    for pair in range(126):
        first, second, third, fourth = tl.randn4x(seed, path * 126 + pair)
        log_price, variance = step(log_price, variance, first, second)
        log_price, variance = step(log_price, variance, third, fourth)
    tl.store(payoffs + path, tl.maximum(100 * tl.exp(log_price) - 100, 0.0))


paths = triton.jit(_paths)


def launches(payoffs: Foreign) -> list[Callable[[], object]]:
    """One for each size of a block that could be the fastest."""
    return [
        partial(paths[(len(payoffs) // block,)], payoffs, 42, block) for block in (128, 256, 512)
    ]

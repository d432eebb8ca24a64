"""docs/examples/barrier_option.py in Triton, which reads its kernels from a file of their own."""

import importlib
from collections.abc import Callable
from functools import partial

from algorithms.cases import Foreign, torch

triton: Foreign = importlib.import_module("triton")
tl: Foreign = importlib.import_module("triton.language")


def _payoffs(
    sums: tl.tensor,
    seed: int,
    drift: float,
    spread: float,
    barrier: float,
    strike: float,
    fours: tl.constexpr,
    block: tl.constexpr,
) -> None:
    path = tl.program_id(0) * block + tl.arange(0, block)
    log_price = tl.zeros([block], tl.float32)
    peak = tl.zeros([block], tl.float32)
    for four in range(fours):
        first, second, third, fourth = tl.randn4x(seed, path * fours + four)
        log_price += drift + spread * first
        peak = tl.maximum(peak, log_price)
        log_price += drift + spread * second
        peak = tl.maximum(peak, log_price)
        log_price += drift + spread * third
        peak = tl.maximum(peak, log_price)
        log_price += drift + spread * fourth
        peak = tl.maximum(peak, log_price)
    value = tl.where(peak < barrier, tl.maximum(tl.exp(log_price) - strike, 0.0), 0.0)
    tl.store(sums + 2 * tl.program_id(0), tl.sum(value))
    tl.store(sums + 2 * tl.program_id(0) + 1, tl.sum(value * value))


payoffs = triton.jit(_payoffs)


def mean_payoffs(paths: int, terms: tuple[float, ...]) -> list[Callable[[], float]]:
    """One for each size of a block that could be the fastest."""

    def mean(block: int) -> float:
        sums = torch.empty(paths // block, 2, device="cuda")
        payoffs[(paths // block,)](sums, 42, *terms[:-1], int(terms[-1]) // 4, block)
        return float(sums.sum(0)[0]) / paths

    return [partial(mean, block) for block in (128, 256, 512)]

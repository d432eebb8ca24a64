"""docs/examples/barrier_option.py in Numba. Any Python that has Numba can run it.

It takes the number of paths and the terms of `payoff`, and prints the seconds and the mean payoff.
"""

import importlib
import math
import sys
import time
from typing import Any

import numpy as np

numba: Any = importlib.import_module("numba")


def payoffs(
    rng: np.random.Generator,
    paths: int,
    drift: float,
    spread: float,
    barrier: float,
    strike: float,
    steps: int,
) -> tuple[float, float]:
    total = squares = 0.0
    for _ in range(paths):
        log_price = peak = 0.0
        for _ in range(steps):
            log_price += drift + spread * rng.standard_normal()
            peak = max(peak, log_price)
        value = max(math.exp(log_price) - strike, 0.0) if peak < barrier else 0.0
        total += value
        squares += value * value
    return total, squares


def main() -> None:
    paths, *terms, steps = map(float, sys.argv[1:])
    compiled = numba.njit(fastmath=True)(payoffs)
    results = []
    for engine in [np.random.PCG64, np.random.SFC64] * 4:
        start = time.perf_counter()
        total, _ = compiled(np.random.Generator(engine(42)), int(paths), *terms, int(steps))
        results.append((time.perf_counter() - start, total / paths))
    print(*min(results))


if __name__ == "__main__":
    main()

"""Times a draw with its backward pass, against `rsample` of torch.distributions.

python tools/bench/compare_gradients.py cuda
"""

import argparse
import importlib
import statistics
import time
from collections.abc import Callable
from functools import partial

from algorithms.cases import Foreign, torch

variate: Foreign = importlib.import_module("variate")
distributions = torch.distributions

ROUNDS = 7
SECONDS_PER_ROUND = 0.04
ROW = 16
# Each has PyTorch's class and its number of parameters. A gamma's second one is our scale, and
# PyTorch's rate.
CASES = {
    "normal": (distributions.Normal, 2),
    "gamma": (distributions.Gamma, 2),
    "dirichlet": (distributions.Dirichlet, 1),
}


def seconds_per_step(draw: Callable[..., Foreign], params: list[Foreign], steps: int) -> float:
    gradient = torch.rand_like(params[0])
    wait = torch.cuda.synchronize if gradient.is_cuda else lambda: None
    wait()
    start = time.perf_counter()
    for _ in range(steps):
        torch.autograd.grad(draw(*params), params, gradient)
    wait()
    return (time.perf_counter() - start) / steps


def rsample(law: Callable[..., Foreign], *params: Foreign) -> object:
    return law(*params, validate_args=False).rsample()


def compare(name: str, count: int, device: Foreign) -> list[float]:
    """The median times of ours and of PyTorch's, which take turns."""
    law, arity = CASES[name]
    params = [
        torch.empty(count // ROW, ROW, device=device).uniform_(0.5, 5).requires_grad_()
        for _ in range(arity)
    ]
    draws = [partial(getattr(variate, name), variate.Key(1)), partial(rsample, law)]
    timers = []
    for draw in draws:
        seconds_per_step(draw, params, 2)  # The kernels are compiled here.
        steps = max(1, round(SECONDS_PER_ROUND / seconds_per_step(draw, params, 3)))
        timers.append(partial(seconds_per_step, draw, params, steps))
    rounds = [[timer() for timer in timers] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", type=torch.device, help="cpu or cuda")
    device = parser.parse_args().device
    print("| distribution | elements | Variate, µs | PyTorch, µs | speed-up |")
    print("|---|--:|--:|--:|--:|")
    for name in CASES:
        for count in (2**10, 2**24 if device.type == "cuda" else 2**19):
            ours, theirs = compare(name, count, device)
            cells = name, count, f"{ours * 1e6:.0f}", f"{theirs * 1e6:.0f}", f"{theirs / ours:.2f}"
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()

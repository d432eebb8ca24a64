"""Times a small fill of a PyTorch tensor from Python, beside PyTorch's own `normal_`."""

import argparse
import statistics
import time
from collections.abc import Callable

import torch

import variate
import variate.torch

CALLS = 2000
ROUNDS = 25


def microseconds(call: Callable[[], object], device: torch.device) -> float:
    """For each of many calls in a row, with the wait for the last."""
    start = time.perf_counter()
    for _ in range(CALLS):
        call()
    if device.type != "cpu":
        torch.accelerator.synchronize(device)
    return (time.perf_counter() - start) / CALLS * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--size", type=int, default=1024)
    arguments = parser.parse_args()
    x = torch.zeros(arguments.size, device=arguments.device)
    key, generator = variate.Key(42), variate.Generator(42)
    device_key = variate.torch.key_tensor(key, x.device)
    calls: dict[str, Callable[[], object]] = {
        "x.normal_()": lambda: x.normal_(),
        "variate.normal(key, out=x)": lambda: variate.normal(key, out=x),
        "variate.normal(device_key, out=x)": lambda: variate.normal(device_key, out=x),
        "generator.normal(out=x)": lambda: generator.normal(out=x),
        "variate.torch.normal_(x, key=key)": lambda: variate.torch.normal_(x, key=key),
        "torch.nn.init.normal_(x)": lambda: torch.nn.init.normal_(x),
    }
    # They take turns, so that all meet the same noise.
    rounds = [[microseconds(call, x.device) for call in calls.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(calls, medians, strict=True):
        print(f"{name:36} {median:6.2f} us  {median / medians[0]:5.2f}")


if __name__ == "__main__":
    main()

"""Descends a loss without gradients, and with no more memory than the weights take.

Each step measures the slope along one random direction. That direction is never stored, since its
key gives it again.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import variate


@variate.elementwise
def perturb(key: variate.Key, index: variate.ElementIndex, weight: float, scale: float) -> float:
    """Adds `scale * variate.normal(key, size=weight.shape)`."""
    direction: float = variate.draw("normal", key, index)
    return weight + scale * direction


def step(
    weights: Sequence[Any], loss: Callable[[], float], key: variate.Key, rate: float, eps: float
) -> None:
    """`weights` are arrays of NumPy, PyTorch or CuPy, which `loss` reads."""

    def move(distance: float) -> None:
        for number, weight in enumerate(weights):
            perturb(key.fold_in(number), weight, distance, out=weight)

    move(eps)
    ahead = loss()
    move(-2 * eps)
    slope = (ahead - loss()) / (2 * eps)
    move(eps - rate * slope)  # Back to the start, and on downhill.


if __name__ == "__main__":
    inputs = variate.normal(variate.Key(1), size=(256, 16))
    targets = inputs @ np.arange(16) + 3
    slopes, offset = np.zeros(16, np.float32), np.zeros(1, np.float32)

    def loss() -> float:
        return float(np.mean((inputs @ slopes + offset - targets) ** 2))

    print(f"the loss starts at {loss():.0f}")
    for key in variate.Key(2).split(1000):
        step([slopes, offset], loss, key, rate=0.02, eps=0.01)
    print(f"and ends at {loss():.4f}")

"""An AdamW step on bfloat16 weights, in one kernel, that is the same however they are sharded.

Rounding to the nearest bfloat16 would lose every update below 1/512 of a weight. Rounding at random
keeps them on average, so no float32 copy of the weights is needed.
"""

import math

import numpy as np
import torch

import variate

BETA1, BETA2, EPSILON, DECAY = 0.9, 0.999, 1e-8, 0.01


@variate.elementwise
def update(
    rng: variate.RandomStream,
    weight: variate.Value,
    gradient: variate.Value,
    mean: variate.Value,
    square: variate.Value,
    shrink: float,
    rate: float,
    epsilon: float,
) -> tuple[float, variate.Value, variate.Value]:
    weight, gradient = weight.astype(np.float32), gradient.astype(np.float32)
    mean = BETA1 * mean + (1 - BETA1) * gradient
    square = BETA2 * square + (1 - BETA2) * gradient * gradient
    exact = shrink * weight - rate * mean / (variate.math.sqrt(square) + epsilon)
    return rng.stochastic_round(exact, dtype="bfloat16"), mean, square


def step(
    key: variate.Key,
    number: int,
    weight: torch.Tensor,
    gradient: torch.Tensor,
    mean: torch.Tensor,
    square: torch.Tensor,
    rate: float = 1e-3,
    shard: variate.Shard | None = None,
) -> None:
    """Takes the step with that number, from 1. The moments are float32, and start at 0."""
    unbias = math.sqrt(1 - BETA2**number)
    terms = 1 - rate * DECAY, rate * unbias / (1 - BETA1**number), EPSILON * unbias
    state = weight, mean, square
    update(key.fold_in(number), weight, gradient, mean, square, *terms, out=state, shard=shard)


if __name__ == "__main__":
    key, shape = variate.Key(7), (64, 48)
    gradient = variate.normal(variate.Key(1), size=shape, dtype=torch.bfloat16)
    whole = [torch.ones_like(gradient), torch.zeros(shape), torch.zeros(shape)]
    part = [each[:, 20:].clone() for each in whole]
    for number in range(1, 101):
        step(key, number, whole[0], gradient, whole[1], whole[2])
        shard = variate.Shard(shape, origin=(0, 20))
        step(key, number, part[0], gradient[:, 20:], part[1], part[2], shard=shard)
    print(f"the weights have moved by {(whole[0].float() - 1).abs().mean():.3f} on average")
    print(f"a shard has the same bits: {torch.equal(part[0], whole[0][:, 20:])}")

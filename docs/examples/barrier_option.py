"""Prices an up-and-out call by Monte Carlo, with its standard error. No path is stored.

python barrier_option.py [device]
"""

import math
import sys

import variate


@variate.elementwise
def payoff(
    rng: variate.RandomStream,
    drift: float,
    spread: float,
    barrier: float,
    strike: float,
    steps: int,
) -> tuple[float, float]:
    """One path of a log price that starts at 0. It gives the payoff and its square."""
    log_price = peak = 0.0
    for _ in range(steps):
        log_price += drift + spread * rng.normal()
        peak = max(peak, log_price)
    value = max(variate.math.exp(log_price) - strike, 0.0) if peak < barrier else 0.0
    return value, value * value


def price(
    key: variate.Key,
    paths: int,
    device: object = None,
    *,
    spot: float = 100,
    strike: float = 100,
    barrier: float = 130,
    rate: float = 0.03,
    volatility: float = 0.2,
    years: float = 1,
    steps: int = 252,
) -> tuple[float, float]:
    """The price and its standard error."""
    drift = (rate - volatility**2 / 2) * years / steps
    spread = volatility * math.sqrt(years / steps)
    terms = drift, spread, math.log(barrier / spot), strike / spot, steps
    total, squares = payoff.sum(key, *terms, size=paths, device=device)
    mean = float(total) / paths
    variance = (float(squares) / paths - mean**2) / (paths - 1)
    discounted = spot * math.exp(-rate * years)
    return discounted * mean, discounted * math.sqrt(variance)


if __name__ == "__main__":
    value, error = price(variate.Key(2026), 2**18, *sys.argv[1:])
    print(f"{value:.3f} with a standard error of {error:.3f}")

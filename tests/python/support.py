"""What the tests share."""

from pathlib import Path

import numpy as np

import variate

ROOT = Path(__file__).resolve().parents[2]
KEY = variate.Key(2**64 - 3, 2**63 + 5)

# For the parameters that have no default. No two of a distribution are alike.
REQUIRED = {
    "gamma": {"shape": 2.5},
    "beta": {"a": 2, "b": 5},
    "truncated_normal": {"low": -0.5, "high": 2},
    "weibull": {"a": 1.5},
    "pareto": {"a": 3},
    "triangular": {"left": -1, "mode": 0.1, "right": 3},
    "log_gamma": {"shape": 0.5},
    "chisquare": {"df": 4},
    "student_t": {"df": 3},
    "f": {"dfnum": 5, "dfden": 12},
    "wald": {"mean": 1, "scale": 2},
    "vonmises": {"mu": 0.3, "kappa": 2},
    "stochastic_round": {"x": 0.1},
    "integers": {"high": 7},
    "binomial": {"n": 100, "p": 0.3},
    "geometric": {"p": 0.25},
    "negative_binomial": {"n": 3.5, "p": 0.3},
    "permutation": {"n": 20},
    "discrete": {"weights": [1, 0, 5, 2.5]},
    "dirichlet": {"alpha": [2, 3, 5]},
    "multinomial": {"n": 20, "pvals": [0.3, 0.2, 0.5]},
    "multivariate_normal": {"mean": [1, 0], "cov": [[2, 1], [1, 3]]},
    "categorical": {"logits": [0, 1, -1, 2]},
    "choice": {"p": [1, 3, 5, 2.5, 2, 4]},
}


def on_host(array):
    if hasattr(array, "detach"):
        return array.detach().cpu().numpy()
    return array.get() if hasattr(array, "get") else np.asarray(array)


def assert_same(actual, expected):
    """In shape, dtype and every bit."""
    actual, expected = on_host(actual), on_host(expected)
    np.testing.assert_array_equal(actual, expected, strict=True)
    assert actual.tobytes() == expected.tobytes()

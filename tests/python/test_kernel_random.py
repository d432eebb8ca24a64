"""Random functions give in a kernel what plain Python gives on NumPy's scalars.

VARIATE_TEST_SEEDS=0:3000 runs more of them.
"""

import os
import runpy

import numpy as np
import pytest
import random_functions

import variate

SEEDS = range(*map(int, os.environ.get("VARIATE_TEST_SEEDS", "0:24").split(":")))


@variate.kernel(workgroup_size=32)
def apply(function: variate.Comptime, a, b, m, reals, integers):
    i = variate.global_index()
    reals[i], integers[i] = function(a[i], b[i], m[i])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_function_gives_what_python_does(seed, tmp_path):
    real, integer = [(np.float32, np.int32), (np.float64, np.int64)][seed % 2]
    path = tmp_path / "written.py"
    path.write_text(random_functions.source(seed))

    def function_with(unroll):
        return runpy.run_path(str(path), {"Real": real, "unroll": unroll})["function"]

    a, b = np.round(4 * np.random.default_rng(seed).normal(size=(2, 32)), 1).astype(real)
    m = np.arange(-12, 20, dtype=integer)
    plain = function_with(lambda numbers, _copies: numbers)
    with np.errstate(all="ignore"):
        expected = [plain(*each) for each in zip(a, b, m, strict=True)]
    for device in ["reference", "cpu"] if seed % 8 < 2 else ["reference"]:
        reals, integers = np.empty_like(a), np.empty_like(m)
        apply.launch(32, function_with(variate.unroll), a, b, m, reals, integers, device=device)
        np.testing.assert_array_equal(reals, [each[0] for each in expected])
        np.testing.assert_array_equal(integers, [each[1] for each in expected])

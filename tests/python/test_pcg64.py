"""The engine pcg64 against NumPy's default generator."""

import numpy as np
import pytest
from support import assert_same

import variate

SEEDS = [0, 42, 2**32 - 1, 2**32, 0xFEDCBA9876543210, 2**64 - 1]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("seed", SEEDS)
def test_uniform_equals_random_whole_and_in_shards(seed, dtype):
    expected = np.random.default_rng(seed).random(100_003, dtype=dtype)
    for first, end in [(0, 100_003), (1, 2), (7, 40_000), (40_000, 100_003)]:
        part = variate.uniform(
            variate.Key(seed), size=end - first, dtype=dtype, first=first, engine="pcg64"
        )
        assert_same(part, expected[first:end])


@pytest.mark.parametrize("stream", [0, 1, 1000, 2**64 - 1])
@pytest.mark.parametrize("first", [0, 5, 2**32 - 3, 2**63 + 1, 2**64 - 100])
def test_bits_equal_the_raw_words_of_a_jumped_generator(stream, first):
    for seed in SEEDS:
        expected = np.random.PCG64(seed).jumped(stream).advance(first).random_raw(99)
        key = variate.Key(seed, stream)
        assert_same(variate.bits(key, size=99, first=first, engine="pcg64"), expected)


def test_each_row_of_a_strided_output_starts_in_its_place():
    expected = np.random.default_rng(3).random((6, 1001), dtype=np.float32)
    out = np.zeros((6, 1200), np.float32)[:, :1001]
    variate.uniform(variate.Key(3), out=out, engine="pcg64")
    assert_same(np.ascontiguousarray(out), expected)

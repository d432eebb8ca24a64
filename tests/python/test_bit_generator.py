"""The generator as one of NumPy's: its seeds, its bit generator, its errors, and SciPy."""

import array
import collections
import copy
import ctypes
import os
import pickle
import sys
import threading

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.stats import sampling
from support import KEY, ROOT, assert_same

import variate

BLOCK = 1024


def draws(generator):
    """From our methods and from NumPy's C code in turn."""
    numpys = np.random.Generator(generator.bit_generator)
    parts = [numpys.random(700), generator.random(3), numpys.normal(size=900), generator.random(3)]
    return np.concatenate(parts)


def test_it_has_each_of_numpys_methods_as_its_own():
    generator = variate.default_rng(1)
    assert isinstance(generator, np.random.Generator)
    assert isinstance(generator.bit_generator, np.random.BitGenerator)
    assert np.random.default_rng(generator) is variate.default_rng(generator) is generator
    for name, member in vars(np.random.Generator).items():
        assert name[0] == "_" or getattr(variate.Generator, name) is not member, name


@pytest.mark.parametrize(
    "seed", [0, -1, 2**200, [1, 2], np.arange(3), range(3), np.random.SeedSequence(5), KEY]
)
def test_a_seed_means_the_same_everywhere(seed):
    expected = variate.Generator(seed).state
    assert variate.default_rng(seed).state == expected
    assert variate.default_rng(variate.BitGenerator(seed)).state == expected
    assert len(variate.BitGenerator(seed).seed_seq.spawn(2)) == 2


@pytest.mark.parametrize("make", [np.random.MT19937, np.random.default_rng, np.random.RandomState])
def test_another_generator_gives_a_seed_and_moves_on(make):
    source = make(1)
    first, second = variate.default_rng(source).state, variate.default_rng(source).state
    assert variate.default_rng(make(1)).state == first != second


def test_generators_share_a_bit_generator():
    bits = variate.BitGenerator(7)
    sharers = [variate.Generator(bits), variate.default_rng(np.random.Generator(bits))]
    assert [each.next_key().stream for each in sharers] == [0, 1]


def test_c_callers_take_their_words_from_the_same_streams():
    generator = variate.Generator(7)
    bits = generator.bit_generator
    words = [variate.bits(variate.Key(7, k), BLOCK, dtype="uint64") for k in range(3)]
    assert bits.random_raw() == words[0][0]
    assert generator.next_key() == variate.Key(7, 1)
    assert_same(bits.random_raw(BLOCK), np.append(words[0][1:], words[2][0]))
    c = bits.ctypes
    assert c.next_uint64(c.state) == words[2][1]
    assert c.next_uint32(ctypes.c_void_p(c.state_address)) == words[2][2] >> 32
    assert c.next_double(c.state) == (words[2][3] >> 11) / 2**53


@pytest.mark.parametrize("engine", ["mrg31k3p", "threefry2x32_20"])
def test_each_bit_of_a_word_is_fair(engine):
    words = variate.BitGenerator(1, engine=engine).random_raw(4000)
    shares = np.unpackbits(words.view(np.uint8)).reshape(-1, 64).mean(0)
    assert abs(shares - 0.5).max() < 0.04


def test_threads_of_c_callers_repeat_no_word():
    bits, parts = variate.BitGenerator(1), []
    threads = [threading.Thread(target=lambda: parts.append(bits.random_raw(9999))) for _ in "abcd"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(np.unique(parts)) == 4 * 9999


def test_c_callers_are_told_of_a_fork_that_would_repeat_words(monkeypatch):
    bits, reports = variate.BitGenerator(1), []
    if (child := os.fork()) == 0:
        bits.random_raw()
        os._exit(0)
    os.waitpid(child, 0)
    monkeypatch.setattr(sys, "unraisablehook", reports.append)
    assert bits.random_raw() != variate.BitGenerator(1).random_raw()
    assert "another process of a fork" in str(reports[0].exc_value)


def test_a_state_replays_methods_and_c_callers():
    generator, other = variate.default_rng(1), variate.default_rng(2)
    draws(generator)
    state = generator.bit_generator.state
    expected = draws(generator)
    for each in (generator, other):
        each.bit_generator.state = state
        assert_same(draws(each), expected)
    for foreign in (np.random.PCG64(1), variate.BitGenerator(engine="xorwow")):
        with pytest.raises(ValueError, match=r"state must be that of a variate\.BitGenerator"):
            generator.bit_generator.state = foreign.state
    state["state"]["words_left"] = BLOCK + 1
    with pytest.raises(ValueError, match="too many words"):
        generator.bit_generator.state = state


@pytest.mark.parametrize("protocol", [0, 2, 5])
@pytest.mark.parametrize("seed", [2**70, np.arange(3), KEY])
def test_a_pickle_goes_on_in_methods_and_c_callers(protocol, seed):
    generator = variate.default_rng(seed)
    draws(generator)
    generator.bit_generator.seed_seq.spawn(2)
    both = pickle.dumps((generator, generator.bit_generator), protocol)
    copied, bits = pickle.loads(both)
    clones = [copied, variate.Generator(bits), copy.copy(generator)]
    expected, child = draws(generator), generator.bit_generator.seed_seq.spawn(1)[0]
    for clone in clones:
        assert_same(draws(clone), expected)
        assert_same(clone.bit_generator.seed_seq.spawn(1)[0].pool, child.pool)


def test_a_pickle_of_release_1_is_one_of_numpys_generators():
    generator = pickle.loads((ROOT / "tests/stored/generator.pickle").read_bytes())
    fresh = variate.Generator(variate.Key(7, 3), engine="threefry4x32_20")
    assert generator._bit_generator is generator.bit_generator
    assert_same(np.random.Generator.random(generator, 3), np.random.Generator.random(fresh, 3))


def test_c_callers_outlive_a_new_state():
    bits = variate.BitGenerator(1)
    numpys = np.random.Generator(bits)
    bits.__setstate__(variate.BitGenerator(2).__getstate__())
    assert numpys.random() == np.random.Generator(variate.BitGenerator(2)).random()
    with pytest.raises(TypeError, match="already seeded"):
        bits.__init__(3)


def test_advance_and_jumped_move_by_streams():
    bits = variate.BitGenerator(7)
    assert variate.Generator(bits.advance(5).advance(-2)).state == variate.Key(7, 3)
    assert bits.jumped().jumped().state == bits.jumped(2).state != bits.state
    assert variate.Generator(bits).state == variate.Key(7, 3)
    narrow = variate.BitGenerator(7, engine="threefry2x32_20").jumped(3)
    assert 0 < variate.Generator(narrow).state.stream < 2**32
    children = [variate.Generator(each).state for each in bits.spawn(2)]
    assert children == variate.Key(7, 3).split(2)


def test_a_subclass_keeps_working():
    class Dice(variate.Generator):
        def __init__(self, sides):
            super().__init__(7)
            self.sides = sides

    assert Dice(6).integers(6) == variate.Generator(7).integers(6)


CALLS = """
random() | random(dtype="f4") | random(()) | integers(9) | integers(9, dtype=int)
integers(-9, -3, dtype="i1") | integers(9, dtype="u8") | integers(np.int64(9)) | integers(2.5, 9.5)
integers(np.array(9), dtype=int) | integers(2, dtype=bool) | integers(2, dtype="?")
integers(2, size=3, dtype=bool) | integers(3, dtype=bool) | integers(0) | integers(9, size=-1)
integers(np.array([3, 4], object)) | integers(np.nan) | integers("a") | poisson(3)
binomial(10.5, 0.5) | binomial([10.5], 0.5) | hypergeometric(10.1, 5.5, 14)
multinomial(3.0, [1.0]) | poisson(np.array(3))
normal(np.nan) | normal(0, [1, np.nan]) | normal(np.nan, -1) | normal(0, -0.0) | normal(-0.0)
normal(size=1.5) | normal(1j) | normal([], 1) | normal(np.float32(1), np.int8(2))
uniform(0, np.inf) | uniform(2, 1) | random(dtype=int) | random(dtype="nothing") | zipf(1)
standard_exponential(method="inv") | standard_exponential(3, "f4", "zig") | standard_t([1, 2])
random(dtype="f4", out=np.empty(2)) | random(3, out=np.empty(2)) | dirichlet([0, 0], 2)
choice(9) | choice(9, ()) | choice([1.5]) | choice(["a"], ()) | choice(2.0) | choice(np.eye(3))
choice(range(4), 2, False, shuffle=False) | bytes(0) | bytes(5)
permutation(0) | permutation(-1) | permutation(1.5) | permutation(np.uint8(3)) | permutation([])
permuted(3) | permuted(np.eye(2), axis=2) | shuffle((1, 2)) | shuffle(3) | shuffle([[1]], axis=1)
multivariate_normal([0], [[1]], 2, "raise", 1e-9, method="cholesky")
multivariate_normal([0], [[-1]], check_valid="raise") | multivariate_normal([0], [[1]], method="qr")
multivariate_normal([0], [[-1]], check_valid="ignore")
multivariate_normal([0], [[0]], method="cholesky")
multivariate_hypergeometric([2, 3], 2, 4, "count") | multivariate_hypergeometric([2], 1, method="x")
"""


@pytest.mark.parametrize("call", CALLS.strip().replace("\n", " | ").split(" | "))
def test_a_call_ends_as_numpys_does(call):
    def outcome(generator):
        try:
            result = eval(f"generator.{call}", {"generator": generator, "np": np})
        except Exception as error:
            return type(error)
        return type(result), np.shape(result), np.asarray(result).dtype, np.sum(result != result)

    assert outcome(variate.default_rng(1)) == outcome(np.random.default_rng(1))


def test_a_scalar_of_numpys_holds_the_value():
    for dtype in np.typecodes["AllInteger"]:
        low = np.iinfo(dtype).min
        expected = variate.integers(KEY, low, low + 99, dtype=dtype)
        assert variate.Generator(KEY).integers(low, low + 99, dtype=dtype) == expected


def test_a_matrix_that_is_no_covariance_gives_numpys_law():
    with pytest.warns(RuntimeWarning, match="positive-semidefinite"):
        points = variate.default_rng(1).multivariate_normal([0, 0], [[1, 2], [2, 1]], 9999)
    np.testing.assert_allclose(np.cov(points.T), [[2, 1], [1, 2]], atol=0.15)


def test_each_kind_of_sequence_is_shuffled_in_place():
    order = variate.Generator(1).permutation(9)
    masked = np.ma.masked_less(np.arange(9), 3)
    for items in (collections.deque(range(9)), array.array("i", range(9)), bytearray(range(9))):
        variate.Generator(1).shuffle(items)
        assert list(items) == list(order)
    variate.Generator(1).shuffle(masked)
    assert masked.tolist() == [place if place >= 3 else None for place in order]


def test_a_name_is_folded_in():
    assert KEY.fold_in("layer.0") == KEY.fold_in(0xA024618E5C5F0197) != KEY.fold_in("layer.1")
    names = ["é", "", 3]
    assert_same(variate.fold_in(KEY, names), variate.key_array([*map(KEY.fold_in, names)]))
    assert_same(variate.fold_in(KEY, "a"), variate.key_array(KEY.fold_in("a")))
    keys = KEY.split()
    assert_same(variate.fold_in(keys, "a"), variate.key_array([key.fold_in("a") for key in keys]))


@pytest.mark.parametrize(
    "law", [stats.norm(1, 2), stats.gamma(0.5), stats.truncnorm(0, 1), stats.geninvgauss(2, 1)]
)
def test_scipys_rvs_follows_its_law(law):
    values = law.rvs(2000, random_state=variate.default_rng(1))
    assert stats.kstest(values, law.cdf).pvalue > 1e-4
    assert_same(law.rvs(2000, random_state=variate.default_rng(1)), values)


@pytest.mark.parametrize(
    "use",
    [
        lambda rng: stats.nchypergeom_fisher.rvs(140, 80, 60, 0.5, size=9, random_state=rng),
        lambda rng: stats.multivariate_normal.rvs([0, 1], size=3, random_state=rng),
        lambda rng: sampling.NumericalInversePolynomial(stats.norm, random_state=rng).rvs(3),
        lambda rng: stats.bootstrap([np.arange(9.0)], np.mean, rng=rng).standard_error,
        lambda rng: (
            stats.permutation_test(
                [np.arange(9), np.arange(9) + 2], lambda a, b: a[0] - b[0], n_resamples=99, rng=rng
            ).null_distribution
        ),
        lambda rng: stats.qmc.Sobol(2, rng=rng).random(4),
        lambda rng: stats.qmc.Halton(2, rng=rng).random(4),
        lambda rng: stats.qmc.LatinHypercube(2, rng=rng).random(4),
        lambda rng: (
            optimize.differential_evolution(
                optimize.rosen, [(0, 2)] * 2, maxiter=3, polish=False, rng=rng
            ).x
        ),
    ],
)
def test_scipy_takes_its_randomness_from_it(use):
    first, again, other = (use(variate.default_rng(seed)) for seed in (1, 1, 2))
    assert_same(first, again)
    assert not np.array_equal(first, other)

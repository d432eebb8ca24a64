"""The generator with NumPy's methods."""

import copy
import inspect
import pickle

import numpy as np
import pytest
from support import KEY, ROOT, assert_same

import variate

# Generator(Key(7, 3), engine="threefry4x32_20"), in version 1 of the format.
STORED = (ROOT / "tests/stored/generator.pickle").read_bytes()


def positional(method):
    parameters = inspect.signature(method).parameters.values()
    return [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]


def test_methods_take_numpys_arguments_in_numpys_order():
    ours, numpys = variate.Generator(0), np.random.default_rng(0)
    shared = [name for name in dir(numpys) if name[0] != "_" and name != "bit_generator"]
    assert len(shared) >= 36
    for name in shared:
        expected = positional(getattr(numpys, name))
        assert positional(getattr(ours, name)) == expected, name


def test_each_call_takes_the_next_stream():
    generator = variate.Generator(7)
    assert_same(generator.random(5), variate.uniform(variate.Key(7, 0), size=5, dtype="float64"))
    second = variate.normal(variate.Key(7, 1), size=5)
    assert_same(generator.standard_normal(5, np.float32), second)
    assert generator.next_key() == variate.Key(7, 2)
    assert generator.state == variate.Key(7, 3)


def test_a_failed_call_takes_no_stream():
    generator = variate.Generator(KEY)
    with pytest.raises(ValueError, match="scale"):
        generator.normal(0, -1)
    assert generator.state == KEY


@pytest.mark.parametrize(
    "call",
    [
        lambda g: g.spawn(-1),
        lambda g: g.spawn(2**63),
        lambda g: g.permuted([0.5, 1], out=np.zeros(2, int)),
        lambda g: g.permuted([0.5, 1], out=[0, 0]),
    ],
)
def test_no_method_takes_a_stream_as_it_fails(call):
    generator = variate.Generator(KEY)
    with pytest.raises((ValueError, TypeError)):
        call(generator)
    assert generator.state == KEY


@pytest.mark.parametrize(
    ("engine", "message"),
    [
        ("sobol32", "ignores the key.*use scrambled_sobol32"),
        ("sobol64", "ignores the key.*use scrambled_sobol64"),
        ("mtgp32", "has one stream"),
        ("lfsr113", "has no stream"),
    ],
)
def test_an_engine_that_cannot_serve_is_refused_at_once(engine, message):
    with pytest.raises(ValueError, match=message):
        variate.Generator(KEY, engine=engine)


@pytest.mark.parametrize("engine", ["threefry2x32_20", "lfsr113"])
def test_an_engine_with_few_streams_spawns_nothing(engine):
    generator = variate.Generator(1, engine=engine)
    with pytest.raises(ValueError, match="a seed of its own"):
        generator.spawn(2)
    assert generator.state == variate.Key(1)


def test_scrambled_sobol_points_are_fresh_on_each_call():
    generator = variate.Generator(1, engine="scrambled_sobol32")
    expected = variate.uniform(variate.Key(1), size=(4, 2), engine="scrambled_sobol32")
    assert_same(generator.random((4, 2), "float32"), expected)
    assert (generator.random((4, 2), "float32") != expected).all()


def test_integers_take_the_bounds_that_numpy_takes():
    assert_same(variate.Generator(1).integers(0, size=0), np.empty(0, np.int64))
    assert variate.Generator(1).integers(5, 2, (0, 3)).shape == (0, 3)
    ends = [2**64, 5, 2**63 + 1]
    expected = [variate.Generator(1).integers(0, end, 3, np.uint64) for end in ends]
    for form in (list, np.array):
        assert_same(variate.Generator(1).integers(form(ends), dtype=np.uint64), np.diag(expected))


@pytest.mark.parametrize("kind", [list, np.float32, variate.Array])
def test_multinomial_gives_the_remainder_to_the_last_outcome(kind):
    pvals = kind([[0.5, 0.495, 0], [0.2, 0.3, 0], [0.5, 0.5, 0.005], [0.5, 0.25, 0.25]])
    shares = variate.Generator(1).multinomial(10**10, pvals)[:, -1] / 10**10
    np.testing.assert_allclose(shares, [0.005, 0.5, 0, 0.25], rtol=1e-3)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_multinomial_takes_rounding_for_no_remainder(dtype):
    pvals = np.array([0.7, 0.2, 0.1, 0], dtype)
    expected = variate.multinomial(KEY, 2**60, pvals, dtype="int64")
    assert_same(variate.Generator(KEY).multinomial(2**60, pvals), expected)


@pytest.mark.parametrize("pvals", [[0.7, 0.7, 0], [0.5, -0.1], [0.5, np.nan], [-0.5, 0.5], [], 1])
def test_multinomial_refuses_what_numpy_refuses(pvals):
    with pytest.raises(ValueError, match="pvals"):
        variate.Generator(1).multinomial(100, pvals)


def test_results_have_numpys_types():
    generator = variate.Generator(1)
    assert type(generator.random()) is float
    assert type(generator.integers(10)) is np.int64
    assert type(generator.choice(10)) is int
    assert generator.integers(3, size=(2, 2)).dtype == np.int64
    assert set(generator.integers(3, size=100)) == {0, 1, 2}
    assert generator.random(()).shape == ()
    assert len(generator.bytes(13)) == 13


def test_fresh_and_spawned_generators_differ():
    generators = [variate.Generator(), variate.Generator(), *variate.Generator(1).spawn(3)]
    assert len({generator.state for generator in generators}) == 5


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))])
def test_a_copy_goes_on_with_the_same_values(clone):
    generator = variate.Generator(KEY, engine="threefry4x32_20")
    generator.random(3)
    assert_same(clone(generator).random(3), generator.random(3))
    assert clone(KEY) == KEY


def test_the_stored_format_is_read_and_a_newer_one_refused():
    expected = variate.uniform(variate.Key(7, 3), size=3, dtype=float, engine="threefry4x32_20")
    assert_same(pickle.loads(STORED).random(3), expected)
    with pytest.raises(ValueError, match="stored in version 2"):
        pickle.loads(STORED.replace(b"version\nI1", b"version\nI2"))


def test_choice_with_replacement_follows_the_weights():
    generator = variate.Generator(2)
    drawn = generator.choice(["a", "b", "c"], (100, 100), p=[0.25, 0, 0.75])
    assert drawn.shape == (100, 100) and "b" not in drawn
    assert abs((drawn == "a").mean() - 0.25) < 0.025
    assert generator.choice(np.eye(3, 4), 5, axis=1).shape == (3, 5)


def test_choice_without_replacement_repeats_nothing():
    generator = variate.Generator(3)
    assert sorted(generator.choice(6, (2, 3), replace=False).ravel()) == list(range(6))
    assert len(set(generator.choice(10**15, 100, replace=False))) == 100
    assert sorted(generator.choice(5, 3, replace=False, p=[1, 0, 2, 0, 3])) == [0, 2, 4]
    assert generator.choice([], 0).shape == (0,)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3, 4, False), "cannot take 4 of 3"),
        (([], 1), "cannot take 1 of 0"),
        ((3, 1, True, [1, 2]), "p has the shape"),
        ((3, 1, True, [1, -1, 1]), "weights"),
        ((3, 2, False, [1, 0, 0]), "too few to draw"),
    ],
)
def test_a_bad_choice_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        variate.Generator(0).choice(*arguments)


def test_permutation_and_shuffle_give_one_order():
    order = variate.Generator(4).permutation(20)
    assert sorted(order) == list(range(20)) and list(order) != sorted(order)
    matrix = np.arange(40).reshape(2, 20)
    assert_same(variate.Generator(4).permutation(matrix, axis=1), matrix[:, order])
    items, shuffled = list(range(20)), matrix.copy()
    variate.Generator(4).shuffle(items)
    variate.Generator(4).shuffle(shuffled, axis=-1)
    assert items == list(order)
    assert_same(shuffled, matrix[:, order])
    assert variate.Generator(4).permutation(0).shape == (0,)


def test_permuted_gives_each_slice_its_own_order():
    columns = np.tile(np.arange(20)[:, None], 4)
    result = variate.Generator(5).permuted(columns, axis=0)
    assert_same(np.sort(result, axis=0), columns)
    assert len({tuple(column) for column in result.T}) == 4
    assert variate.Generator(5).permuted(columns, axis=0, out=columns) is columns
    assert_same(columns, result)
    assert sorted(variate.Generator(5).permuted(columns).ravel()) == sorted(columns.ravel())


def test_every_bit_of_a_seed_counts():
    wide = [(2**200 + 5) ^ (1 << bit) for bit in range(201)]
    wide += [2**64, -(2**64), 2**127 + 5, 5 - 2**127, -(2**63) - 1, 2**64 + 2**63 - 1]
    lists = [[], [5], [5, 0], [0, 5], [[5], 0], [2**32], [0, 1], [2**64]]
    sequence = np.random.SeedSequence(5)
    seeds = [0, *wide, *lists, sequence, *sequence.spawn(2)]
    # No seed in common, so no generator runs into another's streams.
    assert len({variate.Generator(seed).state.seed for seed in seeds}) == len(seeds)
    assert variate.Generator(np.array([5, 0])).state == variate.Generator((5, 0)).state
    assert variate.Generator([5, 0], engine="threefry2x32_20").state.stream == 0
    with pytest.raises(TypeError, match=r"seed must be an integer, .* not float"):
        variate.Generator([1.5])


@pytest.mark.parametrize(
    ("seed", "words"),
    [
        (2**64 - 1, (2**64 - 1, 0)),
        (-1, (2**64 - 1, 0)),
        (2**127 + 5, (0x8C2C485833058B71, 0x4A3D9DE4C07F50DE)),
        ([1, 2], (0x44150F595A806225, 0x85DCD41DD7AECB44)),
        (np.random.SeedSequence(5), (0xAF4C069D0100B467, 0x3DF59FB9887EBD60)),
    ],
)
def test_a_seed_keeps_its_key(seed, words):
    assert variate.Generator(seed).state == variate.Key(*words)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("hypergeometric", {"ngood": [30, 3000], "nbad": 700, "nsample": 100}),
        ("logseries", {"p": [0.3, 0.99]}),
        ("zipf", {"a": [1.3, 3]}),
        ("noncentral_chisquare", {"df": [0.5, 4], "nonc": 3}),
        ("noncentral_f", {"dfnum": [0.5, 4], "dfden": 9, "nonc": 3}),
        ("multivariate_hypergeometric", {"colors": [30, 70], "nsample": 20}),
    ],
)
def test_a_method_takes_numpys_arguments_and_has_its_law(name, arguments):
    size = 20_000 if name.startswith("multivariate") else (20_000, 2)
    ours = getattr(variate.Generator(1), name)(*arguments.values(), size)
    theirs = getattr(np.random.default_rng(1), name)(*arguments.values(), size)
    assert_same(getattr(variate.Generator(1), name)(**arguments, size=size), ours)
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    for quantile in np.quantile(theirs, [0.1, 0.5, 0.9], axis=0):
        assert np.abs((ours <= quantile).mean(0) - (theirs <= quantile).mean(0)).max() < 0.025

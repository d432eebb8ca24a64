"""Distributions and densities that are written in Python."""

import math
import pickle

import numpy as np
import pytest
import torch
from page_text import text_of
from scipy import stats
from support import KEY, assert_same

import variate
import variate.torch

SHIFT = 0.0


@variate.distribution
def frechet(rng, shape: variate.Positive = 1.0):
    return (-variate.math.log(rng.open_unit())) ** (-1 / shape)


@variate.distribution
def semicircle(rng, radius: variate.Positive):
    while True:
        x, y = 2 * rng.unit() - 1, rng.unit()
        if x * x + y * y < 1:
            return radius * x


@variate.distribution
def heads(rng, tosses: variate.Count, p: variate.Probability = 0.5):
    count = 0
    for _ in range(tosses):
        if rng.unit() < p:
            count += 1
    return count


@variate.distribution
def extreme(rng, of: variate.Comptime, scale=1.0, side="max"):
    draws = [rng.unit() for _ in range(of)]
    return scale * (max(draws) if side == "max" else min(draws)) + SHIFT


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_values_follow_their_laws(dtype):
    for values, law in [
        (frechet(KEY, shape=8, size=20_000, dtype=dtype), stats.invweibull(8)),
        (semicircle(KEY, 3, 20_000, dtype=dtype), stats.semicircular(scale=3)),
        (extreme(KEY, 3, 2.0, "min", 20_000, dtype=dtype), stats.beta(1, 3, scale=2)),
    ]:
        assert values.dtype == dtype and stats.kstest(values, law.cdf).pvalue > 1e-4


def test_an_integer_result_makes_counts():
    counts = heads(KEY, [10, 40], 0.25, size=(5000, 2))
    assert counts.dtype == np.int32
    np.testing.assert_allclose(counts.mean(0), [2.5, 10], atol=0.2)


def test_it_has_shards_keys_and_tensors(device):
    whole = semicircle(KEY, 2, (6, 8))
    out = torch.empty(6, 3, device=device)
    radius = torch.full((3,), 2.0, device=device)
    assert_same(semicircle(KEY, radius, out=out, shard=variate.Shard((6, 8), (0, 5))), whole[:, 5:])
    assert_same(semicircle([KEY.fold_in(1), KEY], 2, (2, 8))[1], whole[0])
    assert_same(variate.torch.fill_(out, frechet, key=KEY, shape=3), frechet(KEY, 3, (6, 3)))


def test_bad_parameters_are_refused_or_marked():
    with pytest.raises(ValueError, match="shape"):
        frechet(KEY, -1, 3)
    with pytest.raises(TypeError, match="size="):
        frechet(KEY, (3, 4))
    status = torch.zeros(1, dtype=torch.int32)
    values = frechet(KEY, torch.tensor([1.0, -1.0]), status=status)
    assert values.isnan().tolist() == [False, True]
    with pytest.raises(ValueError, match="shape"):
        variate.check_status(status, frechet)
    with pytest.raises(TypeError, match="every distribution has"):
        variate.distribution(lambda rng, size: size)


def test_a_changed_global_is_seen(monkeypatch):
    before = extreme(KEY, 2, size=5)
    monkeypatch.setitem(globals(), "SHIFT", 1.0)
    assert_same(extreme(KEY, 2, size=5), before + 1)


def test_a_stream_draws_from_it(monkeypatch):
    function = variate.elementwise(lambda rng, scale: rng.draw(extreme, 2, scale=scale))
    before = function(KEY, np.full(9000, 3, np.float32))
    assert stats.kstest(before, stats.beta(2, 1, scale=3).cdf).pvalue > 1e-4
    monkeypatch.setitem(globals(), "SHIFT", 1.0)
    assert_same(function(KEY, np.full(9000, 3, np.float32)), before + 1)


def test_jax_gives_the_same_bytes():
    jax = pytest.importorskip("jax")
    vjax = pytest.importorskip("variate.jax")
    key, expected = vjax.key(KEY), frechet(KEY, 8, 7)
    assert_same(frechet(key, 8, 7), expected)
    assert_same(frechet(key, 2, 7), frechet(KEY, 2, 7))
    assert_same(jax.jit(lambda k, shape: frechet(k, shape, 7))(key, 8.0), expected)
    assert_same(jax.vmap(lambda k: frechet(k, 8, 7))(vjax.key([KEY, KEY]))[1], expected)
    marked = heads(key, 3, jax.numpy.array([1.0, 2.0]), markers=True)
    assert marked[0] == 3 and marked[1] < 0


def test_it_can_be_inspected_and_pickled():
    assert "__global__" in frechet.emit("cuda", shape=8)
    assert variate.emit(frechet, "wgsl") == frechet.emit("wgsl")
    assert any(name.endswith(".wgsl") for name in frechet.export("wgsl", shape=8))
    assert "log(rng.open_unit())" in text_of(frechet.explore(size=256))
    assert pickle.loads(pickle.dumps(frechet)) is frechet


def test_one_draw_may_be_quasi_random():
    options = {"size": (64, 3), "engine": "sobol32"}
    shifted = variate.distribution(lambda rng, by: by + rng.normal())
    assert_same(shifted(KEY, 2, **options), 2 + variate.normal(KEY, **options))
    places = stats.invweibull(8).cdf(frechet(KEY, 8, **options))
    np.testing.assert_allclose(places, variate.uniform(KEY, **options), atol=1e-5)
    for call in (lambda: semicircle(KEY, 1, **options), lambda: heads(KEY, 3, **options)):
        with pytest.raises(ValueError, match="one coordinate"):
            call()


def test_a_density_in_the_language_is_traced():
    calls = set()

    def laplace(x):
        calls.add(type(x))
        if x < 0:
            return x
        return -variate.math.sqrt(x * x)

    values = variate.Law.from_log_density(laplace, points=[0])(KEY, 20_000)
    assert calls == {variate.Value}
    assert stats.kstest(values, stats.laplace.cdf).pvalue > 1e-4


def test_a_cdf_in_the_language_gives_the_law_of_a_plain_one():
    traced = variate.Law.from_cdf(lambda x: 1 - variate.math.exp(-x), low=0)
    called = variate.Law.from_cdf(lambda x: stats.expon.cdf(x), low=0)
    np.testing.assert_allclose(traced(KEY, 999), called(KEY, 999), rtol=1e-4)
    assert math.isclose(traced(KEY, 20_000).mean(), 1, abs_tol=0.04)

"""Spheres, balls, Wisharts, Latin hypercubes and Halton points, through each interface."""

import numpy as np
import pytest
from support import KEY, assert_same

import variate

SCALE = np.array([[2, 1, 0], [1, 3, -1], [0, -1, 1.5]])
CALLS = [
    ("sphere", (3,), (3,)),
    ("ball", (12, 1.5), (12,)),
    ("wishart", (4.5, SCALE), (3, 3)),
    ("latin_hypercube", (6, 2), (6, 2)),
]


@pytest.mark.parametrize(("name", "params", "shape"), CALLS)
def test_without_a_size_each_key_has_one_sample(name, params, shape):
    function = getattr(variate, name)
    assert function(KEY, *params).shape == shape
    assert getattr(variate.Generator(1), name)(*params).shape == shape
    jax = pytest.importorskip("jax")
    vjax = pytest.importorskip("variate.jax")

    def draw(key):
        return getattr(vjax, name)(key, *params)

    keys = [variate.Key(seed) for seed in range(3)]
    expected = np.stack([function(key, *params, dtype="float32") for key in keys])
    stacked = jax.numpy.stack([vjax.key(key) for key in keys])
    assert_same(draw(stacked[0]), expected[0])
    assert_same(jax.jit(draw)(stacked), expected)
    assert_same(jax.vmap(draw)(stacked), expected)


def test_df_may_be_traced_and_mapped_but_a_length_may_not():
    jax = pytest.importorskip("jax")
    vjax = pytest.importorskip("variate.jax")
    df = np.float32([2.5, 7])
    draw = jax.jit(lambda df: vjax.wishart(KEY, df, SCALE, (4, 2)))
    assert_same(draw(df), variate.wishart(KEY, df, SCALE, (4, 2), dtype="float32"))
    each = [variate.wishart(KEY, x, SCALE, (4, 2), dtype="float32") for x in df]
    assert_same(jax.vmap(draw)(df), np.stack(each))
    with pytest.raises(ValueError, match="one number on the host"):
        jax.jit(lambda d: vjax.sphere(KEY, d))(3)


def test_a_wishart_fills_a_transposed_tensor_and_a_shard(device):
    torch = pytest.importorskip("torch")
    expected = variate.wishart(KEY, 4, SCALE, 5, dtype="float32")
    out = torch.empty(3, 3, 5, device=device).permute(2, 0, 1)
    assert_same(variate.wishart(KEY, torch.tensor(4.0, device=device), SCALE, out=out), expected)
    part = torch.empty(2, 1, 2, device=device)
    variate.wishart(KEY, 4, SCALE, out=part, shard=variate.Shard((5, 3, 3), (3, 2, 1)))
    assert_same(part, expected[3:, 2:, 1:])


def test_a_wishart_has_the_covariances_of_its_entries():
    count, df = 200_000, 2.5
    entries = variate.wishart(KEY, df, SCALE, count, dtype="float64").reshape(count, 9)
    pairs = np.einsum("ik,jl->ijkl", SCALE, SCALE) + np.einsum("il,jk->ijkl", SCALE, SCALE)
    exact = df * pairs.reshape(9, 9)
    deviations = np.sqrt(exact.diagonal())
    assert (abs(entries.mean(0) - df * SCALE.ravel()) < 6 * deviations / count**0.5).all()
    assert (abs(np.cov(entries.T) - exact) < 0.04 * np.outer(deviations, deviations)).all()


def test_halton_equals_scipys():
    qmc = pytest.importorskip("scipy.stats.qmc")
    expected = qmc.Halton(300, scramble=False).random(2000)
    ours = variate.uniform(KEY, size=expected.shape, dtype="float64", engine="halton")
    np.testing.assert_allclose(ours, expected, rtol=0, atol=5e-16)


def test_a_latin_hypercube_wants_points_as_rows():
    design = variate.latin_hypercube(KEY, np.int64(50), np.array(4))
    assert (np.sort(np.floor(design.astype(float) * 50), 0) == np.arange(50)[:, None]).all()
    with pytest.raises(ValueError, match="would not be points"):
        variate.latin_hypercube(KEY, 50, size=(50, 4))

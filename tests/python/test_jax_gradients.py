import numpy as np
import pytest

import variate
from variate import math

jax = pytest.importorskip("jax")
jnp = jax.numpy
vjax = pytest.importorskip("variate.jax")
stats = pytest.importorskip("scipy.stats")

KEY = variate.Key(21, 4)


@pytest.fixture
def x64():
    with jax.enable_x64():
        yield


@variate.distribution
def kumaraswamy(rng, a, b):
    return (1 - (1 - rng.uniform()) ** (1 / b)) ** (1 / a)


@variate.distribution
def skewed(rng, p):
    u = rng.uniform()
    return math.log(u / p) if math.continuous(u < p) else math.maximum(u - p, 0.1) - 0.1


@variate.distribution
def mixture(rng, p):
    return p if rng.uniform() < p else -p


@pytest.mark.parametrize(
    ("function", "params"),
    [
        (vjax.normal, (1.0, 2.0)),
        (vjax.truncated_normal, (0.5, 2.0, -1.0, 3.0)),
        (vjax.weibull, (0.8,)),
        (kumaraswamy, (2.0, 3.0)),
        (skewed, (0.3,)),
    ],
)
def test_pathwise_gradients_equal_differences(function, params, x64):
    def draw(values):
        return function(vjax.key(KEY), *values, size=20, dtype="float64")

    values = jnp.array(params)
    steps = 1e-6 * np.eye(len(params))
    expected = np.stack([(draw(values + h) - draw(values - h)) / 2e-6 for h in steps], 1)
    for jacobian in jax.jacfwd(draw), jax.jit(jax.jacrev(draw)):
        np.testing.assert_allclose(jacobian(values), expected, rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize(
    ("function", "law", "params"),
    [
        (vjax.gamma, stats.gamma, (0.3,)),
        (vjax.gamma, stats.gamma, (300.0,)),
        (vjax.beta, stats.beta, (0.7, 4.0)),
        (vjax.student_t, stats.t, (3.0,)),
    ],
)
def test_implicit_gradients_equal_differences_of_the_quantile(function, law, params):
    def draw(values):
        return function(KEY, *values, size=50)

    u = law.cdf(np.float64(draw(params)), *params)
    steps = 1e-5 * np.diag(params)
    expected = [(law.ppf(u, *params + h) - law.ppf(u, *params - h)) / 2 / h.sum() for h in steps]
    np.testing.assert_allclose(
        jax.jacrev(draw)(jnp.array(params)).T, expected, rtol=1e-3, atol=1e-6
    )


@pytest.mark.parametrize("scale", [0.02, 1, 500])
def test_the_mean_gradient_of_a_dirichlet_is_that_of_its_mean(scale):
    alpha, weights = scale * jnp.array([1.0, 2.0, 4.0]), jnp.array([3.0, -1.0, -2.0])
    rows = jnp.broadcast_to(alpha, (2**18, 3))
    each = jax.grad(lambda a: (vjax.dirichlet(KEY, a) @ weights).sum())(rows)
    expected = jax.grad(lambda a: a @ weights / a.sum())(alpha)
    each = np.float64(each)
    assert (abs(each.mean(0) - expected) < 5 * each.std(0) / 2**9).all()
    assert each.std(0).max() / 2**9 < 0.02 * abs(expected).max()


def test_a_gradient_is_the_same_in_shards_and_under_vmap():
    shapes = jnp.linspace(0.5, 9, 12).reshape(3, 4)

    def slopes(shapes, **options):
        return jax.grad(lambda a: vjax.gamma(KEY, a, **options).sum())(shapes)

    shard = {"size": (3, 2), "shard": variate.Shard((3, 4), (0, 2))}
    assert (slopes(shapes[:, 2:], **shard) == slopes(shapes)[:, 2:]).all()
    assert (slopes(shapes, **shard) == slopes(shapes).at[:, :2].set(0)).all()
    assert (jax.vmap(slopes)(shapes)[1] == slopes(shapes[1])).all()
    traced = jax.jit(lambda first: slopes(shapes[2], first=first))(8)
    assert (traced == slopes(shapes)[2]).all()


def test_the_backward_pass_stores_no_noise():
    _, backward = jax.vjp(lambda a, b: vjax.gamma(KEY, a, b, size=1000), 2.0, 3.0)
    assert sum(np.size(each) for each in jax.tree.leaves(backward)) < 20


def test_pathwise_draws_have_second_derivatives():
    z = vjax.normal(KEY)
    second = jax.hessian(lambda sigma: vjax.lognormal(KEY, 0, sigma))(0.5)
    np.testing.assert_allclose(second, z * z * np.exp(0.5 * z), rtol=1e-5)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda p: vjax.poisson(KEY, p, dtype="float32"), "poisson has no gradient"),
        (lambda p: vjax.stochastic_round(KEY, p).astype(float), "no unbiased rule"),
        (lambda p: mixture(vjax.key(KEY), p), r"test_jax_gradients.py:\d+.*may jump"),
        (lambda p: vjax.multivariate_normal(KEY, [0], p * jnp.eye(1))[0], "with respect to cov"),
        (variate.elementwise(lambda x: x * x), "an elementwise function has no derivative"),
        (jax.grad(lambda p: vjax.gamma(KEY, p)), "no gradient with respect to shape"),
    ],
)
def test_a_gradient_without_an_unbiased_rule_is_an_error(draw, message):
    with pytest.raises(ValueError, match=message):
        jax.grad(draw)(0.5)


def test_a_variational_autoencoder_trains():
    data = vjax.normal(KEY, size=(256, 2)) @ vjax.normal(KEY.fold_in(1), size=(2, 8))
    shapes = {"mean": (8, 2), "log_scale": (8, 2), "decoder": (2, 8)}
    weights = {name: vjax.normal(KEY.fold_in(name), 0, 0.1, shapes[name]) for name in shapes}

    def loss(weights, key):
        mean, scale = data @ weights["mean"], jnp.exp(data @ weights["log_scale"] / 8)
        error = vjax.normal(key, mean, scale) @ weights["decoder"] - data
        divergence = (mean**2 + scale**2 - 1) / 2 - jnp.log(scale)
        return ((error**2).sum() / 2 + divergence.sum()) / len(data)

    def step(weights, key):
        value, slopes = jax.value_and_grad(loss)(weights, key)
        return jax.tree.map(lambda w, slope: w - 0.01 * slope, weights, slopes), value

    _, losses = jax.lax.scan(step, weights, vjax.split(KEY, 300))
    assert losses[-20:].mean() < 0.75 * losses[:5].mean()


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_the_gradient_of_a_narrow_draw_is_summed_in_32_bits(dtype):
    def total(loc, scale):
        return vjax.normal(KEY, loc, scale, size=100_001, dtype=dtype).astype("float32").sum()

    by_loc, by_scale = jax.grad(total, (0, 1))(0.0, 1.0)
    assert by_loc == 100_001
    assert by_scale == pytest.approx(total(0.0, 1.0), abs=0.05)

"""The derivatives of draws in PyTorch."""

import numpy as np
import pytest
import torch
from support import KEY, assert_same
from torch.func import grad, hessian, jacfwd, jacrev, vmap

import variate
from variate.torch import key_tensor

stats = pytest.importorskip("scipy.stats")
F64 = torch.float64


@variate.distribution
def kumaraswamy(rng, a, b):
    return (1 - (1 - rng.uniform()) ** (1 / b)) ** (1 / a)


def leaf(values, device="cpu", dtype=F64):
    return torch.tensor(values, dtype=dtype, device=device, requires_grad=True)


@pytest.mark.parametrize(
    ("function", "params"),
    [
        (variate.normal, ([1.0, 2, 3], [[2.0], [0.5]])),
        (variate.truncated_normal, (0.5, 2.0, -1.0, 3.0)),
        (variate.weibull, (0.8,)),
        (kumaraswamy, (2.0, [3.0, 1, 2])),
    ],
)
def test_pathwise_gradients_equal_differences(function, params, device):
    def draw(*values):
        return function(KEY, *values, size=(2, 3), dtype=F64)

    leaves = [leaf(each, device) for each in params]
    assert torch.autograd.gradcheck(draw, leaves, check_forward_ad=True, check_batched_grad=True)


@pytest.mark.parametrize("jacobian", [jacrev, jacfwd])
@pytest.mark.parametrize(
    ("function", "law", "params"),
    [(variate.gamma, stats.gamma, (0.3,)), (variate.beta, stats.beta, (0.7, 4.0))],
)
def test_implicit_gradients_equal_differences_of_the_quantile(
    function, law, params, jacobian, device
):
    def draw(values):
        return function(KEY, *values, size=50, dtype=F64)

    values = torch.tensor(params, dtype=F64, device=device)
    u = law.cdf(draw(values).cpu().numpy(), *params)
    steps = 1e-5 * np.diag(params)
    expected = [(law.ppf(u, *params + h) - law.ppf(u, *params - h)) / 2 / h.sum() for h in steps]
    np.testing.assert_allclose(jacobian(draw)(values).T.cpu(), expected, rtol=1e-3, atol=1e-6)


def test_the_mean_gradient_of_a_dirichlet_is_that_of_its_mean(device):
    alpha, weights = torch.tensor([[1.0, 2, 4], [3, 1, -2]], device=device)
    rows = alpha.repeat(2**16, 1).requires_grad_()
    (each,) = torch.autograd.grad((variate.dirichlet(KEY, rows) @ weights).sum(), rows)
    expected = grad(lambda a: a @ weights / a.sum())(alpha)
    error = each.std(0) / 2**8
    assert ((each.mean(0) - expected).abs() < 5 * error).all()
    assert (error < 0.05 * expected.abs()).all()
    forward = jacfwd(lambda a: variate.dirichlet(KEY, a) @ weights)(alpha)
    torch.testing.assert_close(forward, each[0])


def test_second_derivatives_in_every_order(device):
    def draw(scale):
        return variate.lognormal(KEY, 0, scale, dtype=F64).sum()

    scale = leaf([0.5, 1.5], device)
    assert torch.autograd.gradgradcheck(draw, [scale], check_fwd_over_rev=True)
    z = variate.normal(KEY, size=2, dtype=F64, device=device)
    expected = torch.diag(z * z * (scale * z).exp())
    for second in (hessian(draw), jacfwd(jacfwd(draw)), jacrev(jacfwd(draw)), jacrev(jacrev(draw))):
        torch.testing.assert_close(second(scale), expected)


def test_a_gradient_is_the_same_in_shards_under_vmap_and_compiled(device):
    shapes = torch.linspace(0.5, 9, 12, device=device).reshape(3, 4)

    def slopes(shapes, key=KEY, **options):
        return grad(lambda a: variate.gamma(key, a, **options).sum())(shapes)

    whole = shapes.clone().requires_grad_()
    assert_same(torch.autograd.grad(variate.gamma(KEY, whole).sum(), whole)[0], slopes(shapes))
    shard = {"size": (3, 2), "shard": variate.Shard((3, 4), (0, 2))}
    assert_same(slopes(shapes[:, 2:], **shard), slopes(shapes)[:, 2:])
    assert_same(slopes(shapes, **shard), slopes(shapes) * (torch.arange(4, device=device) > 1))
    keys = key_tensor(KEY.split(3), device)
    rows = vmap(slopes)(shapes, keys)
    assert_same(rows[1], slopes(shapes[1], keys[1]))
    assert_same(torch.autograd.grad(vmap(variate.gamma)(keys, whole).sum(), whole)[0], rows)
    tangents = torch.func.jvp(lambda a: vmap(variate.gamma)(keys, a), (shapes,), (shapes**0,))[1]
    assert_same(tangents, rows)
    compiled = torch.compile(vmap(slopes), fullgraph=True, backend="aot_eager")
    assert_same(compiled(shapes, keys), rows)


@pytest.mark.parametrize("is_compiled", [False, True])
def test_no_noise_is_saved_and_the_key_may_advance(is_compiled, device):
    def draw(key, shape):
        return variate.gamma(key, shape, size=1000)

    shape, key, kept = leaf(2.0, device), key_tensor(KEY, device), []
    function = torch.compile(draw, fullgraph=True, backend="aot_eager") if is_compiled else draw
    function(key, shape)
    with torch.autograd.graph.saved_tensors_hooks(lambda t: kept.append(t) or t, lambda t: t):
        values = function(key, shape)
    assert 0 < sum(each.numel() for each in kept) < 10
    variate.advance(key)
    assert_same(*(torch.autograd.grad(y.sum(), shape)[0] for y in (values, draw(KEY, shape))))


def test_a_generator_gives_gradients(device):
    scale = leaf([1.0, 2.0], device)
    values = variate.Generator(3).normal(np.zeros(2), scale)
    torch.testing.assert_close(torch.autograd.grad(values.sum(), scale)[0], values / scale)


def test_a_gradient_that_is_not_finite_passes_through(device):
    scale = leaf([1.0, 2.0], device)
    variate.gamma(KEY, scale, scale).backward(torch.tensor([np.nan, np.inf], device=device))
    assert not scale.grad.isfinite().any()


def test_without_a_rule_the_error_comes_with_the_gradient():
    mean, cov = leaf([0.0, 1.0]), leaf([[1.0, 0.0], [0.0, 1.0]])

    def draw():
        return variate.multivariate_normal(KEY, mean, cov).sum()

    for total in (draw(), torch.compile(draw, fullgraph=True, backend="aot_eager")()):
        with pytest.raises(ValueError, match="cov"):
            total.backward()
    with pytest.raises(ValueError, match="cov"):
        jacfwd(lambda cov: variate.multivariate_normal(KEY, mean, cov))(cov)
    slopes = jacfwd(lambda mean: variate.multivariate_normal(KEY, mean, cov.detach()))(mean)
    assert_same(slopes, torch.eye(2))
    assert not variate.bernoulli(KEY, mean, dtype=F64).requires_grad
    with pytest.raises(ValueError, match="loc requires grad"):
        variate.normal(KEY, mean, out=torch.empty(2))


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_variational_autoencoder_trains(is_compiled, device):
    def normal(number, *size):
        return variate.normal(KEY.fold_in(number), size=size, device=device)

    data = normal(0, 128, 2) @ normal(1, 2, 8)
    encoder, decoder = ((0.1 * normal(2, *size)).requires_grad_() for size in ((8, 4), (2, 8)))

    def loss(key):
        mean, log_scale = (data @ encoder).chunk(2, 1)
        error = variate.normal(key, mean, log_scale.exp()) @ decoder - data
        divergence = (mean**2 + (2 * log_scale).exp() - 1) / 2 - log_scale
        return error.square().sum(1).mean() + divergence.sum(1).mean()

    step = torch.compile(loss, fullgraph=True, backend="aot_eager") if is_compiled else loss
    optimizer, losses = torch.optim.Adam([encoder, decoder], 0.03), []
    for key in KEY.split(150):
        optimizer.zero_grad()
        losses.append(step(key))
        losses[-1].backward()
        optimizer.step()
    assert losses[-1] < 0.4 * losses[0]

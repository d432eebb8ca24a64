"""The fused dropout."""

import pytest
import torch
from support import KEY, assert_same
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.checkpoint import checkpoint

import variate
from variate.torch import Dropout, dropout, key_tensor


def ramp(device, count=1003, dtype=torch.float32):
    return torch.linspace(1, 2, count, dtype=dtype, device=device).requires_grad_()


def value_and_gradient(function, x, *arguments):
    y = function(x, *arguments)
    return torch.stack([y, *torch.autograd.grad(y.sum(), x)])


def layer(x, key):
    return dropout(x * x, 0.25, key=key) * x


def key_of(kind, device, key=KEY):
    return {"host": key, "tensor": key_tensor(key, device), "pytorch": None}[kind]


@pytest.mark.parametrize("kind", ["host", "tensor"])
def test_the_mask_is_a_fill_with_the_same_key(kind, device):
    x = ramp(device).view(17, 59).T
    mask = variate.bernoulli(KEY, 1 - 0.3, x.shape, device=device)
    y, gradient = value_and_gradient(lambda x: dropout(x, 0.3, key=key_of(kind, device)), x)
    assert_same(y, torch.where(mask, x * (1 / 0.7), 0))
    assert_same(gradient, torch.where(mask, 1 / 0.7, 0))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
def test_each_float_dtype_has_that_mask(dtype, device):
    x = ramp(device, dtype=dtype)
    mask = variate.bernoulli(KEY, 0.5, x.shape, device=device)
    assert torch.equal(dropout(x, key=KEY), torch.where(mask, 2 * x, 0))


@pytest.mark.parametrize("kind", ["host", "tensor"])
def test_a_large_tensor_has_that_mask_under_its_own_tuning(kind, device):
    x = torch.ones(2**25 + 11, dtype=torch.bfloat16, device=device)
    mask = variate.bernoulli(KEY, 0.5, x.shape, device=device)
    assert torch.equal(dropout(x, key=key_of(kind, device)), 2 * x * mask)


def test_second_derivatives_are_right():
    x = ramp("cpu", 9, torch.float64)
    assert torch.autograd.gradgradcheck(lambda x: layer(x, KEY), [x])


def test_forward_derivatives_are_right():
    x = ramp("cpu", 9, torch.float64)
    assert torch.autograd.gradcheck(lambda x: layer(x, KEY), [x], check_forward_ad=True)
    assert torch.autograd.gradgradcheck(lambda x: layer(x, KEY), [x], check_fwd_over_rev=True)
    with forward_ad.dual_level():
        y, tangent = forward_ad.unpack_dual(dropout(forward_ad.make_dual(x, 2 * x)))
        assert_same(tangent, 2 * y)
    with pytest.raises(ValueError, match=r"torch\.func cannot differentiate"):
        torch.func.jvp(lambda x: dropout(x, key=KEY), (x,), (x,))


@pytest.mark.parametrize(
    ("shape", "layout"),
    [((2, 3, 4, 5), torch.channels_last), ((2, 3, 4, 5, 1), torch.channels_last_3d)],
)
def test_channels_stay_last(shape, layout, device):
    x = ramp(device, 120).view(shape)
    y = dropout(x.contiguous(memory_format=layout), key=KEY)
    assert y.is_contiguous(memory_format=layout)
    assert_same(y, dropout(x, key=KEY))


def test_in_place_gives_the_same(device):
    x = ramp(device)
    expected = value_and_gradient(lambda x: Dropout(0.5, inplace=False)(x * x, KEY), x)
    assert_same(value_and_gradient(lambda x: Dropout(0.5, True)(x * x, KEY), x), expected)
    y = x * x
    assert dropout(y, inplace=True, key=KEY) is y
    assert_same(y, expected[0])


def test_the_edges(device):
    x = ramp(device)
    assert dropout(x, 0) is x and Dropout().eval()(x) is x
    assert not dropout(x * torch.inf, 1, key=KEY).any()
    assert dropout(x[:0], key=KEY).shape == (0,)
    assert dropout(x[0], key=KEY).shape == ()
    with pytest.raises(ValueError, match="p must be from 0 to 1"):
        dropout(x, 1.5)
    with pytest.raises(ValueError, match="takes floats"):
        dropout(x.int(), key=KEY)
    with pytest.raises(ValueError, match="16 bits or more, not float8_e5m2"):
        dropout(x.to(torch.float8_e5m2), key=KEY)
    with pytest.raises(ValueError, match="takes one key"):
        dropout(x, key=key_tensor(KEY.split(), device))
    with pytest.raises(ValueError, match="the key is on meta"):
        dropout(x, key=key_tensor(KEY, "meta"))
    assert dropout(x.to("meta")).is_meta


def test_autograd_keeps_no_mask(device):
    kept = []
    with torch.autograd.graph.saved_tensors_hooks(lambda t: kept.append(t.nbytes), torch.tensor):
        Dropout()(ramp(device))
    assert kept == [16]


def test_without_a_key_it_follows_pytorchs_seed(device):
    torch.manual_seed(1)
    first, second = dropout(ramp(device)), dropout(ramp(device))
    torch.manual_seed(1)
    assert_same(dropout(ramp(device)), first)
    assert not torch.equal(first, second)


def test_a_key_that_advanced_too_early_is_refused(device):
    x, key = ramp(device), key_tensor(KEY, device)
    y = dropout(x, key=key)
    variate.advance(key)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        torch.autograd.grad(y.sum(), x)


@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("kind", ["host", "tensor", "pytorch"])
def test_checkpointing_changes_nothing(kind, reentrant, device):
    plain, checkpointed, key = ramp(device), ramp(device), key_of(kind, device)
    torch.manual_seed(1)
    layer(plain, key).sum().backward()
    torch.manual_seed(1)
    checkpoint(layer, checkpointed, key, use_reentrant=reentrant).sum().backward()
    assert_same(checkpointed.grad, plain.grad)


def compiled(function, device):
    torch.compiler.reset()
    # On the CPU, Inductor spends most of a minute in the C++ compiler.
    backend = "aot_eager" if device.type == "cpu" else "inductor"
    return torch.compile(function, fullgraph=True, backend=backend)


@pytest.mark.parametrize("kind", ["host", "tensor"])
def test_it_compiles_as_one_graph_for_all_keys(kind, device):
    function, x = compiled(layer, device), ramp(device)
    for number, source in enumerate([KEY, *KEY.split(5)]):
        key = key_of(kind, device, source)
        with torch.compiler.set_stance("fail_on_recompile" if number > 1 else "default"):
            actual = value_and_gradient(function, x, key)
        torch.testing.assert_close(actual, value_and_gradient(layer, x, key))


def test_compiled_checkpointing_has_one_mask_in_both_passes(device):
    function = compiled(lambda x: checkpoint(layer, x, None, use_reentrant=False), device)
    (y, gradient), (again, _) = (value_and_gradient(function, ramp(device)) for _ in range(2))
    torch.testing.assert_close(gradient, 3 * y / ramp(device))
    assert not torch.equal(y, again)


@pytest.mark.parametrize("budget", [0, 0.01, 0.5])
def test_a_memory_budget_leaves_one_mask_in_both_passes(budget, device):
    def layers(x, weight):
        return torch.stack([dropout(x * x) * 2, dropout(x * x), dropout(x.detach()) * weight])

    x, weight = (torch.ones(1003, device=device, requires_grad=True) for _ in range(2))
    with torch._functorch.config.patch(activation_memory_budget=budget):
        y = compiled(layers, device)(x, weight)
        gradients = torch.autograd.grad(y.sum(), [x, weight])
    assert_same(torch.stack(gradients), torch.stack([2 * (y[0] + y[1]), y[2]]))
    assert not torch.equal(y[0], 2 * y[1])


def test_each_row_of_a_vmap_has_its_mask_by_its_key_or_by_pytorchs():
    x, keys = torch.ones(2, 99), KEY.split()
    rows = torch.func.vmap(lambda row, key: dropout(row, key=key))(x, key_tensor(keys))
    assert_same(rows, torch.stack([dropout(x[0], key=key) for key in keys]))
    assert not torch.equal(*torch.func.vmap(dropout, randomness="different")(x))
    assert torch.equal(*torch.func.vmap(dropout, randomness="same")(x))


class Watcher(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.seen.append(function)
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("kind", ["host", "tensor", "pytorch"])
def test_only_a_watched_call_goes_through_the_operator(kind, device, monkeypatch):
    def run():
        torch.manual_seed(1)
        return value_and_gradient(layer, ramp(device), key_of(kind, device))

    with Watcher() as watcher:
        expected = run()
    assert watcher.seen.count(torch.ops.variate.dropout.default) == 2
    monkeypatch.delattr("variate.torch._dropout._dropout")
    assert_same(run(), expected)
    assert dropout(torch.nn.Parameter(ramp(device))).requires_grad
    with torch.no_grad():
        assert not dropout(ramp(device)).requires_grad
    with torch.inference_mode():
        assert_same(layer(ramp(device), KEY), layer(ramp(device).detach(), KEY))


def test_lazy_and_batched_tensors_work_in_both_passes():
    x = ramp("cpu", 9)
    y = dropout(x, key=KEY)
    assert_same(dropout(torch._neg_view(-x), key=KEY), y)
    (rows,) = torch.autograd.grad(y, x, torch.eye(9), is_grads_batched=True)
    assert torch.equal(rows, torch.diag(y / x))


@pytest.mark.parametrize("pre_dispatch", [False, True])
def test_a_trace_records_it(pre_dispatch):
    x = ramp("cpu").detach()
    traced = make_fx(lambda x: dropout(x, key=KEY), pre_dispatch=pre_dispatch)(x)
    assert_same(traced(3 * x), dropout(3 * x, key=KEY))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_a_shard_gets_its_part_of_the_mask(dtype, device):
    x = ramp(device, 35, dtype).view(5, 7)
    whole = value_and_gradient(Dropout(0.3), x, KEY)
    module = Dropout(0.3, shard=variate.Shard((5, 7), (1, 2)))
    assert isinstance(module, torch.nn.Dropout)
    assert torch.equal(value_and_gradient(module, x[1:4, 2:], KEY), whole[:, 1:4, 2:])
    traced = value_and_gradient(compiled(module, device), x[1:4, 2:].detach().requires_grad_(), KEY)
    assert torch.equal(traced, whole[:, 1:4, 2:])
    with pytest.raises(ValueError, match="shard"):
        module(x, KEY)

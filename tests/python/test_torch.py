"""PyTorch's tensors as outputs, parameters and keys, and the initialisers."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from support import KEY, assert_same, example_for
from torch._subclasses import FakeTensorMode
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils.flop_counter import FlopCounterMode

import variate
import variate.torch

INITIALISERS = [name for name in variate.torch.__all__ if name.endswith(("normal_", "uniform_"))]


def test_a_tensor_gets_numpys_bytes(device):
    out = torch.empty(33, 70, device=device).T
    assert variate.normal(KEY, 1, 2, out=out) is out
    assert_same(out, variate.normal(KEY, 1, 2, (70, 33)))


def test_a_device_a_dtype_or_a_parameter_asks_for_a_tensor(device):
    expected = variate.normal(KEY, size=5)
    for values in (
        variate.normal(KEY, size=5, device=device),
        variate.normal(KEY, size=5, device=device.type, dtype=torch.float32),
        variate.normal(KEY, torch.zeros(5, device=device)),
        variate.normal(variate.torch.key_tensor(KEY, device), size=5),
    ):
        assert values.device.type == device.type
        assert_same(values, expected)
    assert variate.normal(KEY, size=5, dtype=torch.bfloat16).dtype is torch.bfloat16


@pytest.mark.parametrize("dtype", [torch.float8_e4m3fn, torch.float8_e5m2])
def test_fp8_has_pytorchs_meaning_as_a_parameter_and_as_the_output(dtype, device):
    every = torch.arange(256, dtype=torch.uint8).view(dtype).float()
    x = every[every.isfinite() & (every != 0)].to(device)
    narrow = variate.stochastic_round(KEY, x, dtype=dtype)
    assert narrow.dtype is dtype
    assert_same(narrow.float(), x)
    assert_same(variate.normal(KEY, narrow, 0), x)


@pytest.mark.parametrize("dtype", [torch.float8_e4m3fnuz, torch.float8_e5m2fnuz])
def test_other_kinds_of_fp8_are_refused(dtype):
    ones = torch.ones(3).to(dtype)
    with pytest.raises(ValueError, match="out: .*float8_e4m3fn or float8_e5m2"):
        variate.stochastic_round(KEY, 0.3, out=ones)
    with pytest.raises(ValueError, match="loc: .*float8_e4m3fn or float8_e5m2"):
        variate.normal(KEY, ones)


def test_each_row_of_logits_has_its_key(device):
    logits, keys = variate.normal(KEY, size=(3, 50)), KEY.split(3)
    tokens = variate.categorical(
        variate.torch.key_tensor(keys, device), torch.tensor(logits, device=device)
    )
    assert_same(tokens, variate.categorical(keys, logits, device="reference"))


def test_a_status_notes_a_bad_element(device):
    scale = torch.tensor([1.0, -1.0], device=device)
    status = torch.zeros(1, dtype=torch.int32, device=device)
    assert variate.normal(KEY, 0, scale, status=status).isnan().tolist() == [False, True]
    with pytest.raises(ValueError, match="scale must be"):
        variate.check_status(status, "normal")
    assert status.item() == 0


def test_a_bad_element_on_the_cpu_is_raised():
    with pytest.raises(ValueError, match="scale must be"):
        variate.normal(KEY, 0, torch.tensor([1.0, -1.0]))


@pytest.mark.parametrize("part", [np.s_[1:4], np.s_[::2], np.s_[2:2]])
def test_a_tensor_on_the_cpu_is_checked_before_anything_is_written(part):
    memory = torch.full((6, 2), 7.0)
    if memory[part].numel() > 0:
        with pytest.raises(ValueError, match="scale must be"):
            variate.normal(KEY, 0, torch.tensor([1.0, -1.0]), out=memory[part])
    expected = np.full((6, 2), 7, np.float32)
    assert_same(memory, expected)
    variate.normal(KEY, 0, torch.tensor([1.0, 2.0]), out=memory[part])
    assert_same(memory, variate.normal(KEY, 0, [1, 2], out=expected[part]).base)


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64])
@pytest.mark.parametrize(
    "view", [lambda x: x, lambda x: x[:, :32], lambda x: x.T, lambda x: x.view(8, 8, 64)[1:, ::3]]
)
def test_a_parameter_on_the_cpu_may_overlap_the_output(view, dtype):
    memory, expected = torch.ones(64, 64, dtype=dtype), torch.ones(64, 64, dtype=dtype)
    variate.normal(KEY, 0, view(memory)[0], out=view(memory))
    variate.normal(KEY, 0, 1, out=view(expected))
    assert_same(memory, expected)


def test_a_tensor_parameter_takes_any_strides_that_do_not_overlap():
    memory, expected = np.full((2, 6, 10), 7, np.int8)
    variate.integers(KEY, 0, torch.tensor(5), out=memory[::-2, ::-3])
    variate.integers(KEY, 0, 5, out=expected[::-2, ::-3])
    assert_same(memory, expected)
    with pytest.raises(ValueError, match="overlaps itself"):
        variate.normal(KEY, torch.zeros(4), out=torch.zeros(1).expand(4))


@pytest.mark.parametrize("name", INITIALISERS)
def test_an_initialiser_gives_a_plain_shard_its_slice(name):
    initialise = getattr(variate.torch, name)
    whole = initialise(torch.empty(9, 14), key=KEY)
    part = initialise(torch.empty(4, 5), key=KEY, shard=variate.Shard((9, 14), (3, 7)))
    assert_same(part, whole[3:7, 7:12])


def test_weights_may_be_a_tensor_on_the_host():
    values = variate.discrete(KEY, torch.tensor([1, 3], dtype=torch.bfloat16), size=9)
    assert_same(values, variate.discrete(KEY, [1, 3], size=9))


def test_a_tensor_on_the_host_may_set_the_length_of_a_permutation():
    assert_same(variate.permutation(KEY, torch.tensor(5)), variate.permutation(KEY, 5))
    with pytest.raises(ValueError, match="give size"):
        variate.permutation(KEY, torch.tensor([5]))


def test_autograd_sees_the_write(device):
    x, factor = torch.ones(3, device=device, requires_grad=True), torch.ones(3, device=device)
    product = (x * factor).sum()
    variate.normal(KEY, out=factor)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        torch.autograd.grad(product, x)


def test_no_gradient_is_lost_silently(device):
    weight = torch.nn.Parameter(torch.zeros(3, device=device))
    with pytest.raises(ValueError, match="out requires grad"):
        variate.normal(KEY, out=weight)
    with pytest.raises(ValueError, match="loc requires grad"):
        variate.normal(KEY, weight, out=torch.empty_like(weight))
    assert not weight.any()
    with torch.no_grad():
        assert_same(variate.normal(KEY, out=weight), variate.normal(KEY, size=3))
    with torch.inference_mode():
        assert_same(variate.normal(KEY, size=3, device=device), weight)


@pytest.mark.parametrize(
    ("view", "message"),
    [
        (lambda x: x[:1].expand(4), "overlaps itself"),
        (lambda x: x.view(torch.complex64).conj().imag, "negated view"),
        (lambda x: x.view(torch.complex64).conj(), "conjugated view"),
        (lambda x: x.to_sparse(), "out cannot be borrowed"),
    ],
)
def test_a_tensor_that_is_not_its_memory_is_refused(view, message, device):
    memory = torch.full((4,), 7.0, device=device)
    with pytest.raises(ValueError, match=message):
        variate.normal(KEY, out=view(memory))
    assert (memory == 7).all()


def test_a_tensor_whose_storage_was_freed_is_refused(device):
    out = torch.empty(4, device=device)
    out.untyped_storage().resize_(0)
    with pytest.raises(ValueError, match="null data pointer"):
        variate.normal(KEY, out=out)


USES = {
    "out": lambda x: variate.normal(KEY, out=x),
    "loc": lambda x: variate.normal(KEY, x, device="cpu"),
    "weights": lambda x: variate.discrete(KEY, x),
    "values": variate.Array,
}


@pytest.mark.parametrize("name", USES)
def test_a_view_of_memory_that_is_not_there_is_refused(name):
    def cut(room):
        view = torch.ones(4096)[1024:]
        view.untyped_storage().resize_(room)
        return view

    for view in (cut(0), torch._efficientzerotensor(4)[1:]):
        with pytest.raises(ValueError, match=f"{name}: .*null data pointer"):
            USES[name](view)
    functional = torch.func.functionalize(lambda x: USES[name](x[2:]))
    if name in ("out", "weights"):
        assert_same(functional(torch.ones(4)), USES[name](torch.ones(2)))
    else:
        with pytest.raises(ValueError, match=f"{name}: .*null data pointer"):
            functional(torch.ones(4))
    with pytest.raises(ValueError, match="needs 16384 bytes of its storage, which has 16383"):
        USES[name](cut(16383))


@pytest.mark.parametrize("name", ["out", "loc", "values"])
def test_no_tangent_is_lost_silently(name):
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(torch.ones(4), torch.ones(4))
        with pytest.raises(ValueError, match=f"{name} has a tangent"):
            USES[name](dual[1:])
        assert (dual == 1).all()
        USES[name](dual.detach())


@pytest.mark.filterwarnings("ignore:.*torch.jit.trace.*deprecated")
@pytest.mark.parametrize(
    "trace",
    [
        lambda function, x: torch.jit.trace(function, x),
        lambda function, x: make_fx(function)(x),
        lambda function, x: make_fx(function, pre_dispatch=True)(x),
        lambda function, x: make_fx(function, tracing_mode="fake")(x),
    ],
    ids=["jit", "make_fx", "pre_dispatch", "fake"],
)
def test_a_trace_never_lacks_a_fill(trace):
    def dropped(x):
        return variate.torch.dropout(x, key=KEY)

    x = torch.ones(40)
    if isinstance(trace(dropped, x), torch.jit.ScriptFunction):
        with pytest.raises(ValueError, match="out is being traced"):
            trace(lambda x: x + variate.normal(KEY, size=40, dtype=torch.float32), x)
    else:
        assert_same(trace(lambda x: variate.normal(KEY, x), x)(2 * x), variate.normal(KEY, 2 * x))
    assert_same(trace(lambda x: x + noise(x), x)(2 * x), 2 * x + noise(x))
    assert_same(trace(dropped, x)(2 * x), dropped(2 * x))


@torch.library.custom_op("variate_tests::noise", mutates_args=())
def noise(like: torch.Tensor) -> torch.Tensor:
    return variate.normal(KEY, out=torch.empty_like(like))


@noise.register_fake
def fake_noise(like):
    return variate.normal(KEY, out=torch.empty_like(like))


def test_compiling_and_modes_that_record_no_graph_keep_the_fill():
    def noisy(x):
        return x + variate.normal(KEY, size=4, dtype=torch.float32)

    x, expected = torch.zeros(4), variate.normal(KEY, size=4)
    with FlopCounterMode(display=False), torch.device("cpu"):
        assert_same(noisy(x), expected)
    compiled = torch.compile(noisy, backend="aot_eager")
    assert_same(compiled(x), expected)
    assert_same(compiled(x + 1), expected + 1)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("uniform_", (-1, 3)),
        ("normal_", (1, 2)),
        ("trunc_normal_", (1, 2, 0, 5)),
        ("xavier_uniform_", (2,)),
        ("xavier_normal_", ()),
        ("kaiming_uniform_", (5**0.5,)),
        ("kaiming_normal_", (0, "fan_out", "tanh")),
    ],
)
def test_an_initialiser_has_the_law_of_pytorchs(name, arguments):
    ours, theirs = torch.nn.Parameter(torch.empty(300, 50, 7)), torch.empty(300, 50, 7)
    assert getattr(variate.torch, name)(ours, *arguments, key=KEY) is ours
    getattr(torch.nn.init, name)(theirs, *arguments, generator=torch.Generator().manual_seed(0))
    levels = torch.linspace(0.05, 0.95, 19)
    difference = ours.detach().quantile(levels) - theirs.quantile(levels)
    assert difference.abs().max() < 0.05 * theirs.std()


def test_initialisers_pass_over_meta_and_empty_tensors():
    assert variate.torch.kaiming_normal_(torch.empty(3, 4, device="meta"), key=KEY).is_meta
    assert variate.torch.xavier_uniform_(torch.empty(0, 0), key=KEY).shape == (0, 0)
    with pytest.raises(ValueError, match="fans need 2 axes"):
        variate.torch.xavier_normal_(torch.empty(3), key=KEY)


def test_a_star_import_leaves_torch_alone():
    names = {"torch": torch}
    exec("from variate import *", names)
    assert names["torch"] is torch
    assert {"Key", "Generator", "emit", *variate.distributions()} <= names.keys()


def test_a_generator_fills_tensors(device):
    out = variate.Generator(KEY).standard_normal(out=torch.empty(5, device=device))
    assert_same(out, variate.Generator(KEY).standard_normal(5, np.float32))


@pytest.mark.parametrize(
    ("name", "param", "where"),
    [
        ("categorical", "logits", None),
        ("bernoulli", "p", None),
        ("poisson", "lam", None),
        ("geometric", "p", None),
        ("choice", "p", None),
        ("discrete", "weights", "cpu"),
    ],
)
def test_a_discrete_draw_takes_a_parameter_that_has_a_derivative(name, param, where, device):
    def draw(values, **output):
        return getattr(variate, name)(KEY, **{param: values}, **output)

    plain = torch.tensor([0.2, 0.3, 0.5], device=where or device)
    expected = draw(plain, size=3, dtype=torch.float32)
    leaf = plain.clone().requires_grad_()
    assert_same(draw(leaf, size=3, dtype=torch.float32), expected)
    assert_same(draw(leaf, out=torch.empty_like(plain)), expected)
    with forward_ad.dual_level():
        assert_same(draw(forward_ad.make_dual(plain, plain), out=torch.empty_like(plain)), expected)


@pytest.mark.parametrize("name", variate.distributions())
def test_meta_and_fake_results_have_the_shape_and_dtype_of_real_ones(name):
    def draw(device):
        values = getattr(variate, name)(KEY, **example_for(name, (3, 4)), device=device)
        return values.shape, str(values.dtype).removeprefix("torch.")

    expected = draw("reference")
    assert draw(torch.device("meta")) == expected
    with FakeTensorMode():
        assert draw(torch.device("cpu")) == expected


@pytest.mark.parametrize("scope", [lambda: torch.device("meta"), FakeTensorMode])
def test_a_tensor_with_no_values_is_left_alone_but_the_call_is_checked(scope):
    generator = variate.Generator(KEY)
    with scope():
        out, key = torch.empty(3, 4), variate.torch.key_tensor(KEY)
        status = torch.zeros(1, dtype=torch.int32)
        assert variate.normal(key, out[0], out=out, device=out.device, status=status) is out
        assert variate.normal(KEY, out[0]).device == out.device
        assert variate.torch.xavier_normal_(out, key=KEY) is out
        assert generator.random(out=out) is out
        variate.advance(key)
        variate.check_status(status, "normal")
        with pytest.raises(ValueError, match="scale must be"):
            variate.normal(KEY, 0, -1, out=out)
    assert generator.state.stream == KEY.stream + 1
    with pytest.raises(ValueError, match=r"^loc "):
        variate.normal(KEY, out, out=torch.empty(3, 4))


@pytest.mark.parametrize(
    "draw",
    [
        lambda: variate.normal(KEY, size=3, dtype=torch.float32),
        lambda: variate.normal(KEY, device="reference").item(),
        lambda: variate.Generator(KEY).normal(size=3, dtype=torch.float32),
        lambda: variate.Generator(KEY).random(),
        lambda: variate.torch.normal_(torch.empty(3), key=KEY),
        lambda: variate.torch.dropout(torch.ones(3), key=KEY),
    ],
)
def test_the_rows_of_a_vmap_are_equal_only_on_request(draw):
    x = torch.zeros(2, 3)
    same = torch.func.vmap(lambda row: row + draw(), randomness="same")
    assert_same(same(x), x + draw())
    for randomness in ("different", "error"):
        for function in (lambda row: row + draw(), same):
            with pytest.raises(ValueError, match=f"its randomness is '{randomness}'"):
                torch.func.vmap(function, randomness=randomness)(x)


def test_noise_is_a_constant_for_torch_func():
    def loss(x):
        return (x * variate.normal(KEY, size=3, dtype=torch.float32)).sum()

    assert_same(torch.func.grad(loss)(torch.ones(3)), variate.normal(KEY, size=3))
    p = torch.full((9,), 0.5)
    slopes = torch.func.grad(lambda p: (p * variate.bernoulli(KEY, p)).sum())(p)
    assert_same(slopes, variate.bernoulli(KEY, p).float())


def test_no_row_spans_two_permutations_of_a_tensor():
    with pytest.raises(ValueError, match="make the last axis 5"):
        variate.permutation(KEY, torch.tensor(5), size=(4, 3))


def test_a_covariance_is_judged_by_the_rounding_of_its_tensor():
    def kernel(a, b):
        return torch.exp(-((a[:, None] - b) ** 2) / 0.18)

    x, seen = torch.linspace(0, 1, 50), torch.linspace(0, 1, 5)
    cov = kernel(x, x) - kernel(x, seen) @ torch.linalg.solve(kernel(seen, seen), kernel(seen, x))
    samples = variate.multivariate_normal(KEY, torch.zeros(50), cov, size=4000)
    torch.testing.assert_close(samples.var(0), cov.diag(), rtol=0.15, atol=1e-5)
    with pytest.raises(ValueError, match="positive semidefinite"):
        variate.multivariate_normal(KEY, [0, 0], 1e-6 * torch.tensor([[1.0, 2], [2, 1]]))


@pytest.mark.parametrize("has_grad", [False, True])
def test_an_initialiser_restores_the_grad_mode_even_if_it_raises(has_grad):
    weight = torch.nn.Parameter(torch.empty(3))
    with torch.set_grad_enabled(has_grad):
        variate.torch.normal_(weight, key=KEY)
        with pytest.raises(ValueError, match="scale must be"):
            variate.torch.normal_(weight, std=-1, key=KEY)
        assert torch.is_grad_enabled() == has_grad


@pytest.mark.parametrize("dtype", [torch.float32, torch.complex64])
@pytest.mark.parametrize("shape", [(7, 3), (4, 2, 5)])
def test_orthogonal_is_so_on_each_device_and_shard(shape, dtype, device):
    def make(shape, device, **options):
        empty = torch.empty(shape, dtype=dtype, device=device)
        return variate.torch.orthogonal_(empty, 2, key=KEY, **options).cpu()

    whole = make(shape, device)
    singular = torch.linalg.svdvals(whole.flatten(1))
    torch.testing.assert_close(singular, torch.full_like(singular, 2))
    assert_same(whole, make(shape, "cpu"))
    shard = variate.Shard(shape, (2,) + (0,) * (len(shape) - 1))
    assert_same(make(whole[2:].shape, device, shard=shard), whole[2:])
    with pytest.raises(ValueError, match="does not fit"):
        make(shape, device, shard=shard)


def test_orthogonal_has_no_preferred_sign():
    corners = [variate.torch.orthogonal_(torch.empty(3, 3), key=k)[0, 0] for k in KEY.split(400)]
    assert abs(sum(corners)) < 5 * (400 / 3) ** 0.5


@pytest.mark.parametrize("first", ["variate", "torch"])
def test_the_default_torch_load_reads_keys_and_generators(first, tmp_path):
    generator = variate.Generator(5)
    shard = variate.Shard(torch.Size([4]), (1,))
    torch.save([KEY, shard, generator, variate.BitGenerator([1, 2])], tmp_path / "saved")
    program = f"""
import importlib.util, sys, {first}, variate
assert {first == "torch"} or "torch" not in sys.modules
importlib.util.find_spec("torch")
import torch
key, shard, generator, bits = torch.load(sys.argv[1])
assert (key, shard) == (variate.{KEY}, ((4,), (1,))) and generator.random() == {generator.random()}
assert bits.state == variate.BitGenerator([1, 2]).state
"""
    subprocess.run([sys.executable, "-c", program, tmp_path / "saved"], check=True)

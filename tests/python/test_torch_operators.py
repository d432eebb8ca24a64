"""Samplers and elementwise functions under PyTorch's compiler, tracers and transforms."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from support import KEY, assert_same, example_for
from torch._dynamo.testing import CompileCounterWithBackend
from torch._subclasses import FakeTensorMode
from torch.func import vmap
from torch.fx.experimental.proxy_tensor import make_fx

import variate
from variate.torch import key_tensor

LAW = variate.Law.from_histogram([1, 3], [0, 1, 2])
WEIGHTS = variate.Array([1, 2, 3])


@variate.distribution
def scaled(rng, scale):
    return scale * rng.normal()


@variate.elementwise
def jitter(rng, x, width=1.0):
    return x + width * rng.uniform(), x > 1


@variate.elementwise
def numbered(x, index: variate.ElementIndex):
    return x + index


def with_extras(key, x):
    log_prob, status = x.new_empty(x.shape[:1]), torch.zeros_like(x[0, :1], dtype=torch.int32)
    return variate.categorical(key, x, log_prob=log_prob, status=status) + log_prob


CALLS = {
    "parameters": lambda key, x: variate.normal(key, x, x[0]),
    "size": lambda key, x: variate.gamma(key, x[0], 2, size=x.shape, dtype=np.float64, first=8),
    "out": lambda key, x: variate.uniform(key, 0, x, out=torch.empty_like(x)),
    "shard": lambda key, x: variate.normal(
        key, x, size=(3, 4), shard=variate.Shard((5, 6), (1, 2))
    ),
    "vector": lambda key, x: variate.dirichlet(key, x),
    "pick": with_extras,
    "array": lambda key, x: x * variate.discrete(key, WEIGHTS, size=4, device=x.device),
    "list": lambda key, x: variate.normal(key, [1, 2, 3, 4], x),
    "law": lambda key, x: x * LAW(key, x.shape, device=x.device),
    "own": lambda key, x: scaled(key, x),
    "elementwise": lambda key, x: jitter(key, x, width=2)[0] + numbered(x),
}


def every_call(key, x):
    return [call(key, x) for call in CALLS.values()]


class Calls(torch.nn.Module):
    def forward(self, key, x):
        return every_call(key, x)


def ramp(device, *shape):
    return torch.linspace(0.5, 3, int(np.prod(shape)), device=device).reshape(shape)


def assert_all_same(actual, expected):
    for each, wanted in zip(actual, expected, strict=True):
        assert_same(each, wanted)


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


@pytest.mark.parametrize("is_tensor", [False, True])
def test_every_call_compiles_into_one_graph(is_tensor, device):
    compiled = torch.compile(every_call, fullgraph=True, backend="aot_eager")
    key, x = key_tensor(KEY, device) if is_tensor else KEY, ramp(device, 3, 4)
    assert_all_same(compiled(key, x), every_call(key, x))


@pytest.mark.parametrize(
    "trace",
    [
        lambda args: torch.export.export(Calls(), args).module(),
        lambda args: torch.export.export(Calls(), args, strict=True).module(),
        lambda args: make_fx(every_call)(*args),
        lambda args: make_fx(every_call, tracing_mode="symbolic")(*args),
    ],
    ids=["export", "strict", "make_fx", "symbolic"],
)
def test_a_trace_follows_its_inputs(trace, device):
    x, other = ramp(device, 3, 4), key_tensor(KEY.fold_in(1), device)
    traced = trace((key_tensor(KEY, device), x))
    assert_all_same(traced(other, x + 1), every_call(other, x + 1))


def test_new_keys_and_lengths_need_no_new_graph(device):
    def step(key, x):
        _, second = key.fold_in("layer").split()
        return jitter(key.fold_in(3), variate.normal(second, x))[0]

    counter = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(step, fullgraph=True, backend=counter)
    for length, key in enumerate(KEY.split(6), 2):
        x = ramp(device, length)
        assert_same(compiled(key, x), step(key, x))
    assert counter.frame_count <= 2


def test_a_key_that_is_derived_inside_is_a_key_outside():
    def step(key, x):
        key, _ = key.split()
        return key, variate.normal(key, x)

    compiled, key, x = torch.compile(step, fullgraph=True, backend="aot_eager"), KEY, torch.ones(3)
    for _ in range(12):  # That is more graphs than PyTorch allows.
        expected = key.split()[0]
        key, values = compiled(key, x)
        assert key == expected
        assert_same(variate.normal(key, x), values)


def test_key_tensors_fold_and_advance_inside(device):
    def step(key, positions, x):
        values = variate.normal(variate.fold_in(key, positions), x)
        variate.advance(key, 2)
        return values

    compiled = torch.compile(step, fullgraph=True, backend="aot_eager")
    ours, theirs = key_tensor(KEY, device), key_tensor(KEY, device)
    positions, x = torch.arange(3, device=device), ramp(device, 3, 4)
    for _ in range(2):
        assert_same(compiled(ours, positions, x), step(theirs, positions, x))


def test_calls_that_cannot_be_operators_only_break_the_graph():
    def step(generator, x):
        return generator.normal(x) + torch.from_numpy(variate.normal(KEY, size=3))

    compiled, x = torch.compile(step, backend="aot_eager"), torch.ones(3)
    ours, theirs = variate.Generator(1), variate.Generator(1)
    for _ in range(3):
        assert_same(compiled(ours, x), step(theirs, x))
    with pytest.raises(ValueError, match="would replay this generator's values"):
        make_fx(lambda x: ours.normal(x))(x)


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("axes", [(0, 1), (None, 1), (0, None)])
def test_each_row_of_a_vmap_is_its_own_call(name, axes, device):
    keys, x = key_tensor(KEY.split(2), device), ramp(device, 3, 2, 4)
    key = keys if axes[0] == 0 else KEY
    if name in ("out", "pick") and axes[1] is None:
        pytest.skip("a tensor with no batch axis cannot hold a batch")
    rows = vmap(CALLS[name], axes, randomness="same")(key, x if axes[1] else x[:, 0])
    for k, row in enumerate(rows):
        assert_same(row, CALLS[name](keys[k] if axes[0] == 0 else KEY, x[:, k if axes[1] else 0]))


@pytest.mark.parametrize("name", variate.distributions())
def test_every_distribution_maps_over_keys_and_is_traced(name):
    def draw(key):
        return getattr(variate, name)(key, **example_for(name, (3, 4)))

    keys = key_tensor(KEY.split(2))
    expected = torch.stack([draw(key) for key in keys])
    assert_same(vmap(draw)(keys), expected)
    assert_same(make_fx(draw, tracing_mode="fake")(keys[0])(keys[1]), expected[1])


def test_nested_vmaps_are_one_operator(device):
    draw = vmap(vmap(variate.normal, (None, 0)), (0, None))
    keys, x = key_tensor(KEY.split(2), device), ramp(device, 3, 4)
    assert_same(draw(keys, x)[1, 2], variate.normal(keys[1], x[2]))
    assert make_fx(lambda *args: draw(*args))(keys, x).code.count("variate.sample") == 1


def test_fake_tensors_get_shapes_and_errors():
    with FakeTensorMode():
        x = torch.empty(5, 2)
        assert variate.multivariate_normal(KEY, x, torch.empty(2, 2)).shape == (5, 2)
        assert jitter(KEY, x)[1].dtype is torch.bool
        with pytest.raises(ValueError, match="scale must be"):
            variate.normal(KEY, x, -1)


def test_an_elementwise_function_loses_no_derivative():
    x = torch.ones(2, 3)
    for lose in (
        lambda: torch.func.grad(lambda x: numbered(x).sum())(x),
        lambda: torch.func.grad(lambda x: vmap(numbered)(x).sum())(x),
        lambda: torch.func.jvp(vmap(numbered), (x,), (x,)),
        lambda: make_fx(lambda x: numbered(x))(x.clone().requires_grad_()),
    ):
        with pytest.raises(ValueError, match="detach it"):
            lose()


def test_an_exported_program_runs_in_a_process_that_compiles_without_variate_torch(tmp_path):
    class Noise(torch.nn.Module):
        def forward(self, x):
            return variate.gamma(variate.Key(5), x)

    lengths = ({0: torch.export.Dim("length")},)
    program = torch.export.export(Noise(), (torch.ones(3),), dynamic_shapes=lengths)
    torch.export.save(program, tmp_path / "noise.pt2")
    script = """if True:
        import sys, variate
        assert "torch" not in sys.modules
        import torch
        def draw(x): return variate.gamma(variate.Key(5), x)
        x = torch.ones(7, requires_grad=True)
        compiled = torch.compile(draw, fullgraph=True, backend="aot_eager")(x)
        loaded = torch.export.load(sys.argv[1]).module()(x)
        assert torch.equal(compiled, draw(x)) and torch.equal(loaded, compiled)
        assert torch.equal(*(torch.autograd.grad(y.sum(), x)[0] for y in (compiled, loaded)))
    """
    subprocess.run([sys.executable, "-c", script, tmp_path / "noise.pt2"], check=True)


def test_inductor_runs_a_draw_and_its_gradient_while_the_key_advances(device):
    def step(key, scale):
        values = variate.normal(key, 0, scale) + variate.normal(KEY.fold_in(2), scale)
        variate.advance(key)
        return values

    results = []
    for function in (step, torch.compile(step, fullgraph=True)):
        key, scale = key_tensor(KEY, device), ramp(device, 5).requires_grad_()
        values = function(key, scale)
        results.append([values, key, *torch.autograd.grad(values.sum(), scale)])
    assert_all_same(*results)


def test_a_compiled_dropout_derives_its_key():
    from variate.torch import dropout

    def layer(key, x):
        return dropout(x, key=key.fold_in(1))

    compiled = torch.compile(layer, fullgraph=True, backend="aot_eager")
    for key in KEY.split(3):
        assert torch.equal(compiled(key, torch.ones(99)), layer(key, torch.ones(99)))


def test_a_recorded_graph_refuses_forward_mode():
    graph = make_fx(lambda scale: variate.normal(KEY, 0, scale))(torch.ones(3))
    with pytest.raises(ValueError, match="no forward derivative"):
        torch.func.jvp(graph, (torch.ones(3),), (torch.ones(3),))
    with torch.autograd.forward_ad.dual_level(), pytest.raises(ValueError, match="no forward"):
        graph(torch.autograd.forward_ad.make_dual(torch.ones(3), torch.ones(3)))


def test_a_complex_draw_has_gradients_and_compiles():
    def draw(scale):
        return variate.normal(KEY, 0, scale, dtype=torch.complex64)

    scale = torch.ones(5, requires_grad=True)
    for function in draw, torch.compile(draw, fullgraph=True, backend="aot_eager"):
        values = function(scale)
        assert torch.equal(values, draw(scale.detach()))
        torch.testing.assert_close(torch.autograd.grad(values.real.sum(), scale)[0], values.real)

"""PyTorch's own random operators inside `seeded`."""

import contextlib
import io
import threading

import pytest
import torch
from support import KEY, assert_same
from torch import distributions, nn
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint
from torch.utils.flop_counter import FlopCounterMode

import variate
from variate.torch import _routing, seeded

aten = torch.ops.aten
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch has no CUDA device")


def values(*shape, device="cpu"):
    return variate.uniform(KEY, 0.1, 0.9, size=shape, dtype=torch.float32).to(device)


def states(device):
    gpu = [torch.cuda.get_rng_state()] if device.type == "cuda" else []
    return torch.cat([torch.get_rng_state(), *gpu])


def example(operator, argument, device):
    """A value for an argument of any random operator."""
    name, kind = argument.name, str(argument.type)
    are_picks = operator.__name__.startswith(("multinomial", "randperm"))
    if argument.is_out and (are_picks or name == "out1"):
        mask = torch.uint8 if operator.__name__.startswith("_fused") else torch.bool
        return torch.empty(0, dtype=torch.int64 if are_picks else mask, device=device)
    if kind == "Tensor":
        special = {"high": torch.tensor(9), "count": torch.full((6, 8), 9.0, device=device)}
        x = special.get(name, values(6, 8, device=device))
        return x - 0.5 if operator.__name__.startswith("rrelu") else x
    known = {"size": [6, 8], "n": 48, "low": 1, "from": 0, "high": 9, "to": 9, "num_samples": 4}
    known |= {"p": 0.5, "dropout_p": 0.5, "mean": 1.0, "std": 2.0, "train": True, "training": True}
    return {**known, "device": device}.get(name, argument.default_value)


def run_example(operator, device, key=KEY):
    arguments = operator._schema.arguments
    args = [example(operator, each, device) for each in arguments if not each.kwarg_only]
    kwargs = {each.name: example(operator, each, device) for each in arguments if each.kwarg_only}
    with seeded(key) as block:
        result = operator(*args, **kwargs)
    assert block.count == 1
    return result[0] if isinstance(result, tuple) else result


def tagged():
    for name in torch._C._dispatch_get_all_op_names():
        packet, _, overload = name.removeprefix("aten::").partition(".")
        if name.startswith("aten::") and hasattr(aten, packet):
            operator = getattr(getattr(aten, packet), overload or "default", None)
            if torch.Tag.nondeterministic_seeded in getattr(operator, "tags", ()):
                yield operator


def test_every_random_operator_is_served_or_refused(device):
    before, served = states(device), 0
    for operator in tagged():
        name = operator.__name__.partition(".")[0]
        if name.endswith("_backward") or name in _routing.NOT_RANDOM:
            continue
        with seeded(KEY):
            assert operator.has_kernel_for_dispatch_key(_routing.DISPATCH_KEY), operator
        if name in ("lstm", "gru", "rnn_tanh", "rnn_relu"):
            continue  # They have their own test.
        server = _routing._server(operator)
        if server.__name__ == "refuse":
            assert any(word in name for word in ("attention", "cudnn", "miopen", "mps", "mem_eff"))
            continue
        result, served = run_example(operator, device), served + 1
        assert result.device.type == device.type, operator
        expected = run_example(operator, torch.device("cpu"))
        if "attention" in name or "alpha" in name:  # PyTorch's arithmetic follows the draw.
            torch.testing.assert_close(result.cpu(), expected, atol=1e-4, rtol=1e-4)
        else:
            assert torch.equal(result.cpu(), expected), operator
        assert not torch.equal(result, run_example(operator, device, 1)), operator
        assert torch.equal(states(device), before), operator
    assert served > 100


def test_a_fused_kernel_is_refused_only_with_dropout():
    x = values(1, 2, 3, 4)
    with seeded(KEY) as block:
        aten._scaled_dot_product_flash_attention_for_cpu(x, x, x)
        assert F.dropout(x, 0) is x and F.dropout(x, training=False) is x
        with pytest.raises(NotImplementedError, match="draws inside its own kernel"):
            aten._scaled_dot_product_flash_attention_for_cpu(x, x, x, 0.5)
    assert block.count == 0


def test_the_nth_operator_has_the_nth_key(device):
    x = values(5, 7, device=device)
    with seeded(KEY):
        drawn = [
            torch.randn(5, 7, device=device),
            torch.empty(7, 5, device=device).T.uniform_(2, 3),
        ]
        torch.manual_seed(3)
        torch.rand(2, device="meta")
        drawn += [F.dropout(x, 0.25), torch.randperm(9, device=device)]
    assert_same(drawn[0], variate.normal(KEY.fold_in(0), size=(5, 7)))
    assert_same(drawn[1], variate.uniform(KEY.fold_in(1), 2, 3, size=(5, 7)))
    assert_same(drawn[2] != 0, variate.bernoulli(KEY.fold_in(3), 0.75, (5, 7)))
    assert_same(drawn[3], variate.permutation(KEY.fold_in(4), 9, dtype="int64"))


def test_blocks_nest_and_resume_and_keep_to_their_thread():
    torch.manual_seed(1)
    own = torch.rand(3)
    torch.manual_seed(1)
    block, drawn = seeded(7), []
    with block:
        first = torch.rand(3)
        with seeded(variate.Key(7)):
            assert_same(torch.rand(3), first)
        thread = threading.Thread(target=lambda: drawn.append(torch.rand(3)))
        thread.start()
        thread.join()
    assert_same(drawn[0], own)
    with pytest.raises(KeyError), block:
        drawn.append(torch.rand(3))
        raise KeyError
    assert_same(drawn[1], variate.uniform(variate.Key(7).fold_in(1), size=3))
    torch.manual_seed(1)
    assert_same(torch.rand(3), own)
    with pytest.raises(TypeError, match="Key or an integer"):
        seeded(1.5)


def test_a_generator_is_a_sequence_of_its_own(device):
    def draw(key, device):
        generator = torch.Generator(device).manual_seed(5)
        with seeded(key) as block:
            rows = [torch.randn(9, generator=generator, device=device) for _ in range(2)]
            torch.rand(1, generator=torch.default_generator)
        assert block.count == 1 and not torch.equal(*rows)
        return torch.stack(rows)

    assert_same(draw(1, device), draw(2, "cpu"))


def test_a_saved_state_rewinds_the_block():
    file = io.BytesIO()
    with seeded(KEY):
        torch.rand(1)
        torch.save(torch.get_rng_state(), file)
        expected = torch.rand(3)
    with seeded(KEY):
        torch.set_rng_state(torch.load(io.BytesIO(file.getvalue())))
        assert_same(torch.rand(3), expected)


@pytest.mark.parametrize(
    "law",
    [
        lambda x: distributions.Gamma(3 * x, 2.0),
        lambda x: distributions.Beta(x, 2 * x),
        lambda x: distributions.Dirichlet(x),
        lambda x: distributions.Binomial(40, x),
        lambda x: distributions.Poisson(9 * x),
        lambda x: distributions.Normal(x, 2 * x),
        lambda x: distributions.Exponential(x),
        lambda x: distributions.Bernoulli(x),
        lambda x: distributions.OneHotCategorical(x),
        lambda x: distributions.Multinomial(20, x),
    ],
)
def test_distributions_have_their_means_and_gradients(law, device):
    x, count = values(3, device=device).requires_grad_(), 20000
    each = law(x)
    with seeded(KEY):
        sample = each.rsample((count,)) if each.has_rsample else each.sample((count,))
    assert ((sample.mean(0) - each.mean).abs() < 5 * each.stddev / count**0.5).all()
    if each.has_rsample:
        (slope,) = torch.autograd.grad(sample.mean(0)[0], x)
        torch.testing.assert_close(
            slope, *torch.autograd.grad(law(x).mean[0], x), atol=0.05, rtol=0.05
        )


@pytest.mark.parametrize("length", [4, 4000])
def test_picks_with_replacement_follow_each_rows_weights(length, device):
    weights = torch.zeros(2, length, device=device)
    weights[0, :2], weights[1, 2], weights[1, 3] = 1, 1, 3
    with seeded(KEY):
        picks = torch.multinomial(weights, 10000, replacement=True)
    torch.testing.assert_close(
        picks.float().mean(1).cpu(), torch.tensor([0.5, 2.75]), atol=0.025, rtol=0
    )


def test_edges_of_dtypes_and_shapes():
    with seeded(KEY):
        assert torch.randperm(0).shape == torch.randn(0).shape == (0,)
        assert torch.randint(2, (99,), dtype=torch.bool).unique().tolist() == [False, True]
        assert torch.empty(9999, dtype=torch.int8).random_().unique().tolist() == [*range(128)]
        assert torch.empty(999).random_().max() > 2**23
        assert torch.empty(99, dtype=torch.int64).random_(-(2**63), None).min() < 0
        assert torch.poisson(torch.full([9], 1e4, dtype=torch.bfloat16)).min() > 9000
        assert torch.empty(3).uniform_(2, 2).tolist() == [2, 2, 2]
        assert torch.randn(3, dtype=torch.complex64).imag.all()
        assert torch.randn(3, requires_grad=True).requires_grad
        with pytest.raises(RuntimeError, match="leaf"):
            torch.ones(3, requires_grad=True).normal_()
        with pytest.raises(RuntimeError, match="scale must be"):
            torch.empty(3).normal_(0, -1)


@pytest.mark.parametrize("option", ["causal", "bool", "float", "grouped"])
def test_attention_drops_its_weights(option, device):
    query = values(2, 4, 5, 8, device=device)
    key = query[:, :2] if option == "grouped" else query
    allowed = torch.ones(5, 5, dtype=torch.bool, device=device).triu(1)
    options = {
        "causal": {"is_causal": True},
        "bool": {"attn_mask": allowed},
        "float": {"attn_mask": allowed.float(), "scale": 2.0},
        "grouped": {"enable_gqa": True},
    }[option]
    identity = torch.eye(5, device=device).expand(*key.shape[:2], 5, 5)
    weights = F.scaled_dot_product_attention(query, key, identity, **options)
    with seeded(KEY):
        dropped = F.scaled_dot_product_attention(query, key, identity, dropout_p=0.5, **options)
    torch.testing.assert_close(dropped, variate.torch.dropout(weights, key=KEY.fold_in(0)))


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU, nn.RNN])
def test_an_rnn_drops_between_its_layers(kind, packed, device):
    def run(p, device):
        with seeded(KEY) as block:
            model = kind(3, 4, 3, dropout=p, bidirectional=True, batch_first=True).to(device)
            x, start = values(2, 5, 3, device=device), block.count
            y, state = model(nn.utils.rnn.pack_padded_sequence(x, [5, 3], True) if packed else x)
        assert block.count - start == (2 if p else 0)
        y = y.data if packed else y
        y.sum().backward()
        return [each.cpu() for each in (y, state[0], model.weight_ih_l0.grad)]

    # cuDNN computes in TF32.
    torch.testing.assert_close(run(1e-12, device), run(0, device), atol=0.01, rtol=0.01)
    torch.testing.assert_close(run(0.5, device), run(0.5, "cpu"), atol=0.01, rtol=0.01)
    assert not torch.allclose(run(0.5, device)[0], run(0, device)[0], atol=0.01)


def encoder_step(device, seed, autocast=False):
    torch.manual_seed(seed)
    before, masks = states(device), []
    with seeded(KEY) as block, torch.device(device):
        model = nn.TransformerEncoder(nn.TransformerEncoderLayer(32, 4, 64, batch_first=True), 2)
        for layer in model.layers:
            layer.dropout2.register_forward_hook(lambda _, __, y: masks.append(y.cpu() == 0))
        with torch.autocast(device.type, torch.bfloat16, enabled=autocast):
            y = model(torch.randn(3, 16, 32))
        y[..., 0].sum().backward()
    assert torch.equal(states(device), before)
    exact = [*(each.cpu() for each in model.parameters()), *masks, block.count]
    return exact, [y.cpu(), model.layers[0].linear1.weight.grad.cpu()]


def test_an_encoder_is_the_same_on_each_device_whatever_pytorchs_seed(device):
    exact, close = encoder_step(torch.device("cpu"), 1)
    ours = encoder_step(device, 2)
    torch.testing.assert_close(ours[0], exact, atol=0, rtol=0)
    torch.testing.assert_close(ours[1], close, atol=1e-3, rtol=1e-3)
    narrow = encoder_step(device, 3, autocast=True)
    assert narrow[0][-1] == exact[-1]
    torch.testing.assert_close(narrow[1][0].float(), close[0], atol=0.1, rtol=0.1)


@pytest.mark.filterwarnings("ignore:None of the inputs have requires_grad")
@pytest.mark.parametrize("where", ["inside", "after", "in another"])
@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpoints_replay_and_leave_the_count(reentrant, where, device):
    def run(call):
        def inner(x):
            return F.dropout(x * torch.rand_like(x)) * x

        def outer(x):
            return call(inner, F.dropout(x) * x + 1) * torch.randn_like(x)

        x, before = values(99, device=device).requires_grad_(), states(device)
        x.register_hook(lambda each: each * torch.rand_like(each) if where == "inside" else each)
        with seeded(KEY) as block:
            loss = call(outer, call(outer, x)).sum()
        with {"inside": block, "after": contextlib.nullcontext(), "in another": seeded(1)}[where]:
            loss.backward()
        assert torch.equal(states(device), before)
        torch.rand(1)
        return x.grad, block.count

    replayed = run(lambda function, x: checkpoint(function, x, use_reentrant=reentrant))
    torch.testing.assert_close(replayed, run(lambda function, x: function(x)))


@pytest.mark.parametrize("reentrant", [False, True])
def test_a_checkpoint_from_outside_replays_pytorchs_mask(reentrant, device):
    x = torch.ones(99, device=device, requires_grad=True)
    y = checkpoint(F.dropout, x, use_reentrant=reentrant)
    with seeded(KEY) as block:
        y.sum().backward()
        assert block.count == 0
        torch.rand(1)
    assert block.count == 1
    assert_same(x.grad, y)


def test_a_checkpoint_may_open_a_block_but_not_resume_one():
    def gradient(make):
        def function(x):
            with make():
                return F.dropout(x) * x

        x = torch.ones(99, requires_grad=True)
        return torch.autograd.grad(checkpoint(function, x, use_reentrant=False).sum(), x)[0]

    assert_same(gradient(lambda: seeded(KEY)) != 0, variate.bernoulli(KEY.fold_in(0), 0.5, 99))
    block = seeded(KEY)
    with pytest.raises(RuntimeError, match="cannot resume"):
        gradient(lambda: block)


def test_a_compiled_function_draws_the_same_or_is_refused():
    def function(x):
        return F.dropout(x * 2) + torch.randn(9) * 2

    def backend(graph, _):
        """As Inductor does, it would draw in a way of its own."""
        return (lambda x: [x]) if "rand" in graph.code or "dropout" in graph.code else graph

    def whole_block(x):
        with seeded(KEY):
            return function(x)

    torch.compiler.reset()
    x, compiled = values(9), torch.compile(function, backend=backend)
    compiled(x)
    with seeded(KEY):
        expected = torch.stack([function(x), function(x)])
    assert_same(torch.compile(whole_block, backend=backend)(x), expected[0])
    with seeded(KEY):
        assert_same(torch.stack([compiled(x), compiled(x)]), expected)
        torch.compiler.reset()
        with pytest.raises(Exception, match="a graph cannot hold"):
            torch.compile(function, backend="aot_eager", fullgraph=True)(x)


def test_modes_and_transforms_are_served():
    def draw():
        return F.dropout(values(9)) + torch.randn(9)

    with seeded(KEY):
        expected = draw()
    for context in (FlopCounterMode(display=False), torch.inference_mode()):
        with seeded(KEY), context:
            assert_same(draw(), expected)
    with seeded(KEY):
        rows = torch.func.vmap(lambda x: x + torch.rand(3), randomness="different")(
            torch.zeros(2, 3)
        )
        slope = torch.func.grad(lambda x: F.dropout(x).sum())(values(9))
    assert_same(rows, variate.uniform(KEY.fold_in(0), size=(2, 3)))
    assert_same(slope != 0, variate.bernoulli(KEY.fold_in(1), 0.5, 9))


class Noise(torch.utils.data.Dataset):
    def __len__(self):
        return 4

    def __getitem__(self, _):
        return torch.rand(())


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_loaders_workers_do_not_repeat_each_other():
    def epochs():
        loader = torch.utils.data.DataLoader(Noise(), num_workers=2, multiprocessing_context="fork")
        with seeded(KEY):
            return torch.cat([*loader, *loader])

    first = epochs()
    assert len(first.unique()) == 8
    assert_same(epochs(), first)


@needs_cuda
def test_a_cuda_graph_is_refused():
    x = torch.zeros(9, device="cuda")
    with seeded(KEY), torch.cuda.graph(torch.cuda.CUDAGraph()):
        x.add_(1)
        with pytest.raises(RuntimeError, match="CUDA graph would replay"):
            x.normal_()

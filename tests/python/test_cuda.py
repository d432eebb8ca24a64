"""What only a GPU can show. The other files' tests that take a device run on it too."""

import threading

import numpy as np
import pytest
import torch
from support import EXAMPLES, KEY, assert_same, example_for

import variate
from variate.torch import dropout, key_tensor

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch has no CUDA device")
CUDA = torch.device("cuda")


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.mark.parametrize("name", variate.distributions())
def test_cuda_and_the_cpu_give_the_same_bytes(name):
    def draw(device):
        return getattr(variate, name)(KEY, **example_for(name, (999, 5)), device=device)

    assert_same(draw(CUDA), draw(torch.device("cpu")))


@pytest.mark.parametrize("name", ["uniform", "normal", "gamma", "poisson", "discrete"])
def test_pytorch_cupy_and_jax_agree(name, cupy):
    jax = pytest.importorskip("jax")
    vjax = pytest.importorskip("variate.jax")
    arguments = {**EXAMPLES[name], "size": (1000, 37)}
    expected = getattr(variate, name)(KEY, **arguments, device=CUDA)
    in_cupy = getattr(variate, name)(KEY, **arguments, device=cupy.cuda.Device())
    in_jax = jax.jit(lambda key: getattr(vjax, name)(key, **arguments))(vjax.key(KEY))
    assert isinstance(in_cupy, cupy.ndarray) and in_jax.device.platform == "gpu"
    assert_same(in_cupy, expected)
    assert_same(in_jax, expected)
    assert_same(getattr(variate, name)(KEY, **arguments, device="cuda"), expected)


@pytest.mark.parametrize("name", ["gamma", "poisson", "dirichlet", "categorical"])
def test_a_numpy_parameter_is_copied_afresh_for_each_call(name):
    function, values = getattr(variate, name), np.linspace(0.3, 40, 6000).reshape(60, 100)
    wanted, got = [], []
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(4):
            wanted.append(function(KEY, values))
            got.append(function(KEY, values, device=torch.device("cuda")))
            values *= 0.9
    torch.cuda.synchronize()
    for each, expected in zip(got, wanted, strict=True):
        assert_same(each.cpu().numpy(), expected)


def test_cupy_parameters_and_devices_give_cupy_arrays(cupy):
    lam = np.linspace(1, 50, 100, dtype="float32")
    for got, wanted in [
        (variate.poisson(KEY, cupy.asarray(lam)), variate.poisson(KEY, lam)),
        (variate.normal(KEY, size=9, device=cupy.cuda.Device(0)), variate.normal(KEY, size=9)),
    ]:
        assert isinstance(got, cupy.ndarray)
        assert_same(got.get(), wanted)


def test_a_shard_with_odd_rows_and_a_tensor_for_each_column_is_part_of_the_whole():
    a = torch.linspace(0.3, 5, 11001, device="cuda")
    shard = variate.Shard((900, 11001), (301, 0))
    part = variate.beta(KEY, a, 2.0, size=(599, 11001), shard=shard)
    assert torch.equal(part, variate.beta(KEY, a, 2.0, size=(900, 11001))[301:])


def keep_busy():
    """Holds the current stream up, so that work on any other would overtake it."""
    torch.cuda._sleep(200_000_000)


def ramp_and_zeros():
    ramp = torch.arange(1000.0, device=CUDA)
    expected = variate.normal(KEY, ramp)
    loc, out = torch.zeros_like(ramp), torch.zeros_like(ramp)
    # A kernel's first launch may wait for the whole device.
    torch.cuda._sleep(1)
    torch.cuda.synchronize()
    return ramp, loc, out, expected


@pytest.mark.parametrize("lender", ["pytorch", "cupy"])
def test_work_on_a_side_stream_is_in_order_and_not_waited_for(lender, cupy):
    ramp, loc, out, expected = ramp_and_zeros()
    arrays = (loc, out) if lender == "pytorch" else (cupy.from_dlpack(loc), cupy.from_dlpack(out))
    side = torch.cuda.Stream()
    with torch.cuda.stream(side), cupy.cuda.Stream.from_external(side):
        keep_busy()
        loc.copy_(ramp)
        out.zero_()
        variate.normal(KEY, arrays[0], out=arrays[1])
        assert not side.query()
        copy = out.clone()
    side.synchronize()
    assert_same(copy, expected)


def test_a_parameter_from_another_frameworks_stream_is_waited_for(cupy):
    ramp, loc, out, expected = ramp_and_zeros()
    target = cupy.from_dlpack(out)
    side = torch.cuda.Stream()
    with torch.cuda.stream(side), cupy.cuda.Stream(non_blocking=True):
        keep_busy()
        loc.copy_(ramp)
        assert_same(variate.normal(KEY, loc, out=target), expected)


@pytest.mark.parametrize(
    ("name", "params"),
    [("normal", {}), ("discrete", {"weights": [1, 0, 5]}), ("laplace", {"loc": [0, 1, 2]})],
)
def test_a_replayed_graph_equals_eager_calls(name, params):
    key, out = key_tensor(KEY, CUDA), torch.empty(333, 3, device=CUDA)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        getattr(variate, name)(key, **params, out=out)
        variate.advance(key)
    eager = variate.Generator(KEY)
    for _ in range(3):
        graph.replay()
        assert_same(out, getattr(eager, name)(**params, out=torch.empty_like(out)))


@pytest.mark.parametrize("has_key", [True, False])
def test_a_replayed_dropout_equals_eager_calls(has_key):
    def step(key):
        x = torch.ones(1003, device=CUDA, requires_grad=True)
        y = dropout(x, key=key if has_key else None)
        (gradient,) = torch.autograd.grad(y.sum(), x)
        variate.advance(key)
        return torch.stack([y.detach(), gradient])

    torch.manual_seed(1)
    key = key_tensor(KEY, CUDA)
    eager = [step(key) for _ in range(3)]
    assert not torch.equal(eager[0], eager[1])
    key, graph = key_tensor(KEY, CUDA), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = step(key)
    torch.manual_seed(1)
    for expected in eager:
        graph.replay()
        assert_same(result, expected)


def test_a_captured_decoding_step_follows_its_keys_and_filters():
    logits = variate.normal(KEY, 0, 3, size=(3, 50_000), device=CUDA)
    seeds, positions = key_tensor(KEY.split(3), CUDA), torch.arange(3, device=CUDA)
    top_k, top_p = torch.zeros_like(positions), torch.ones(3, device=CUDA)
    keys, tokens = torch.empty_like(seeds), torch.empty_like(positions)

    def step():
        variate.fold_in(seeds, positions, out=keys)
        variate.categorical(keys, logits, top_k=top_k, top_p=top_p, out=tokens)

    step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    for k, p in [(0, 1.0), (7, 1.0), (0, 0.5), (40, 0.75)]:
        positions += 1
        top_k.fill_(k)
        top_p.fill_(p)
        graph.replay()
        folded = [*map(variate.Key.fold_in, KEY.split(3), positions.tolist())]
        wanted = variate.categorical(folded, logits.cpu().numpy(), top_k=k, top_p=p)
        assert tokens.tolist() == wanted.tolist()


def test_a_thread_that_never_used_cuda_can_fill():
    out = torch.zeros(9, device=CUDA)
    thread = threading.Thread(target=lambda: variate.normal(KEY, out=out))
    thread.start()
    thread.join()
    assert_same(out, variate.normal(KEY, size=9, device="reference"))


def test_a_wrong_device_is_refused():
    on_gpu, on_host = torch.full((3,), 7.0, device=CUDA), np.full(3, 7, np.float32)
    with pytest.raises(ValueError, match="loc is on cpu, but the output on cuda"):
        variate.normal(KEY, torch.zeros(3), out=on_gpu)
    with pytest.raises(ValueError, match="the key is on cpu"):
        variate.normal(key_tensor(KEY), out=on_gpu)
    with pytest.raises(ValueError, match="loc is on cuda"):
        variate.normal(KEY, on_gpu, out=on_host)
    with pytest.raises(ValueError, match="weights is prepared on the host"):
        variate.discrete(KEY, on_gpu, out=on_gpu)
    assert (on_gpu == 7).all() and (on_host == 7).all()


def test_a_generator_is_never_captured():
    generator, out = variate.Generator(KEY), torch.empty(9, device=CUDA)
    generator.random(out=out)
    with torch.cuda.graph(torch.cuda.CUDAGraph()), pytest.raises(ValueError, match="would replay"):
        generator.random(out=out)


def test_a_generator_is_never_captured_by_cupy(cupy):
    generator, out = variate.Generator(KEY), cupy.empty(9, "float32")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        generator.random(out=out)
        stream.begin_capture()
        with pytest.raises(ValueError, match="would replay"):
            generator.random(out=out)
        stream.end_capture()


@pytest.mark.parametrize(
    ("name", "bad"), [("bernoulli", [np.nan]), ("poisson", [3e9]), ("categorical", [0, np.nan])]
)
def test_a_marker_that_passes_for_a_value_is_raised_by_the_next_call(name, bad):
    draw, values = getattr(variate, name), torch.tensor(bad, device=CUDA)
    out = torch.full((3,), 7.0, device=CUDA)
    with pytest.raises(ValueError, match=name):
        draw(KEY, values)  # It raises itself if its kernel is quick enough.
        torch.cuda.synchronize()
        variate.normal(KEY, out=out)
    assert (out == 7).all()
    # It is raised once, and never for a NaN or for one who gives a status.
    assert draw(KEY, values, dtype=torch.float16).isnan().all()
    status = torch.zeros(1, dtype=torch.int32, device=CUDA)
    draw(KEY, values, status=status)
    assert status.item() != 0
    assert_same(variate.normal(KEY, out=out), variate.normal(KEY, size=3))


def test_a_marker_from_a_replayed_graph_is_raised_by_the_next_call():
    p, out = torch.full((9,), 0.5, device=CUDA), torch.empty(9, dtype=torch.bool, device=CUDA)
    graph = torch.cuda.CUDAGraph()
    # This capture lasts a compile, in which a thread that JAX left behind may call CUDA.
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        variate.bernoulli(KEY, p, out=out)
    for _ in range(2):
        p.fill_(torch.nan)
        graph.replay()
        torch.cuda.synchronize()
        with pytest.raises(ValueError, match="bernoulli: p must be"):
            variate.uniform(KEY, device=CUDA)
        p.fill_(0.5)
        graph.replay()
        torch.cuda.synchronize()
        assert_same(out, variate.bernoulli(KEY, p))

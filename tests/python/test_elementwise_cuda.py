"""What only a GPU can show of elementwise functions, Python's distributions and the examples."""

import runpy

import pytest
import torch
from support import KEY, ROOT, assert_same
from test_elementwise import X, perturb
from test_own_distributions import frechet, semicircle

import variate
from variate.torch import key_tensor

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch has no CUDA device")


def test_a_graph_replays_them_with_new_keys():
    key, x = key_tensor(KEY, "cuda"), torch.tensor(X, device="cuda")
    moved, drawn, total = torch.empty_like(x), torch.empty_like(x), torch.empty((), device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        perturb(key, x, 0.1, out=moved)
        perturb.sum(key, x, 0.1, out=total)
        frechet(key, 8, out=drawn)
        variate.advance(key)
    for stream in range(2):
        graph.replay()
        same = variate.Key(KEY.seed, KEY.stream + stream)
        assert_same(moved, perturb(same, X, 0.1))
        assert_same(total, perturb.sum(same, X, 0.1))
        assert_same(drawn, frechet(same, 8, X.shape))


def test_a_call_follows_the_current_stream():
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(2**22, device="cuda")
        torch.cuda._sleep(50_000_000)
        x += 1
        assert_same(perturb(KEY, x), perturb(KEY, torch.ones(2**22)))


def test_cupy_gives_the_same_bytes():
    cupy = pytest.importorskip("cupy")
    moved = perturb(KEY, cupy.asarray(X))
    assert isinstance(moved, cupy.ndarray)
    assert_same(moved, perturb(KEY, X))
    assert_same(variate.sum(cupy.asarray(X), 0), variate.sum(X, 0))
    assert_same(semicircle(KEY, cupy.ones(99, "f4")), semicircle(KEY, 1, 99))


def test_the_option_has_the_same_price():
    price = runpy.run_path(ROOT / "docs/examples/barrier_option.py")["price"]
    assert price(KEY, 5000, torch.device("cuda")) == price(KEY, 5000)

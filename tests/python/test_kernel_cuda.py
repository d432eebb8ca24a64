"""What only a GPU can show of kernels that are written in Python."""

import numpy as np
import pytest
import torch
from support import KEY, assert_same

import variate
from variate.torch import key_tensor

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch has no CUDA device")


@variate.kernel
def walk(ends: variate.InOut, key: variate.Key, shift: int = 0):
    path = variate.global_index()
    if path >= ends.size:
        return
    rng, x = variate.RandomStream(key, path), ends[path + shift]
    for _ in range(20):
        x += rng.normal() % 0.7 - 0.25
        if x > 2:
            break
    ends[path] = x


def on_cpu(key=KEY, start=0):
    ends = np.full(1000, start, np.float32)
    walk.launch(1000, ends, key)
    return ends


def test_it_runs_on_the_current_stream():
    ends = torch.zeros(1000, device="cuda")
    walk.launch(1000, ends, KEY)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(100_000_000)
        ends.fill_(1)
        walk.launch(1000, ends, KEY)
        assert_same(ends, on_cpu(start=1))


def test_cupy_and_a_named_device():
    ends = np.zeros(1000, np.float32)
    walk.launch(1000, ends, KEY, device="cuda")
    assert_same(ends, on_cpu())
    ends = pytest.importorskip("cupy").zeros(2000, np.float32)[::2]
    walk.launch(1000, ends, KEY)
    assert_same(ends, on_cpu())


def test_a_graph_replays_it_with_a_new_key():
    ends, key = torch.zeros(1000, device="cuda"), key_tensor(KEY, device="cuda")
    walk.launch(1000, ends, key)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        ends.zero_()
        walk.launch(1000, ends, key)
    key.copy_(key_tensor(variate.Key(5), device="cuda"))
    graph.replay()
    assert_same(ends, on_cpu(variate.Key(5)))


def test_a_bad_index_raises_once_from_the_next_call():
    ends = torch.zeros(1000, device="cuda")
    for next_call in (lambda: walk.launch(1000, ends, KEY), lambda: variate.normal(KEY, out=ends)):
        walk.launch(1000, ends, KEY, shift=1)
        torch.cuda.synchronize()
        with pytest.raises(IndexError, match="index 1000 is out of range for axis 0 of 'ends'"):
            next_call()
        next_call()
    torch.cuda.synchronize()


def test_arrays_on_two_devices_are_refused():
    with pytest.raises(ValueError, match="another device"):
        walk.launch(1000, np.zeros(1000), key_tensor(KEY, device="cuda"))

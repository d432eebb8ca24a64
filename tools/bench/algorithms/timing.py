"""Times calls on a device, and loads Variate's side."""

import ctypes
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from algorithms.cases import Foreign, torch

Call = Callable[[], object]

BATCH_SECONDS = 2e-3


class Module:
    """The library that module.cpp is part of."""

    def __init__(self, path: Path) -> None:
        self._library = ctypes.PyDLL(str(path))
        self._library.run.argtypes = [ctypes.c_int, ctypes.c_void_p]

    def open(self, side: str, work: str, tensors: list[Foreign]) -> Call | None:
        """The side is "own" or "loop". The tensors must outlive the calls."""
        pointer_in = ctypes.pythonapi.PyCapsule_GetPointer
        pointer_in.restype = ctypes.c_void_p
        pointer_in.argtypes = [ctypes.py_object, ctypes.c_char_p]
        capsules = [torch.to_dlpack(tensor) for tensor in tensors]
        given = (ctypes.c_void_p * len(tensors))(*(pointer_in(c, b"dltensor") for c in capsules))
        number = getattr(self._library, f"open_{side}")(work.encode(), given, len(tensors))
        run = self._library.run
        stream = torch.cuda.current_stream().cuda_stream if tensors[0].is_cuda else None
        return None if number < 0 else lambda: run(number, stream)


def _seconds(call: Call, count: int, device: str) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    if device == "cuda":
        torch.cuda.synchronize()
    return (time.perf_counter() - start) / count


def _count_for(call: Call, device: str) -> int:
    _seconds(call, 2, device)
    return max(int(BATCH_SECONDS / _seconds(call, 4, device)), 3)


def race(calls: list[Call], device: str, rounds: int) -> list[float]:
    """The median seconds of each call. They take turns, so that a drift touches all alike."""
    counts = [_count_for(call, device) for call in calls]
    times = [
        [_seconds(call, count, device) for call, count in zip(calls, counts, strict=True)]
        for _ in range(rounds)
    ]
    return [statistics.median(seconds) for seconds in zip(*times, strict=True)]


def race_in_graphs(calls: list[Call], rounds: int, copies: int = 50) -> list[float]:
    """The same without the host's part, by replaying CUDA graphs."""
    graphs = [torch.cuda.CUDAGraph() for _ in calls]
    for graph, call in zip(graphs, calls, strict=True):
        with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
            for _ in range(copies):
                call()
    return [each / copies for each in race([graph.replay for graph in graphs], "cuda", rounds)]

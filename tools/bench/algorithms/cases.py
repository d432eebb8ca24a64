"""The rows of compare_algorithms.py, each with its tensors and with PyTorch's way to compute it."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

# A value of a package that need not be installed where the types are checked.
Foreign: TypeAlias = Any
torch: Foreign = importlib.import_module("torch")
functional = torch.nn.functional


@dataclass(frozen=True)
class Case:
    label: str
    # Its name in works.cpp and plain_loops.cpp.
    work: str
    shape: tuple[int, ...]
    dtype: str = "float32"
    is_transposed: bool = False

    def inputs(self, device: str) -> list[Foreign]:
        def normal(*shape: int) -> Foreign:
            return torch.randn(shape, dtype=getattr(torch, self.dtype), device=device)

        x = normal(*reversed(self.shape)).T if self.is_transposed else normal(*self.shape)
        vectors = {"bias_clamp": 1, "bias_gelu": 1, "layer_norm": 2}.get(self.work, 0)
        return [x, *(normal(self.shape[-1]) for _ in range(vectors))]

    def function(self) -> Callable[..., Foreign]:
        return _FUNCTIONS[self.work]


def _stencil(x: Foreign) -> Foreign:
    return 0.2 * (x[:-2, 1:-1] + x[1:-1, :-2] + x[1:-1, 1:-1] + x[1:-1, 2:] + x[2:, 1:-1])


_FUNCTIONS: dict[str, Callable[..., Foreign]] = {
    "bias_clamp": lambda x, bias: (x + bias).clamp(0, 6).contiguous(),
    "bias_gelu": lambda x, bias: functional.gelu(x + bias).contiguous(),
    "softmax": lambda x: x.softmax(-1),
    "layer_norm": lambda x, weight, bias: functional.layer_norm(x, weight.shape, weight, bias),
    # What is added to zeros.
    "axpy": lambda x: 0.5 * x,
    "stencil": _stencil,
    "sum": lambda x: x.sum(-1),
    "cumsum": lambda x: x.cumsum(-1),
    "sort": lambda x: x.sort(stable=True),
    "topk": lambda x: x.topk(50),
}


def _matrix(bits: int, most_columns: int = 4096) -> tuple[int, int]:
    columns = min(1 << (bits + 1) // 2 + 2, most_columns)
    return (1 << bits) // columns, columns


def gpu_cases(bits: int) -> list[Case]:
    matrix, flat = _matrix(bits), (1 << bits,)
    return [
        Case("bias and GELU", "bias_gelu", matrix),
        Case("bias and GELU, transposed", "bias_gelu", matrix, is_transposed=True),
        Case("bias and GELU, bf16", "bias_gelu", matrix, "bfloat16"),
        Case("softmax", "softmax", matrix),
        Case("layer norm", "layer_norm", matrix),
        Case("sum", "sum", flat),
        Case("sum of each row", "sum", matrix),
        Case("scan", "cumsum", flat),
        Case("scan of each row", "cumsum", matrix),
        Case("sort", "sort", flat),
        Case("sort of each row", "sort", matrix),
        Case("select 50", "topk", flat),
        Case("select 50 of each row", "topk", _matrix(bits, 1 << 16)),
    ]


def cpu_cases(bits: int) -> list[Case]:
    matrix, flat = _matrix(bits), (1 << bits,)
    return [
        Case("bias and clamp", "bias_clamp", matrix),
        Case("bias and clamp, transposed", "bias_clamp", matrix, is_transposed=True),
        Case("bias and GELU", "bias_gelu", matrix),
        Case("stencil", "stencil", (matrix[0] + 2, matrix[1] + 2)),
        Case("axpy", "axpy", flat),
        Case("sum", "sum", flat),
        Case("scan", "cumsum", flat),
    ]

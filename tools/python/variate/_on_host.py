"""Runs a function of traced values on numbers and NumPy arrays, with a kernel's exact bits."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core, _dtypes, _lang
from ._kernel import Kernel, kernel
from ._lang import promotion, values
from ._lang.arrays import In, Out
from ._lang.flow import if_
from ._lang.workgroups import global_index

# Up to this many elements, the interpreter is done before a compiler would be.
MOST_INTERPRETED = 1 << 14


class OnHost:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._kernels: dict[tuple[promotion.Kind, ...], tuple[Kernel, promotion.Kind]] = {}

    def __call__(self, *given: Any) -> Any:
        arrays = np.broadcast_arrays(*given)
        kinds = tuple(
            type(x) if type(x) in promotion.WEAK else _dtypes.name_of(array.dtype)
            for x, array in zip(given, arrays, strict=True)
        )
        if kinds not in self._kernels:
            self._kernels[kinds] = self._make(kinds)
        mapping, kind = self._kernels[kinds]
        dtype = _dtypes.for_numpy(kind) if isinstance(kind, str) else np.dtype(kind)
        out = np.empty(arrays[0].size, dtype)
        device = "reference" if out.size <= MOST_INTERPRETED else None
        mapping.launch(out.size, out, *(np.ravel(each) for each in arrays), device=device)
        result = out.reshape(arrays[0].shape)[()]
        return result if isinstance(kind, str) else result.item()

    def _apply(self, kinds: tuple[promotion.Kind, ...], elements: list[Any]) -> Any:
        weaken: dict[promotion.Kind, Callable[[Any], Any]] = {
            float: values.as_float,
            int: values.as_int,
            bool: lambda x: values.Value(bool, x.handle),
        }
        return self._function(
            *(weaken[k](x) if k in weaken else x for k, x in zip(kinds, elements, strict=True))
        )

    def _make(self, kinds: tuple[promotion.Kind, ...]) -> tuple[Kernel, promotion.Kind]:
        results: list[promotion.Kind] = []

        def find_kind() -> None:
            with _lang.tracing(_core.Watch(), "float64"):
                dtypes = [k if isinstance(k, str) else np.dtype(k).name for k in kinds]
                elements = [values.typed(_core.declare_argument("x", each)) for each in dtypes]
                results.append(self._apply(kinds, elements).kind)

        _core.trace_kernel("math", [1, 1, 1], False, False, False, find_kind)

        def math(out: Out, a: In, b: Any = None, c: Any = None) -> None:
            i = global_index()

            def compute() -> None:
                out[i] = self._apply(kinds, [each[i] for each in (a, b, c)[: len(kinds)]])

            if_(i < out.size, compute, tuple, False)

        return kernel(workgroup_size=16, checked=False)(math), results[0]

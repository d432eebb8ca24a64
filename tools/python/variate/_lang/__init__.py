"""The language of kernels: it runs a Python function on traced values, which records its IR.

While C++ has a kernel open, and with the GIL held:

    with tracing(watch, real="float32"):
        result = call(function, RandomStream.around(stream), typed(handle), weak_float(low, high))
        return handle_of(result, "bfloat16")

- `Watch()` gathers the globals and closures of every function that `call` reaches. `is_stale()`
  tells whether one has changed, in C++ too (binding/watch.hpp). Several traces may share one.
- `tracing(watch, real)` sets the dtype of draws, and of a weak float that needs one of its own.
- `prepare(function)` reads the source, and refuses what is unsupported. Call it at decoration.
- `call(function, *args, **kwargs)` traces it. Its `return` leaves only the function itself.
- `typed(handle)` wraps a `_core.Handle`. `weak_int(handle)` and `weak_float(narrow, wide)` stand
  for Python's numbers. The latter takes the number both as a float32 and as a float64, and what the
  kernel does not use is dropped.
- `handle_of(x, dtype=None)` converts a Value or a number, by default to `dtype_of(x)`.
- `freeze(x)` is a hashable key for a comptime value.

Dtypes go by NumPy's names. The IR's lines are those of the user's Python.
"""

from .._core import KernelError as KernelError
from .._core import Watch as Watch
from .calls import call as call
from .context import tracing as tracing
from .rewriting import prepare as prepare
from .streams import RandomStream as RandomStream
from .values import Value as Value
from .values import dtype_of as dtype_of
from .values import handle_of as handle_of
from .values import typed as typed
from .values import weak_float as weak_float
from .values import weak_int as weak_int
from .watching import freeze as freeze

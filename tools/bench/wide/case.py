"""One row of the wide benchmark."""

import math
from dataclasses import dataclass, field, replace

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Case:
    """A call, described without any framework.

    `interface` is NumPy, PyTorch, CuPy, Generator, jit, eager (both JAX) or C++. `given` says how
    the parameters arrive: as numbers, changing numbers, host arrays, a tensor as large as the
    output, one entry a column, or prepared ahead.
    """

    name: str
    shape: Shape
    dtype: str
    interface: str
    numbers: dict[str, float] = field(default_factory=dict)  # Scalars, in the catalogue's order.
    varied: tuple[str, ...] = ()  # Those of them that an array replaces.
    given: str = "numbers"
    layout: str = "contiguous"
    has_out: bool = False
    is_large: bool = False
    width: int = 0  # The length of a vector parameter.
    method: str = ""  # The Generator's, if it is not `name`.
    engine: str = ""  # A quasi-random one, if it is not the default.
    seed: int = 0

    @property
    def count(self) -> int:
        """How many values come out."""
        return math.prod(self.shape)

    @property
    def is_strided(self) -> bool:
        """Whether the output's memory is in another order than its index."""
        return self.layout in {"transposed", "channels-last", "padded rows"}

    @property
    def label(self) -> str:
        """Leaves out whatever is usual."""
        words = [
            self.method or self.engine or self.name,
            self.dtype,
            "x".join(map(_brief, self.shape)) or "one",
            f"of {_brief(self.width)}" if self.width and self.shape[-1:] != (self.width,) else "",
            self.given if self.given != "numbers" else "",
            self.layout if self.layout != "contiguous" else "out" * self.has_out,
            self.interface,
        ]
        return " ".join(filter(None, words))

    def shrunk(self, count: int) -> "Case":
        """The same call for about that many values. Vectors keep their length."""
        is_batch = self.width > 0 and self.name != "discrete"
        reads_rows = self.name in {"categorical", "choice"}
        work = self.shape[0] * self.width if reads_rows else self.count
        axis = 0 if is_batch else self.shape.index(max(self.shape))
        shape = list(self.shape)
        shape[axis] = max(1, shape[axis] * min(count, work) // work)
        return replace(self, shape=tuple(shape), is_large=False)


def _brief(length: int) -> str:
    if length >= 10**6:
        return f"{length / 10**6:.3g}M"
    return f"{length // 1000}k" if length >= 10**4 else str(length)

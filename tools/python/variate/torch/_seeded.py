"""Routes PyTorch's random operators through Variate."""

import threading
from typing import Self, SupportsIndex

from .._keys import Key, key_of_seed
from . import _blocks, _patches, _routing

_installing = threading.Lock()


def _install() -> None:
    with _installing:
        if not _routing.LIBRARIES:
            _routing.install()
            _patches.install()


class seeded:
    """Inside `with seeded(key):`, this thread's n-th random operator draws from `key.fold_in(n)`.

    The values are the same on every device and under any sharding of a DTensor. Blocks nest, and
    one that is entered again goes on where it stopped.
    """

    def __init__(self, key: Key | SupportsIndex) -> None:
        is_integer = hasattr(key, "__index__") and getattr(key, "ndim", 0) == 0
        if not (is_integer or isinstance(key, Key)):
            raise TypeError(f"key must be a variate.Key or an integer, not {type(key).__name__}")
        self._block = _blocks.Block(key if isinstance(key, Key) else key_of_seed(key))
        self._outer: dict[int, list[_blocks.Block | None]] = {}

    @property
    def count(self) -> int:
        """How many keys the block has handed out."""
        return self._block.count

    @_blocks.never_compiled
    def __enter__(self) -> Self:
        if self._block.count > 0 and _blocks.is_in_backward():
            raise RuntimeError(
                "a backward pass cannot resume this block, since a checkpoint would get new masks; "
                "enter it around the checkpoint, or call seeded(key) anew inside"
            )
        _install()
        self._outer.setdefault(threading.get_ident(), []).append(_blocks.current())
        _blocks.switch_to(self._block)
        return self

    @_blocks.never_compiled
    def __exit__(self, *_: object) -> None:
        _blocks.switch_to(self._outer[threading.get_ident()].pop())

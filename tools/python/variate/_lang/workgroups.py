"""An invocation's place in the launch, and what it does together with its neighbours."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from .. import _core
from .._core import Handle
from . import values
from .calls import callee
from .context import current, error
from .values import Traced, handle_of, typed, weak_int

Combine = Callable[[Any, Any], Any]

MAX_WORKGROUPS = 2**31 - 1


def _axis(axis: int | None) -> int | None:
    current()
    if axis is not None and operator.index(axis) not in (0, 1, 2):
        raise error(f"there is no axis {axis}; choose 0, 1 or 2")
    return axis


def _index(handle: Handle, count: int) -> Any:
    return weak_int(handle, (0, count - 1))


def global_index(axis: int | None = None) -> int:
    """The invocation's index in the launch, along an axis or else counting through all three."""
    count = MAX_WORKGROUPS * workgroup_size(axis)
    index: int = _index(_core.global_index(axis), count)
    return index


def workgroup_index(axis: int | None = None) -> int:
    """The index of the invocation's workgroup in the launch."""
    index: int = _index(_core.workgroup_index(_axis(axis)), MAX_WORKGROUPS)
    return index


def local_index(axis: int | None = None) -> int:
    """The invocation's index in its workgroup."""
    index: int = _index(_core.local_index(_axis(axis)), workgroup_size(axis))
    return index


def workgroup_count(axis: int = 0) -> int:
    """The number of workgroups that were launched along an axis."""
    count: int = _index(_core.workgroup_count(_axis(axis) or 0), MAX_WORKGROUPS + 1)
    return count


def workgroup_size(axis: int | None = None) -> int:
    """The number of invocations in a workgroup, which is comptime."""
    return _core.workgroup_size(_axis(axis))


def barrier() -> None:
    """Waits for the whole workgroup, which then sees all that it has stored."""
    current()
    _core.barrier()


class _Bundle:
    """A value, or a tuple of them, as the handles that C++ takes."""

    def __init__(self, value: Any) -> None:
        self._is_tuple = isinstance(value, tuple)
        self.handles = [handle_of(each) for each in (value if self._is_tuple else [value])]

    def pack(self, value: Any) -> list[Handle]:
        items = value if isinstance(value, tuple) else [value]
        if len(items) != len(self.handles):
            raise error(f"{len(self.handles)} values are needed here, not {len(items)}")
        return [handle_of(each, like.dtype) for each, like in zip(items, self.handles, strict=True)]

    def unpack(self, handles: Sequence[Handle]) -> Any:
        return tuple(map(typed, handles)) if self._is_tuple else typed(handles[0])

    def combined(self, collective: Callable[..., list[Handle]], combine: Combine) -> list[Handle]:
        def of_handles(a: list[Handle], b: list[Handle]) -> list[Handle]:
            return self.pack(callee(combine)(self.unpack(a), self.unpack(b)))

        return collective(self.handles, of_handles)


def workgroup_reduce(value: Any, combine: Combine = operator.add) -> Any:
    """Combines the values of the whole workgroup, in an order that its size alone fixes."""
    bundle = _Bundle(value)
    return bundle.unpack(bundle.combined(_core.reduce_workgroup, combine))


def workgroup_scan(value: Any, combine: Combine = operator.add) -> Any:
    """Combines the values of the invocations up to and including this one."""
    bundle = _Bundle(value)
    return bundle.unpack(bundle.combined(_core.scan_workgroup, combine))


def workgroup_exclusive_scan(value: Any, first: Any = 0, combine: Combine = operator.add) -> Any:
    """The scan of the invocations before this one. The first invocation gets `first`."""
    bundle = _Bundle(value)
    inclusive = bundle.combined(_core.scan_workgroup, combine)
    return bundle.unpack(_core.shift_workgroup(inclusive, bundle.pack(first)))


class Subgroup(Traced):
    """Divides the workgroup into runs of `width` invocations, called lanes, which exchange values.

    The width is a power of two up to 32. The whole workgroup must reach each exchange.
    """

    def __init__(self, width: int = 32) -> None:
        current()
        self.width = operator.index(width)
        self._group = _core.Subgroup(self.width)

    def lane(self) -> int:
        """The invocation's place in its subgroup."""
        lane: int = _index(self._group.lane(), self.width)
        return lane

    def index(self) -> int:
        """The subgroup's place in its workgroup."""
        index: int = _index(self._group.index(), workgroup_size())
        return index

    def shuffle(self, value: Any, lane: int) -> Any:
        """The value of the lane that each invocation names, modulo the width."""
        bundle = _Bundle(value)
        source = handle_of(lane if isinstance(lane, Traced) else lane % self.width, "uint32")
        return bundle.unpack(self._group.shuffle(bundle.handles, source))

    def broadcast(self, value: Any, lane: int = 0) -> Any:
        return self.shuffle(value, lane)

    def ballot(self, condition: Any) -> Any:
        """A uint32 whose bit k is the condition of lane k."""
        return typed(self._group.ballot(handle_of(condition, "bool")))

    def any(self, condition: Any) -> Any:
        return self.ballot(condition) != 0

    def all(self, condition: Any) -> Any:
        return self.ballot(condition) == 2**self.width - 1

    def reduce(self, value: Any, combine: Combine = operator.add) -> Any:
        bundle = _Bundle(value)
        return bundle.unpack(bundle.combined(self._group.reduce, combine))

    def scan(self, value: Any, combine: Combine = operator.add) -> Any:
        bundle = _Bundle(value)
        return bundle.unpack(bundle.combined(self._group.scan, combine))

    def exclusive_scan(self, value: Any, first: Any = 0, combine: Combine = operator.add) -> Any:
        earlier = _Bundle(self.shuffle(self.scan(value, combine), self.lane() - 1))
        pairs = zip(earlier.pack(first), earlier.handles, strict=True)
        chosen = [values.select(self.lane() == 0, typed(a), typed(b)) for a, b in pairs]
        return earlier.unpack([each.handle for each in chosen])

"""Notices when the processes of a fork draw the same values from a generator that they share."""

import mmap
import os
import weakref


class StreamClaims:
    """How far a generator has been drawn from, in memory that every later fork shares."""

    def __init__(self, first_stream: int) -> None:
        self._first_stream = first_stream
        # The number of streams that were drawn, and the process that drew the last.
        self.shared: memoryview | None = None
        _unshared.add(self)

    def claim(self, stream: int) -> None:
        if self.shared is None:
            return
        place, process = (stream - self._first_stream) % 2**64, os.getpid()
        if place < self.shared[0] and process != self.shared[1]:
            raise RuntimeError(
                "another process of a fork has drawn from this generator, and this call would "
                "repeat its values; give each worker a generator of its own from spawn(), or a "
                "copy.copy() if they are meant to repeat"
            )
        self.shared[0], self.shared[1] = place + 1, process


_unshared: weakref.WeakSet[StreamClaims] = weakref.WeakSet()


def _share() -> None:
    waiting = []
    # Not by iterating, since other threads may add to it.
    while True:
        try:
            waiting.append(_unshared.pop())
        except KeyError:
            break
    if waiting:
        words = memoryview(mmap.mmap(-1, 16 * len(waiting))).cast("Q")
        for place, claims in enumerate(waiting):
            claims.shared = words[2 * place : 2 * place + 2]


os.register_at_fork(before=_share)

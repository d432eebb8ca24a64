"""Notices when the processes of a fork draw the same values from a generator that they share."""

import mmap
import os
import weakref

from . import _core

_unshared: weakref.WeakSet[_core.Streams] = weakref.WeakSet()


def watch(streams: _core.Streams) -> None:
    """From the next fork on, its claims are noted in memory that every later fork shares."""
    _unshared.add(streams)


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
        for place, streams in enumerate(waiting):
            streams.share(words[2 * place : 2 * place + 2])


os.register_at_fork(before=_share)

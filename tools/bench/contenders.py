"""Contenders, and the race between them."""

import math
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rows import Row

Moments = tuple[float, float, float]  # The count, the mean and the deviation.

SECONDS_A_TURN = 0.005
MIN_TURNS = 5


@dataclass(frozen=True)
class Contender:
    """One way to make a row's values."""

    library: str
    setting: str
    time: Callable[[int], float]
    moments: Callable[[], Moments]


def timer_of(work: Callable[[], Any], wait: Callable[[Any], object]) -> Callable[[int], float]:
    """Gives the seconds for a number of calls. `wait` takes the last result."""

    def timed(repeats: int) -> float:
        start = time.perf_counter()
        result = None
        for _ in range(repeats):
            result = work()
        wait(result)
        return time.perf_counter() - start

    return timed


def python_contender(
    library: str,
    setting: str,
    work: Callable[[], Any],
    wait: Callable[[Any], object],
    widen: Callable[[Any], Any],
) -> Contender:
    """`wait` takes the last result, and `widen` turns a part of one into NumPy's doubles."""

    def moments() -> Moments:
        result = work()
        values = widen(result[:: max(1, len(result) >> 22)])
        return len(values), float(values.mean()), float(values.std())

    return Contender(library, setting, timer_of(work, wait), moments)


class Server:
    """A bench_server on one device."""

    def __init__(self, program: Path, device: str, cache: Path, architecture: str = "") -> None:
        """Starts it, with a cache of its own and none of the driver's."""
        environment = os.environ | {"VARIATE_CACHE_DIR": str(cache), "CUDA_CACHE_DISABLE": "1"}
        self._process = subprocess.Popen(
            [program, device, architecture],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environment,
        )

    def ask(self, line: str) -> str:
        """Sends one command, and returns the one-line answer."""
        requests, answers = self._process.stdin, self._process.stdout
        answer = ""
        if requests and answers and self._process.poll() is None:
            print(line, file=requests, flush=True)
            answer = answers.readline()
        if not answer:
            raise SystemExit(f"bench_server stopped at '{line[:60]}'")
        return answer.rstrip("\n")

    def close(self) -> None:
        """Ends its input, and waits for it."""
        self._process.communicate()

    def open(self, row: Row, count: int, command: str = "open") -> list[Contender]:
        """Sets up a row. Returns Variate first, then the native peers that can do the work."""
        names = self.ask(f"{command} {row.words(count)}").split("\t")
        return [self._contender(place, name) for place, name in enumerate(names)]

    def _contender(self, place: int, name: str) -> Contender:
        def moments() -> Moments:
            count, mean, deviation = map(float, self.ask(f"moments {place}").split())
            return count, mean, deviation

        library, setting = name.split(":", 1)
        return Contender(
            library, setting, lambda repeats: float(self.ask(f"time {place} {repeats}")), moments
        )


def race_timers(
    timers: list[Callable[[int], float]], seconds_each: float, seconds_a_turn: float
) -> list[float]:
    """The median seconds of each. They take turns, so that a change of load touches all alike."""
    repeats = []
    for timer in timers:
        timer(1)  # This one compiles, and touches the memory.
        repeats.append(max(1, min(1000, int(seconds_a_turn / max(timer(1), 1e-9)))))
    timings: list[list[float]] = [[] for _ in timers]
    deadline = time.perf_counter() + seconds_each * len(timers)
    while timers and (len(timings[0]) < MIN_TURNS or time.perf_counter() < deadline):
        for timer, count, seconds in zip(timers, repeats, timings, strict=True):
            seconds.append(timer(count) / count)
    return [statistics.median(seconds) for seconds in timings]


def race(contenders: list[Contender], seconds_each: float) -> list[float]:
    """The median seconds of each contender."""
    return race_timers([each.time for each in contenders], seconds_each, SECONDS_A_TURN)


def fault_of(row: Row, contender: Contender) -> str | None:
    """None if the timed work gives the row's mean and deviation, or else what is wrong."""
    count, mean, deviation = contender.moments()
    # Six standard errors of the deviation of gamma(0.3), whose tail is the heaviest here.
    noise = (15 if row.kind == "gamma" else 9) / math.sqrt(count)
    tolerance = (noise + (0.02 if row.dtype == "bf16" else 0)) * row.deviation
    if abs(mean - row.mean) <= tolerance and abs(deviation - row.deviation) <= tolerance:
        return None
    return (
        f"it has the mean {mean:.6} and the deviation {deviation:.6}, "
        f"not {row.mean:.6g} and {row.deviation:.6g}"
    )

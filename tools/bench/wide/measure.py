"""Checks and times one row."""

import gc
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from contenders import Server, fault_of, race_timers, timer_of
from python_peers import Foreign, module, release_gpu_memory

from wide import checks, jax_peer, numpy_peer, ours, point_peers, torch_peer
from wide.case import Case
from wide.cases import native_rows
from wide.inputs import Call, Entry, Inputs
from wide.summary import FLOOR, Outcome

Timer = Callable[[int], float]

SECONDS_EACH = 0.01
LARGE_CALLS = 3
WARM_CALLS = 3000
# A call this long is timed once: its noise is small, and more would use up the run.
LONG_SECONDS = 0.5
HOPELESS = 3
PEERS = {"PyTorch": torch_peer, "NumPy": numpy_peer, "CuPy": numpy_peer, "JAX": jax_peer}


def _name(entry: Entry) -> str:
    return f"{entry.library}:{entry.setting}".rstrip(":")


def _brief(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"


def _first_time(timer: Timer) -> float:
    """Also repeats a short call until it is in its steady state, which a compile may precede."""
    seconds = min(timer(1), timer(1)) if (once := timer(1)) < LONG_SECONDS / 10 else once
    if seconds > 1e-3:
        return seconds
    timer(min(WARM_CALLS, int(SECONDS_EACH / seconds)))
    return min(seconds, timer(3) / 3)


def _times(timers: dict[str, Timer], first: dict[str, float], is_large: bool) -> dict[str, float]:
    """Races those that are worth more calls than their first."""
    best = min(
        (x for name, x in first.items() if name != "Variate" and FLOOR not in name), default=0
    )
    racing = {
        name: timers[name]
        for name, seconds in first.items()
        if seconds < LONG_SECONDS
        and (name == "Variate" or FLOOR in name or seconds <= HOPELESS * best)
    }
    quick = [name for name in racing if not is_large and first[name] < SECONDS_EACH / 2]
    turns = {name: [first[name]] for name in racing if name not in quick}
    for _ in range(LARGE_CALLS - 1):
        for name, seconds in turns.items():
            seconds.append(racing[name](1))
    raced = race_timers([racing[name] for name in quick], SECONDS_EACH, SECONDS_EACH / 8)
    medians = {name: statistics.median(seconds) for name, seconds in turns.items()}
    return first | medians | dict(zip(quick, raced, strict=True))


def _sample(call: Call, inputs: Inputs) -> tuple[Foreign, float]:
    """Enough values to check, from several calls if need be, and the first call's seconds."""
    start = time.perf_counter()
    inputs.wait(result := call())
    seconds = time.perf_counter() - start
    parts = [checks.sample_of(result, inputs)]
    deadline = time.perf_counter() + SECONDS_EACH / 2
    # JAX's and Variate's keys repeat after 64 calls, and a repeated value is no new evidence.
    while len(parts) < 64 and len(parts) * len(parts[0]) < 500 and not inputs.case.is_large:
        if time.perf_counter() > deadline:
            break
        inputs.wait(result := call())
        parts.append(checks.sample_of(result, inputs))
    return module("numpy").concatenate(parts), seconds


@dataclass
class Bench:
    """What the rows of one run share."""

    device: str
    families: dict[str, Foreign]
    peers: list[str]
    server_path: Path
    cache: Path
    _server: Server | None = None

    def _inputs(self, case: Case) -> Inputs:
        return Inputs(case, self.families.get(case.name), self.device)

    def _entries(self, inputs: Inputs, faults: dict[str, str]) -> list[Entry]:
        """A call from JAX is compared with JAX alone, as its user has no other choice."""
        is_jax = inputs.case.interface in {"jit", "eager"}
        absent = "CuPy" if self.device == "cpu" else "NumPy"
        entries = [ours.entry(inputs)]
        for library, peer in PEERS.items():
            if library in self.peers and library != absent and (library == "JAX" or not is_jax):
                try:
                    entries += point_peers.entries(library, peer, inputs)
                except Exception as error:
                    faults[library] = _brief(error)
        return entries

    def _losers(self, case: Case) -> set[str]:
        """The peers that another beats twice over at 10^5 values, on the CPU."""
        if not case.is_large or self.device != "cpu":
            return set()
        small = self._measure(case.shrunk(10**5)).seconds
        peers = {name: seconds for name, seconds in small.items() if name != "Variate"}
        return {name for name, seconds in peers.items() if seconds > 2 * min(peers.values())}

    def _measure(self, case: Case) -> Outcome:
        losers, inputs = self._losers(case), self._inputs(case)
        faults: dict[str, str] = {}
        timers: dict[str, Timer] = {}
        first: dict[str, float] = {}
        samples: dict[str, Foreign] = {}
        for entry in self._entries(inputs, faults):
            if (name := _name(entry)) in losers:
                continue
            try:
                call = entry.prepare()
                if case.has_out:  # So that nobody passes on the values of the one before.
                    inputs.wait(inputs.out.zero_())
                sample, seconds = _sample(call, inputs)
                timers[name] = timer_of(call, inputs.wait)
                # On the CPU, the smaller row before this one has compiled whatever it needs.
                is_warm = case.is_large and self.device == "cpu" and seconds > 2 * LONG_SECONDS
                first[name] = seconds if is_warm else _first_time(timers[name])
                samples[name] = sample
            except Exception as error:
                faults[name] = _brief(error)
        if "Variate" in samples:
            faults |= checks.faults_of(samples.pop("Variate"), samples, case.dtype)
        if case.is_large and case.name not in {"method", "dropout"}:
            timers[FLOOR] = timer_of(inputs.floor(), inputs.wait)
            timers[FLOOR](1)
            first[FLOOR] = timers[FLOOR](1)
        first = {name: x for name, x in first.items() if name == "Variate" or name not in faults}
        return Outcome(
            case.label, self.device, case.is_large, _times(timers, first, case.is_large), faults
        )

    def _measure_native(self, case: Case) -> Outcome:
        self._server = self._server or Server(
            self.server_path, "cuda:0" if self.device == "cuda" else "cpu", self.cache
        )
        row = native_rows(self.device)[f"{case.name} {case.dtype}"]
        timers: dict[str, Timer] = {}
        faults: dict[str, str] = {}
        for each in self._server.open(row, case.count):
            name = "Variate" if each.library == "Variate" else f"{each.library}:{each.setting}"
            if each.library == "plain" and case.is_large:
                timers[f"{FLOOR}:{each.setting}"] = each.time
            elif name == "Variate" or each.library in self.peers:
                if each.library == "C++" and case.is_large:  # It would take many seconds.
                    continue
                if fault := fault_of(row, each):
                    faults[name] = fault
                else:
                    timers[name] = each.time
        first = {name: _first_time(timer) for name, timer in timers.items()}
        return Outcome(
            case.label, self.device, case.is_large, _times(timers, first, case.is_large), faults
        )

    def _warm(self, case: Case) -> Outcome:
        # Large enough that a GPU takes the same kernels as at full size.
        small = case.shrunk(10**7 if self.device == "cuda" else 10**5) if case.is_large else case
        inputs, faults = self._inputs(small), dict[str, str]()
        steps: dict[str, Call] = {
            _name(entry): partial(lambda each: inputs.wait(each.prepare()()), entry)
            for entry in self._entries(inputs, faults)
            if entry.library != "JAX" or not case.is_large or self.device == "cpu"
        }
        if case.is_large and "JAX" in self.peers and case.name != "method":
            whole = self._inputs(case)
            for engine, work in jax_peer.settings(whole).items():
                steps[f"JAX:{engine} ahead"] = partial(jax_peer.compile_ahead, work, engine, whole)
        for name, step in steps.items():
            try:
                step()
            except Exception as error:
                faults[name] = _brief(error)
        return Outcome(case.label, self.device, case.is_large, {}, faults)

    def run(self, case: Case, only_warm: bool) -> Outcome:
        """Whatever fails is noted in the outcome, so that the run goes on."""
        try:
            if case.interface == "C++":
                return self._measure_native(case.shrunk(1000) if only_warm else case)
            return self._warm(case) if only_warm else self._measure(case)
        except (Exception, SystemExit) as error:  # A server that stops raises SystemExit.
            self._server = None
            return Outcome(case.label, self.device, case.is_large, {}, {"Variate": _brief(error)})
        finally:
            gc.collect()
            gc.freeze()  # What survives is the frameworks' own, and slow to walk again.
            if case.is_large and self.device == "cuda":
                release_gpu_memory()

    def close(self) -> None:
        """Ends the server, if a row needed it."""
        if self._server:
            self._server.close()

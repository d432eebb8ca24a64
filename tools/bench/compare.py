#!/usr/bin/env python3
"""Times Variate in turns with every peer that is present, and checks what each one wrote.

It writes results.json, tables.md and chart.svg.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import python_peers
import report
from contenders import Contender, Server, fault_of, race
from latency import measure_latency
from report import Result, Section
from rows import Row, count_for, cpu_rows, fastest_rows, gpu_rows

# NumPy, PyTorch and C++ would take minutes beyond this size, and their speed does not depend on it.
MOST_FOR_SLOW_PEERS = 1 << 16


@dataclass(frozen=True)
class Options:
    """The command line."""

    server: Path
    output: Path
    parts: list[str]
    only: str
    seconds: float
    tune: float
    gpu_bytes: int
    cpu_powers: list[int]


def is_right(row: Row, contender: Contender) -> bool:
    """Checks the values. A wrong peer is named and left out; a wrong Variate stops the run."""
    try:
        fault = None if contender.library == "plain" else fault_of(row, contender)
    except (RuntimeError, TypeError, ValueError, MemoryError) as error:
        fault = repr(error)
    if fault and contender.library in report.NOT_PEERS:
        raise SystemExit(f"{row.label} is wrong: {fault}")
    if fault:
        print(f"{row.label}: {contender.library} is left out: {fault}", file=sys.stderr)
    return fault is None


def measure(row: Row, count: int, contenders: list[Contender], seconds_each: float) -> Result:
    """Checks one row's contenders, and races them. Each library's fastest setting counts."""
    if count > MOST_FOR_SLOW_PEERS:
        contenders = [each for each in contenders if each.library != "C++"]
    contenders = [each for each in contenders if is_right(row, each)]
    speeds: dict[str, float] = {}
    settings: dict[str, str] = {}
    timed = zip(race(contenders, seconds_each), contenders, strict=True)
    for seconds, contender in sorted(timed, key=lambda pair: pair[0]):
        if contender.library not in speeds:
            speeds[contender.library] = count / seconds / 1e9
            settings[contender.library] = contender.setting
    shown = ", ".join(f"{library} {speed:.4g}" for library, speed in speeds.items())
    print(f"{row.label}: {shown}", file=sys.stderr, flush=True)
    return Result(row.label, speeds, settings)


def measure_and_tune(
    row: Row, count: int, server: Server, peers: list[Contender], to: Options
) -> Result:
    """Measures a row on its own engine, and then autotunes it if that was asked for."""
    result = measure(row, count, server.open(row, count) + peers, to.seconds)
    if not to.tune:
        return result
    gain, _, best = server.ask(f"tune {to.tune}").partition(" ")
    print(f"{row.label}: {gain:.5} {best}", file=sys.stderr, flush=True)
    return replace(result, tuned_gain=float(gain), best_tuning=best)


def wanted(rows: list[Row], options: Options) -> list[Row]:
    """The rows whose label holds one of the words of --only."""
    return [row for row in rows if any(word in row.label for word in options.only.split(","))]


def gpu_section(options: Options, cache: Path) -> Section:
    """Times the GPU rows on the first CUDA device."""
    server = Server(options.server, "cuda:0", cache)
    results = []
    for row in wanted(gpu_rows(options.gpu_bytes), options):
        count = count_for(row, options.gpu_bytes)
        results.append(
            measure_and_tune(row, count, server, python_peers.gpu_peers(row, count), options)
        )
        python_peers.release_gpu_memory()
    section = Section(server.ask("device"), results)
    server.close()
    return section


def cpu_sections(options: Options, cache: Path, architecture: str) -> Iterator[Section]:
    """Times the CPU rows on one core, with a section for each size."""
    server = Server(options.server, "cpu", cache, architecture)
    for power in options.cpu_powers:
        count = 1 << power
        has_slow_peers = count <= MOST_FOR_SLOW_PEERS and not architecture
        results = []
        for row in wanted(cpu_rows(), options):
            peers = python_peers.cpu_peers(row, count) if has_slow_peers else []
            results.append(measure_and_tune(row, count, server, peers, options))
        held = ", held to AVX2" if architecture else ""
        yield Section(f"{server.ask('device')}{held}, 2^{power} values", results)
    server.close()


def fastest_sections(options: Options, cache: Path) -> Iterator[Section]:
    """Times the fastest engine and method of Variate and of oneMKL, and prints the tables."""
    can_be_held = cpu_has("avx512vl") and cpu_has("vaes")
    for architecture in [""] + ["x86-64-v3+vaes"] * can_be_held:
        server = Server(options.server, "cpu", cache, architecture)
        held = ", held to AVX2 and VAES" if architecture else ""
        for power in options.cpu_powers:
            results = [
                measure(row, 1 << power, server.open(row, 1 << power, "fastest"), options.seconds)
                for row in wanted(fastest_rows(), options)
            ]
            title = f"{server.ask('device')}{held}, 2^{power} values, the fastest engines"
            section = Section(title, results, shows_settings=True)
            print(report.table(section), flush=True)
            yield section
        server.close()


def cpu_has(feature: str) -> bool:
    """Whether Linux lists it among the CPU's flags."""
    return feature in Path("/proc/cpuinfo").read_text().split()


def present_parts() -> list[str]:
    """The parts of the benchmark that this machine can run."""
    has_gpu = Path("/dev/nvidiactl").exists()
    return ["gpu"] * has_gpu + ["cpu"] + ["avx2"] * cpu_has("avx512vl") + ["fastest", "latency"]


def parse_options() -> Options:
    """Reads the command line."""
    built = Path(__file__).resolve().parents[2] / "build/tools/bench/bench_server"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    parser.add_argument("--server", type=Path, default=built, help="the program bench_server")
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=["gpu", "cpu", "avx2", "fastest", "latency"],
        default=present_parts(),
    )
    parser.add_argument("--only", default="", help="words with commas, to pick rows by")
    parser.add_argument("--seconds", type=float, default=0.1, help="for each contender of a row")
    parser.add_argument("--tune", type=float, default=0, help="seconds to autotune each row")
    parser.add_argument("--gpu-bytes", type=int, default=1 << 30)
    parser.add_argument("--cpu-powers", type=int, nargs="+", default=[16, 26])
    options = Options(**vars(parser.parse_args()))
    if not options.server.exists():
        parser.error(f"{options.server} is missing; build the target bench_server")
    return options


def write(folder: Path, sections: list[Section], latency: dict[str, dict[str, str]]) -> None:
    """Writes the three files."""
    tables = [report.table(section) for section in sections if section.results]
    if latency:
        names = next(iter(latency.values()))
        rows = [[name, *(times[name] for times in latency.values())] for name in names]
        tables.append("### Latency\n\n" + report.markdown([["what", *latency], *rows]))
    folder.mkdir(parents=True, exist_ok=True)
    results = {"sections": [asdict(section) for section in sections], "latency": latency}
    (folder / "results.json").write_text(json.dumps(results, indent=2) + "\n")
    (folder / "tables.md").write_text("\n".join(tables))
    if sections:
        (folder / "chart.svg").write_text(report.chart(sections[0]))


def main() -> None:
    """Runs the parts that were asked for."""
    options = parse_options()
    sections: list[Section] = []
    with tempfile.TemporaryDirectory() as cache:
        if "gpu" in options.parts:
            sections.append(gpu_section(options, Path(cache)))
        for part, architecture in [("cpu", ""), ("avx2", "x86-64-v3")]:
            if part in options.parts:
                sections += cpu_sections(options, Path(cache), architecture)
        if "fastest" in options.parts:
            sections += fastest_sections(options, Path(cache))
    write(options.output, sections, {})
    if "latency" in options.parts:
        devices = ["cuda:0"] * ("gpu" in present_parts()) + ["cpu"]
        latency = {device: measure_latency(options.server, device) for device in devices}
        write(options.output, sections, latency)


if __name__ == "__main__":
    main()

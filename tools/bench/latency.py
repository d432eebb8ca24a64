"""How long calls and compiles take."""

import json
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path

from contenders import Server, race
from rows import Row, gpu_rows

WARM_PROCESSES = 7


def _built_in(server: Server) -> list[Row]:
    """The benchmark's rows, and the example of each other distribution of scalars."""
    rows = [row for row in gpu_rows(1 << 20) if row.kind != "dropout"]
    for entry in json.loads(server.ask("catalogue"))["distributions"]:
        name = entry["name"]
        if entry["sample"] == "scalar" and all(row.kind != name for row in rows):
            rows.append(Row(name, name, {}, entry["default_dtype"], 0, 0, extra=entry["example"]))
    normal_first = sorted(rows, key=lambda row: row.label != "normal f32")
    wide = {"f32": "f64", "i32": "i64"}
    return normal_first + [
        replace(row, label=f"{row.label} as {wide[row.dtype]}", dtype=wide[row.dtype])
        for row in rows
        if row.kind in {"beta", "f", "truncated_normal", "binomial", "negative_binomial"}
    ]


def measure_latency(program: Path, device: str) -> dict[str, str]:
    """Times one process with an empty cache, then takes the median of several with a warm one."""
    with tempfile.TemporaryDirectory() as cache:
        server = Server(program, device, Path(cache))
        rows = _built_in(server)
        cold = _seconds_until_ready(server, rows)
        slowest = rows[cold.index(max(cold))]
        one, ten = (float(server.ask(f"copies {slowest.words(copies)}")) for copies in (1, 10))
        call, bare = map(float, server.ask("call").split())
        other = Server(program, device, Path(cache))
        tenth, whole = race([server.open(rows[0], 10**7)[0], other.open(rows[0], 10**8)[0]], 1)
        server.close()
        other.close()
        runs = []
        for _ in range(WARM_PROCESSES):
            server = Server(program, device, Path(cache))
            runs.append(_seconds_until_ready(server, rows))
            server.close()
    warm = [statistics.median(seconds) for seconds in zip(*runs, strict=True)]
    over = sum(seconds >= 0.01 for seconds in warm)
    return {
        "a warm call, and the bare launch in it": f"{call * 1e6:.2f} µs, {bare * 1e6:.2f} µs",
        "normal f32 from the disk cache": f"{warm[0] * 1e3:.1f} ms",
        "the slowest from the disk cache": (
            f"{max(warm) * 1e3:.1f} ms: {rows[warm.index(max(warm))].label}"
        ),
        "hits that take 10 ms or more": f"{over} of {len(rows)}",
        "normal f32, cold": f"{cold[0] * 1e3:.0f} ms",
        "the slowest, cold": f"{max(cold):.2f} s: {slowest.label}",
        "ten copies of it, to one": f"{ten / one:.1f} x",
        "10^8 normals, to 10^7": f"{whole / tenth:.1f} x",
    }


def _seconds_until_ready(server: Server, rows: list[Row]) -> list[float]:
    return [float(server.ask(f"ready {row.words(1000)}")) for row in rows]

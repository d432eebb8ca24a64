"""Runs dieharder on each engine: on one stream, and on neighbouring seeds and streams interleaved.

usage: battery.py VARIATE [--all] [ENGINE]...
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress

import numpy as np

# Birthdays, 6x8 rank, bitstream, both counts of ones, runs, monobit and the DCT: seconds in all.
QUICK_TESTS = ["0", "3", "4", "8", "9", "15", "100", "206"]
NEIGHBOURS = 4
CHUNK_BYTES = 1 << 20
KEYS = {
    "one stream": [(1000, 0)],
    "seeds": [(1000 + k, 0) for k in range(NEIGHBOURS)],
    "streams": [(1000, k) for k in range(NEIGHBOURS)],
}


def sample_command(variate: str, engine: str, key: tuple[int, int], size: int) -> list[str]:
    options = f"--engine {engine} --seed {key[0]} --stream {key[1]} -n {size} --threads 1"
    return [variate, "sample", "bits", "--dtype", "u32", "-o", "-", *options.split()]


def interleaved(commands: list[list[str]]) -> Iterator[bytes]:
    with ExitStack() as stack:
        pipes = [
            stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE)).stdout
            for command in commands
        ]
        while True:
            chunks = [np.frombuffer(pipe.read(CHUNK_BYTES), np.uint32) for pipe in pipes if pipe]
            if len(chunks[0]) == 0:
                return
            yield np.stack(chunks, axis=1).tobytes()


def verdicts(commands: list[list[str]], test: list[str]) -> list[str]:
    # With -Y 1 a weak result is tested further, until it passes or fails.
    arguments = ["dieharder", "-g", "200", "-k", "2", "-Y", "1", *test]
    with subprocess.Popen(arguments, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as battery:
        assert battery.stdin and battery.stdout
        with suppress(BrokenPipeError):
            for chunk in interleaved(commands):
                battery.stdin.write(chunk)
        battery.stdin.close()
        return re.findall("PASSED|FAILED", battery.stdout.read().decode())


def outcome(variate: str, engine: str, keys: list[tuple[int, int]], tests: list[list[str]]) -> str:
    trials = [sample_command(variate, engine, key, 1) for key in keys]
    if any(subprocess.run(trial, capture_output=True, check=False).returncode for trial in trials):
        return "refused"
    commands = [sample_command(variate, engine, key, 1 << 33) for key in keys]
    results = [verdicts(commands, test) for test in tests]
    passed = sum(1 for found in results if found and "FAILED" not in found)
    return f"{passed} of {len(tests)}"


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    variate, *words = sys.argv[1:]
    tests = [["-a"]] if "--all" in words else [["-d", test] for test in QUICK_TESTS]
    listed = json.loads(subprocess.check_output([variate, "list", "--json"]))["engines"]
    engines = [word for word in words if word != "--all"]
    print("| engine |", " | ".join(KEYS), "|")
    for engine in engines or [entry["name"] for entry in listed if not entry["quasi"]]:
        row = [outcome(variate, engine, keys, tests) for keys in KEYS.values()]
        print(f"| `{engine}` |", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()

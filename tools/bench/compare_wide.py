#!/usr/bin/env python3
"""Times whatever a user calls against the fastest peer, and lists the worst ratios first.

`compare_wide.py summary FILE...` prints the summary of earlier runs.
"""

import argparse
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from python_peers import module
from wide.cases import LARGE, Dealer
from wide.measure import PEERS, Bench
from wide.summary import Outcome, summary


def parse_options() -> argparse.Namespace:
    """Reads the command line."""
    built = Path(__file__).resolve().parents[2] / "build/tools/bench/bench_server"
    peers = ",".join([*PEERS, "cuRAND", "oneMKL", "C++"])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cuda", "cpu", "summary"])
    parser.add_argument("files", type=Path, nargs="*", help="for summary")
    parser.add_argument("-o", "--output", type=Path, help="gets a line of JSON for each row")
    parser.add_argument("--seed", type=int, default=0, help="of the shapes and parameters")
    parser.add_argument("--only", default="", help="texts with commas, to pick rows by their label")
    parser.add_argument("--largest", type=lambda text: int(float(text)), default=LARGE)
    parser.add_argument("--part", default="1/1", help="K/N runs every Nth row, from the Kth")
    parser.add_argument("--warm", action="store_true", help="only fill the compilers' caches")
    parser.add_argument("--list", action="store_true", help="only print the labels")
    parser.add_argument("--peers", default=peers, help="default: %(default)s")
    parser.add_argument("--worst", type=int, help="how many rows the summary lists")
    parser.add_argument("--server", type=Path, default=built, help="the program bench_server")
    options = parser.parse_args()
    part, _, parts = options.part.partition("/")
    if not (part.isdigit() and parts.isdigit() and 1 <= int(part) <= int(parts)):
        parser.error("--part is K/N, with K from 1 to N")
    options.part = int(part) - 1, int(parts)
    if unknown := set(options.peers.split(",")) - {*peers.split(","), ""}:
        parser.error(f"--peers has {', '.join(unknown)}; choose from {peers}")
    if options.largest < 1000:
        parser.error("--largest is 1000 or more")
    return options


def configure(device: str, part: int) -> Path:
    """Sets what the frameworks read as they are imported. Returns the folder of Variate's cache."""
    caches = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(caches / "variate-bench/jax"))
    os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
    os.environ["JAX_PERSISTENT_CACHE_MIN_ENTRY_SIZE_BYTES"] = "-1"
    for name in ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"]:
        os.environ[name] = "1"
    if device == "cpu":
        os.environ |= {"VARIATE_THREADS": "1", "JAX_PLATFORMS": "cpu"}
        os.environ["JAX_CPU_ENABLE_ASYNC_DISPATCH"] = "false"
        # XLA sizes its pool by the cores that it may use.
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, {cores[part % len(cores)]})
    return Path(os.environ.get("VARIATE_CACHE_DIR", caches / "variate"))


def run(options: argparse.Namespace) -> list[Outcome]:
    """Runs the rows that were asked for, and writes each as it is done."""
    part, parts = options.part
    cache = configure(options.device, part)
    catalogue = json.loads(module("variate._core").catalogue_json())["distributions"]
    catalogue.pop()  # The last is that of every Law, which compare.py times.
    for family in catalogue:  # bench_tokens times the filters.
        family["parameters"] = [each for each in family["parameters"] if not each["optional"]]
    cases = [
        case
        for case in Dealer(options.device, options.seed, options.largest).cases(catalogue)
        if any(text in case.label for text in options.only.split(","))
        and (case.interface != "C++" or options.server.exists())
        and (case.interface not in {"jit", "eager"} or "JAX" in options.peers)
    ]
    # Neighbours differ in size by turns, so a fixed stride could give one part all the large ones.
    cases = sorted(cases, key=lambda case: case.is_large)[part::parts]
    if options.list:
        print(*(case.label for case in cases), sep="\n")
        return []
    if module("torch") is None:
        raise SystemExit("the wide benchmark needs PyTorch, which holds its arrays")
    module("torch").set_num_threads(1)
    module("numpy").seterr(divide="ignore")  # A peer's logarithm of noise may meet a zero.
    families = {family["name"]: family for family in catalogue}
    bench = Bench(options.device, families, options.peers.split(","), options.server, cache)
    outcomes = []
    with open(options.output or os.devnull, "w") as output:
        for case in cases:
            outcomes.append(bench.run(case, options.warm))
            print(json.dumps(asdict(outcomes[-1])), file=output, flush=True)
            if sys.stderr.isatty():
                print(outcomes[-1].line(), file=sys.stderr)
    bench.close()
    return outcomes


def main() -> int:
    """Fails if a row of Variate's did."""
    options = parse_options()
    if options.device == "summary":
        lines = [line for file in options.files for line in file.read_text().splitlines()]
        outcomes = [Outcome(**json.loads(line)) for line in lines]
    else:
        outcomes = run(options)
    for device in sorted({each.device for each in outcomes}):
        print(*summary([x for x in outcomes if x.device == device], options.worst), sep="\n")
    return any("Variate" in each.faults for each in outcomes)


if __name__ == "__main__":
    sys.exit(main())

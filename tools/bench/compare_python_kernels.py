#!/usr/bin/env python3
"""Times the Python examples as they ship, beside their peers.

    PYTHONPATH=build/tools/python tools/bench/compare_python_kernels.py cpu|cuda

The CPU is held to one core. A row that fails prints why, and the others still run.
"""

import argparse
import importlib
import math
import os
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from algorithms.cases import Foreign, torch
from algorithms.timing import Call, race

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.append(str(ROOT / "docs/examples"))
variate: Foreign = importlib.import_module("variate")
option: Foreign = importlib.import_module("barrier_option")
zeroth_order: Foreign = importlib.import_module("zeroth_order")
adamw: Foreign = importlib.import_module("adamw")

KEY = variate.Key(42)
ROUNDS = 7
# What `price` gives `payoff` by default: drift, spread, barrier, strike and steps.
TERMS = (0.01 / 252, 0.2 / math.sqrt(252), math.log(1.3), 1.0, 252)


def frechet(rng: Foreign, shape: float) -> Foreign:
    return (-variate.math.log(rng.open_unit())) ** (-1 / shape)


def by_stream(rng: Foreign, weight: float, scale: float) -> Foreign:
    """The perturbation of twins.cpp, in which each element computes a block of words of its own."""
    return weight + scale * rng.normal()


def show(label: str, ours: float, peer: str, theirs: float) -> None:
    cells = label, f"{ours * 1e6:,.1f}", peer, f"{theirs * 1e6:,.1f}", f"{theirs / ours:.2f}"
    print("|", " | ".join(cells), "|", flush=True)


def output_of(*command: object, **options: Foreign) -> list[float]:
    done = subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, **options)
    return [float(word) for word in done.stdout.split()]


class Rows:
    def __init__(self, device: str, build: Path, numba_python: str) -> None:
        self.device, self.build, self.numba_python = device, build, numba_python
        self.count = 2**27 if device == "cuda" else 2**22

    def ones(self, dtype: str = "float32") -> Foreign:
        return torch.ones(self.count, dtype=getattr(torch, dtype), device=self.device)

    def against(self, label: str, ours: Call, peers: dict[str, Call]) -> None:
        own, *others = race([ours, *peers.values()], self.device, ROUNDS)
        for peer, seconds in zip(peers, others, strict=True):
            show(label, own, peer, seconds)

    def option(self) -> None:
        paths = 2**22 if self.device == "cuda" else 2**16
        ours = partial(option.price, KEY, paths, torch.device(self.device))
        if self.device == "cuda":
            peers = importlib.import_module("python_kernels.triton_option").mean_payoffs(
                paths, TERMS
            )
            own, *others = race([ours, *peers], self.device, 3)
            peer, theirs, mean = "Triton", min(others), peers[0]()
        else:
            script = HERE / "python_kernels/numba_option.py"
            theirs, mean = output_of(self.numba_python, script, paths, *TERMS)
            peer, own = "Numba", min(race([ours], self.device, 1)[0] for _ in range(3))
        price, error = ours()
        if abs(price - 100 * math.exp(-0.03) * mean) > 6 * error:
            raise AssertionError(f"the price is {price}, but {peer}'s mean payoff is {mean}")
        show("barrier option", own, peer, theirs)

    def perturbation(self, dtype: str, compiles: bool = False) -> None:
        weight = self.ones(dtype)

        def in_pytorch(weight: Foreign) -> None:
            weight.add_(torch.randn_like(weight), alpha=1e-3)

        peers: dict[str, Call]
        if compiles:
            peers = {"torch.compile": partial(torch.compile(in_pytorch), weight)}
        else:
            peers = {"a plain pass": weight.neg_, "PyTorch": partial(in_pytorch, weight)}
        ours = partial(zeroth_order.perturb, KEY, weight, 1e-3, out=weight)
        self.against(f"perturbation, {dtype}", ours, peers)

    def perturbation_by_stream(self) -> None:
        weight = self.ones()
        ours = partial(variate.elementwise(by_stream), KEY, weight, 1e-3, out=weight)
        self.against("perturbation by rng.normal()", ours, {"a plain pass": weight.neg_})

    def adamw(self, compiles: bool = False) -> None:
        state = self.ones("bfloat16"), self.ones("bfloat16"), self.ones(), self.ones()

        def in_pytorch(weight: Foreign, gradient: Foreign, mean: Foreign, square: Foreign) -> None:
            wide = gradient.float()
            mean.lerp_(wide, 0.1)
            square.mul_(0.999).addcmul_(wide, wide, value=0.001)
            exact = (
                weight.float().mul_(0.99999).addcdiv_(mean, square.sqrt().add_(1e-8), value=-1e-3)
            )
            bits = exact.view(torch.int32)
            weight.copy_(((bits + torch.randint_like(bits, 2**16)) & -(2**16)).view(torch.float32))

        peers: dict[str, Call]
        if compiles:
            peers = {"torch.compile": partial(torch.compile(in_pytorch), *state)}
        else:
            # The step reads and writes 22 bytes for each weight.
            as_large = torch.ones(self.count * 22 // 8, device=self.device)
            peers = {"a plain pass": as_large.neg_, "PyTorch": partial(in_pytorch, *state)}
        self.against("AdamW step", partial(adamw.step, KEY, 10, *state), peers)

    def twins(self) -> None:
        x = self.ones()
        for name, ours in [
            ("frechet", partial(variate.distribution(frechet), KEY, 8, out=x)),
            ("perturb", partial(variate.elementwise(by_stream), KEY, x, 0.1, out=x)),
        ]:
            program = self.build / "tools/bench/bench_twins"
            (theirs,) = output_of(program, "seconds", name, self.device, self.count)
            show(name, min(race([ours], self.device, 1)[0] for _ in range(5)), "C++", theirs)

    def warm_call(self) -> None:
        x, y = torch.ones(2, 64, device=self.device)
        self.against(
            "a warm call",
            lambda: zeroth_order.perturb(KEY, x, 1e-3, out=x),
            {
                "torch.add": lambda: torch.add(x, y, alpha=1e-3, out=x),
                "normal_": lambda: x.normal_(),
            },
        )

    def first_call(self) -> None:
        with tempfile.TemporaryDirectory() as empty:
            environment = {**os.environ, "VARIATE_CACHE_DIR": empty, "CUDA_CACHE_DISABLE": "1"}
            times = output_of(sys.executable, __file__, self.device, "--first", env=environment)
        for label, seconds in zip(["perturbation", "AdamW step"], times, strict=True):
            show(f"first {label}, with no cache", seconds, "the aim", 0.4)


def time_first_calls(device: str) -> None:
    x, y = torch.ones(2, 2**16, device=device)
    for call in (
        partial(zeroth_order.perturb, KEY, x, 1e-3, out=x),
        partial(adamw.step, KEY, 1, x.bfloat16(), x.bfloat16(), x, y),
    ):
        start = time.perf_counter()
        call()
        float(x[0])
        print(time.perf_counter() - start)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--numba-python", default=sys.executable, help="a Python that has Numba")
    parser.add_argument("--only", default="", help="runs the rows whose names hold this")
    parser.add_argument("--first", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.device == "cpu":
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        torch.set_num_threads(1)
    if arguments.first:
        time_first_calls(arguments.device)
        return 0
    rows = Rows(arguments.device, arguments.build, arguments.numba_python)
    # torch.compile takes long to start, so its rows come last.
    all_rows: dict[str, Callable[[], None]] = {
        "option": rows.option,
        "perturbation": partial(rows.perturbation, "float32"),
        "perturbation in bfloat16": partial(rows.perturbation, "bfloat16"),
        "perturbation by stream": rows.perturbation_by_stream,
        "adamw": rows.adamw,
        "twins": rows.twins,
        "warm call": rows.warm_call,
        "first call": rows.first_call,
        "compiled perturbation": partial(rows.perturbation, "float32", compiles=True),
        "compiled adamw": partial(rows.adamw, compiles=True),
    }
    print("| work | µs | peer | its µs | ratio |\n|---|---|---|---|---|")
    status = 0
    for name, row in all_rows.items():
        try:
            if arguments.only in name:
                row()
        except Exception:
            print(f"{name} failed: {traceback.format_exc(limit=-3)}", flush=True)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())

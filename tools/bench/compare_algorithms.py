#!/usr/bin/env python3
"""Times maps, reductions, scans and sorts beside PyTorch on a GPU, or plain loops on one core."""

import argparse
import importlib
import os
from pathlib import Path

from algorithms.cases import Case, Foreign, cpu_cases, gpu_cases, torch
from algorithms.timing import Call, Module, race, race_in_graphs

ROOT = Path(__file__).resolve().parents[2]
# Above this the host's part of a call does not show.
MOST_BITS_IN_GRAPHS = 22
# torch.compile leaves these to PyTorch's own kernels.
NOT_COMPILED = {"sort", "topk"}


def _listed(results: Foreign) -> list[Foreign]:
    return list(results) if isinstance(results, tuple) else [results]


def _check(case: Case, own: Call, outputs: list[Foreign], inputs: list[Foreign]) -> None:
    own()
    if case.work in {"sum", "cumsum"}:
        expected = case.function()(inputs[0].double())
        error = 1e-6 * float(expected.abs().max() + case.shape[-1] ** 0.5)
        torch.testing.assert_close(outputs[0].double(), expected, rtol=0, atol=error)
        return
    expected = _listed(case.function()(*inputs))
    error = 2e-2 if case.dtype == "bfloat16" else 1e-5
    torch.testing.assert_close(outputs[0], expected[0], rtol=error, atol=error)
    if len(outputs) > 1:
        torch.testing.assert_close(inputs[0].gather(-1, outputs[1]), expected[0], rtol=0, atol=0)


def _print_row(label: str, size: str, seconds: list[float]) -> None:
    cells = " | ".join(f"{each * 1e6:,.2f}" for each in seconds)
    print(f"| {label} | {size} | {cells} | {min(seconds[1:]) / seconds[0]:.2f} |", flush=True)


def compare(module: Module, case: Case, bits: int, options: argparse.Namespace) -> None:
    inputs = case.inputs(options.device)
    function = case.function()
    outputs = [torch.zeros_like(each) for each in _listed(function(*inputs))]
    own = module.open("own", case.work, outputs + inputs)
    assert own is not None
    _check(case, own, outputs, inputs)
    calls = [own]
    if options.device == "cpu":
        calls += filter(None, [module.open("loop", case.work, outputs + inputs)])
    else:
        calls.append(lambda: function(*inputs))
        if not options.eager and case.work not in NOT_COMPILED:
            torch.compiler.reset()
            compiled = torch.compile(function, dynamic=False)
            calls.append(lambda: compiled(*inputs))
    _print_row(case.label, f"2^{bits}", race(calls, options.device, options.rounds))
    if options.device == "cuda" and bits <= MOST_BITS_IN_GRAPHS:
        _print_row(case.label, f"2^{bits}, in a graph", race_in_graphs(calls, options.rounds))


def compare_heston(module: Module, rounds: int) -> None:
    payoffs = torch.empty(1 << 22, device="cuda")
    own = module.open("own", "heston", [payoffs])
    calls = [own, *importlib.import_module("algorithms.triton_heston").launches(payoffs)]
    prices = []
    for call in calls:
        call()
        prices.append(float(payoffs.double().mean()))
    assert max(prices) - min(prices) < 0.05, prices
    seconds = race(calls, "cuda", rounds)
    _print_row("Heston paths, beside Triton", "2^22", [seconds[0], min(seconds[1:])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cuda", "cpu"])
    parser.add_argument("--bits", type=int, nargs="+", help="log2 of each number of elements")
    parser.add_argument("--only", default="", help="a part of the labels to time")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--eager", action="store_true", help="leave out torch.compile")
    parser.add_argument(
        "--module", type=Path, default=ROOT / "build/tools/bench/libbench_algorithms.so"
    )
    options = parser.parse_args()
    os.environ["VARIATE_THREADS"] = "1"
    module = Module(options.module)
    is_gpu = options.device == "cuda"
    if is_gpu:
        torch.cuda.set_stream(torch.cuda.Stream())
    peers = "PyTorch | torch.compile" if is_gpu else "plain loop"
    print(f"| work | elements | Variate, µs | {peers} | ratio |")
    for bits in options.bits or ([12, 20, 28] if is_gpu else [16, 20, 26]):
        for case in (gpu_cases if is_gpu else cpu_cases)(bits):
            if options.only in case.label:
                compare(module, case, bits, options)
    if is_gpu and options.only in "Heston":
        compare_heston(module, options.rounds)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times the training step of a stock TransformerEncoder with and without variate.torch.seeded."""

import argparse
import contextlib
import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

from python_peers import module


class Size(NamedTuple):
    """Of a model and its input."""

    layers: int
    width: int
    heads: int
    batch: int
    length: int


SIZES = {
    "cuda": {"small": Size(2, 128, 4, 16, 64), "realistic": Size(6, 768, 12, 32, 256)},
    "cpu": {"small": Size(2, 32, 4, 4, 16), "realistic": Size(2, 256, 4, 8, 128)},
}


def make_step(size: Size, device: str, is_mixed: bool, attention_p: float) -> Callable[[], None]:
    """A step of AdamW, with a dropout of 0.1 outside the attention."""
    torch = module("torch")
    layer = torch.nn.TransformerEncoderLayer(
        size.width, size.heads, 4 * size.width, dropout=0.1, batch_first=True, device=device
    )
    layer.self_attn.dropout = attention_p
    model = torch.nn.TransformerEncoder(layer, size.layers)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5)
    x, target = torch.randn(2, size.batch, size.length, size.width, device=device)

    def step() -> None:
        optimizer.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=is_mixed):
            loss = torch.nn.functional.mse_loss(model(x), target)
        loss.backward()
        optimizer.step()

    return step


def seconds_each(
    step: Callable[[], None],
    context: contextlib.AbstractContextManager[object],
    device: str,
    count: int,
) -> float:
    """The mean of that many steps."""
    wait = getattr(module("torch"), device).synchronize
    with context:
        wait()
        start = time.perf_counter()
        for _ in range(count):
            step()
        wait()
    return (time.perf_counter() - start) / count


def compare(step: Callable[[], None], device: str, seconds: float) -> list[float]:
    """The median times of PyTorch's own and of Variate's, which take turns."""
    contexts = [contextlib.nullcontext(), module("variate.torch").seeded(0)]
    for context in contexts:
        seconds_each(step, context, device, 2)
    count = max(1, round(seconds / 20 / seconds_each(step, contexts[0], device, 1)))
    rounds: list[list[float]] = []
    end = time.perf_counter() + seconds
    while len(rounds) < 3 or time.perf_counter() < end:
        rounds.append([seconds_each(step, context, device, count) for context in contexts])
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    """Prints a table. The rows without attention's dropout show what taking it apart costs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=list(SIZES))
    parser.add_argument("--seconds", type=float, default=1, help="for each row")
    options = parser.parse_args()
    print("| model | dtype | attention's dropout | PyTorch, ms | seeded, ms | ratio |")
    print("|---|---|---|---|---|---|")
    for name, size in SIZES[options.device].items():
        for dtype in ("float32", "bfloat16") if options.device == "cuda" else ("float32",):
            for p in (0.1, 0):
                step = make_step(size, options.device, dtype == "bfloat16", p)
                own, ours = compare(step, options.device, options.seconds)
                figures = f"{own * 1e3:.2f} | {ours * 1e3:.2f} | {ours / own:.3f}"
                print(f"| {name} | {dtype} | {p} | {figures} |", flush=True)


if __name__ == "__main__":
    main()

"""A histogram as SVG that is legible on a light or a dark page."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

WIDTH, HEIGHT = 400, 140
LEFT, RIGHT, TOP, BOTTOM = 22, 378, 8, 118
BARS = 46
SAMPLE_COLOUR, AXIS_COLOUR = "#4f93d8", "#7d8590"


@dataclass(frozen=True)
class Axes:
    low: float
    high: float
    peak: float

    def x(self, value: float) -> float:
        return round(LEFT + (value - self.low) / (self.high - self.low) * (RIGHT - LEFT), 1)

    def y(self, count: float) -> float:
        return round(BOTTOM - count / self.peak * (BOTTOM - TOP), 1)


def shown_range(values: Numbers) -> tuple[float, float]:
    """Leaves off the far tails, which would squeeze the rest, but keeps an end that is near."""
    least, low, lower, upper, high, greatest = np.quantile(
        values, [0, 0.002, 0.25, 0.75, 0.998, 1], method="nearest"
    )
    if reach := 4 * (upper - lower):
        low, high = max(low, lower - reach), min(high, upper + reach)
    near = (high - low) / 10
    return least if low - least <= near else low, greatest if greatest - high <= near else high


def ticks(axes: Axes, least_step: float) -> list[float]:
    rough = (axes.high - axes.low) / 6
    decade = 10.0 ** math.floor(math.log10(rough))
    step = max(least_step, next(k * decade for k in (1, 2, 5, 10) if k * decade >= rough))
    # A sample stops just short of a bound, which should still get its tick.
    first, last = math.ceil(axes.low / step - 0.02), math.floor(axes.high / step + 0.02)
    return [k * step for k in range(first, last + 1)]


def axis(axes: Axes, least_step: float) -> str:
    places = [(axes.x(value), value) for value in ticks(axes, least_step)]
    marks = "".join(f"M{x:g} {BOTTOM}v4" for x, _ in places)
    labels = "".join(f'<text x="{x:g}" y="{BOTTOM + 17}">{value:g}</text>' for x, value in places)
    return (
        f'<path stroke="{AXIS_COLOUR}" d="M{LEFT} {BOTTOM}H{RIGHT}{marks}"/>\n'
        f'<g fill="{AXIS_COLOUR}" font-family="sans-serif" font-size="12" text-anchor="middle">'
        f"{labels}</g>"
    )


def bars(axes: Axes, edges: Numbers, heights: Numbers, gap: float) -> str:
    inset = gap * (edges[1] - edges[0]) / 2
    path = "".join(
        f"M{axes.x(start + inset):g} {BOTTOM}V{axes.y(height):g}H{axes.x(end - inset):g}V{BOTTOM}z"
        for start, end, height in zip(edges, edges[1:], heights, strict=False)
    )
    return f'<path fill="{SAMPLE_COLOUR}" d="{path}"/>'


def plot(values: Numbers) -> str:
    low, high = shown_range(values)
    has_bar_for_each = bool((values % 1 == 0).all()) and high - low < 2 * BARS
    edges = np.arange(low - 0.5, high + 1) if has_bar_for_each else np.linspace(low, high, BARS + 1)
    heights = np.histogram(values, edges)[0].astype(np.float64)
    axes = Axes(edges[0], edges[-1], heights.max())
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}">',
        bars(axes, edges, heights, gap=0.3 if has_bar_for_each else 0.1),
        axis(axes, least_step=1 if has_bar_for_each else 0),
        "</svg>\n",
    ]
    return "\n".join(parts)

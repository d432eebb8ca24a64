"""A histogram under its exact density, as SVG that is legible on a light or a dark page."""

import math
from dataclasses import dataclass

import numpy as np
from examples import Example
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

WIDTH, HEIGHT = 400, 140
LEFT, RIGHT, TOP, BOTTOM = 16, 384, 8, 118
BARS, CURVE_POINTS = 46, 185
SAMPLE_COLOUR, LAW_COLOUR, AXIS_COLOUR = "#4f93d8", "#e0701f", "#7d8590"


@dataclass(frozen=True)
class Axes:
    low: float
    high: float
    peak: float

    def x(self, value: float) -> float:
        return round(LEFT + (value - self.low) / (self.high - self.low) * (RIGHT - LEFT), 1)

    def y(self, density: float) -> float:
        return round(BOTTOM - density / self.peak * (BOTTOM - TOP), 1)


def is_discrete(example: Example) -> bool:
    return hasattr(example.law, "pmf")


def bar_edges(example: Example) -> Numbers:
    low, high = map(float, example.law.ppf([example.margin, 1 - example.margin]))
    if is_discrete(example):
        return np.arange(low - 0.5, high + 1)
    start = float(example.law.support()[0])
    if low - start < (high - low) / 10:
        low = start
    # The 256 values of a byte must fall evenly into bars.
    return np.linspace(low, high, (32 if high - low == 256 else BARS) + 1)


def ticks(axes: Axes, least_step: float) -> list[float]:
    rough = (axes.high - axes.low) / 6
    decade = 10.0 ** math.floor(math.log10(rough))
    step = max(least_step, next(k * decade for k in (1, 2, 5, 10) if k * decade >= rough))
    return [k * step for k in range(math.ceil(axes.low / step), math.floor(axes.high / step) + 1)]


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
    return f'<path fill="{SAMPLE_COLOUR}" fill-opacity="0.65" d="{path}"/>'


def dots(axes: Axes, xs: Numbers, ys: Numbers) -> str:
    circles = "".join(
        f'<circle cx="{axes.x(x):g}" cy="{axes.y(y):g}" r="3"/>'
        for x, y in zip(xs, ys, strict=True)
    )
    return f'<g fill="{LAW_COLOUR}">{circles}</g>'


def curve(axes: Axes, xs: Numbers, ys: Numbers) -> str:
    points = " ".join(f"{axes.x(x):g},{axes.y(y):g}" for x, y in zip(xs, ys, strict=True))
    return f'<polyline fill="none" stroke="{LAW_COLOUR}" stroke-width="2" points="{points}"/>'


def plot(example: Example, values: Numbers) -> str:
    edges = bar_edges(example)
    heights = np.histogram(values, edges)[0] / np.diff(edges) / len(values)
    discrete = is_discrete(example)
    xs = edges[:-1] + 0.5 if discrete else np.linspace(edges[0], edges[-1], CURVE_POINTS)
    ys = example.law.pmf(xs) if discrete else example.law.pdf(xs)
    axes = Axes(edges[0], edges[-1], max(heights.max(), ys.max()))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}">',
        bars(axes, edges, heights, gap=0.3 if discrete else 0.1),
        axis(axes, least_step=1 if discrete else 0),
        dots(axes, xs, ys) if discrete else curve(axes, xs, ys),
        "</svg>\n",
    ]
    return "\n".join(parts)

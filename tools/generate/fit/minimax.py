"""Minimax polynomials whose coefficients are floating-point numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeAlias

from mpmath import mp

Number: TypeAlias = Any  # mpmath's mpf, which has no annotations.
Function: TypeAlias = Callable[[Number], Number]

mp.prec = 256

POINTS_PER_TERM = 16
MAX_EXCHANGES = 40


@dataclass(frozen=True)
class Format:
    """A binary floating-point format, without its limits of range."""

    name: str
    width: int
    precision: int

    def round(self, x: Number) -> Number:
        with mp.workprec(self.precision):
            return +x

    def split(self, x: Number, count: int) -> list[Number]:
        """Numbers of this format, each far smaller than the last, whose sum is nearest x."""
        parts: list[Number] = []
        for _ in range(count):
            parts.append(self.round(x - sum(parts)))
        return parts


F32 = Format("float", 32, 24)
F64 = Format("double", 64, 53)


@dataclass(frozen=True)
class Sample:
    x: Number
    y: Number
    weight: Number

    def error(self, coefficients: list[Number]) -> Number:
        return self.weight * (mp.polyval(coefficients[::-1], self.x) - self.y)


@dataclass(frozen=True)
class Polynomial:
    coefficients: list[Number]  # The constant term is first.
    error: Number  # The largest weighted error, were it evaluated exactly.


def fit(
    function: Function,
    weight: Callable[[Number, Number], Number],
    interval: tuple[Number, Number],
    terms: int,
    real: Format,
) -> Polynomial:
    """Minimises the largest of weight(x, y) * |polynomial(x) - y|, where y = function(x)."""
    samples = []
    for x in chebyshev_points(interval, POINTS_PER_TERM * terms):
        y = function(x)
        samples.append(Sample(x, y, abs(weight(x, y))))
    coefficients = round_coefficients(remez(samples, terms), samples, real)
    return Polynomial(coefficients, max(abs(sample.error(coefficients)) for sample in samples))


def chebyshev_points(interval: tuple[Number, Number], count: int) -> list[Number]:
    """They miss the ends, and the middle if count is even: there a function may be 0 / 0."""
    low, high = interval
    angles = [mp.pi * (2 * i + 1) / (2 * count) for i in range(count)]
    return [low + (high - low) * (1 - mp.cos(angle)) / 2 for angle in angles]


def remez(samples: list[Sample], terms: int) -> list[Number]:
    """Remez's exchange: level the error on a few points, then move them to the error's peaks."""
    reference = [len(samples) * (2 * i + 1) // (2 * terms + 2) for i in range(terms + 1)]
    for _ in range(MAX_EXCHANGES):
        coefficients = level([samples[i] for i in reference])
        peaks = alternating_peaks([sample.error(coefficients) for sample in samples], terms + 1)
        if peaks == reference:
            return coefficients
        reference = peaks
    raise ArithmeticError("the exchange did not converge")


def level(points: list[Sample]) -> list[Number]:
    """The polynomial whose errors at the points have one size and alternating signs."""
    terms = len(points) - 1
    rows = [
        [point.x**k for k in range(terms)] + [(-1) ** i / point.weight]
        for i, point in enumerate(points)
    ]
    return list(mp.lu_solve(rows, [point.y for point in points]))[:terms]


def alternating_peaks(errors: list[Number], count: int) -> list[int]:
    runs = groupby(range(len(errors)), key=lambda i: bool(errors[i] > 0))
    peaks = [max((abs(errors[i]), i) for i in run)[1] for _, run in runs]
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def round_coefficients(exact: list[Number], samples: list[Sample], real: Format) -> list[Number]:
    """Rounds the lowest first. The higher ones make up for each rounding, by least squares."""
    terms = len(exact)
    moments = [mp.fsum(s.weight**2 * s.x**k for s in samples) for k in range(2 * terms)]
    coefficients = list(exact)
    for k in range(terms):
        rounded = real.round(coefficients[k])
        loss = coefficients[k] - rounded
        coefficients[k] = rounded
        higher = range(k + 1, terms)
        if higher:
            gram = [[moments[i + j] for j in higher] for i in higher]
            shares = mp.lu_solve(gram, [moments[i + k] for i in higher])
            for i, share in zip(higher, shares, strict=True):
                coefficients[i] += loss * share
    return coefficients

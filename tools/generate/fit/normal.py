"""The constants of the normal quantile: distributions/primitives/normal_table.{hpp,cpp}."""

from statistics import NormalDist

import cpp
from minimax import F32, F64, Number, Polynomial, fit
from mpmath import mp

ROWS = 256
ROWS_PER_BINADE = 8

# The f64 centre is where |log(CENTRE_SCALE * 4p(1 - p))| <= log(CENTRE_SCALE).
CENTRE_SCALE = 24
CENTRE_TERMS = 24
FAR_TAIL_START = 4
NEAR_TAIL_ORIGIN, NEAR_TAIL_TERMS = mp.mpf("3.25"), 20
FAR_TAIL_ORIGIN, FAR_TAIL_TERMS = mp.mpf("5.25"), 19


def upper_quantile(p: Number) -> Number:
    """The z that a normal exceeds with probability p: Halley's step from 15 digits to 40."""
    z = mp.mpf(-NormalDist().inv_cdf(float(p)))
    with mp.workprec(140):
        step = (mp.ncdf(-z) - p) / mp.npdf(z)
        return z + step / (1 - z * step / 2)


def row_of(f: Number) -> int:
    return (cpp.float_bits(f) >> 20) % ROWS


def cubic(exponent: int, cell: int) -> list[Number]:
    """The quantile of f / 2^32 on one cell of a binade, in the distance to its last float."""
    first = 1 + mp.mpf(cell) / ROWS_PER_BINADE
    last = first + mp.mpf(1) / ROWS_PER_BINADE - mp.ldexp(1, -23)
    # The last cubic runs down to almost zero. Its error shrinks with it, so it keeps its sign.
    is_last = exponent == 30 and cell == ROWS_PER_BINADE - 1
    polynomial = fit(
        lambda t: -upper_quantile(mp.ldexp(last - t, exponent - 32)),
        lambda _, z: 1 / (mp.mpf("1e-4") - z) if is_last else mp.mpf(1),
        (0, last - first),
        4,
        F32,
    )
    return [mp.ldexp(c, -exponent * k) for k, c in enumerate(polynomial.coefficients)]


def cubics() -> list[list[Number]]:
    rows = [[mp.mpf(0)] * 4 for _ in range(ROWS)]
    for exponent in range(31):
        for cell in range(ROWS_PER_BINADE):
            rows[row_of(2**exponent * (1 + cell / ROWS_PER_BINADE))] = cubic(exponent, cell)
    # The odd integers above 2^31 - 64 round to 2^31, which stands for their middle.
    rows[row_of(2**31)][0] = F32.round(-upper_quantile(mp.ldexp(2**31 - 32, -32)))
    return rows


def quantile_over_x(w: Number) -> Number:
    """z / x, where w = -log(4p(1 - p)) and x = 2^63 (1 - 2p)."""
    x = mp.sqrt(-mp.expm1(-w))
    return upper_quantile((1 - x) / 2) / mp.ldexp(x, 63)


def fit_centre() -> Polynomial:
    limit = mp.log(CENTRE_SCALE)
    return fit(
        lambda v: quantile_over_x(limit - v), lambda _, y: 1 / y, (-limit, limit), CENTRE_TERMS, F64
    )


def fit_tail(low: Number, high: Number, origin: Number, terms: int) -> Polynomial:
    interval = (low - origin, high - origin)
    return fit(
        lambda t: quantile_over_x((origin + t) ** 2), lambda _, y: 1 / y, interval, terms, F64
    )


def polynomial_constant(name: str, formula: str, polynomial: Polynomial) -> str:
    declaration = cpp.reals(name, polynomial.coefficients, F64)
    return f"/// {cpp.describe(formula, polynomial, F64)}\ninline {declaration}"


def header() -> str:
    start, end = mp.sqrt(2 * mp.log(CENTRE_SCALE)), mp.sqrt(62 * mp.ln2)
    near_tail = fit_tail(start, FAR_TAIL_START, NEAR_TAIL_ORIGIN, NEAR_TAIL_TERMS)
    far_tail = fit_tail(FAR_TAIL_START, end, FAR_TAIL_ORIGIN, FAR_TAIL_TERMS)
    scalars = {
        "centre_scale": mp.mpf(CENTRE_SCALE),
        "log_centre_scale": mp.log(CENTRE_SCALE),
        "near_tail_origin": NEAR_TAIL_ORIGIN,
        "far_tail_start": mp.mpf(FAR_TAIL_START),
        "far_tail_origin": FAR_TAIL_ORIGIN,
    }
    parts = [
        "/// For f32: rows of four coefficients, as bits, the constant term first. Bits 20 to 27\n"
        "/// of a float f from 1 to 2^31 pick a row. It is the quantile of f / 2^32, as a cubic\n"
        "/// in the distance from f up to the row's last float. No f picks a row of zeros.\n"
        f"extern const std::array<std::uint32_t, {4 * ROWS}> cubics;",
        "// For f64, with p the tail probability, w = -log(4p(1 - p)) and x = 2^63 (1 - 2p).\n"
        + "\n".join("inline " + cpp.scalar(name, x, F64) for name, x in scalars.items()),
        polynomial_constant("centre", "z = x P(log_centre_scale - w)", fit_centre()),
        polynomial_constant("near_tail", "z = x P(sqrt(w) - near_tail_origin)", near_tail),
        polynomial_constant("far_tail", "z = x P(sqrt(w) - far_tail_origin)", far_tail),
    ]
    preamble = "#pragma once\n\n#include <array>\n#include <cstdint>"
    return cpp.source_file(preamble, "variate::normal_table", parts)


def source() -> str:
    bits = [cpp.float_bits(coefficient) for row in cubics() for coefficient in row]
    preamble = '#include "variate/distributions/primitives/normal_table.hpp"'
    return cpp.source_file(preamble, "variate::normal_table", [cpp.words("cubics", bits, 32)])

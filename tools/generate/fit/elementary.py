"""The constants of log, exp, sine and cosine: ir/math/coefficients.hpp."""

import struct
import textwrap
from itertools import count

import cpp
from minimax import F32, F64, Format, Number, Polynomial, fit
from mpmath import mp

TERMS = {
    F32: {"log": 9, "exp": 5, "sin": 3, "cos": 4},
    F64: {"log": 5, "exp": 10, "sin": 6, "cos": 7},
}
LOG_ROWS = 128
# The quotient of a reduction is rounded from an inexact product, so the rest can be a bit larger.
SLACK = {F32: mp.mpf("1.008"), F64: mp.mpf("1.0002")}
MARGIN = 2


def double_from_bits(bits: int) -> Number:
    return mp.mpf(struct.unpack(">d", bits.to_bytes(8, "big"))[0])


def log_table_start() -> int:
    """The bits of a number near sqrt(1/2), such that 1 is in the middle of a row."""
    row_size = 2**52 // LOG_ROWS
    rows_below_one = int((2 - mp.sqrt(2)) * LOG_ROWS)
    return (1023 << 52) - rows_below_one * row_size - row_size // 2


def log_table_row(low: Number, high: Number) -> tuple[Number, Number]:
    """About 1 / middle, and minus its log. After Gal, one whose log is nearly a double."""
    if low < 1 < high:
        return mp.mpf(1), mp.mpf(0)
    candidates = (F64.round(2 / (low + high) + step * mp.mpf(2) ** -40) for step in count())
    for inverse in candidates:
        log = -mp.log(inverse)
        if abs(F64.round(log) / log - 1) < 2**-60:
            break
    return inverse, F64.round(log)


def log_table() -> tuple[list[Number], tuple[Number, Number]]:
    """The rows, and the interval of mantissa * inverse - 1."""
    start = log_table_start()
    edges = [double_from_bits(start + i * 2**52 // LOG_ROWS) for i in range(LOG_ROWS + 1)]
    table: list[Number] = []
    rests: list[Number] = []
    for low, high in zip(edges, edges[1:], strict=False):
        inverse, log = log_table_row(low, high)
        table += [inverse, log]
        rests += [low * inverse - 1, high * inverse - 1]
    return table, (min(rests), max(rests))


def fit_log(interval: tuple[Number, Number], real: Format) -> Polynomial:
    return fit(
        lambda r: (mp.log1p(r) - r) / r**2,
        lambda r, _: r**2 / mp.log1p(r),
        interval,
        TERMS[real]["log"],
        real,
    )


def fit_exp(real: Format) -> Polynomial:
    limit = mp.ln2 / 2 * mp.mpf("1.0001")
    return fit(
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r, _: r**2 / mp.exp(r),
        (-limit, limit),
        TERMS[real]["exp"],
        real,
    )


def fit_sin(real: Format) -> Polynomial:
    return fit(
        lambda s: (mp.sinc(mp.sqrt(s)) - 1) / s,
        lambda s, _: s / mp.sinc(mp.sqrt(s)),
        (0, (mp.pi / 4 * SLACK[real]) ** 2),
        TERMS[real]["sin"],
        real,
    )


def fit_cos(real: Format) -> Polynomial:
    return fit(
        lambda s: (mp.cos(mp.sqrt(s)) - 1) / s,
        lambda s, _: s / mp.cos(mp.sqrt(s)),
        (0, (mp.pi / 4 * SLACK[real]) ** 2),
        TERMS[real]["cos"],
        real,
    )


def two_over_pi_words(real: Format) -> list[int]:
    """A word of zeros, then enough words for a window of three at the largest exponent."""
    max_exponent = 2 ** (real.width - real.precision - 1)
    size = (max_exponent - real.precision - 2) // real.width + 5
    with mp.workprec(real.width * (size + 1)):
        bits = int(mp.ldexp(2 / mp.pi, real.width * (size - 1)))
    return [(bits >> (real.width * i)) % 2**real.width for i in reversed(range(size))]


def member(comment: str, declaration: str) -> str:
    return textwrap.indent(f"/// {comment}\nstatic {declaration}", " " * MARGIN)


def polynomial_member(name: str, formula: str, polynomial: Polynomial, real: Format) -> str:
    declaration = cpp.reals(name, polynomial.coefficients, real, MARGIN)
    return member(cpp.describe(formula, polynomial, real), declaration)


def log_members(real: Format) -> list[str]:
    formula = "log(1 + r) = r + r^2 P(r)"
    if real == F32:
        third = mp.mpf(1) / 3
        return [polynomial_member("log", formula, fit_log((-third, third), real), real)]
    table, interval = log_table()
    return [
        polynomial_member("log", formula, fit_log(interval, real), real),
        member(
            "The bits of the first mantissa of the first row of `log_table`.",
            f"constexpr std::uint64_t log_table_start = {log_table_start():#x};",
        ),
        member(
            "Rows of 1 / c and log(c), with c amid the mantissas of the row.",
            cpp.reals("log_table", table, real, MARGIN),
        ),
    ]


def specialisation(real: Format) -> str:
    members = [
        member("log(2), as a sum.", cpp.reals("ln2", real.split(mp.ln2, 2), real, MARGIN)),
        member("pi / 2, as a sum.", cpp.reals("half_pi", real.split(mp.pi / 2, 3), real, MARGIN)),
        member(
            "The binary digits of 2 / pi. The point is after the first word.",
            cpp.words("two_over_pi", two_over_pi_words(real), real.width, MARGIN),
        ),
        polynomial_member("exp", "exp(r) = 1 + r + r^2 P(r)", fit_exp(real), real),
        polynomial_member("sin", "sin(r) = r + r^3 P(r^2)", fit_sin(real), real),
        polynomial_member("cos", "cos(r) = 1 + r^2 P(r^2)", fit_cos(real), real),
        *log_members(real),
    ]
    return f"template <>\nstruct Coefficients<{real.name}> {{\n" + "\n".join(members) + "\n};"


def header() -> str:
    primary = (
        "/// Polynomials list their constant term first.\n"
        "template <class Real>\nstruct Coefficients;"
    )
    return cpp.source_file(
        "#pragma once\n\n#include <array>\n#include <cstdint>",
        "variate::ir",
        [primary, specialisation(F32), specialisation(F64)],
    )

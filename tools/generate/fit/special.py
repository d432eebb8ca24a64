"""The constants of the functions beyond log, exp and sine: ir/math/special_coefficients.hpp."""

import cpp
import further
from elementary import MARGIN, member, polynomial_member
from minimax import F32, F64, Format, Function, Number, Polynomial, fit
from mpmath import mp
from normal import upper_quantile

TERMS = {
    F32: {"expm1": 6, "atanh": 3, "erfc": 11, "lgamma": 9, "stirling": 2, "centre": 11, "tail": 8},
    F64: {
        "expm1": 11,
        "atanh": 7,
        "erfc": 24,
        "lgamma": 18,
        "stirling": 6,
        "centre": 24,
        "tail": 25,
    },
}
ERFC_PIVOT = {F32: 2, F64: 4}
STIRLING_START = mp.mpf("7.5")
# The quantile's pieces, in the square root of w = -log(4p(1 - p)).
CENTRE_END, NEAR_TAIL_END = mp.mpf("2.5"), 5
FAR_TAIL_END = {F32: mp.mpf("10.2"), F64: mp.mpf("27.3")}
NEAR_TAIL_ORIGIN, FAR_TAIL_ORIGIN = mp.mpf("0.3125"), mp.mpf("0.125")


def fit_relative(
    function: Function, interval: tuple[Number, Number], name: str, real: Format
) -> Polynomial:
    return fit(function, lambda _, y: 1 / y, interval, TERMS[real][name], real)


def fit_expm1(real: Format) -> Polynomial:
    limit = mp.ln2 / 2 * mp.mpf("1.0001")
    return fit(
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r, _: r**2 / mp.expm1(r),
        (-limit, limit),
        TERMS[real]["expm1"],
        real,
    )


def fit_atanh(real: Format) -> Polynomial:
    limit = (3 - 2 * mp.sqrt(2)) * mp.mpf("1.0001")
    return fit(
        lambda q: (mp.atanh(mp.sqrt(q)) / mp.sqrt(q) - 1 - q / 3) / q**2,
        lambda q, _: q**2,
        (0, limit**2),
        TERMS[real]["atanh"],
        real,
    )


def fit_erfc(real: Format) -> Polynomial:
    def excess(q: Number) -> Number:
        x = ERFC_PIVOT[real] * (1 + 2 * q) / (1 - 2 * q)
        return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1

    return fit(excess, lambda _, y: 1 / (1 + y), (-0.5, 0.5), TERMS[real]["erfc"], real)


def fit_stirling(real: Format) -> Polynomial:
    def remainder(s: Number) -> Number:
        x = 1 / mp.sqrt(s)
        return (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2) * x

    return fit(
        remainder,
        lambda s, _: mp.sqrt(s) / mp.loggamma(STIRLING_START),
        (0, STIRLING_START**-2),
        TERMS[real]["stirling"],
        real,
    )


def far_quantile(p: Number) -> Number:
    """For a p that no float holds in full."""
    return mp.findroot(lambda z: mp.log(mp.ncdf(-z) / p), (37, 38), tol=1e-60)


def quantile_ratio(w: Number) -> Number:
    """z / (2p - 1)."""
    x = mp.sqrt(-mp.expm1(-w))
    p = mp.exp(-w) / (2 + 2 * x)
    return (upper_quantile(p) if p > 1e-300 else far_quantile(p)) / x


def tail_member(name: str, low: Number, high: Number, origin: Number, real: Format) -> str:
    polynomial = fit_relative(
        lambda t: quantile_ratio((origin + t) ** -2) * (origin + t),
        (1 / mp.mpf(high) - origin, 1 / mp.mpf(low) - origin),
        "tail",
        real,
    )
    formula = f"z = (2p - 1) s P(1 / s - {origin}) up to s = {high}"
    return polynomial_member(name, formula, polynomial, real)


def quantile_members(real: Format) -> list[str]:
    middle = CENTRE_END**2 / 2
    centre = fit_relative(lambda v: quantile_ratio(middle - v), (-middle, middle), "centre", real)
    formula = f"z = (2p - 1) P({middle} - s^2) up to s = {CENTRE_END}"
    return [
        polynomial_member("quantile_centre", formula, centre, real),
        tail_member("quantile_near_tail", CENTRE_END, NEAR_TAIL_END, NEAR_TAIL_ORIGIN, real),
        tail_member("quantile_far_tail", NEAR_TAIL_END, FAR_TAIL_END[real], FAR_TAIL_ORIGIN, real),
    ]


def short_log_member() -> str:
    """For the exponential distribution, which needs less of it than `log` does."""
    third = 1 / mp.mpf(3)
    polynomial = fit(
        lambda r: (mp.log1p(r) - r) / r**2, lambda r, _: r**2 / mp.log1p(r), (-third, third), 8, F32
    )
    return polynomial_member("short_log", "log(1 + r) = r + r^2 P(r)", polynomial, F32)


def specialisation(real: Format) -> str:
    lgamma = fit_relative(lambda t: mp.loggamma(2 + t) / t, (-0.5, 0.5), "lgamma", real)
    polynomials = [
        ("expm1", "expm1(r) = r + r^2 P(r)", fit_expm1(real)),
        ("atanh", "atanh(s) = s + s^3 / 3 + s^5 P(s^2)", fit_atanh(real)),
        ("erfc", "(1 + 2x) e^(x^2) erfc(x) = 1 + P(x / (x + c) - 1/2)", fit_erfc(real)),
        ("lgamma", "lgamma(2 + t) = t P(t)", lgamma),
        ("stirling", "lgamma(x) = Stirling's formula + P(1 / x^2) / x", fit_stirling(real)),
    ]
    members = [
        member("1 / 3, as a sum.", cpp.reals("third", real.split(1 / mp.mpf(3), 2), real, MARGIN)),
        member("The c of `erfc`.", cpp.scalar("erfc_pivot", mp.mpf(ERFC_PIVOT[real]), real)),
        *(polynomial_member(name, formula, p, real) for name, formula, p in polynomials),
        *quantile_members(real),
        *further.members(real),
        *([short_log_member()] if real == F32 else []),
    ]
    return (
        f"template <>\nstruct SpecialCoefficients<{real.name}> {{\n" + "\n".join(members) + "\n};"
    )


def header() -> str:
    primary = (
        "/// Polynomials list their constant term first. For the normal quantile z of p,\n"
        "/// s is the square root of -log(4p(1 - p)).\n"
        "template <class Real>\nstruct SpecialCoefficients;"
    )
    return cpp.source_file(
        "#pragma once\n\n#include <array>\n#include <cstdint>",
        "variate::ir",
        [primary, specialisation(F32), specialisation(F64)],
    )

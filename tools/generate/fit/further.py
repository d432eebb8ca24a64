"""The polynomials of exp2, tanh, erf, rsqrt, atan and asin, which special.py prints."""

import cpp
from elementary import member, polynomial_member
from minimax import F32, F64, Format, Number, Polynomial, fit
from mpmath import mp

TERMS = {
    F32: {"exp2": 6, "tanh": 5, "erf": 10, "rsqrt": 3, "atan": 8, "asin": 5},
    F64: {"exp2": 11, "tanh": 10, "erf": 26, "rsqrt": 4, "atan": 20, "asin": 12},
}
ERF_LIMIT = {F32: 4, F64: 6}


def fit_exp2(real: Format) -> Polynomial:
    return fit(
        lambda r: mp.expm1(r * mp.ln2) / r,
        lambda r, _: r / 2**r,
        (-0.5, 0.5),
        TERMS[real]["exp2"],
        real,
    )


def fit_tanh(real: Format) -> Polynomial:
    limit = mp.ln2 / 4 * mp.mpf("1.0001")
    return fit(
        lambda r: (mp.expm1(2 * r) / 2 - r) / r**2,
        lambda r, _: 2 * r**2 / mp.expm1(2 * r),
        (-limit, limit),
        TERMS[real]["tanh"],
        real,
    )


def fit_erf(real: Format) -> Polynomial:
    def weight(x: Number, _: Number) -> Number:
        # The floor keeps the fit close where erfc is below an ulp, so that erf reaches exactly 1.
        return x * (mp.erfc(x) + mp.ldexp(1, -real.precision)) ** 0.75 / mp.erf(x)

    return fit(
        lambda x: 4 * (1 - mp.root(mp.erfc(x), 4)) / x - 1,
        weight,
        (0, ERF_LIMIT[real]),
        TERMS[real]["erf"],
        real,
    )


def fit_rsqrt(real: Format) -> Polynomial:
    """The interval is that of x y^2, where y is the estimate that rsqrt takes from x's bits."""
    return fit(
        lambda t: 1 / mp.sqrt(t),
        lambda _, y: 1 / y,
        (1, mp.mpf(32) / 27),
        TERMS[real]["rsqrt"],
        real,
    )


def fit_odd(name: str, end: Number, real: Format) -> Polynomial:
    """For mpmath's function of that name, from 0 to the end."""
    function = getattr(mp, name)
    return fit(
        lambda s: (function(mp.sqrt(s)) / mp.sqrt(s) - 1) / s,
        lambda s, y: s / (1 + s * y),
        (0, end**2),
        TERMS[real][name],
        real,
    )


def members(real: Format) -> list[str]:
    polynomials = [
        ("exp2", "2^r = 1 + r P(r)", fit_exp2(real)),
        ("tanh", "expm1(2r) / 2 = r + r^2 P(r)", fit_tanh(real)),
        ("rsqrt", "1 / sqrt(t) = P(t)", fit_rsqrt(real)),
        ("atan", "atan(t) = t + t^3 P(t^2)", fit_odd("atan", 1, real)),
        ("asin", "asin(t) = t + t^3 P(t^2)", fit_odd("asin", 0.5, real)),
        ("erf", "erf(x) = 1 - (1 - (x + x P(x)) / 4)^4", fit_erf(real)),
    ]
    slope = int(mp.ldexp(2 / mp.sqrt(mp.pi) - 1, real.width))
    return [
        *(polynomial_member(name, formula, p, real) for name, formula, p in polynomials),
        member(
            "The end of that polynomial's range, where erf rounds to 1.",
            cpp.scalar("erf_limit", mp.mpf(ERF_LIMIT[real]), real),
        ),
        member(
            "The binary digits after the point of erf's slope at 0, which is 2 / sqrt(pi).",
            f"constexpr std::uint{real.width}_t erf_slope_fraction = {slope:#x};",
        ),
    ]

"""What is timed, and the mean and deviation that its values must have."""

import math
from dataclasses import dataclass, replace

WIDTHS = {"bool": 1, "bf16": 2, "f32": 4, "i32": 4, "f64": 8}


@dataclass(frozen=True)
class Row:
    """One kind of work. `kind` names it for the peers, and `words` for the server."""

    label: str
    kind: str
    params: dict[str, float]
    dtype: str
    mean: float
    deviation: float
    math: str = "exact"
    engine: str = "philox4x32_10"
    extra: str = ""

    def words(self, count: int) -> str:
        """The server's description of a fill of that many values."""
        params = " ".join(f"{name}={value}" for name, value in self.params.items())
        return f"{count} {self.dtype} {self.math} {self.engine} {self.kind} {params} {self.extra}"


def _even(count: int) -> tuple[float, float]:
    return (count - 1) / 2, math.sqrt((count * count - 1) / 12)


def _uniform(dtype: str) -> Row:
    return Row(f"uniform {dtype}", "uniform", {}, dtype, 0.5, math.sqrt(1 / 12))


def _normal(dtype: str) -> Row:
    return Row(f"normal {dtype}", "normal", {}, dtype, 0, 1)


def _bernoulli(dtype: str) -> Row:
    return Row(f"bernoulli {dtype}", "bernoulli", {"p": 0.3}, dtype, 0.3, math.sqrt(0.21))


def _gamma(shape: float) -> Row:
    return Row(f"gamma({shape})", "gamma", {"shape": shape}, "f32", shape, math.sqrt(shape))


def _poisson(lam: int) -> Row:
    return Row(f"poisson({lam})", "poisson", {"lam": lam}, "i32", lam, math.sqrt(lam))


def _by_table(row: Row) -> Row:
    return replace(row, label=f"{row.label}, table", extra="method=table")


def _on_engine(engine: str, dtype: str = "f32") -> Row:
    return replace(_uniform(dtype), label=f"uniform {dtype}, {engine}", engine=engine)


def _discrete(count: int) -> Row:
    """With the weights 1, 2, 3 and so on."""
    weights = "weights=" + ",".join(str(k + 1) for k in range(count))
    moments = 2 * (count - 1) / 3, math.sqrt((count - 1) * (count + 2) / 18)
    return Row(f"discrete, {count:,} weights", "discrete", {}, "i32", *moments, extra=weights)


EXPONENTIAL = Row("exponential", "exponential", {}, "f32", 1, 1)
BETA = Row("beta(2, 5)", "beta", {"a": 2, "b": 5}, "f32", 2 / 7, math.sqrt(10 / 8) / 7)
BINOMIAL = Row("binomial(100, 0.3)", "binomial", {"n": 100, "p": 0.3}, "i32", 30, math.sqrt(21))
INTEGERS = Row("integers i32", "integers", {"low": 0, "high": 1000}, "i32", *_even(1000))
TRUNCATED = Row("truncated normal", "truncated_normal", {"low": -2, "high": 2}, "f32", 0, 0.879626)
DROPOUT = Row("dropout bf16", "dropout", {}, "bf16", 1, 1 / 3)
BATCH = 256


def count_for(row: Row, fill_bytes: int) -> int:
    """How many values a fill has. For categorical it counts logits: 256 x 128k for 1 GiB."""
    return fill_bytes // 32 if row.kind == "categorical" else fill_bytes // WIDTHS[row.dtype]


def gpu_rows(fill_bytes: int) -> list[Row]:
    """The rows for a GPU, where each fill writes that many bytes."""
    size = fill_bytes // 4
    permutation = Row("permutation", "permutation", {"n": size}, "i32", *_even(size))
    tokens = _even(fill_bytes // 32 // BATCH)
    return [
        _uniform("f32"),
        _uniform("bf16"),
        _uniform("f64"),
        _normal("f32"),
        replace(_normal("f32"), label="normal f32, fast math", math="fast"),
        _normal("bf16"),
        _normal("f64"),
        EXPONENTIAL,
        TRUNCATED,
        _gamma(2.5),
        _gamma(0.3),
        BETA,
        *map(_by_table, [_gamma(2.5), BETA, TRUNCATED, _normal("bf16")]),
        INTEGERS,
        _bernoulli("bool"),
        _discrete(1000),
        _poisson(10),
        _poisson(1000),
        _by_table(_poisson(10)),
        _by_table(_poisson(1000)),
        BINOMIAL,
        permutation,
        Row("categorical, logits", "categorical", {}, "i32", *tokens),
        DROPOUT,
        *map(_on_engine, ["xorwow_curand", "mrg32k3a_curand", "mtgp32"]),
        *map(_on_engine, ["sobol32", "scrambled_sobol32"]),
        *(_on_engine(engine, "f64") for engine in ["sobol64", "scrambled_sobol64"]),
    ]


def fastest_rows() -> list[Row]:
    """The rows in which Variate and oneMKL each use their fastest engine and method."""
    reals = [_uniform("f32"), _normal("f32"), EXPONENTIAL, _gamma(2.5), _gamma(0.3), BETA]
    return [*reals, _bernoulli("i32")]


def cpu_rows() -> list[Row]:
    """The rows for one CPU core."""
    return [*fastest_rows(), _poisson(10), _poisson(1000), _by_table(_poisson(10)), BINOMIAL]

"""The rows, from the catalogue and a seed."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from python_peers import Foreign
from rows import Row, cpu_rows, gpu_rows

from wide.case import Case, Shape

T = TypeVar("T")

SIZES = [1, 10**3, 10**5, 10**8]
LARGE = SIZES[-1]
LAYOUTS = ["transposed", "channels-last", "short rows", "padded rows", "sharded"]
WHOLE = {("integers", "low"), ("integers", "high"), ("binomial", "n"), ("multinomial", "n")}
ALIASES = {
    "random": ("uniform", {"low": 0.0, "high": 1.0}),
    "standard_normal": ("normal", {"loc": 0.0, "scale": 1.0}),
    "standard_exponential": ("exponential", {"scale": 1.0}),
    "standard_gamma": ("gamma", {"shape": 2.3, "scale": 1.0}),
    "standard_cauchy": ("cauchy", {"loc": 0.0, "scale": 1.0}),
    "standard_t": ("student_t", {"df": 3.3}),
}
# Rows, the vector's length and, for choice, how many are taken. From 10^6 entries a row is large.
VECTORS: dict[str, list[tuple[int, ...]]] = {
    "dirichlet": [(1, 4), (100, 10), (1000, 100), (6000, 16384), (10**6, 100), (25 * 10**6, 4)],
    "multinomial": [(1, 4), (100, 10), (100, 1000), (1024, 16384), (4, 10**6), (4 * 10**6, 4)],
    "multivariate_hypergeometric": [(1, 4), (100, 10), (100, 1000), (1024, 16384), (4 * 10**6, 4)],
    "multivariate_normal": [
        (1, 4),
        (100, 10),
        (1000, 100),
        (16384, 1024),
        (262144, 64),
        (10**7, 3),
    ],
    "categorical": [(1, 1000), (1, 128000), (1000, 100), (256, 128000), (4, 10**7), (10**7, 4)],
    "choice": [
        (1, 1000, 10),
        (1, 10**5, 100),
        (1000, 20, 3),
        (1, 10**7, 1000),
        (1, 10**7, 10**6),
        (64, 128000, 50),
        (4096, 1000, 10),
    ],
}
# Rows and their length, where a number gives that. A Wishart's rows are square.
POINTS = {
    "sphere": [(1, 3), (1000, 100), (5 * 10**7, 2), (3 * 10**7, 3), (10**6, 100), (1000, 10**5)],
    "ball": [(1, 3), (1000, 100), (3 * 10**7, 3), (10**6, 100), (1000, 10**5)],
    "wishart": [(1, 3), (100, 10), (10**6, 3), (10**5, 10), (1000, 100)],
    "latin_hypercube": [(10, 2), (1000, 100), (10**7, 4)],
    "halton": [(10, 2), (1000, 100), (10**6, 20)],
}


def example_of(family: Foreign) -> dict[str, list[float]]:
    """The values that the catalogue's example gives to each parameter."""
    pairs = (word.split("=") for word in family["example"].split())
    return {name: [float(x) for x in text.split(",")] for name, text in pairs}


def native_rows(device: str) -> dict[str, Row]:
    """The rows for which bench_server may have a native peer."""
    rows = cpu_rows()
    if device == "cuda":
        kinds = {"uniform", "normal", "poisson"}
        rows = [row for row in gpu_rows(1 << 30) if row.kind in kinds and row.dtype != "bf16"]
    return {
        row.label.removesuffix(f" {row.dtype}").replace(" ", "") + " " + row.dtype: row
        for row in rows
        if row.engine == "philox4x32_10" and row.math == "exact"
    }


class Dealer:
    """Deals the axes out, so that each value is used without the full product of them."""

    def __init__(self, device: str, seed: int, largest: int) -> None:
        """`largest` bounds every size, before its jitter."""
        self._device, self._largest = device, largest
        self._random = random.Random(seed)
        self._decks: dict[str, list[int]] = {}

    def _deal(self, deck: str, cards: Sequence[T]) -> T:
        if not self._decks.get(deck):
            self._decks[deck] = self._random.sample(range(len(cards)), len(cards))
        return cards[self._decks[deck].pop()]

    def _near(self, length: int) -> int:
        if length <= 4:
            return length
        near = round(length * self._random.uniform(0.85, 1.15))
        return near + (near & (near - 1) == 0)

    def _shape(self, size: int, layout: str) -> Shape:
        count = self._near(min(size, self._largest))
        if layout == "contiguous":
            return (count,)
        if layout == "channels-last":
            channels, side = (self._near(64), self._near(28)) if count > 10**6 else (3, 7)
            return max(2, count // (channels * side * side)), channels, side, side
        is_short = layout in {"short rows", "padded rows"}
        columns = self._random.randint(3, 40) if is_short else self._near(math.isqrt(count))
        return max(2, count // columns), columns

    def _numbers(self, family: Foreign) -> dict[str, float]:
        example, numbers = example_of(family), {}
        for parameter in family["parameters"]:
            name = parameter["name"]
            if parameter["rank"] or parameter["choices"]:
                continue
            value = parameter["default"]
            if name in example:
                value = example[name][0] * self._random.uniform(0.8, 1.25)
            is_whole = "whole" in parameter["range"] or (family["name"], name) in WHOLE
            numbers[name] = round(value) if is_whole else float(value)
        return numbers

    def _dtype(self, family: Foreign, size: int) -> str:
        if family["name"] == "stochastic_round":
            return "bf16"
        if family["default_dtype"] == "bool":
            return self._deal("truth", ["bool", "bool", "i32"])
        if family["discrete"]:
            return self._deal(f"counts {size}", ["i32", "i64"])
        is_scalar = family["sample"] == "scalar"
        return self._deal(f"reals {size} {is_scalar}", ["f32", "f32", "f64"] + ["bf16"] * is_scalar)

    def _case(
        self, family: Foreign, size: int, layout: str = "contiguous", **fixed: Foreign
    ) -> Case:
        dtype = fixed.pop("dtype", None) or self._dtype(family, size)
        other = "NumPy" if self._device == "cpu" else "CuPy"
        interfaces = ["PyTorch", other, "NumPy" if self._device == "cpu" else "PyTorch"]
        numbers = self._numbers(family)
        case = Case(
            family["name"],
            self._shape(size, layout),
            dtype,
            "PyTorch" if dtype == "bf16" else self._deal("interface", interfaces),
            numbers,
            tuple(name for name in numbers if name in example_of(family)),
            layout=layout,
            has_out=layout != "contiguous" or self._deal(f"out {size}", [False, True]),
            is_large=size == LARGE,
            seed=self._random.getrandbits(32),
        )
        return replace(case, **fixed)

    def _scalars(self, family: Foreign) -> Iterator[Case]:
        yield from (self._case(family, size) for size in SIZES)
        if family["name"] == "permutation":
            yield self._case(family, 10**5, "short rows")
        elif family["parameters"]:
            yield self._case(family, self._deal("host", SIZES[1:3]), given="host")
            yield self._case(family, self._deal("tensor", SIZES[1:]), given="tensor")
            layout = self._deal("layout", LAYOUTS)
            yield self._case(family, self._deal("column", SIZES[1:]), layout, given="column")
        if family["name"] in {"gamma", "poisson"}:
            yield from (self._case(family, size, given="tensor") for size in SIZES[1:])
        if family["name"] in {"normal", "uniform"}:
            for size in SIZES[2:]:
                yield from (self._case(family, size, each, dtype="f32") for each in LAYOUTS)
            for dtype in ["bf16", "f32", "f64"]:
                yield self._case(family, LARGE, dtype=dtype, has_out=True)
            yield self._case(family, LARGE, "short rows", dtype="f32", given="column")

    def _tables(self, family: Foreign) -> Iterator[Case]:
        for size in SIZES:
            for given in ["prepared", "host"]:
                width = self._near(min(self._largest, self._deal("table", [10, 1000, 10**5])))
                yield self._case(family, size, given=given, width=width)

    def _vectors(self, family: Foreign) -> Iterator[Case]:
        name = family["name"]
        if name not in VECTORS:
            width = max(map(len, example_of(family).values()))
            for size in SIZES:
                rows = self._near(max(1, min(size, self._largest) // width))
                shape = (rows,) if family["sample"] == "pick" else (rows, width)
                yield self._case(family, size, shape=shape, width=width, given="host")
            return
        usual = {"multivariate_normal": "prepared", "categorical": "tensor", "choice": "tensor"}
        for place, (rows, width, *taken) in enumerate(VECTORS[name]):
            size = LARGE if rows * width > 10**6 else 10**3
            if self._device == "cpu" and name == "multivariate_normal" and width > 1000:
                rows //= 8  # The whole product takes one core several seconds.
            width = self._near(min(width, self._largest))
            rows = self._near(max(1, min(rows, self._largest // width)))
            last = [min(self._near(k), width // 2) for k in taken] or [width]
            shape = (rows,) if family["sample"] == "pick" else (rows, *last)
            case = self._case(family, size, shape=shape, width=width, varied=())
            if name == "multinomial" and width > 100:
                case = replace(case, numbers={"n": self._near(100)})
            if name == "multivariate_hypergeometric":
                case = replace(case, numbers={"nsample": self._near(5 * width)})
            yield replace(case, given=usual.get(name, "column"))
            if place in {1, 2}:
                yield replace(case, given="host")

    def _points(self, family: Foreign, engine: str = "") -> Iterator[Case]:
        name = family["name"]
        for place, (rows, width) in enumerate(POINTS[engine or name]):
            width = self._near(min(width, self._largest))
            sample = (width, width) if family["sample"] == "matrix" else (width,)
            size = LARGE if rows * math.prod(sample) > 10**6 else 10**3
            rows = self._near(max(1, min(rows, self._largest // math.prod(sample))))
            numbers: dict[str, float] = {
                "d": width,
                "p": 2.0,
                "df": width + 2.5,
                "low": 0,
                "high": 1,
            }
            case = self._case(family, size, shape=(rows, *sample), width=width, varied=())
            case = replace(
                case,
                numbers={key: numbers.get(key, rows) for key in case.numbers},
                dtype="f32" if case.dtype == "bf16" else case.dtype,
                given="prepared" if name == "wishart" else "numbers",
                engine=engine,
            )
            yield case
            if name == "ball" and place in {1, 2}:
                yield replace(case, numbers={"d": width, "p": 1.5}, shape=(-(-rows // 4), width))

    def _by_generator(self, case: Case) -> Case:
        """With the method's own dtype. On the CPU a vector of one becomes a Python number."""
        dtype = {"bool": "bool", "i32": "i64", "i64": "i64"}.get(case.dtype, "f64")
        dtype = "bf16" if case.name == "stochastic_round" and self._device == "cuda" else dtype
        is_single = self._device == "cpu" and case.shape == (1,) and case.name != "categorical"
        shape = () if is_single else case.shape
        return replace(case, interface="Generator", dtype=dtype, shape=shape, has_out=False)

    def _host_methods(self) -> Iterator[Case]:
        def case(method: str, size: int, width: int = 0, **fixed: Foreign) -> Case:
            width = self._near(min(width, self._largest))
            count = self._near(min(size, self._largest))
            count = min(count, width // 2) if "distinct" in method else count
            shape = (count,) if size > 1 else ()
            whole = Case("method", shape, "i64", "Generator", width=width, method=method)
            return replace(whole, is_large=size > 10**6, seed=self._random.getrandbits(32), **fixed)

        for method in ["bytes", "permutation", "shuffle", "permuted"]:
            yield from (case(method, size) for size in [10**3, 10**5, 10**7])
        yield case("shuffle list", 10**3)
        yield case("permuted", 10**5, shape=self._shape(10**5, "short rows"))
        for method in ["choice", "choice p", "choice distinct", "choice distinct p"]:
            for size, width in [(1, 1000), (10, 10**6), (10**5, 10**6)]:
                yield case(method, size, width)
        yield case("spawn", 10)
        yield case("next_key", 1)

    def _generator(self, families: dict[str, Foreign], earlier: list[Case]) -> Iterator[Case]:
        for name in families:
            first = next(case for case in earlier if case.name == name)
            if name not in {
                "choice",
                "permutation",
            }:  # The methods of those names take a population.
                yield self._by_generator(first)
        for name in ["uniform", "normal", "gamma", "beta", "poisson", "binomial", "integers"]:
            yield self._by_generator(self._case(families[name], 1, given="changing"))
        for method, (name, numbers) in ALIASES.items():
            for size in [1, self._deal("alias", SIZES[1:3])]:
                case = self._case(families[name], size, method=method, numbers=numbers)
                yield self._by_generator(case)
        if self._device == "cpu":
            yield from self._host_methods()

    def _frameworks(self, families: dict[str, Foreign]) -> Iterator[Case]:
        for size, dtype in [(4096, "f32"), (10**5, "f32"), (LARGE, "bf16")]:
            shape = self._shape(size, "contiguous")
            yield Case("dropout", shape, dtype, "PyTorch", {"p": 0.1}, is_large=size == LARGE)
        for name in ["uniform", "normal", "gamma", "bernoulli"]:
            for interface, given, size in [
                ("jit", "numbers", self._deal("jit", SIZES)),
                ("jit", "tensor", 10**5),
                ("eager", "numbers", self._deal("eager", SIZES[:3])),
                ("eager", "changing", 10**3),
            ]:
                dtype = "bool" if name == "bernoulli" else "f32"
                yield self._case(
                    families[name],
                    size,
                    dtype=dtype,
                    interface=interface,
                    given=given,
                    has_out=False,
                )

    def _native(self) -> Iterator[Case]:
        for name, row in native_rows(self._device).items():
            for size in SIZES[1:]:
                count = self._shape(size, "contiguous")[0] // 2 * 2  # cuRAND's normals are pairs.
                yield Case(name.split()[0], (count,), row.dtype, "C++", is_large=size == LARGE)

    def cases(self, catalogue: list[Foreign]) -> list[Case]:
        """Every row, for the catalogue's list of distributions."""
        cases: list[Case] = []
        for family in catalogue:
            if family["name"] == "discrete":
                cases += self._tables(family)
            elif family["name"] in POINTS:
                cases += self._points(family)
            elif any(parameter["rank"] for parameter in family["parameters"]):
                cases += self._vectors(family)
            else:
                cases += self._scalars(family)
        families = {family["name"]: family for family in catalogue}
        return [
            *cases,
            *self._generator(families, cases),
            *self._frameworks(families),
            *self._native(),
            *self._points(families["uniform"], "halton"),
        ]

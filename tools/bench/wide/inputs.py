"""A row's parameters and output, which all its contenders share."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from python_peers import DTYPES, Foreign, module

from wide.case import Case, Shape
from wide.cases import example_of

Call = Callable[[], Foreign]

# Arrays repeat after this many entries, as drawing 10^8 on the host would outlast the row.
PERIOD = 100_003
# Ranges that cross the samplers' branches. Other arrays span half to 1.5 times the number.
SPREADS = {
    ("gamma", "shape"): (0.3, 5),
    ("log_gamma", "shape"): (0.3, 5),
    ("beta", "a"): (0.3, 5),
    ("beta", "b"): (0.8, 5),
    ("chisquare", "df"): (0.6, 10),
    ("f", "dfnum"): (1, 10),
    ("vonmises", "kappa"): (0.1, 5),
    ("truncated_normal", "low"): (-2, 0.7),
    ("bernoulli", "p"): (0.05, 0.95),
    ("poisson", "lam"): (1, 100),
    ("binomial", "n"): (5, 200),
    ("binomial", "p"): (0.05, 0.95),
    ("negative_binomial", "n"): (0.5, 20),
    ("hypergeometric", "nsample"): (5, 200),
    ("logseries", "p"): (0.05, 0.999),
    ("zipf", "a"): (1.7, 4),
    ("noncentral_chisquare", "df"): (0.6, 10),
    ("noncentral_f", "dfnum"): (0.6, 10),
    ("generalized_normal", "p"): (0.5, 4),
}


@dataclass(frozen=True)
class Entry:
    """One library's way to do a row, in one setting. `prepare` does what is not timed."""

    library: str
    setting: str
    prepare: Callable[[], Call]


class Inputs:
    """Memory belongs to PyTorch, and the other libraries see it through DLPack."""

    def __init__(self, case: Case, family: Foreign, device: str) -> None:
        """Draws the parameters. Nothing large is made until it is asked for."""
        self.case, self.family, self.device = case, family, device
        self.dtype_name = DTYPES[case.dtype]
        self._real = "float64" if case.dtype in {"f64", "i64"} else "float32"
        self._random = module("numpy").random.default_rng(case.seed)
        self.numbers: dict[str, Foreign] = dict(case.numbers)
        if case.name == "permutation":
            self.numbers["n"] = case.shape[-1]
        if case.name == "latin_hypercube":
            self.numbers["n"] = case.shape[0]
        # Each array's shape, and the values that repeat through it.
        self.patterns: dict[str, tuple[Shape, Foreign]] = {}
        listed = family["parameters"] if family else []
        for parameter in listed:
            if parameter["rank"]:
                self.patterns[parameter["name"]] = self._vector(
                    parameter["name"], parameter["rank"]
                )
        if case.given in {"host", "tensor", "column"} and not case.width:
            self.patterns |= {name: self._spread(name) for name in case.varied}
        self.names = [each["name"] for each in listed if not each["choices"]]

    def _spread(self, name: str) -> tuple[Shape, Foreign]:
        case, number = self.case, self.numbers[name]
        is_column = case.given == "column"
        low, high = SPREADS.get((case.name, name), sorted([0.5 * number, 1.5 * number]))
        values = self._random.uniform(
            low, high, case.shape[-1] if is_column else min(case.count, PERIOD)
        )
        if isinstance(number, int):
            values = values.round().astype(self.dtype_name)
        else:
            values = values.astype(self._real)
        return case.shape[-1:] if is_column else case.shape, values

    def _vector(self, name: str, rank: int) -> tuple[Shape, Foreign]:
        numpy, width = module("numpy"), self.case.width
        if name in {"cov", "scale"}:
            lean = self._random.normal(size=(width, 8))
            return (width, width), (lean @ lean.T / 8 + numpy.eye(width)).ravel()
        if name in {"logits", "p"}:
            values = self._random.normal(size=min(PERIOD, self.case.shape[0] * width))
            values = values if name == "logits" else numpy.exp(values)
            return (self.case.shape[0], width), values.astype("float32")
        if name == "colors":
            return (width,), self._random.integers(10, 60, width).astype(self.dtype_name)
        if name not in {"alpha", "mean", "pvals", "weights"}:
            return (width,) * rank, numpy.array(example_of(self.family)[name])
        values = self._random.uniform(0.3, 5, width)
        if name in {"pvals", "weights"}:
            return (width,), values / values.sum()  # NumPy wants the sum right in doubles.
        return (width,), values.astype(self._real)

    def host(self, name: str) -> Foreign:
        """An array parameter, in NumPy."""
        shape, values = self.patterns[name]
        return module("numpy").resize(values, shape)

    @cached_property
    def whitening(self) -> Foreign:
        """Turns rows that have the covariance `cov` into independent normals."""
        linalg = module("numpy").linalg
        return linalg.inv(linalg.cholesky(self.host("cov"))).T

    @cached_property
    def _tensors(self) -> dict[str, Foreign]:
        torch, tensors = module("torch"), {}
        for name, (shape, values) in self.patterns.items():
            tile, count = torch.from_numpy(values).to(self.device), torch.Size(shape).numel()
            if self.case.dtype == "bf16" and self.case.name != "stochastic_round":
                tile = tile.bfloat16()
            tensors[name] = tile.repeat(-(-count // len(tile)))[:count].view(shape)
        self.wait(None)
        return tensors

    @cached_property
    def out(self) -> Foreign:
        """The output in its layout, with its pages touched, or None if the call allocates."""
        torch, case = module("torch"), self.case
        if not case.has_out:
            return None
        zeros = partial(torch.zeros, dtype=getattr(torch, self.dtype_name), device=self.device)
        if case.layout == "transposed":
            return zeros(case.shape[::-1]).T
        if case.layout == "channels-last":
            batch, channels, height, width = case.shape
            return zeros((batch, height, width, channels)).permute(0, 3, 1, 2)
        if case.layout == "padded rows":
            return zeros((case.shape[0], case.shape[1] + 3))[:, :-3]
        return zeros(case.shape)

    def view(self, tensor: Foreign, library: str) -> Foreign:
        """The same memory as that library's array."""
        if tensor is None or library == "PyTorch":
            return tensor
        if library == "NumPy":
            return tensor.numpy()
        return module("cupy" if library == "CuPy" else "jax.numpy").from_dlpack(tensor)

    def arguments(self, library: str) -> list[Foreign]:
        """The parameters in the catalogue's order, with arrays where the row says they are."""

        def argument(name: str) -> Foreign:
            if name not in self.patterns:
                return self.numbers[name]
            if self.case.given == "host":
                return self.host(name)
            return self.view(self._tensors[name], library)

        return [argument(name) for name in self.names]

    def changing(self, arguments: list[Foreign]) -> Iterator[tuple[Foreign, ...]]:
        """The arguments, with a last one that is new each time. Iterating runs no Python."""
        *fixed, last = arguments
        if isinstance(last, int):
            lasts: Iterator[Foreign] = itertools.cycle([last, last + 1])
        else:
            lasts = itertools.count(last, last * 2e-7)
        return zip(*map(itertools.repeat, fixed), lasts, strict=False)

    def bind(self, work: Foreign, arguments: list[Foreign], upload: Foreign = None) -> Call:
        """A call of `work`, which uploads host arrays each time if it is given the means."""
        if self.case.given == "changing":
            return itertools.starmap(work, self.changing(arguments)).__next__
        if self.case.given == "host" and upload:
            return lambda: work(*[upload(x) if hasattr(x, "shape") else x for x in arguments])
        return partial(work, *arguments)

    def wait(self, result: Foreign) -> None:
        """Until the device has finished."""
        if hasattr(result, "block_until_ready"):
            result.block_until_ready()
        elif self.device == "cuda":
            module("torch").cuda.synchronize()

    def floor(self) -> Call:
        """A plain fill of as many bytes as the output has, and a read of the tensors."""
        torch = module("torch")
        words = self.case.count * getattr(torch, self.dtype_name).itemsize // 8 + 1
        reads = list(self._tensors.values()) if self.case.given == "tensor" else []
        # Sums of floats run at the memory's speed, whatever the bits mean.
        flat = [x.view(-1).view(torch.uint8) for x in reads]
        floats = [x[: len(x) // 4 * 4].view(torch.float32) for x in flat]

        def allocate() -> Foreign:
            if self.case.interface in {"NumPy", "Generator"} and self.device == "cpu":
                return torch.from_numpy(module("numpy").empty(words, "int64"))  # In huge pages.
            return torch.empty(words, dtype=torch.int64, device=self.device)

        kept = allocate() if self.case.has_out else None
        return lambda: [(allocate() if kept is None else kept).fill_(1), *map(torch.sum, floats)]

"""The peers that are Python packages, each in every setting that could be its fastest."""

import importlib
import os
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeAlias

from contenders import Contender, python_contender
from rows import BATCH, Row

# A value of a package that need not be installed where the types are checked.
Foreign: TypeAlias = Any
Settings = dict[str, Callable[[], Foreign]]

DTYPES = {
    "bool": "bool",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "i32": "int32",
    "i64": "int64",
}


@cache
def module(name: str) -> Foreign:
    """The package, or None if it is not installed."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def _torch_tokens(torch: Foreign, count: int, device: str) -> Settings:
    logits = torch.randn(BATCH, count // BATCH, device=device)
    noise = torch.empty_like(logits)
    return {
        "multinomial": lambda: torch.multinomial(logits.softmax(-1), 1)[:, 0],
        "exponential race": lambda: logits.softmax(-1).div_(noise.exponential_()).argmax(-1),
    }


def _torch_settings(torch: Foreign, row: Row, count: int, device: str) -> Settings:
    if row.kind == "categorical":
        return _torch_tokens(torch, count, device)
    dtype = getattr(torch, DTYPES[row.dtype])
    out = torch.ones(count, dtype=dtype, device=device)
    # A parameter is one number in memory, which is the least that can be read.
    params = [torch.tensor(float(x), device=device).expand(count) for x in row.params.values()]
    weights = torch.arange(1.0, 1001, device=device)
    gamma = torch._standard_gamma  # Gamma.sample is this and two more passes.

    def ratio_of_gammas() -> Foreign:
        x = gamma(params[0])
        return x.div_(gamma(params[1]).add_(x))

    settings: dict[str, Settings] = {
        "uniform": {"uniform_": out.uniform_},
        "normal": {"normal_": out.normal_},
        "exponential": {"exponential_": out.exponential_},
        "integers": {"random_": lambda: out.random_(0, 1000)},
        "bernoulli": {"bernoulli_": lambda: out.bernoulli_(0.3)},
        "truncated_normal": {"trunc_normal_": lambda: torch.nn.init.trunc_normal_(out)},
        "gamma": {"_standard_gamma": lambda: gamma(*params)},
        "beta": {"two gammas": ratio_of_gammas},
        "poisson": {"poisson": lambda: torch.poisson(*params)},
        "binomial": {"binomial": lambda: torch.binomial(*params)},
        "discrete": {"multinomial": lambda: torch.multinomial(weights, count, replacement=True)},
        "permutation": {"randperm": lambda: torch.randperm(count, out=out)},
        "dropout": {"dropout": lambda: torch.nn.functional.dropout(out, 0.1)},
    }
    return settings.get(row.kind, {})


def _torch(row: Row, count: int, device: str) -> list[Contender]:
    torch = module("torch")
    if torch is None or (device == "cuda" and not torch.cuda.is_available()):
        return []
    torch.set_num_threads(1)

    def wait(_: object) -> None:
        if device == "cuda":
            torch.cuda.synchronize()

    return [
        python_contender("PyTorch", name, work, wait, lambda x: x.double().cpu().numpy())
        for name, work in _torch_settings(torch, row, count, device).items()
    ]


def _jax(row: Row, count: int) -> list[Contender]:
    jax = module("jax")
    if jax is None or jax.default_backend() != "gpu":
        return []
    jax.config.update("jax_enable_x64", row.dtype == "f64")
    random, shape, dtype = jax.random, (count,), DTYPES[row.dtype]
    # Its gamma, beta, poisson and binomial are ten times slower than any other peer's.
    makers: dict[str, Callable[[Foreign], Foreign]] = {
        "uniform": lambda key: random.uniform(key, shape, dtype),
        "normal": lambda key: random.normal(key, shape, dtype),
        "exponential": lambda key: random.exponential(key, shape, dtype),
        "integers": lambda key: random.randint(key, shape, 0, 1000, dtype),
        "bernoulli": lambda key: random.bernoulli(key, 0.3, shape),
        "truncated_normal": lambda key: random.truncated_normal(key, -2, 2, shape, dtype),
    }
    if row.kind not in makers:
        return []
    return [
        python_contender(
            "JAX",
            engine,
            partial(jax.jit(makers[row.kind]), random.key(42, impl=engine)),
            jax.block_until_ready,
            lambda x: jax.device_get(x).astype("float64"),
        )
        for engine in ["threefry2x32", "rbg"]
    ]


def _generator_work(generator: Foreign, row: Row, out: Foreign) -> Callable[[], Foreign] | None:
    """For NumPy's Generator, which CuPy's follows."""
    params, count, dtype = list(row.params.values()), len(out), out.dtype
    works: Settings = {
        "uniform": lambda: generator.random(count, dtype=dtype, out=out),
        "normal": lambda: generator.standard_normal(count, dtype=dtype, out=out),
        "exponential": lambda: generator.standard_exponential(count, dtype=dtype, out=out),
        "gamma": lambda: generator.standard_gamma(*params, count, dtype=dtype, out=out),
        "beta": lambda: generator.beta(*params, count),
        "poisson": lambda: generator.poisson(*params, count),
        "binomial": lambda: generator.binomial(*params, count),
    }
    return works.get(row.kind)


def _numpy(row: Row, count: int) -> list[Contender]:
    numpy = module("numpy")
    if numpy is None:
        return []
    generator = numpy.random.Generator(numpy.random.SFC64(42))
    work = _generator_work(generator, row, numpy.empty(count, DTYPES[row.dtype]))
    if row.kind == "bernoulli":
        work = lambda: generator.random(count, dtype="float32") < row.params["p"]  # noqa: E731
    if work is None:
        return []
    return [python_contender("NumPy", "SFC64", work, id, lambda x: x.astype("float64"))]


def _cupy(row: Row, count: int) -> list[Contender]:
    cupy = module("cupy")
    if cupy is None or row.dtype in {"bf16", "bool"}:
        return []
    state = cupy.random.RandomState(42, cupy.cuda.curand.CURAND_RNG_PSEUDO_PHILOX4_32_10)
    params, dtype = list(row.params.values()), DTYPES[row.dtype]
    settings: Settings = {}
    if row.kind in {"gamma", "beta", "poisson", "binomial"}:
        sample = getattr(state, row.kind.replace("gamma", "standard_gamma"))
        settings["RandomState"] = lambda: sample(*params, size=count, dtype=dtype)
    if work := _generator_work(cupy.random.default_rng(42), row, cupy.empty(count, dtype)):
        settings["Generator"] = work

    def wait(_: object) -> None:
        cupy.cuda.runtime.deviceSynchronize()

    return [
        python_contender("CuPy", name, work, wait, lambda x: x.get().astype("float64"))
        for name, work in settings.items()
    ]


def gpu_peers(row: Row, count: int) -> list[Contender]:
    """The installed packages that can do the work on CUDA."""
    if row.engine != "philox4x32_10":
        return []
    return _torch(row, count, "cuda") + _jax(row, count) + _cupy(row, count)


def cpu_peers(row: Row, count: int) -> list[Contender]:
    """The installed packages that can do the work, held to one core."""
    return _numpy(row, count) + _torch(row, count, "cpu")


def release_gpu_memory() -> None:
    """Empties the peers' pools, so that one row's memory is there for the next."""
    if torch := module("torch"):
        torch.cuda.empty_cache()
    if cupy := module("cupy"):
        cupy.get_default_memory_pool().free_all_blocks()

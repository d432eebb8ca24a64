"""JAX's ways to do a row."""

import itertools
from functools import cache, partial

from python_peers import Foreign, module

from wide.inputs import Call, Entry, Inputs

# Up to here a call's time is its dispatch, so a second engine would only cost a compilation.
MOST_FOR_ONE_ENGINE = 2000


@cache
def _keys(engine: str) -> list[Foreign]:
    return [module("jax").random.key(seed, impl=engine) for seed in range(64)]


def _works(inputs: Inputs) -> dict[str, Foreign]:
    jax, jnp, case = module("jax"), module("jax.numpy"), inputs.case
    random, shape, dtype = jax.random, case.shape, inputs.dtype_name
    real = "float64" if case.dtype == "f64" else "float32"

    def standard(name: str) -> Foreign:
        return lambda key, *params: getattr(random, name)(key, *params, shape=shape, dtype=dtype)

    def placed(name: str) -> Foreign:
        return lambda key, loc, scale: loc + scale * standard(name)(key)

    def bits(key: Foreign) -> Foreign:
        return jax.lax.bitcast_convert_type(random.bits(key, shape, f"u{dtype}"), dtype)

    def truncated_normal(
        key: Foreign, loc: float, scale: float, low: Foreign, high: Foreign
    ) -> Foreign:
        bounds = (low - loc) / scale, (high - loc) / scale
        return loc + scale * standard("truncated_normal")(key, *bounds)

    def multivariate_normal(key: Foreign, mean: Foreign, matrix: Foreign) -> Foreign:
        factor = matrix if case.given == "prepared" else jnp.linalg.cholesky(matrix)
        normals = random.normal(key, shape, dtype)
        return mean + jnp.matmul(normals, factor.T.astype(dtype), precision="highest")

    def discrete(key: Foreign, weights: Foreign, offset: int) -> Foreign:
        sums = weights if case.given == "prepared" else jnp.cumsum(weights)
        return offset + jnp.searchsorted(sums[:-1], random.uniform(key, shape, sums.dtype))

    def permutation(key: Foreign, n: int) -> Foreign:
        items = jnp.broadcast_to(jnp.arange(n, dtype=dtype), shape)
        return random.permutation(key, items, axis=-1, independent=True)

    same = ["beta", "chisquare", "f", "geometric", "poisson", "rayleigh", "triangular"]
    return {
        **{name: standard(name) for name in same},
        **{name: placed(name) for name in ["normal", "laplace", "logistic", "gumbel", "cauchy"]},
        "bits": bits,
        "uniform": lambda key, low, high: random.uniform(key, shape, dtype, low, high),
        "gamma": lambda key, a, scale: scale * standard("gamma")(key, a),
        "log_gamma": standard("loggamma"),
        "student_t": standard("t"),
        "truncated_normal": truncated_normal,
        "lognormal": lambda key, mean, sigma: jnp.exp(placed("normal")(key, mean, sigma)),
        "exponential": lambda key, scale: scale * standard("exponential")(key),
        "weibull": lambda key, a: standard("exponential")(key) ** (1 / a),
        "pareto": lambda key, a: jnp.expm1(standard("exponential")(key) / a),
        "power": lambda key, a: standard("uniform")(key) ** (1 / a),
        "wald": lambda key, mean, scale: scale * standard("wald")(key, mean / scale),
        "maxwell": lambda key, scale: scale * standard("maxwell")(key),
        "generalized_normal": lambda key, p, loc, scale: (
            loc + scale * standard("generalized_normal")(key, p)
        ),
        "rademacher": standard("rademacher"),
        "bernoulli": lambda key, p: random.bernoulli(key, p, shape),
        "integers": lambda key, low, high: random.randint(key, shape, low, high, dtype),
        "binomial": lambda key, n, p: random.binomial(key, n, p, shape, real),
        "negative_binomial": lambda key, n, p: standard("poisson")(
            random.fold_in(key, 1), random.gamma(key, n, shape, real) * (1 - p) / p
        ),
        "permutation": permutation,
        "discrete": discrete,
        "ball": lambda key, d, p: random.ball(key, d, p, shape[:-1], dtype),
        "dirichlet": lambda key, alpha: random.dirichlet(key, alpha, shape[:-1], dtype),
        "multinomial": lambda key, n, p: random.multinomial(key, n, p, shape=shape, dtype=real),
        "multivariate_normal": multivariate_normal,
        "categorical": lambda key, logits, _: random.categorical(key, logits),
        "choice": lambda key, p: jax.lax.top_k(p / random.exponential(key, p.shape), shape[-1])[1],
    }


def _jitted(work: Foreign, inputs: Inputs) -> Foreign:
    """Of a key and the arrays. Numbers that stay the same are compiled in."""
    jax = module("jax")
    jax.config.update("jax_enable_x64", inputs.case.dtype in {"f64", "i64"})

    def traced(key: Foreign, *arrays: Foreign) -> Foreign:
        names = inputs.names if inputs.case.given == "changing" else list(inputs.patterns)
        values = inputs.numbers | dict(zip(names, arrays, strict=True))
        return work(key, *(values[name] for name in inputs.names)).astype(inputs.dtype_name)

    return jax.jit(traced)


def compile_ahead(work: Foreign, engine: str, inputs: Inputs) -> Foreign:
    """Needs no memory for the arrays, so that many processes can fill the disk cache at once."""
    jax, function = module("jax"), _jitted(work, inputs)
    is_narrow = inputs.case.dtype == "bf16" and inputs.case.name != "stochastic_round"
    arrays = [
        jax.ShapeDtypeStruct(
            shape, jax.numpy.bfloat16 if is_narrow else jax.dtypes.canonicalize_dtype(values.dtype)
        )
        for shape, values in inputs.patterns.values()
    ]
    return function.lower(_keys(engine)[0], *arrays).compile()


def jax_call(work: Foreign, engine: str, inputs: Inputs) -> Call:
    """`work` takes a key and the parameters. It is jitted unless the row is about eager calls."""
    jax, case = module("jax"), inputs.case
    function = compile_ahead(work, engine, inputs) if case.is_large else _jitted(work, inputs)
    keys, arguments = itertools.cycle(_keys(engine)), inputs.arguments("JAX")
    if case.interface == "eager":
        function = work
    elif case.given != "changing":
        arguments = [arguments[inputs.names.index(name)] for name in inputs.patterns]
    if case.given == "prepared":
        ahead = jax.numpy.cumsum if case.name == "discrete" else jax.numpy.linalg.cholesky
        arguments[-1] = ahead(arguments[-1])
    if case.given == "changing":
        changing = inputs.changing(arguments)
        return lambda: function(next(keys), *next(changing))
    return map(function, keys, *map(itertools.repeat, arguments)).__next__


def settings(inputs: Inputs) -> dict[str, Foreign]:
    """The work for each engine. A JAX array has no strides, so those rows have none."""
    case = inputs.case
    if (
        module("jax") is None
        or case.is_strided
        or case.engine
        or not (work := _works(inputs).get(case.name))
    ):
        return {}
    if inputs.device == "cuda" and module("jax").default_backend() != "gpu":
        return {}
    is_tiny = max(case.count, case.width) <= MOST_FOR_ONE_ENGINE
    return dict.fromkeys(["threefry2x32"] if is_tiny else ["threefry2x32", "rbg"], work)


def entries(inputs: Inputs) -> list[Entry]:
    """With each engine."""
    return [
        Entry("JAX", engine, partial(jax_call, work, engine, inputs))
        for engine, work in settings(inputs).items()
    ]

"""NumPy's ways to do a row, and CuPy's, whose generators follow NumPy's."""

from functools import cache, partial

from python_peers import Foreign, module

from wide.inputs import Call, Entry, Inputs
from wide.methods import method_call

# The methods that take the catalogue's parameters in its order, and then a size.
SAME = {
    *["uniform", "normal", "gamma", "beta", "lognormal", "exponential", "laplace", "logistic"],
    *["gumbel", "weibull", "pareto", "power", "rayleigh", "triangular", "chisquare", "f", "wald"],
    *["vonmises", "poisson", "binomial", "geometric", "negative_binomial", "student_t"],
    *["hypergeometric", "logseries", "zipf", "noncentral_chisquare", "noncentral_f"],
}


@cache
def _generators(library: str) -> dict[str, Foreign]:
    if library == "NumPy":
        random = module("numpy").random
        return {name: random.Generator(getattr(random, name)(42)) for name in ["SFC64", "PCG64"]}
    cupy = module("cupy")
    philox = cupy.cuda.curand.CURAND_RNG_PSEUDO_PHILOX4_32_10
    return {
        "Generator": cupy.random.default_rng(42),
        "RandomState": cupy.random.RandomState(42),
        "RandomState Philox": cupy.random.RandomState(42, philox),
    }


def _placed(x: Foreign, loc: Foreign, scale: Foreign) -> Foreign:
    if not isinstance(scale, int | float) or scale != 1:
        x *= scale
    if not isinstance(loc, int | float) or loc != 0:
        x += loc
    return x


def _direct(generator: Foreign, inputs: Inputs) -> Foreign:
    """The method that has the row's name, which is the fastest for few values."""
    case, size = inputs.case, inputs.case.shape or None
    is_legacy = hasattr(generator, "randint")
    if case.method:
        name, count = case.method, case.method in {"standard_gamma", "standard_t"}
        method = getattr(generator, name, None)
        return method and (lambda *params: method(*params[:count], size=size))
    if case.name == "integers":
        if is_legacy and inputs.patterns:  # It takes only numbers.
            return None
        method = generator.randint if is_legacy else generator.integers
        return partial(method, size=size, dtype=inputs.dtype_name)
    method = getattr(generator, case.name.replace("student_t", "standard_t"), None)
    if method is None or case.name not in SAME:
        return None
    if is_legacy:
        return partial(method, size=size, dtype=inputs.dtype_name)
    return partial(method, size=size) if size else method


def _composed(generator: Foreign, library: str, inputs: Inputs) -> Foreign:
    """From the standard forms, which alone take a dtype and `out`."""
    xp, case = module(library.lower()), inputs.case
    shape, dtype, is_legacy = case.shape, inputs.dtype_name, hasattr(generator, "randint")
    size, real = shape or None, dtype if case.dtype in {"f32", "f64"} else "float32"
    options: dict[str, Foreign] = {"size": size, "dtype": real}
    uniform = generator.random_sample if is_legacy else generator.random
    fresh_uniform = partial(uniform, **options)
    if case.has_out and real == dtype and not case.is_strided and not is_legacy:
        options["out"] = inputs.view(inputs.out, library)
    normal = partial(generator.standard_normal, **options)
    exponential = partial(generator.standard_exponential, **options)
    gamma = partial(generator.standard_gamma, **options)
    integers = generator.randint if is_legacy else generator.integers
    ready: dict[str, Foreign] = {}

    def ahead(function: Foreign, array: Foreign) -> Foreign:
        if case.given != "prepared" or not ready:
            ready["made"] = function(array)
        return ready["made"]

    def multivariate_normal(mean: Foreign, cov: Foreign) -> Foreign:
        factor = ahead(lambda x: xp.linalg.cholesky(x).T.astype(real), cov)
        return _placed(generator.standard_normal(size, dtype=real) @ factor, mean, 1)

    def discrete(weights: Foreign, offset: int) -> Foreign:
        sums = ahead(lambda x: x.cumsum()[:-1], weights)
        return _placed(xp.searchsorted(sums, uniform(size)), offset, 1)

    def noise(like: Foreign) -> Foreign:
        return generator.standard_exponential(like.shape, dtype="float32")

    def choice(p: Foreign) -> Foreign:
        times = noise(p) / p
        least = xp.argpartition(times, shape[-1] - 1, -1)[:, : shape[-1]]
        return xp.take_along_axis(least, xp.take_along_axis(times, least, -1).argsort(-1), -1)

    def dirichlet(alpha: Foreign) -> Foreign:
        x = gamma(alpha)
        x /= x.sum(-1, keepdims=True)
        return x

    def bits() -> Foreign:
        if library == "NumPy" and case.dtype == "i64" and shape:
            return generator.bit_generator.random_raw(size).view(dtype)
        limits = xp.iinfo(dtype)
        return integers(limits.min, limits.max, size, dtype=dtype)

    works = {
        "uniform": lambda low, high: _placed(uniform(**options), low, high - low),
        "normal": lambda loc, scale: _placed(normal(), loc, scale),
        "exponential": lambda scale: _placed(exponential(), 0, scale),
        "gamma": lambda a, scale: _placed(gamma(a), 0, scale),
        "chisquare": lambda df: _placed(gamma(df / 2), 0, 2),
        "lognormal": lambda mean, sigma: xp.exp(_placed(normal(), mean, sigma)),
        "weibull": lambda a: exponential() ** (1 / a),
        "pareto": lambda a: xp.expm1(_placed(exponential(), 0, 1 / a)),
        "power": lambda a: uniform(**options) ** (1 / a),
        "log_gamma": lambda a: xp.log(gamma(a)),
        "bernoulli": lambda p: fresh_uniform() < p,
        "bits": bits,
        "rademacher": lambda: _placed(integers(0, 2, size, dtype=dtype), -1, 2),
        "maxwell": lambda scale: _placed(xp.sqrt(gamma(1.5)), 0, scale * 2**0.5),
        "generalized_normal": lambda p, loc, scale: _placed(
            xp.copysign(gamma(1 / p) ** (1 / p), fresh_uniform() - 0.5), loc, scale
        ),
        "discrete": discrete,
        "dirichlet": dirichlet,
        "multivariate_normal": multivariate_normal,
        "categorical": lambda logits, _: (logits - xp.log(noise(logits))).argmax(-1),
        "choice": choice,
    }
    if library == "NumPy" or is_legacy:
        works["cauchy"] = lambda loc, scale: _placed(generator.standard_cauchy(size), loc, scale)
    return works.get(case.name)


def _vector(generator: Foreign, library: str, inputs: Inputs) -> Foreign:
    """The library's own method for a row of vectors."""
    case, shape = inputs.case, inputs.case.shape
    rows = shape[:-1]
    if library == "CuPy":
        if case.name == "multinomial" and not hasattr(generator, "randint"):
            return partial(module("cupy").random.multinomial, size=rows)
        has_order = case.name == "permutation" and not rows
        return getattr(generator, "permutation", None) if has_order else None
    works: dict[str, Foreign] = {
        "dirichlet": partial(generator.dirichlet, size=rows),
        "multinomial": partial(generator.multinomial, size=rows),
        "multivariate_normal": partial(generator.multivariate_normal, size=rows, method="cholesky"),
        "multivariate_hypergeometric": partial(generator.multivariate_hypergeometric, size=rows),
        "permutation": generator.permutation,
    }
    if rows:
        numpy = module("numpy")
        works["permutation"] = lambda n: generator.permuted(
            numpy.broadcast_to(numpy.arange(n, dtype=inputs.dtype_name), shape), axis=-1
        )
    if rows == (1,):
        works["choice"] = lambda p: generator.choice(
            case.width, shape, False, p[0] / p[0].sum(dtype="float64")
        )
    return works.get(case.name)


def _prepare(work: Foreign, library: str, inputs: Inputs) -> Call:
    upload = module("cupy").asarray if library == "CuPy" else None
    call, dtype = inputs.bind(work, inputs.arguments(library), upload), inputs.dtype_name
    if inputs.case.is_strided:
        out, copy = inputs.view(inputs.out, library), module(library.lower()).copyto
        return lambda: copy(out, call(), "unsafe") or out
    if inputs.case.interface == "Generator" and library == "NumPy":  # The dtype is NumPy's own.
        return call
    wanted = module("numpy").dtype(dtype)
    return lambda: call().astype(wanted, copy=False)


def entries(inputs: Inputs) -> list[Entry]:
    """NumPy's on the CPU and CuPy's on a GPU. Neither has bf16."""
    case, library = inputs.case, "NumPy" if inputs.device == "cpu" else "CuPy"
    if module(library.lower()) is None or case.dtype == "bf16" or case.name == "dropout":
        return []
    if (library, case.name, case.given) == ("CuPy", "beta", "column"):
        return []  # Its kernel may fault on a misaligned address, and the process lose its GPU.
    found = []
    for engine, generator in _generators(library).items():
        if case.name == "method":
            if hasattr(generator, case.method.split()[0]):
                found.append(Entry(library, engine, partial(method_call, generator, inputs)))
            continue
        works = {
            "": _direct(generator, inputs) or _vector(generator, library, inputs),
            " composed": _composed(generator, library, inputs),
        }
        found += [
            Entry(library, engine + way, partial(_prepare, work, library, inputs))
            for way, work in works.items()
            if work
        ]
    return found

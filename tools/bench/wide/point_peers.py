"""The peers of spheres, balls, Wisharts, Latin hypercubes and Halton points."""

from functools import cache, partial

from python_peers import Foreign, module

from wide.cases import POINTS
from wide.inputs import Call, Entry, Inputs


def _with_arrays(xp: Foreign, inputs: Inputs) -> dict[str, Call]:
    """From normals over their norm, in NumPy or CuPy."""
    case, dtype = inputs.case, inputs.dtype_name
    is_round = case.name == "sphere" or (case.name == "ball" and inputs.numbers["p"] == 2)
    generator = xp.random.default_rng(42)

    def normalised() -> Foreign:
        x = generator.standard_normal(case.shape, dtype=dtype)
        sums = xp.einsum("ij,ij->i", x, x)
        if case.name == "ball":
            sums += 2 * generator.standard_exponential(len(x), dtype=dtype)
        x /= xp.sqrt(sums)[:, None]
        return x

    return {"normals": normalised} if is_round else {}


def _with_scipy(inputs: Inputs) -> dict[str, Call]:
    if (stats := module("scipy.stats")) is None:
        return {}
    case, generator = inputs.case, module("numpy").random.default_rng(42)
    rows, width = case.shape[0], case.width
    wishart: Foreign = cache(lambda: stats.wishart(inputs.numbers["df"], inputs.host("scale")))
    halton: Foreign = cache(lambda: stats.qmc.Halton(width, scramble=False))
    latin: Foreign = cache(lambda: stats.qmc.LatinHypercube(width, seed=generator))
    works: dict[str, Call] = {
        "sphere": lambda: stats.uniform_direction.rvs(width, rows, generator),
        "wishart": lambda: wishart().rvs(rows, generator).reshape(case.shape),
        "latin_hypercube": lambda: latin().random(rows),
        "halton": lambda: halton().reset().random(rows),
    }
    work: Foreign = works.get(case.engine or case.name)
    return {"SciPy": lambda: work().astype(inputs.dtype_name, copy=False)} if work else {}


def _with_torch(inputs: Inputs) -> dict[str, Call]:
    torch, case = module("torch"), inputs.case
    options = {"dtype": getattr(torch, inputs.dtype_name), "device": inputs.device}
    rows = case.shape[0]

    def normalised() -> Foreign:
        # Without its last two entries, a point on a sphere is uniform in a ball.
        x = torch.randn(rows, case.width + 2 * (case.name == "ball"), **options)
        return x[:, : case.width] / torch.linalg.vector_norm(x, dim=-1, keepdim=True)

    def latin() -> Foreign:
        strata = torch.rand(case.shape[::-1], **options).argsort(-1).T
        return torch.rand(case.shape, **options).add_(strata).div_(rows)

    @cache
    def wishart() -> Foreign:
        df, scale = (torch.tensor(x, **options) for x in (case.numbers["df"], inputs.host("scale")))
        return torch.distributions.Wishart(df, scale, validate_args=False)

    works: dict[str, dict[str, Call]] = {
        "sphere": {"normals": normalised},
        "ball": {"normals": normalised} if inputs.numbers.get("p") == 2 else {},
        "wishart": {"Wishart": lambda: wishart().rsample((rows,), max_try_correction=0)},
        "latin_hypercube": {"argsort": latin},
    }
    return works.get(case.name, {})


def _as_it_is(call: Call) -> Call:
    return call


def entries(library: str, peer: Foreign, inputs: Inputs) -> list[Entry]:
    """A library's ways to do any row. Other rows than these, and JAX's, are left to `peer`."""
    if library == "JAX" or (inputs.case.engine or inputs.case.name) not in POINTS:
        return list(peer.entries(inputs))
    if library == "PyTorch":
        works = _with_torch(inputs)
    elif (xp := module(library.lower())) is None:
        works = {}
    else:
        works = _with_arrays(xp, inputs) | (_with_scipy(inputs) if library == "NumPy" else {})
    return [Entry(library, way, partial(_as_it_is, call)) for way, call in works.items()]

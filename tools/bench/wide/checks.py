"""Whether contenders made the right values."""

import math

from python_peers import Foreign, module

from wide.inputs import Inputs

ENOUGH = 10_000
# Two samples of one law are this many standard errors apart once in 10^7 times.
CRITICAL = 2.9


def _as_tensor(result: Foreign) -> Foreign:
    torch, numpy = module("torch"), module("numpy")
    if isinstance(result, bytes):
        result = numpy.frombuffer(result, "uint8").copy()
    if torch.is_tensor(result):
        return result
    if isinstance(result, numpy.ndarray) or not hasattr(result, "__dlpack__"):
        return torch.as_tensor(numpy.asarray(result))
    return torch.from_dlpack(result)


def _host(tensor: Foreign) -> Foreign:
    return tensor.cpu().double().numpy().copy()  # The next call may write to the same memory.


def _require(holds: Foreign, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _vector_sample(tensor: Foreign, inputs: Inputs) -> Foreign:
    numpy, case = module("numpy"), inputs.case
    step = max(1, min(case.count // ENOUGH, len(tensor)))
    rows = _host(tensor[::step])
    if case.name == "dirichlet":
        _require(abs(rows.sum(-1) - 1).max() < 1e-3, "a vector does not sum to 1")
    if case.name == "multinomial":
        _require((rows.sum(-1) == inputs.numbers["n"]).all(), "the counts do not sum to n")
        # The probability of each trial's outcome shows whether the counts are in the right places.
        pvals = numpy.tile(inputs.host("pvals"), len(rows))
        return numpy.repeat(pvals, rows.ravel().astype("int64"))
    if case.name == "sphere":
        _require(abs((rows * rows).sum(-1) - 1).max() < 1e-3, "a point is off the sphere")
    if case.name == "ball":
        _require((abs(rows) ** inputs.numbers["p"]).sum(-1).max() < 1.001, "a point is outside")
    if case.name == "wishart":
        # A matrix's entries are correlated, so each gives one number.
        return numpy.einsum("kij,ji->k", rows, numpy.linalg.inv(inputs.host("scale")))
    if case.name == "multivariate_hypergeometric":
        _require((rows.sum(-1) == inputs.numbers["nsample"]).all(), "the counts miss nsample")
        return rows / inputs.host("colors")
    if case.name == "multivariate_normal":
        return (rows - inputs.host("mean")) @ inputs.whitening
    if case.name in {"categorical", "choice"}:
        picks = rows.reshape(len(rows), -1).astype("int64")
        _require(picks.min() >= 0 and picks.max() < case.width, "an index is out of range")
        _require(numpy.diff(numpy.sort(picks)).all(), "an entry is taken twice")
        ((_, weights),) = inputs.patterns.values()
        starts = numpy.arange(0, len(tensor), step)[:, None] * case.width
        return weights[(starts + picks) % len(weights)]
    return rows


def sample_of(result: Foreign, inputs: Inputs) -> Foreign:
    """Some of the values, as doubles. Raises ValueError if the result cannot be right."""
    numpy, case = module("numpy"), inputs.case
    if case.method in {"spawn", "next_key"}:
        return numpy.zeros(0)
    tensor = _as_tensor(result)
    _require(tuple(tensor.shape) == case.shape, f"the shape is {tuple(tensor.shape)}")
    if case.shape and case.name != "method":
        _require(str(tensor.dtype) == f"torch.{inputs.dtype_name}", f"it is {tensor.dtype}")
    if case.width and case.name not in {"method", "discrete"}:
        return _vector_sample(tensor, inputs).ravel()
    if case.shape:
        axis = case.shape.index(max(case.shape))
        tensor = tensor.movedim(axis, 0)[:: max(1, case.count // ENOUGH)].movedim(0, axis)
    values = _host(tensor).reshape(tensor.shape or 1)
    is_order = case.name == "permutation" or case.method.startswith(("perm", "shuffle"))
    if is_order or "distinct" in case.method:
        _require(numpy.diff(numpy.sort(values)).all(), "an entry is taken twice")
        _require(values.size < 100 or (numpy.diff(values) < 0).any(), "the entries are in order")
    return values.ravel()


def distance(ours: Foreign, theirs: Foreign, dtype: str) -> float:
    """Kolmogorov and Smirnov's, as a share of what chance and rounding allow. Above 1 is wrong."""
    numpy = module("numpy")
    if not len(ours) or not len(theirs):
        return 0
    ours, theirs = numpy.sort(ours), numpy.sort(theirs)
    rounding = {"bf16": 2**-6, "f32": 1e-6}.get(dtype, 0)

    def lead(first: Foreign, second: Foreign) -> float:
        points = first[:: max(1, len(first) // 200)]
        points = points[numpy.isfinite(points)]
        below = first.searchsorted(points, "right") / len(first)
        other = second.searchsorted(points + rounding * abs(points), "right") / len(second)
        return float((below - other).max(initial=0))

    allowed = CRITICAL * math.sqrt(1 / len(ours) + 1 / len(theirs)) + 0.01 * (dtype == "bf16")
    return max(lead(ours, theirs), lead(theirs, ours)) / allowed


def faults_of(ours: Foreign, peers: dict[str, Foreign], dtype: str) -> dict[str, str]:
    """Who is wrong: Variate if no peer agrees with it, and otherwise each peer that differs."""
    if not module("numpy").isfinite(ours).all():
        return {"Variate": "a value is not finite"}
    differing = [name for name, theirs in peers.items() if distance(ours, theirs, dtype) > 1]
    if peers and len(differing) == len(peers):
        return {"Variate": f"its quantiles differ from those of {', '.join(differing)}"}
    return dict.fromkeys(differing, "its quantiles differ from Variate's and another peer's")

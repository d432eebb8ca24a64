"""Variate's call for a row."""

import itertools
from functools import cache, partial

from python_peers import Foreign, module

from wide.case import Shape
from wide.inputs import Call, Entry, Inputs
from wide.jax_peer import jax_call
from wide.methods import dropout_call, method_call


@cache
def _keys() -> list[Foreign]:
    return [module("variate").Key(42, stream) for stream in range(64)]


def _arguments(inputs: Inputs, library: str) -> list[Foreign]:
    arguments = inputs.arguments(library)
    for place, name in enumerate(inputs.names):
        if inputs.case.given == "prepared" and name in {"cov", "scale", "weights"}:
            arguments[place] = module("variate").Array(inputs.host(name))
    return arguments


def _size(inputs: Inputs) -> Shape:
    """As in NumPy, it leaves out the axes of a sample that is a vector or a matrix."""
    axes = {"vector": 1, "matrix": 2}.get(inputs.family["sample"], 0)
    return inputs.case.shape[: len(inputs.case.shape) - axes]


def _method(inputs: Inputs) -> Call:
    case, generator = inputs.case, module("variate").Generator(42)
    if case.name == "method":
        return method_call(generator, inputs)
    is_gpu = inputs.device == "cuda"
    arguments = _arguments(inputs, "PyTorch" if is_gpu else "NumPy")
    if case.method:
        arguments = arguments[: case.method in {"standard_gamma", "standard_t"}]
    options: dict[str, Foreign] = {"size": _size(inputs)} if case.shape else {}
    if is_gpu:
        options["device"] = module("torch").device("cuda", 0)
    if case.name in {"bits", "stochastic_round"}:
        options["dtype"] = inputs.dtype_name
    return inputs.bind(partial(getattr(generator, case.method or case.name), **options), arguments)


def _function(inputs: Inputs) -> Call:
    variate, case = module("variate"), inputs.case
    options: dict[str, Foreign] = {"size": _size(inputs), "dtype": inputs.dtype_name}
    if case.has_out:
        options = {"out": inputs.view(inputs.out, case.interface)}
    elif case.interface == "PyTorch":
        torch = module("torch")
        options["device"] = torch.device("cuda:0" if inputs.device == "cuda" else "cpu")
        options["dtype"] = getattr(torch, inputs.dtype_name)
    elif case.interface == "CuPy":
        options["device"] = module("cupy").cuda.Device(0)
    if case.engine:
        options["engine"] = case.engine
    if case.layout == "sharded":
        rows, columns = case.shape
        options["shard"] = variate.Shard((2 * rows, 4 * columns), (rows, columns))
    arguments = _arguments(inputs, case.interface)
    if case.name == "choice":
        options["p"] = arguments.pop()
    function, keys = getattr(variate, case.name), itertools.cycle(_keys())
    return map(partial(function, **options), keys, *map(itertools.repeat, arguments)).__next__


def jax_work(inputs: Inputs) -> Foreign:
    """A function of a key and the parameters."""
    function = getattr(module("variate.jax"), inputs.case.name)
    return partial(function, size=inputs.case.shape, dtype=inputs.dtype_name)


def entry(inputs: Inputs) -> Entry:
    """Through the row's interface."""

    def prepare() -> Call:
        if inputs.case.name == "dropout":
            return dropout_call(module("variate.torch").dropout, inputs)
        if inputs.case.interface in {"jit", "eager"}:
            return jax_call(jax_work(inputs), "threefry2x32", inputs)
        return _method(inputs) if inputs.case.interface == "Generator" else _function(inputs)

    return Entry("Variate", "", prepare)

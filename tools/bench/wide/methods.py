"""The calls that are written alike for Variate and for a peer."""

from functools import partial

from python_peers import Foreign, module

from wide.inputs import Call, Inputs


def method_call(generator: Foreign, inputs: Inputs) -> Call:
    """A method of Variate's or NumPy's Generator that works on the host alone."""
    numpy, case = module("numpy"), inputs.case
    name, *options = case.method.split()
    method = getattr(generator, name)
    if name == "next_key":
        return partial(method)
    if name in {"bytes", "permutation", "spawn"}:
        return partial(method, case.count)
    if name == "choice":
        weights = numpy.linspace(1, 9, case.width)
        p = weights / weights.sum() if "p" in options else None
        return partial(method, case.width, case.shape or None, "distinct" not in options, p)
    items = numpy.arange(case.count).reshape(case.shape)
    if name == "permuted":
        return partial(method, items, axis=-1)
    items = items.tolist() if "list" in options else items
    return lambda: method(items) or items


def dropout_call(dropout: Foreign, inputs: Inputs) -> Call:
    """Forward and backward. The result is the gradient, which shows the mask."""
    torch, p = module("torch"), inputs.numbers["p"]
    dtype = getattr(torch, inputs.dtype_name)
    ones = torch.ones(inputs.case.shape, dtype=dtype, device=inputs.device)
    x = ones.clone().requires_grad_()
    return lambda: torch.autograd.grad(dropout(x, p), x, ones)[0]

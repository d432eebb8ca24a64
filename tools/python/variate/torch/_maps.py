"""The operator `variate::map`, which runs an elementwise function."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from .. import _dtypes, _keys, _pytorch, _sampling, _tokens
from .._element_call import Call
from .._element_tracer import COMPTIME
from . import _key_operators, _operands
from ._operands import Held, check_constant, example, fixed, row_by_row, rows_first

torch.library.define(
    "variate::map",
    "(Tensor? key, Tensor[] tensors, str token, SymInt[] recipe, SymInt[] shape, str dtypes, "
    "Device device, SymInt[] place) -> Tensor[]",
    tags=(torch.Tag.pt2_compliant_tag,),
)
_operator = torch.ops.variate.map.default


def _with_tensors(call: Call, tensors: Sequence[Any]) -> Call:
    """Puts them where the call has an Ellipsis."""
    rest = iter(tensors)
    arguments = [a._replace(value=next(rest)) if a.value is ... else a for a in call.arguments]
    return replace(call, arguments=arguments)


def _run(key: Any, tensors: Sequence[Any], token: str, *rest: Any) -> list[torch.Tensor]:
    _operands.refuse_tangents(tensors)
    recipe, shape, _, device, place = rest
    call = _with_tensors(_tokens.owner_of(token).value, tensors)
    call.key = _operands.key_from(recipe) if recipe else key
    call.size, call.device = shape, device
    call.first, call.shard = _operands.unpacked_place(place)
    results = call.map()
    return list(results) if isinstance(results, tuple) else [results]


def _outputs(key: Any, tensors: Sequence[Any], token: str, *rest: Any) -> list[torch.Tensor]:
    _, shape, dtypes, device, _ = rest
    return [torch.empty(shape, dtype=getattr(torch, x), device=device) for x in dtypes.split()]


def _mapped(info: Any, axes: Any, key: Any, tensors: Sequence[Any], token: str, *rest: Any) -> Any:
    recipe, shape, dtypes, device, place = rest
    tracer, count = _tokens.owner_of(token).value.function._tracer, info.batch_size
    if tracer.takes_index or len(place) > 2:
        outputs = row_by_row(
            lambda key, *row: _operator(key, row, token, *rest),
            count,
            [key, *tensors],
            [axes[0], *axes[1]],
        )
    else:
        if tracer.takes_key:
            key = _key_operators.for_rows(key, recipe, axes[0], count, device)
        rows = [rows_first(x, axis, len(shape)) for x, axis in zip(tensors, axes[1], strict=True)]
        outputs = _operator(key, rows, token, [], [count, *shape], dtypes, device, place)
    return outputs, [0] * len(outputs)


def _refuse(ctx: Any, *changes: Any) -> Any:
    raise ValueError("an elementwise function has no derivative; detach its inputs")


torch.library.impl("variate::map", "CompositeExplicitAutograd", _run)
torch.library.register_fake("variate::map", _outputs)
torch.library.register_vmap("variate::map", _mapped)
torch.library.register_autograd("variate::map", _refuse)


class _Transformed(torch.autograd.Function):
    """Refuses the derivatives that a transform's wrapper hides. The operator would drop them."""

    generate_vmap_rule = True
    backward = jvp = staticmethod(_refuse)

    @staticmethod
    def forward(operate: Any, key: Any, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(operate(key, tensors))

    @staticmethod
    def setup_context(ctx: Any, inputs: object, output: object) -> None:
        pass


def _like(tensor: Any) -> Any:
    """Has the shape that a tensor has now, without symbols."""
    if not isinstance(tensor, torch.Tensor):
        return tensor
    return torch.empty(example(tensor.shape), dtype=tensor.dtype, device="meta")


def _shape(call: Call, known: tuple[int, ...]) -> Sequence[Any]:
    """That shape, with the symbols of the arguments."""
    if call.outs:
        return tuple(call.outs[0].shape)
    if call.size is not None:
        return _operands.symbolic_lengths(call.size)
    shapes = [each.value.shape for each in call.arguments if each.is_array]
    keys = _keys.shape_of(call.key)
    shape = torch.broadcast_shapes(*shapes) or keys  # type: ignore[no-untyped-call]
    if example(shape) == known:
        return tuple(shape)
    fixed([*shape, *keys])
    return known


def run(call: Call) -> Any:
    if torch.compiler.is_dynamo_compiling():
        from . import _compiling

        return _compiling.outside_graph(Call.map, (call,), {})
    device = _sampling.device_for(call.device, [*call.outs, *call.arrays], call.dtype)
    if call.outs and isinstance(call.outs[0], torch.Tensor):
        if call.device is not None:
            _sampling.check_is_on(call.outs[0], call.device)
        device = call.outs[0].device
    elif call.outs or not isinstance(device, torch.device):
        return call.map()
    tensors, arguments = [], []
    for each in call.arguments:
        if isinstance(each.value, torch.Tensor) and each.role != COMPTIME:
            check_constant(each.name, each.value)
            tensors.append(each.value)
            arguments.append(each._replace(value=...))
        elif isinstance(each.value, torch.SymInt | torch.SymFloat):
            arguments.append(each._replace(value=fixed(each.value), role=_role(call, each.name)))
        else:
            arguments.append(each._replace(value=fixed(each.value)))
    for out in call.outs:
        check_constant("out", out)
    if torch._C._are_functorch_transforms_active() and call.key is not None:
        _pytorch.check_vmap(call.key, *tensors)

    probe = _with_tensors(replace(call, arguments=arguments), [_like(x) for x in tensors])
    probe.key, probe.out = _like(call.key), tuple(map(_like, call.outs)) or None
    probe.size = None if call.size is None else example(_operands.symbolic_lengths(call.size))
    outline = probe.outline()
    names = probe.dtypes(outline.traced.dtypes)
    dtype = tuple(map(_dtypes.for_pytorch, names)) if call.outs else call.dtype
    held = Held(Call(call.function, call.name, call.uses_index, None, arguments, dtype=dtype))
    key, recipe = (None, []) if call.key is None else _key_operators.operands(call.key, device)
    place = _operands.packed_place(call.first, call.shard)
    rest = held._token, recipe, _shape(call, outline.shape), " ".join(names), device, place

    def operate(key: Any, tensors: Sequence[Any]) -> Any:
        return _operator(key, tensors, *rest)

    if tensors and _operands.is_beyond_operators():
        results = _Transformed.apply(operate, key, *tensors)  # type: ignore[no-untyped-call]
    else:
        results = operate(key, tensors)
    for out, result in zip(call.outs, results, strict=False):
        out.copy_(result)
    if call.out is not None:
        return call.out
    return results[0] if len(results) == 1 else tuple(results)


def _role(call: Call, name: str) -> str:
    """A symbol was taken for a comptime value, as it is no number of Python's."""
    function: Any = call.function
    return str(function._tracer.roles[name])

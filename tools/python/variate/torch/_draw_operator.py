"""The operator `variate::sample`, and its derivatives, which are draws with the same key."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.autograd import forward_ad

from .. import _arrays, _core, _gradients, _pytorch, _tokens
from .._catalogue import FAMILIES, LAW_FAMILY, PLACES
from .._gradients import Params
from .._sampling import SAMPLE_AXES
from . import _key_operators
from ._operands import (
    Held,
    is_beyond_operators,
    key_from,
    refuse_tangents,
    row_by_row,
    rows_first,
    unpacked_place,
)

# Stands among the numbers for the next of the tensors.
TENSOR = "tensor"

# A graph names a family, since places differ between processes. A derivative has the name of its
# family, a prime and the place of the parameter.
_names = {place: name for name, place in PLACES.items()} | {LAW_FAMILY: "law"}
_families = {name: place for place, name in _names.items()}


def name_of(family: int) -> str:
    if family not in _names:
        _names[family] = name = f"{FAMILIES[family]['name']}#{Held(None)._token}"
        _families[name] = family
    return _names[family]


def _family_named(name: str) -> int:
    if name not in _families:
        parent, _, place = name.rpartition("'")
        if not parent:
            raise ValueError(
                f"this graph draws from {name.partition('#')[0]}, which another process defined; "
                "trace or export it again in this one"
            )
        _families[name] = _gradients.rule_for(_family_named(parent), int(place)).family
        _names[_families[name]] = name
    return _families[name]


def _written(value: Any) -> object:
    if isinstance(value, torch.Tensor):
        return TENSOR
    if isinstance(value, Held):
        return {"law": value._token}
    if isinstance(value, _core.Array):
        array = np.frombuffer(*value._contents()).reshape(value.shape)
        return {"dtype": array.dtype.name, "values": array.tolist()}
    return value.item() if isinstance(value, np.generic) else value


@functools.lru_cache(256)
def _read(numbers: str) -> list[Any]:
    """An Array is made once, so that it stays on its device."""

    def read(entry: dict[str, Any]) -> object:
        if "law" in entry:
            return entry
        return _core.Array(np.array(entry["values"], entry["dtype"]))

    values: list[Any] = json.loads(numbers, object_hook=read)
    return values


def _params(numbers: str, tensors: Sequence[Any]) -> Params:
    rest = iter(tensors)
    values = [next(rest) if each == TENSOR else each for each in _read(numbers)]
    return tuple(_tokens.owner_of(x["law"]).value if type(x) is dict else x for x in values)


class Plan(NamedTuple):
    """The operator's arguments after the tensors."""

    family: str
    numbers: str
    recipe: Sequence[int]
    shape: Sequence[int]
    dtype: torch.dtype
    device: torch.device
    place: Sequence[int]
    engine: str | None
    math: str
    has_log_prob: bool
    has_status: bool


torch.library.define(
    "variate::sample",
    "(Tensor? key, Tensor[] tensors, str family, str numbers, SymInt[] recipe, SymInt[] shape, "
    "ScalarType dtype, Device device, SymInt[] place, str? engine, str math, bool has_log_prob, "
    "bool has_status) -> Tensor[]",
    tags=(torch.Tag.pt2_compliant_tag,),
)
_operator = torch.ops.variate.sample.default


def _outputs(key: Any, tensors: Sequence[Any], *rest: Any) -> list[torch.Tensor]:
    """The values, and then the log probabilities and the status if they are asked for."""
    plan = Plan(*rest)
    outputs = [torch.empty(plan.shape, dtype=plan.dtype, device=plan.device)]
    if plan.has_log_prob:
        outputs.append(torch.empty(plan.shape, dtype=torch.float32, device=plan.device))
    if plan.has_status:
        outputs.append(torch.zeros(1, dtype=torch.int32, device=plan.device))
    return outputs


def _run(key: Any, tensors: Sequence[Any], *rest: Any) -> list[torch.Tensor]:
    refuse_tangents(tensors)
    plan, outputs = Plan(*rest), _outputs(key, tensors, *rest)
    family = _family_named(plan.family)
    params = _params(plan.numbers, [each.resolve_neg() for each in tensors])
    _core.fill_fresh(
        family,
        key_from(plan.recipe) if key is None else key,
        tuple(
            _arrays.detached(value) if info["needs_host"] else value
            for info, value in zip(FAMILIES[family]["parameters"], params, strict=True)
        ),
        outputs[0],
        (*unpacked_place(plan.place), plan.engine, plan.math),
        outputs[-1] if plan.has_status else None,
        outputs[1] if plan.has_log_prob else None,
    )
    return outputs


def _places(plan: Plan) -> list[int]:
    """Those of the tensors among the parameters."""
    return [place for place, each in enumerate(_read(plan.numbers)) if each == TENSOR]


def _mapped(info: Any, axes: Any, key: Any, tensors: Sequence[Any], *rest: Any) -> Any:
    plan, count = Plan(*rest), info.batch_size
    entry = FAMILIES[_family_named(plan.family)]
    params = [entry["parameters"][place] for place in _places(plan)]
    inputs = list(zip(tensors, axes[1], params, strict=True))
    is_prepared = any(k is not None and (p["needs_host"] or p["is_length"]) for _, k, p in inputs)
    if is_prepared or plan.has_status or len(plan.place) > 2:
        outputs = row_by_row(
            lambda key, *row: _operator(key, row, *plan),
            count,
            [key, *tensors],
            [axes[0], *axes[1]],
        )
    else:
        rank = len(plan.shape) - SAMPLE_AXES.get(entry["sample"], 0)
        outputs = _operator(
            _key_operators.for_rows(key, plan.recipe, axes[0], count, plan.device),
            [rows_first(tensor, axis, rank + param["rank"]) for tensor, axis, param in inputs],
            *plan._replace(recipe=[], shape=[count, *plan.shape]),
        )
    return outputs, [0] * len(outputs)


@dataclass
class Draw:
    """Samples any family with one key, shape, dtype and set of options."""

    plan: Plan

    def of(self, family: int, params: Params) -> "Draw":
        numbers = json.dumps([_written(each) for each in params])
        return replace(self, plan=self.plan._replace(family=name_of(family), numbers=numbers))

    def outputs(self, key: Any, params: Params) -> Sequence[torch.Tensor]:
        tensors = [each for each in params if isinstance(each, torch.Tensor)]
        outputs: Sequence[torch.Tensor]
        # A transform's wrapper hides whether what it wraps requires grad.
        if is_beyond_operators() and any(each.is_floating_point() for each in tensors):
            outputs = _Transformed.apply(self, key, *tensors)  # type: ignore[no-untyped-call]
        else:
            outputs = _operator(key, tensors, *self.plan)
        return outputs

    def redraw(self, key: Any, family: int, params: Params) -> torch.Tensor:
        if params and _is_batched_gradient(params[-1]):
            factor: torch.Tensor = params[-1]
            return self.redraw(key, family, (*params[:-1], 1.0)) * factor
        return self.of(family, params).outputs(key, params)[0]

    def apply_rule(self, rule: Any, key: Any, tensors: Params, number: int, change: Any) -> Any:
        """Applies `push_forward` or `pull_back` for the tensor of that number."""
        place = _places(self.plan)[number]
        _family_named(f"{self.plan.family}'{place}")
        redraw = functools.partial(self.redraw, key)
        params = _params(self.plan.numbers, tensors)
        return rule(redraw, _family_named(self.plan.family), params, place, change)

    def gradients(self, saved: Params, wanted: Sequence[bool], gradient: Any) -> list[Any]:
        """`saved` has the key and then the tensors."""
        return [
            self._gradient(saved[0], saved[1:], number, gradient)
            if is_wanted and gradient is not None
            else None
            for number, is_wanted in enumerate(wanted)
        ]

    def _gradient(self, key: Any, tensors: Params, number: int, gradient: Any) -> Any:
        tensor = tensors[number]
        try:
            found = self.apply_rule(_gradients.pull_back, key, tensors, number, gradient)
        except ValueError:
            if not _pytorch.is_making_fx_graph():
                raise
            # A compiler traces the backward pass before it is asked for. This raises as it runs.
            name = f"{self.plan.family}'{_places(self.plan)[number]}"
            missing = self.plan._replace(family=name, shape=tensor.shape, device=tensor.device)
            found = _operator(key, [gradient], *missing)[0]
        return found.sum_to_size(tensor.shape).to(tensor.dtype)


def _is_batched_gradient(value: object) -> bool:
    """`is_grads_batched` has a vmap of its own, which takes no rule of ours."""
    return isinstance(value, torch.Tensor) and torch._C._functorch.is_legacy_batchedtensor(value)


def _remember(ctx: Any, inputs: tuple[Any, ...], output: object) -> None:
    key, tensors, *rest = inputs
    ctx.draw = Draw(Plan(*rest))
    ctx.save_for_backward(key, *tensors)


def _backward(ctx: Any, gradients: Sequence[Any]) -> tuple[Any, ...]:
    found = ctx.draw.gradients(ctx.saved_tensors, ctx.needs_input_grad[1], gradients[0])
    # PyTorch takes an empty list for one of tensors, and wants a list back.
    return None, found, *([] if each == [] else None for each in ctx.draw.plan)


torch.library.impl("variate::sample", "CompositeExplicitAutograd", _run)
torch.library.register_fake("variate::sample", _outputs)
torch.library.register_vmap("variate::sample", _mapped)
torch.library.register_autograd("variate::sample", _backward, setup_context=_remember)


class _Transformed(torch.autograd.Function):
    """The derivatives for forward mode and torch.func."""

    generate_vmap_rule = True

    @staticmethod
    def forward(draw: Draw, key: Any, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(_operator(key, tensors, *draw.plan))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: object) -> None:
        ctx.draw = inputs[0]
        ctx.save_for_backward(*inputs[1:])
        ctx.save_for_forward(*inputs[1:])
        ctx.set_materialize_grads(False)

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        wanted = ctx.needs_input_grad[2:]
        return None, None, *ctx.draw.gradients(ctx.saved_tensors, wanted, gradients[0])

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> tuple[Any, ...]:
        key, *duals = ctx.saved_tensors
        draw, plan = ctx.draw, ctx.draw.plan
        # PyTorch has turned forward mode off, which would make an outer jvp's derivative zero.
        with forward_ad._set_fwd_grad_enabled(True):
            tensors = tuple(map(_primal, duals))
            total = torch.zeros(plan.shape, dtype=plan.dtype, device=plan.device)
            for number, tangent in enumerate(tangents[2:]):
                if tangent is not None:
                    term = draw.apply_rule(_gradients.push_forward, key, tensors, number, tangent)
                    total = total + term.to(plan.dtype)
        return total, *[None] * (plan.has_log_prob + plan.has_status)


def _primal(tensor: torch.Tensor) -> Any:
    """Drops the tangent of the innermost jvp only."""
    functorch: Any = torch._C._functorch
    if not functorch.is_batchedtensor(tensor):
        return forward_ad.unpack_dual(tensor).primal  # type: ignore[no-untyped-call]
    level = functorch.maybe_get_level(tensor)
    rows, axis = functorch._unwrap_batched(tensor, level)
    return functorch._add_batch_dim(_primal(rows), axis, level)

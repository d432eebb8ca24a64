"""A primitive for our custom calls, which maps and partitions them like elementwise operations.

On one device it is the plain call. On several, XLA's partitioner asks for the call that makes one
device's part. `jax.export` cannot store that question, so it gets the plain call too.
"""

import dataclasses
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, Self, TypeAlias

import jax
import jax.numpy as jnp
from jax.experimental.custom_partitioning import (
    ArrayMapping,
    SdyShardingRule,
    custom_partitioning,
)
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir
from jax.sharding import NamedSharding

Shape: TypeAlias = tuple[int, ...]
OutSharding: TypeAlias = NamedSharding | jax.sharding.PartitionSpec | None
# For each axis of an operand, the axis of the results along which it runs, if any.
Axes: TypeAlias = tuple[int | None, ...]

# JAX has no annotations for these.
Spec: Any = jax.sharding.PartitionSpec
untyped: Any = jax


class Part(NamedTuple):
    """What one device makes of the results."""

    shape: Shape
    places: Sequence[jax.Array | None]
    """How many such parts come before it, along each axis that is cut."""


class Call(Protocol):
    """What is static in a custom call. It is hashable, and its first operand is the keys."""

    @property
    def shape(self) -> Shape:
        """That of each result."""

    @property
    def dtypes(self) -> tuple[str, ...]: ...

    @property
    def free_rank(self) -> int:
        """How many of the results' leading axes may be cut."""

    def batch_ranks(self, keys_rank: int) -> list[int | None]:
        """How many leading axes of each operand follow the results'. None if none ever can."""

    def mapped(self, length: int) -> Self:
        """The same call with one more leading axis."""

    def run(self, part: Part | None, *operands: jax.Array) -> Sequence[jax.Array]: ...


def _axes(call: Call, operands: Sequence[Any]) -> list[Axes]:
    return [
        tuple(
            axis if axis < (rank or 0) and length == call.shape[axis] != 1 else None
            for axis, length in enumerate(operand.shape)
        )
        for operand, rank in zip(operands, call.batch_ranks(operands[0].ndim), strict=True)
    ]


def _names(entry: Any) -> tuple[str, ...]:
    """The mesh's axes in an entry of a PartitionSpec."""
    return entry if isinstance(entry, tuple) else (entry,) if isinstance(entry, str) else ()


def placed(function: Callable[..., Any], sharding: OutSharding) -> Callable[..., Any]:
    """The function, with its results laid out so, on a mesh with axes of any type."""
    if sharding is None:
        return function
    if not isinstance(sharding, NamedSharding | jax.sharding.PartitionSpec):
        kind = type(sharding).__name__
        raise TypeError(f"out_sharding must be a NamedSharding or a PartitionSpec, not {kind}")
    is_named = isinstance(sharding, NamedSharding)
    given: Any = sharding
    mesh, spec = (given.mesh, given.spec) if is_named else (jax.sharding.get_abstract_mesh(), given)
    if mesh.empty:
        raise ValueError("out_sharding names no mesh; use jax.set_mesh, or give a NamedSharding")
    if not mesh.explicit_axes:
        return lambda *operands: untyped.lax.with_sharding_constraint(function(*operands), sharding)

    # A concrete mesh also tells jit which devices to use.
    free = mesh.update(axis_types=(jax.sharding.AxisType.Auto,) * len(mesh.axis_names))
    inner = NamedSharding(free, spec) if isinstance(mesh, jax.sharding.Mesh) else spec
    typed = Spec(*(tuple(n for n in _names(entry) if n not in mesh.auto_axes) for entry in spec))
    return _typed(
        lambda *operands: untyped.lax.with_sharding_constraint(function(*operands), inner),
        NamedSharding(mesh, typed),
    )


def _typed(function: Callable[..., Any], sharding: Any) -> Callable[..., Any]:
    """Leaves the function to the partitioner, and gives its results' types that sharding."""
    axes = sharding.mesh.explicit_axes
    return untyped.sharding.auto_axes(function, axes=axes, out_sharding=sharding)  # type: ignore[no-any-return]


def typed_sharding(array: jax.Array) -> NamedSharding | None:
    """On explicit axes a sharding is part of a type. None if that cuts no axis."""
    sharding: NamedSharding = jax.typeof(array).sharding
    return sharding if any(map(_names, sharding.spec)) else None


def _inherited_sharding(call: Call, operands: Sequence[jax.Array]) -> NamedSharding | None:
    shardings = [typed_sharding(operand) for operand in operands]
    meshes = [each.mesh for each in shardings if each is not None]
    if not meshes:
        return None
    spec: list[tuple[str, ...]] = [()] * len(call.shape)
    for sharding, axes in zip(shardings, _axes(call, operands), strict=True):
        for entry, axis in zip(sharding.spec if sharding else (), axes, strict=False):
            if axis is not None and not spec[axis] and set(_names(entry)).isdisjoint(sum(spec, ())):
                spec[axis] = _names(entry)
    return NamedSharding(meshes[0], Spec(*spec))


def apply(call: Call, *operands: jax.Array, sharding: OutSharding = None) -> Sequence[jax.Array]:
    """The call's results."""
    bound = functools.partial(_primitive.bind, call=call)
    if sharding is None and (inherited := _inherited_sharding(call, operands)) is not None:
        return list(_typed(bound, inherited)(*operands))
    return list(placed(bound, sharding)(*operands))


def result_type(shape: Sequence[int], dtype: str, *operands: Any) -> jax.ShapeDtypeStruct:
    """Inside shard_map it varies over the mesh as its operands do, or gradients sum wrongly."""
    mesh: dict[str, object] = {}
    if varying := _varying([jax.typeof(operand) for operand in operands]):
        sharding = NamedSharding(jax.sharding.get_abstract_mesh(), Spec())
        kind = untyped.sharding.ManualAxisType(varying=varying)
        mesh = {"sharding": sharding, "manual_axis_type": kind}
    return jax.ShapeDtypeStruct(shape, jnp.dtype(dtype), **mesh)  # type: ignore[no-untyped-call]


def _varying(types: Sequence[Any]) -> frozenset[str]:
    return frozenset().union(*(each.manual_axis_type.varying for each in types))


def _abstract(*types: Any, call: Call) -> list[Any]:
    mesh = jax.sharding.get_abstract_mesh()
    sharding = NamedSharding(types[0].sharding.mesh if mesh.empty else mesh, Spec())
    kind = untyped.sharding.ManualAxisType(varying=_varying(types))
    return [
        untyped.core.ShapedArray(
            call.shape, jnp.dtype(dtype), sharding=sharding, manual_axis_type=kind
        )
        for dtype in call.dtypes
    ]


@functools.partial(jax.jit, static_argnames="call")
def _compiled(*operands: jax.Array, call: Call) -> Any:
    return _primitive.bind(*operands, call=call)


def _evaluate(*operands: jax.Array, call: Call) -> Any:
    with jax.disable_jit(False):
        return _compiled(*operands, call=call)


def _batch(operands: Sequence[Any], axes: Sequence[int | None], *, call: Call) -> Any:
    moved = {
        k: jnp.moveaxis(operands[k], axis, 0) for k, axis in enumerate(axes) if axis is not None
    }
    ranks = call.batch_ranks(operands[0].ndim - (0 in moved))
    if any(ranks[k] is None for k in moved):

        def one(row: dict[int, jax.Array]) -> Any:
            return apply(call, *(row.get(k, each) for k, each in enumerate(operands)))

        return jax.lax.map(one, moved), [0] * len(call.dtypes)
    length = len(next(iter(moved.values())))
    # Each row needs a key, since the index starts anew under each.
    if 0 not in moved:
        moved[0] = jnp.broadcast_to(operands[0], (length, *operands[0].shape))
    batched = [
        moved[k] if k in moved else each if ranks[k] is None else each[None]
        for k, each in enumerate(operands)
    ]
    return apply(call.mapped(length), *batched), [0] * len(call.dtypes)


def _partition(call: Call, mesh: Any, operands: Any, results: Any) -> Any:
    spec: list[tuple[str, ...]] = [()] * len(call.shape)
    shape = list(call.shape)
    for axis, entry in enumerate(tuple(results[0].sharding.spec)[: call.free_rank]):
        parts = math.prod(mesh.shape[name] for name in _names(entry))
        # XLA would pad an uneven part, and the padding is no valid parameter.
        if shape[axis] % parts == 0:
            spec[axis], shape[axis] = _names(entry), shape[axis] // parts

    def make_part(*parts: jax.Array) -> Any:
        # XLA asks while it compiles, and a mesh that is set then must not shard a part again.
        with untyped.sharding.use_abstract_mesh(untyped.sharding.AbstractMesh((), ())):
            places = [jax.lax.axis_index(names) if names else None for names in spec]
            return list(call.run(Part(tuple(shape), places) if any(spec) else None, *parts))

    shardings = tuple(
        NamedSharding(mesh, Spec(*(() if axis is None else spec[axis] for axis in axes)))
        for axes in _axes(call, operands)
    )
    return mesh, make_part, [NamedSharding(mesh, Spec(*spec))] * len(results), shardings


def _rule(call: Call, operands: Sequence[Any]) -> SdyShardingRule:
    """An axis that follows none of the results' has a factor of its own."""
    mapping: Any = ArrayMapping
    inputs = tuple(
        mapping(
            *(f"own{k}_{own}" if axis is None else f"out{axis}" for own, axis in enumerate(axes))
        )
        for k, axes in enumerate(_axes(call, operands))
    )
    output = mapping(*(f"out{axis}" for axis in range(len(call.shape))))
    return SdyShardingRule(inputs, (output,) * len(call.dtypes))


def _partitioned(*operands: jax.Array, call: Call) -> Any:
    wrap: Any = custom_partitioning
    whole = wrap(lambda *parts: list(call.run(None, *parts)))
    whole.def_partition(functools.partial(_partition, call), sharding_rule=_rule(call, operands))
    return whole(*operands)


def _with_devices(module: Any) -> Any:
    """The context that custom_partitioning needs, or None if the call stays whole.

    JAX leaves the devices out unless it sees its own primitive. Only their number matters.
    """
    context = module.axis_context
    if not isinstance(context, mlir.ShardingContext) or module.lowering_parameters.for_export:
        return None
    count = context.num_devices
    if count == 1 or not getattr(jax.config, "jax_use_shardy_partitioner", True):
        return None
    devices = context.device_assignment or tuple(jax.devices(module.platforms[0])[:count])
    if len(devices) != count:
        return None
    mesh = _mesh_for(count, context.abstract_mesh)
    context = dataclasses.replace(context, device_assignment=devices, abstract_mesh=mesh)
    return module.replace(axis_context=context)


def _mesh_for(count: int, given: Any) -> Any:
    """A mesh on which the program's shardings can be written, even those of several meshes."""
    sizes: list[int] = []
    for factor in range(2, count + 1):
        while count % (math.prod(sizes) * factor) == 0:
            sizes.append(factor)
    if given is not None and len(set(sizes)) > 1:
        return given
    return untyped.sharding.AbstractMesh(tuple(sizes), tuple(f"axis{k}" for k in range(len(sizes))))


def _lower(context: Any, *values: Any, call: Call) -> Any:
    module = _with_devices(context.module_context) if math.prod(call.shape) > 1 else None
    if module is None:
        return mlir.lower_fun(functools.partial(call.run, None))(context, *values)
    return mlir.lower_fun(_partitioned)(context.replace(module_context=module), *values, call=call)


_primitive: Any = Primitive("variate")
_primitive.multiple_results = True
_primitive.def_abstract_eval(_abstract)
_primitive.def_impl(_evaluate)
batching.primitive_batchers[_primitive] = _batch
mlir.register_lowering(_primitive, _lower)

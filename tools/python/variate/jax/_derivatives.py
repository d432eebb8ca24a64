"""Gives a draw its forward derivative, from which JAX makes the reverse one."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
from jax.custom_derivatives import SymbolicZero

from .._gradients import Params, push_forward

# Makes the draw's shape from a family, its parameters, the keys and `first`.
Fill: TypeAlias = Callable[[int, Params, jax.Array, Any], Any]

# JAX has no annotations for this.
checkpoint: Any = jax.checkpoint  # type: ignore[attr-defined, unused-ignore]


def differentiable(fill: Fill, family: int, params: Params, keys: jax.Array, first: Any) -> Any:
    given = (*params, keys, first)
    places = [k for k, each in enumerate(given) if isinstance(each, jax.core.Tracer)]

    def arguments(traced: Params) -> tuple[Params, jax.Array, Any]:
        # Outside jit, a traced value may come back as a Python number.
        now = dict(zip(places, map(jnp.asarray, traced), strict=True))
        *values, keys, first = (now.get(k, each) for k, each in enumerate(given))
        return tuple(values), keys, first

    @jax.custom_jvp
    def draw(*traced: jax.Array) -> Any:
        return fill(family, *arguments(traced))

    def with_tangent(traced: Params, tangents: Params) -> tuple[Any, jax.Array]:
        result = draw(*traced)
        moving = {
            place: tangent
            for place, tangent in zip(places, tangents, strict=True)
            if not isinstance(tangent, SymbolicZero) and tangent.dtype != jax.dtypes.float0
        }

        # Without the checkpoint, a backward pass would store the derivatives.
        def total(traced: Params, moving: dict[int, jax.Array]) -> Any:
            values, keys, first = arguments(traced)
            redraw = functools.partial(differentiable, fill, keys=keys, first=first)
            # The backward pass sums wherever this broadcasts, which 16 bits would spoil.
            wide = jnp.promote_types(result.dtype, jnp.float32)
            terms = [
                push_forward(redraw, family, values, place, tangent.astype(wide))
                for place, tangent in moving.items()
            ]
            moved = jnp.ones_like(result, wide) * functools.reduce(jnp.add, terms)
            return moved.astype(result.dtype)

        return result, checkpoint(total)(traced, moving) if moving else jnp.zeros_like(result)

    draw.defjvp(with_tangent, symbolic_zeros=True)
    return draw(*(given[place] for place in places))

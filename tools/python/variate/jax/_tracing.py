"""Tells an eager call from one inside jit, vmap, grad or shard_map."""

from jax.extend.core import find_top_trace


def is_eager() -> bool:
    # JAX does not export the class.
    return type(find_top_trace(())).__name__ == "EvalTrace"  # type: ignore[no-untyped-call]

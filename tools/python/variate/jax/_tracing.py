"""Tells an eager call from one inside jit, vmap, grad or shard_map."""

from jax.extend.core import find_top_trace, take_current_trace

# Inside this block no transform is active, even if the module is imported under one.
with take_current_trace():
    _EAGER = find_top_trace(())  # type: ignore[no-untyped-call]


def is_eager() -> bool:
    return find_top_trace(()) is _EAGER  # type: ignore[no-untyped-call]

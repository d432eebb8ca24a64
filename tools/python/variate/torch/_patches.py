"""Wraps the few functions of PyTorch that bear on `seeded` and are not operators."""

import functools
from typing import Any

import torch

from .._imports import when_imported
from .._keys import Key
from . import _blocks
from ._blocks import Block

# The attribute of a saved state. It holds plain integers, so that torch.load reads it.
POSITION = "_variate_position"


def _restore(position: tuple[int, int, int] | None) -> None:
    block = _blocks.current()
    if not _blocks.is_in_backward():
        if block is not None and position is not None and block.key == Key(*position[:2]):
            block.count = position[2]
        return
    # In a backward pass this starts or ends the replay of a checkpoint, whose block may be closed.
    if position is None:
        _blocks.switch_to(None)
        return
    original = block and (block.interrupted or block)
    if block is not original and original is not None and original.position() == position:
        _blocks.switch_to(original)
    else:
        _blocks.switch_to(Block(Key(*position[:2]), position[2], original))


def _wrap_rng_state() -> None:
    """Every implementation of checkpointing saves and restores the state through these two."""
    get_state, set_state = torch.get_rng_state, torch.set_rng_state

    @functools.wraps(get_state)
    def get_rng_state() -> torch.Tensor:
        state = get_state()
        if (block := _blocks.current()) is not None:
            setattr(state, POSITION, block.position())
        return state

    @functools.wraps(set_state)
    def set_rng_state(new_state: torch.Tensor) -> None:
        set_state(new_state)
        _restore(getattr(new_state, POSITION, None))

    torch.get_rng_state = torch.random.get_rng_state = get_rng_state
    torch.set_rng_state = torch.random.set_rng_state = set_rng_state


def _wrap_factories(distributed: Any) -> None:
    """DTensor's `rand` and `randn` would show the operator only this rank's shape."""
    make = distributed._api._dtensor_init_helper

    @functools.wraps(make)
    def make_whole(factory: Any, *args: Any, **kwargs: Any) -> Any:
        if _blocks.current() is None or factory not in (torch.rand, torch.randn):
            return make(factory, *args, **kwargs)
        tensor = make(torch.empty, *args, **kwargs)
        with torch.no_grad():
            return tensor.uniform_() if factory is torch.rand else tensor.normal_()

    distributed._api._dtensor_init_helper = make_whole


def install() -> None:
    _wrap_rng_state()
    when_imported("torch.distributed.tensor", _wrap_factories)

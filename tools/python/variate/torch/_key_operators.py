"""The operator that makes key tensors, and the functions of keys where PyTorch must see them."""

from collections.abc import Sequence
from typing import Any

import torch

from .. import _core, _keys
from .._keys import Key
from ._keys import key_tensor
from ._operands import fixed, key_from, recipe_of, rows_first


@torch.library.custom_op("variate::keys", mutates_args=())
def _make(
    key: torch.Tensor | None,
    recipe: Sequence[int],
    positions: torch.Tensor | None,
    device: torch.device,
) -> torch.Tensor:
    """The keys in a new tensor, with the positions folded in if there are any."""
    if positions is not None:
        folded = _outline(key, recipe, positions, device)
        _core.fold_keys(key_from(recipe) if key is None else key, positions, folded)
        return folded
    if key is None:
        return key_tensor(key_from(recipe), device)
    return key.clone(memory_format=torch.contiguous_format)


def _outline(key: Any, recipe: Sequence[int], positions: Any, device: torch.device) -> torch.Tensor:
    if positions is None and key is not None:
        return torch.empty_like(key, memory_format=torch.contiguous_format)
    shape = () if positions is None else positions.shape
    return torch.empty((*shape, 2), dtype=torch.int64, device=device)


def _mapped(
    info: Any, axes: Any, key: Any, recipe: Sequence[int], positions: Any, device: torch.device
) -> tuple[torch.Tensor, int]:
    if key is not None:
        key = for_rows(key, recipe, axes[0], info.batch_size, device)
    if positions is not None:
        positions = _with_rows(positions, axes[2], info.batch_size)
    return _make(key, recipe, positions, device), 0


_make.register_fake(_outline)
_make.register_vmap(_mapped)


def _with_rows(tensor: torch.Tensor, axis: int | None, count: int) -> torch.Tensor:
    rows = tensor.expand(count, *tensor.shape) if axis is None else rows_first(tensor, axis, 0)
    return rows.contiguous()


def for_rows(
    key: Any, recipe: Sequence[int], axis: int | None, count: int, device: torch.device
) -> torch.Tensor:
    """A key for each row of a vmap. Rows that share one get what a call of their own would."""
    return _with_rows(_make(None, recipe, None, device) if key is None else key, axis, count)


def operands(keys: Any, device: torch.device) -> tuple[torch.Tensor | None, list[int]]:
    """A tensor, or else the recipe of a key on the host."""
    if isinstance(keys, Key):
        return None, recipe_of(keys)
    if isinstance(keys, torch.Tensor):
        return keys, []
    if isinstance(keys, list | tuple) and all(isinstance(each, Key) for each in keys):
        return torch.stack([_make(None, recipe_of(each), None, device) for each in keys]), []
    if not hasattr(keys, "__dlpack__"):
        raise TypeError(
            "key must be a variate.Key, a list of them or an array of their words, not "
            + type(keys).__name__
        )
    return torch.tensor(keys, device=device), []


def snapshot(key: torch.Tensor) -> torch.Tensor:
    """A copy for the backward pass, as the key may advance first. A compiler would drop a clone."""
    copy: torch.Tensor = _make(key, [], None, key.device)
    return copy


def _signed(word: Any) -> Any:
    return word if isinstance(word, torch.SymInt) or word < 2**63 else word - 2**64


def _position(data: Any) -> Any:
    return _signed(data if isinstance(data, torch.SymInt) else _keys.data_word(data, "a position"))


def fold_in(keys: Any, positions: Any, out: Any) -> Any:
    device = next(x.device for x in (positions, out, keys) if isinstance(x, torch.Tensor))
    if isinstance(positions, int | str | torch.SymInt):
        shape = _keys.shape_of(keys)
        positions = torch.full(shape, _position(positions), dtype=torch.int64, device=device)
    elif not isinstance(positions, torch.Tensor):
        words = [_position(fixed(each)) for each in positions]
        positions = torch.tensor(words, dtype=torch.int64, device=device)
    folded = _make(*operands(keys, device), positions, device)
    return folded if out is None else out.copy_(folded)


def advance(keys: torch.Tensor, streams: Any) -> None:
    if keys.shape[-1:] != (2,) or keys.dtype not in (torch.int64, torch.uint64):
        raise ValueError("keys must be 64-bit integers with a last axis of 2; use key_tensor")
    words = keys if keys.dtype is torch.int64 else keys.view(torch.int64)
    words[..., 1].add_(_signed(_keys.word(streams, "streams")))

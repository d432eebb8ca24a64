"""Turns the arguments of a call into those that an operator can take, and back."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch.autograd import forward_ad

from .. import _core, _pytorch, _sampling, _tokens
from .._keys import Key, word
from .._sampling import Shard

# An operator's integers are signed, so a word reaches it as two halves.
HALF = 2**32
FOLD, SPLIT = 0, 1


def halves(number: Any) -> list[Any]:
    return [number // HALF, number % HALF]


def joined(pair: Sequence[int]) -> int:
    return pair[0] * HALF + pair[1]


class Recipe(NamedTuple):
    """The halves of a seed and a stream, and then each step's kind and the halves of its number."""

    words: list[Any]


class DerivedKey(Key):
    """A key inside a compiled function. Its numbers may be symbols, so the operator derives it."""

    recipe: Recipe
    # Dynamo would build a frozen dataclass from its fields.
    __dataclass_params__ = None

    def __init__(self, recipe: Recipe) -> None:
        object.__setattr__(self, "recipe", recipe)

    @property
    def seed(self) -> int:
        return key_from(self.recipe.words).seed

    @property
    def stream(self) -> int:
        return key_from(self.recipe.words).stream

    def __eq__(self, other: object) -> bool:
        return key_from(self.recipe.words) == other

    def __hash__(self) -> int:
        return hash(key_from(self.recipe.words))


def recipe_of(key: Key) -> list[Any]:
    if isinstance(key, DerivedKey):
        return key.recipe.words
    return [*halves(key.seed), *halves(key.stream)]


def key_from(recipe: Sequence[int]) -> Key:
    seed, stream = joined(recipe[:2]), joined(recipe[2:4])
    for start in range(4, len(recipe), 3):
        number = joined(recipe[start + 1 : start + 3])
        if recipe[start] == FOLD:
            seed, stream = _core.fold_in(seed, stream, number)
        else:
            seed, stream = _core.split(seed, stream, number + 1)[number]
    return Key(seed, stream)


def symbolic_word(number: Any, name: str) -> Any:
    return number if isinstance(number, torch.SymInt) else word(number, name)


def symbolic_lengths(size: Any) -> tuple[Any, ...]:
    if isinstance(size, tuple | list):
        return tuple(symbolic_word(each, "size") for each in size)
    return (size,) if isinstance(size, torch.SymInt) else _sampling.lengths(size)


def example(lengths: Sequence[Any]) -> tuple[int, ...]:
    """The lengths that symbols have now. Reading them does not tie the graph to them."""
    hints = [each.node.hint if isinstance(each, torch.SymInt) else each for each in lengths]
    return tuple(1 if each is None else int(each) for each in hints)


def fixed(value: Any) -> Any:
    """Ties the graph to the number that a symbol has now."""
    if isinstance(value, torch.SymInt | torch.SymFloat):
        return int(value) if isinstance(value, torch.SymInt) else float(value)
    return type(value)(map(fixed, value)) if type(value) in (list, tuple) else value


def packed_place(first: Any, shard: Any) -> list[Any]:
    """The halves of `first`, and then a shard's shape and its origin."""
    whole, origin = ((), ()) if shard is None else map(symbolic_lengths, shard)
    if len(whole) != len(origin):
        raise ValueError("a shard's shape and origin differ in length; give each axis in both")
    return [*halves(symbolic_word(first, "first")), *whole, *origin]


def unpacked_place(place: Sequence[int]) -> tuple[int, Shard | None]:
    middle = len(place) // 2 + 1
    return joined(place[:2]), Shard(place[2:middle], place[middle:]) if place[2:] else None


class Held:
    """Gives any object a token. One that goes into a graph is kept for good."""

    _token: str

    def __init__(self, value: Any) -> None:
        self.value = value
        _tokens.give(self)
        if _pytorch.is_making_fx_graph():
            _kept.append(self)


_kept: list[Held] = []


def is_beyond_operators() -> bool:
    """Whether forward mode or torch.func.grad is on. An operator's own formula serves neither."""
    functorch = torch._C._functorch
    kinds = [each.key() for each in functorch.get_interpreter_stack() or ()]
    return forward_ad._current_level >= 0 or functorch.TransformType.Grad in kinds


def check_constant(name: str, value: object) -> None:
    """Raises where autograd would lose a derivative."""
    if _pytorch.has_derivative([value]):
        has = "has a tangent" if _pytorch.has_tangent(value) else "requires grad"
        raise ValueError(f"{name} {has}, and autograd cannot follow this call; detach it")


def refuse_tangents(tensors: Sequence[torch.Tensor]) -> None:
    """An operator that a recorded graph calls in forward mode would silently drop them."""
    if forward_ad._current_level >= 0 and forward_ad._is_fwd_grad_enabled() and tensors:
        raise ValueError(
            "a recorded graph has no forward derivative through Variate; use reverse mode, or call "
            "the function that it was recorded from"
        )


def rows_first(tensor: torch.Tensor, axis: int | None, rank: int) -> torch.Tensor:
    """Lines a tensor of a vmap up with results whose rows have that rank."""
    if axis is None:
        return tensor
    return tensor.movedim(axis, 0)[:, *[None] * (rank + 1 - tensor.ndim)]


def row_by_row(
    run: Callable[..., Sequence[torch.Tensor]],
    count: int,
    tensors: Sequence[Any],
    axes: Sequence[int | None],
) -> list[torch.Tensor]:
    """Serves a vmap that one kernel cannot."""
    pairs = list(zip(tensors, axes, strict=True))
    rows = [run(*(x if k is None else x.select(k, row) for x, k in pairs)) for row in range(count)]
    return [torch.stack(each) for each in zip(*rows, strict=True)]

"""Lets the compiled module serve the usual calls of a function, without running any Python."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import TypeVar, cast

from . import _core, _pytorch, _tokens
from ._catalogue import PLACES

Function = TypeVar("Function", bound=Callable[..., object])


def _bind(self: Callable[..., object], instance: object, owner: object = None) -> object:
    """What torch.compile reads in place of the binding of a method, which it would skip."""
    return self if instance is None else functools.partial(self, instance)


_core.show_shortcuts_as(_pytorch.visible_call, _bind)


def shortcut_to(distribution: str) -> Callable[[Function], Function]:
    """For a function or a method that only samples it, and names its arguments as usual."""
    return shortcut_to_family(PLACES[distribution])


def shortcut_to_family(family: int) -> Callable[[Function], Function]:
    def wrap(function: Function) -> Function:
        slots = [
            (sys.intern(each.name), each.default is each.empty, each.kind is not each.KEYWORD_ONLY)
            for each in inspect.signature(function).parameters.values()
        ]
        shortcut = _core.shortcut(function, family, slots)
        _tokens.give(shortcut)
        return cast(Function, functools.update_wrapper(shortcut, function))

    return wrap

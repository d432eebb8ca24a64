"""Strings that stand for Python objects in PyTorch's graphs, which can hold no object."""

import itertools
import os
import weakref
from typing import Any

# A graph from another process must not find an object of this one.
_process = os.urandom(6).hex()
_numbers = itertools.count()
_owners: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()


def give(owner: Any) -> None:
    """Sets its attribute `_token`, which finds it for as long as it lives."""
    owner._token = token = f"{_process}.{next(_numbers)}"
    _owners[token] = owner


def owner_of(token: str) -> Any:
    owner = _owners.get(token)
    if owner is None:
        raise ValueError(
            "this graph calls a law, a distribution or an elementwise function that another "
            "process defined; trace or export it again in this one"
        )
    return owner

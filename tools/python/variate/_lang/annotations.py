"""The annotations of a traced function's parameters."""

import inspect
import typing
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from .arrays import In as In
from .arrays import InOut as InOut
from .arrays import Out as Out

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    _T = TypeVar("_T", default=Any)
    Comptime: TypeAlias = Annotated[_T, "comptime"]
else:

    class Comptime:
        """A value that is known while tracing. Each new one traces the function again."""

        def __class_getitem__(cls, _type: object) -> type:
            return cls


def annotations_of(function: Callable[..., object]) -> dict[str, Any]:
    """Those of its parameters, with strings evaluated."""
    plain = inspect.unwrap(function)
    scope = getattr(plain, "__globals__", {})
    # A postponed annotation may use a name from the function that is applying the decorator.
    nearby: dict[str, Any] = {}
    frame = inspect.currentframe()
    while frame is not None and not nearby:
        nearby = dict(frame.f_locals) if frame.f_globals is scope else {}
        frame = frame.f_back
    found = {}
    for name, parameter in inspect.signature(function).parameters.items():
        annotation = parameter.annotation
        try:
            while isinstance(annotation, str):
                annotation = eval(annotation, scope, nearby)
        except NameError as problem:
            raise TypeError(
                f"the annotation of {name} is needed at run time, but {problem}; import it"
            ) from None
        if typing.get_origin(annotation) is Annotated:
            marks = [mark for mark in annotation.__metadata__ if mark is Comptime]
            annotation = marks[0] if marks else annotation
        if annotation is not parameter.empty:
            found[name] = annotation
    return found

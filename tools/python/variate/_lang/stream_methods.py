"""A RandomStream's method for each scalar distribution. The build writes the stub."""

from typing import Any

from .._catalogue import FAMILIES, PLACES


class CatalogueDraws:
    __slots__ = ()


def _method(name: str, summary: str) -> object:
    def method(self: Any, *args: object, **named: object) -> object:
        return self.draw(name, *args, **named)

    method.__name__ = name
    method.__doc__ = f"Draws one value: {summary}."
    return method


for _name, _place in PLACES.items():
    if FAMILIES[_place]["sample"] == "scalar":
        setattr(CatalogueDraws, _name, _method(_name, FAMILIES[_place]["summary"]))

"""Writes a Python function for each entry of the catalogue, and the stubs that describe them.

The functions are compiled as the package is imported, as those of a dataclass are. So a new
distribution needs no Python, and a call costs no more than one to a function written by hand.
"""

import linecache
import textwrap
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from ._arrays import Device, Parameter, Tensor
from ._catalogue import FAMILIES
from ._dtypes import DType
from ._keys import Keys
from ._sampling import Shard, Size

if TYPE_CHECKING:
    from ._core import _Family, _Param

# What the annotations refer to.
TYPES = {
    "Any": Any,
    "Device": Device,
    "DType": DType,
    "Keys": Keys,
    "Literal": Literal,
    "Parameter": Parameter,
    "Shard": Shard,
    "Size": Size,
    "Tensor": Tensor,
}


@dataclass(frozen=True)
class Argument:
    name: str
    type: str
    default: str | None = None
    meaning: str = ""

    def __str__(self) -> str:
        annotated = f"{self.name}: {self.type}" if self.type else self.name
        return annotated if self.default is None else f"{annotated} = {self.default}"


@dataclass(frozen=True)
class Form:
    """How one front end offers the catalogue."""

    first: Argument
    keywords: tuple[Argument, ...]
    result_type: str
    # In terms of {family}, {params} and {options}.
    body: str


SIZE = Argument("size", "Size | None", "None", "The shape, or else that of the parameters.")
DTYPE = Argument("dtype", "DType | None", "None", "By default float32, or int32 for counts.")
DEVICE = Argument(
    "device",
    "Device | None",
    "None",
    "A torch.device or a cupy.cuda.Device, for a tensor there; or the name of a device that is to "
    "compute a NumPy array.",
)
OUT = Argument("out", "Tensor | None", "None", "Filled in place, on its device and stream.")
OPTIONS = (
    Argument("first", "int", "0", "How many elements of a longer run come before these."),
    Argument("shard", "Shard | None", "None", "Where the output lies in a larger array."),
    Argument("engine", "str | None", "None", "One of variate.engines(). Sobol points are rows."),
    Argument("math", 'Literal["exact", "fast"]', '"exact"', "Fast gives up equal last bits."),
)
PACKED_OPTIONS = f"({', '.join(option.name for option in OPTIONS)})"
KEY_MEANING = "One key, or one for each row of the output."

FUNCTIONS = Form(
    first=Argument("key", "Keys", meaning=KEY_MEANING),
    keywords=(
        DTYPE,
        DEVICE,
        OUT,
        *OPTIONS,
        Argument("status", "Tensor | None", "None", "An int32 that notes bad tensor parameters."),
    ),
    result_type="Any",
    # The shortest way is spelt out, as even one more call would show in a small fill.
    body="""
    if out is not None and size is None and dtype is None and device is None:
        return fill({family}, key, {params}, out, {options}, status)
    return sample({family}, key, {params}, size, dtype, device, out, {options}, status)
""",
)
METHODS = Form(
    first=Argument("self", ""),
    keywords=(
        Argument("dtype", "DType | None", "None", "By default float64, or int64 for counts."),
        DEVICE,
        OUT,
    ),
    result_type="Any",
    body="return self._draw({family}, {params}, size, dtype, device, out)",
)
JAX_FUNCTIONS = Form(
    first=Argument("key", "AnyKey", meaning=KEY_MEANING),
    keywords=(
        DTYPE,
        *OPTIONS,
        Argument(
            "markers", "bool", "False", "A bad element of an array gives a marker, and no error."
        ),
    ),
    result_type="Array",
    body="return sample({family}, key, {params}, size, dtype, {options}, markers)",
)


def _choice(param: "_Param") -> Argument:
    choices, default = param["choices"], param["default"]
    meaning = _sentence(param["meaning"])
    if choices == ["false", "true"]:
        return Argument(param["name"], "bool", str(bool(default)), meaning)
    literal = "Literal[" + ", ".join(f'"{choice}"' for choice in choices) + "]"
    if default is None:
        return Argument(param["name"], f"{literal} | None", "None", meaning)
    return Argument(param["name"], literal, f'"{choices[int(default)]}"', meaning)


def _numbers(family: "_Family") -> list[Argument]:
    arguments: list[Argument] = []
    for param in family["params"]:
        if param["choices"]:
            continue
        name, default = param["name"], param["default"]
        meaning = _sentence(f"{param['meaning']}. It must be {param['range']}")
        if default is not None:
            number = int(default) if default.is_integer() else default
            arguments.append(Argument(name, "Parameter", repr(number), meaning))
        elif arguments and arguments[-1].default is not None:
            # Python wants a default here. The library refuses it.
            arguments.append(Argument(name, "Parameter | None", "None", f"Required. {meaning}"))
        else:
            arguments.append(Argument(name, "Parameter", None, meaning))
    return arguments


def _arguments(family: "_Family", form: Form) -> list[Argument]:
    choices = [_choice(param) for param in family["params"] if param["choices"]]
    usual, star = [*_numbers(family), SIZE], Argument("*", "")
    # NumPy's and JAX's `choice` have the population where this one would have the weights.
    usual = [star, *usual] if family["name"] == "choice" else [*usual, star]
    return [form.first, *usual, *choices, *form.keywords]


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].removesuffix(".") + "."


def _headline(family: "_Family") -> str:
    return _sentence(family["summary"].partition(";")[0])


def _docstring(family: "_Family", arguments: list[Argument]) -> str:
    facts = f"Support: {family['support']}. Method: {family['method']}."
    if family["limits"]:
        facts += " " + _sentence(family["limits"])
    lines = [_sentence(family["summary"]), "", textwrap.fill(facts, 88), "", "Parameters", "-" * 10]
    for argument in arguments:
        if argument.meaning:
            lines += [argument.name, textwrap.indent(textwrap.fill(argument.meaning, 84), "    ")]
    return "\n".join(lines)


def _heading(family: "_Family", form: Form) -> str:
    lines = "".join(f"    {argument},\n" for argument in _arguments(family, form))
    return f"def {family['name']}(\n{lines}) -> {form.result_type}:"


def define(form: Form, module: str, names: dict[str, object]) -> dict[str, Any]:
    """The functions by name. `names` holds what the form's body and its own types refer to."""
    source = "from __future__ import annotations\n"
    for place, family in enumerate(FAMILIES):
        params = "(" + "".join(f"{param['name']}, " for param in family["params"]) + ")"
        body = form.body.format(family=place, params=params, options=PACKED_OPTIONS)
        source += f"{_heading(family, form)} {body}\n"
    file_name = f"<{module}: {form.first.name}>"
    linecache.cache[file_name] = (len(source), None, source.splitlines(keepends=True), file_name)
    scope: dict[str, Any] = {"__name__": module, **TYPES, **names}
    exec(compile(source, file_name, "exec"), scope)
    for family in FAMILIES:
        scope[family["name"]].__doc__ = _docstring(family, _arguments(family, form))
    return {family["name"]: scope[family["name"]] for family in FAMILIES}


def stubs(form: Form) -> str:
    return "".join(
        f'{_heading(family, form)}\n    """{_headline(family)}"""\n\n' for family in FAMILIES
    )

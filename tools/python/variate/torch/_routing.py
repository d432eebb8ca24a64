"""Gives each random operator a kernel under the dispatch key that a `seeded` block turns on.

Other operators fall through that key inside the dispatcher, so they pay nothing.
"""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch._guards import CompileContext

from .._pytorch import is_making_fx_graph
from ._blocks import DISPATCH_KEY, KEY_NAME, never_compiled
from ._layers import LAYERS
from ._plain import is_dtensor
from ._random_operators import DRAWS

_C: Any = torch._C
Kernel = Callable[..., Any]

LIBRARIES: list[torch.library.Library] = []
ONLY_OURS = _C.DispatchKeySet(DISPATCH_KEY)
IMPLICIT = _C.DispatchKey.CompositeImplicitAutograd
COMPOSITES = (
    IMPLICIT,
    _C.DispatchKey.CompositeExplicitAutograd,
    _C.DispatchKey.CompositeExplicitAutogradNonFunctional,
)
# These have the tag of a random operator, as do some backward passes, and draw nothing.
NOT_RANDOM = ("_fused_sdp_choice", "_nested_tensor_softmax_with_shape")
# An operator draws nothing if it has one of these arguments, and that is 0 or False.
SWITCHES = ("dropout", "dropout_p", "train", "training")


def random_operators() -> Iterator[Any]:
    for full_name in _C._dispatch_get_all_op_names():
        name, _, overload = full_name.partition(".")
        found = name.startswith("aten::") and _C._get_operation_overload(name, overload)
        if found and torch.Tag.nondeterministic_seeded in found[2]:
            name = name.removeprefix("aten::")
            if name not in NOT_RANDOM and not name.endswith("_backward"):
                yield getattr(getattr(torch.ops.aten, name), overload or "default")


def _switches(operator: Any) -> list[tuple[int, str, object]]:
    """The place, name and default of each."""
    names = (*SWITCHES, "p") if operator.__name__.startswith("dropout") else SWITCHES
    return [
        (place, each.name, each.default_value)
        for place, each in enumerate(operator._schema.arguments)
        if each.name in names
    ]


def _decomposed(operator: Any, composite: object) -> Kernel:
    """PyTorch's own definition in terms of other operators, which come back here."""

    def run(*args: Any, **kwargs: Any) -> Any:
        if not operator._schema.is_mutable and args and is_dtensor(args[0]):
            from ._shards import reduced

            args = (reduced(args[0]), *args[1:])
        return operator._op_dk(composite, *args, **kwargs)

    return run


def _refusal(operator: Any, what: str = "") -> Kernel:
    def refuse(*_: Any, **__: Any) -> Any:
        raise NotImplementedError(
            f"variate.torch.seeded cannot serve {operator}{what}; call it outside the block, or "
            "use dropout, scaled_dot_product_attention or an RNN module on dense tensors"
        )

    return refuse


def _server(operator: Any) -> Kernel:
    name = operator.name().removeprefix("aten::")
    if served := DRAWS.get(name) or LAYERS.get(name):
        return served
    is_fused = any(switch.startswith("dropout") for _, switch, _ in _switches(operator))
    for composite in (IMPLICIT,) if is_fused else COMPOSITES:
        if operator.has_kernel_for_dispatch_key(composite):
            return _decomposed(operator, composite)
    return _refusal(operator, ", which draws inside its own kernel")


def _is_compilers_own(operator: Any) -> bool:
    """Whether the compiler is calling for its own ends. It raises if a program is being traced."""
    is_compiling = CompileContext.try_get() is not None
    if is_compiling:
        dynamo = sys.modules.get("torch._dynamo.utils")
        if dynamo is None or dynamo.get_current_node() is None:
            return True
    if is_compiling or _C._is_tracing() or is_making_fx_graph():
        # Dynamo answers this error by breaking its graph, and then the operator runs eagerly.
        raise NotImplementedError(
            f"a graph cannot hold {operator} inside variate.torch.seeded; trace outside the block, "
            "or use torch.compile without fullgraph"
        )
    return False


def _kernel(operator: Any) -> Kernel:
    serve, switches = _server(operator), _switches(operator)
    is_layer = operator.name().removeprefix("aten::") in LAYERS
    refuse_nested = _refusal(operator, " on a nested tensor")

    @never_compiled
    def kernel(keys: Any, /, *args: Any, **kwargs: Any) -> Any:
        is_off = False
        for place, name, default in switches:
            is_off |= (args[place] if place < len(args) else kwargs.get(name, default)) == 0
        if is_off or _is_compilers_own(operator):
            with _C._ExcludeDispatchKeyGuard(ONLY_OURS):
                return operator.redispatch(keys - ONLY_OURS, *args, **kwargs)
        if not is_layer and _C._are_functorch_transforms_active():
            # The transforms unwrap the arguments, and call again.
            return operator.redispatch(keys - ONLY_OURS, *args, **kwargs)
        if args and getattr(args[0], "is_nested", False):
            refuse_nested()
        return serve(*args, **kwargs)

    return kernel


def install() -> None:
    library: Any = torch.library
    others, aten = library.Library("_", "IMPL"), library.Library("aten", "IMPL")
    others.fallback(library.fallthrough_kernel, KEY_NAME)
    for operator in random_operators():
        aten.impl(operator, _kernel(operator), KEY_NAME, with_keyset=True)
    LIBRARIES.extend([others, aten])

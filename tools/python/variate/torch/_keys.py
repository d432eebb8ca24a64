"""Keys as tensors."""

from collections.abc import Sequence

import torch
from torch._functorch import config
from torch.utils.checkpoint import CheckpointPolicy

from .._keys import Key, key_array


def key_tensor(keys: Key | Sequence[Key], device: torch.types.Device = None) -> torch.Tensor:
    """A key that lives on a device, or one for each row. `variate.advance` moves it on there."""
    return torch.tensor(key_array(keys).view("int64"), device=device)


def fresh_key(device: torch.device) -> torch.Tensor:
    """Draws a key from PyTorch's generator."""
    key = torch.randint(2**62, (2,), device=device)
    return torch.ops.variate.saved_key(key) if torch.compiler.is_compiling() else key


def _saved_key(key: torch.Tensor) -> torch.Tensor:
    """Marks the key as saved. Under a memory budget, the backward pass would draw it again."""
    from torch.fx.experimental.proxy_tensor import get_proxy_mode

    # No word is negative. The mark needs a node that the compiler neither replaces nor removes.
    same = key.abs()
    if (mode := get_proxy_mode()) is not None:
        node = next(iter(reversed(mode.tracer.graph.nodes)))
        # A checkpoint has marked the draw too, and would look for it in the backward pass.
        for each in (node, *node.all_input_nodes):
            each.meta["recompute"] = CheckpointPolicy.MUST_SAVE
        if config.activation_memory_budget == 0:  # That saves nothing, whatever its mark.
            node.meta["memory_budget"] = 1e-9
    return same


# The body of a composite operator runs while the graph for both passes is traced.
torch.library.define("variate::saved_key", "(Tensor key) -> Tensor")
torch.library.impl("variate::saved_key", "CompositeImplicitAutograd", _saved_key)

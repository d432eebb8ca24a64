"""Keys as tensors."""

from collections.abc import Sequence

import torch

from .._keys import Key, key_array


def key_tensor(keys: Key | Sequence[Key], device: torch.types.Device = None) -> torch.Tensor:
    """A key that lives on a device, or one for each row. `variate.advance` moves it on there."""
    return torch.tensor(key_array(keys).view("int64"), device=device)

"""Attention and RNNs, taken apart so that their dropout is an operator of its own."""

import functools
import math
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ._blocks import next_key
from ._dropout import drop_boxes, dropout
from ._plain import is_dtensor


def _dropped(x: Tensor, p: float) -> Tensor:
    if torch._C._are_functorch_transforms_active():
        return torch.dropout(x, p, True)
    return dropout(x, p, key=next_key())


def _attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    is_causal: bool,
    scale: float,
    drop: Callable[[Tensor], Tensor],
) -> Tensor:
    scores = (query * scale) @ key.mT
    if is_causal:
        bias = torch.full(scores.shape[-2:], -math.inf, dtype=scores.dtype, device=scores.device)
        scores = scores + bias.triu_(1)
    # With a dtype, autocast does not widen the largest tensor of the layer.
    if mask is None:
        weights = torch.softmax(scores, -1, dtype=scores.dtype)
    else:
        masked = torch.where(mask, scores, -math.inf) if mask.dtype == torch.bool else scores + mask
        # A row that is all masked gets zeros.
        weights = torch.ops.aten._safe_softmax(masked, -1).to(scores.dtype)
    return drop(weights) @ value


def _attend_sharded(
    query: Any, key: Any, value: Any, mask: Any, is_causal: bool, scale: float, p: float
) -> Tensor:
    """Each rank attends over its own batches and heads."""
    from . import _shards

    mesh, batch = query.device_mesh, query.shape[:-2]
    placements = _shards.only_along(query.placements, range(len(batch)))
    shape = (*query.shape[:-1], key.shape[-2])
    boxes, draw = _shards.boxes(shape, mesh, placements), next_key()
    query, key, value = (
        _shards.local_part(each, (*batch, *each.shape[-2:]), mesh, placements)
        for each in (query, key, value)
    )
    if mask is not None:
        mask = _shards.local_part(mask, shape, mesh, placements)
    local = _attend(
        query, key, value, mask, is_causal, scale, lambda x: drop_boxes(x, p, draw, shape, boxes)
    )
    return _shards.from_part(local, (*shape[:-1], value.shape[-1]), mesh, placements)


def _attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    p: float,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    if scale is None:
        scale = 1 / math.sqrt(max(query.shape[-1], 1))
    if enable_gqa:
        heads = query.shape[-3]
        key, value = (each.repeat_interleave(heads // each.shape[-3], -3) for each in (key, value))
    if is_dtensor(query):
        return _attend_sharded(query, key, value, mask, is_causal, scale, p)
    return _attend(query, key, value, mask, is_causal, scale, lambda x: _dropped(x, p))


def _recurrent(name: str, is_packed: bool, x: Tensor, *args: Any) -> tuple[Tensor, ...]:
    """Runs one layer at a time. A mask's axes are those of the input."""
    sizes = args[:is_packed]
    hidden, weights, has_biases, layers, p, train, bidirectional, *batch_first = args[is_packed:]
    directions, each_layer = 1 + bidirectional, len(weights) // layers
    finals = []
    for layer in range(layers):
        if layer > 0:
            x = _dropped(x, p)
        own = slice(layer * directions, (layer + 1) * directions)
        state = [each[own] for each in hidden] if name == "lstm" else hidden[own]
        params = weights[layer * each_layer : (layer + 1) * each_layer]
        options = (has_biases, 1, 0.0, train, bidirectional, *batch_first)
        with warnings.catch_warnings():
            # cuDNN copies one layer's weights out of the module's buffer, and would say so.
            warnings.filterwarnings("ignore", "RNN module weights are not part")
            x, *final = getattr(torch, name)(x, *sizes, state, params, *options)
        finals.append(final)
    return x, *(torch.cat(states) for states in zip(*finals, strict=True))


LAYERS: dict[str, Callable[..., Any]] = {
    "scaled_dot_product_attention": _attention,
    **{
        f"{name}.{overload}": functools.partial(_recurrent, name, overload == "data")
        for name in ("lstm", "gru", "rnn_tanh", "rnn_relu")
        for overload in ("input", "data")
    },
}

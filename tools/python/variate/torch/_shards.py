"""Which parts of a DTensor's whole array this rank holds."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import DTensor, Placement, Replicate, Shard
from torch.distributed.tensor.placement_types import _StridedShard

# The indices that a rank holds along one axis, in their local order.
Runs = list[range]
# The slices that cut a box from the local tensor, and its origin in the whole.
Box = tuple[tuple[slice, ...], tuple[int, ...]]


def _chunk(whole: range, count: int, place: int) -> range:
    """As torch.chunk cuts: the last ones are short, or empty."""
    length = -(-len(whole) // count)
    return whole[place * length : (place + 1) * length]


def _take(runs: Runs, wanted: range) -> Iterator[range]:
    """The indices at those local places."""
    start = 0
    for run in runs:
        if part := run[max(wanted.start - start, 0) : max(wanted.stop - start, 0)]:
            yield part
        start += len(run)


def _divide(runs: Runs, ranks: int, rank: int, split_factor: int) -> Runs:
    """A strided shard takes its chunk from each of `split_factor` chunks."""
    places = range(sum(map(len, runs)))
    wanted = [_chunk(_chunk(places, split_factor, k), ranks, rank) for k in range(split_factor)]
    return [part for chunk in wanted for part in _take(runs, chunk)]


def held_runs(
    shape: Sequence[int],
    placements: Sequence[Placement],
    mesh_shape: Sequence[int],
    coordinate: Sequence[int],
) -> list[Runs]:
    axes = [[range(length)] for length in shape]
    for placement, ranks, rank in zip(placements, mesh_shape, coordinate, strict=True):
        if isinstance(placement, Shard | _StridedShard):
            split_factor = getattr(placement, "split_factor", 1)
            axes[placement.dim] = _divide(axes[placement.dim], ranks, rank, split_factor)
        elif not isinstance(placement, Replicate):
            raise ValueError(
                f"a tensor that is {placement!r} holds no slice of its values; redistribute it to "
                "Shard or Replicate"
            )
    return axes


def _local_slices(runs: Runs) -> list[tuple[slice, int]]:
    ends = itertools.accumulate(map(len, runs))
    return [(slice(end - len(run), end), run.start) for run, end in zip(runs, ends, strict=True)]


def boxes(shape: Sequence[int], mesh: DeviceMesh, placements: Sequence[Placement]) -> list[Box]:
    """They cover this rank's part."""
    coordinate = mesh.get_coordinate()
    if coordinate is None:
        return []
    axes = held_runs(shape, placements, mesh.shape, coordinate)
    return [
        (tuple(part for part, _ in box), tuple(start for _, start in box))
        for box in itertools.product(*map(_local_slices, axes))
    ]


def local_boxes(tensor: DTensor) -> list[Box]:
    """The boxes of a tensor, whose local shape must agree with its placements."""
    coordinate = tensor.device_mesh.get_coordinate()
    if coordinate is None:
        return []
    axes = held_runs(tensor.shape, tensor.placements, tensor.device_mesh.shape, coordinate)
    local = tensor._local_tensor
    expected = tuple(sum(map(len, runs)) for runs in axes)
    if expected != local.shape and (local.numel() > 0 or 0 not in expected):
        raise ValueError(
            f"this rank holds {tuple(local.shape)}, but its placements give it {expected}; cut the "
            "tensor as torch.chunk does"
        )
    return boxes(tensor.shape, tensor.device_mesh, tensor.placements)


def only_along(placements: Sequence[Placement], axes: range) -> list[Placement]:
    """Replicates whatever is not a shard along one of those axes."""
    return [each if getattr(each, "dim", None) in axes else Replicate() for each in placements]


def reduced(tensor: DTensor) -> DTensor:
    """The same tensor, with no Partial placement."""
    if not any(each.is_partial() for each in tensor.placements):
        return tensor
    return tensor.redistribute(placements=only_along(tensor.placements, range(tensor.ndim)))


def local_part(
    tensor: torch.Tensor, shape: Sequence[int], mesh: DeviceMesh, placements: Sequence[Placement]
) -> torch.Tensor:
    """This rank's part of a tensor that is broadcast to `shape`. A plain one is on every rank."""
    whole: Any = tensor if isinstance(tensor, DTensor) else DTensor.from_local(tensor, mesh)
    if whole.shape != tuple(shape):
        whole = whole.expand(shape)
    if whole.placements != tuple(placements):
        whole = whole.redistribute(mesh, placements)
    part: torch.Tensor = whole.to_local()
    return part


def from_part(
    part: torch.Tensor, shape: Sequence[int], mesh: DeviceMesh, placements: Sequence[Placement]
) -> DTensor:
    stride = torch.empty(tuple(shape), device="meta").stride()
    return DTensor.from_local(
        part.contiguous(), mesh, placements, shape=torch.Size(shape), stride=stride
    )

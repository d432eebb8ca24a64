"""Which parts of a DTensor's whole array this rank holds."""

import itertools
from collections.abc import Iterator, Sequence

import torch
from torch.distributed.tensor import DTensor, Placement, Replicate, Shard
from torch.distributed.tensor.placement_types import _StridedShard

# The indices that a rank holds along one axis, in their local order.
Runs = list[range]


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


def local_boxes(tensor: DTensor) -> list[tuple[torch.Tensor, tuple[int, ...]]]:
    """Views that cover the local tensor, each with its origin in the whole."""
    coordinate = tensor.device_mesh.get_coordinate()
    if coordinate is None:
        return []
    axes = held_runs(tensor.shape, tensor.placements, tensor.device_mesh.shape, coordinate)
    local = tensor.to_local()
    expected = tuple(sum(map(len, runs)) for runs in axes)
    if expected != local.shape and (local.numel() > 0 or 0 not in expected):
        raise ValueError(
            f"this rank holds {tuple(local.shape)}, but its placements give it {expected}; cut the "
            "tensor as torch.chunk does"
        )
    return [
        (local[tuple(part for part, _ in box)], tuple(start for _, start in box))
        for box in itertools.product(*map(_local_slices, axes))
    ]

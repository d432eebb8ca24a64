"""What the processes of test_distributed.py run."""

import contextlib
import os
import runpy
import sys

import pytest
import torch
import torch.distributed as dist
from support import KEY, ROOT, assert_same
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor, Partial, Replicate, Shard, distribute_tensor
from torch.distributed.tensor.debug import CommDebugMode
from torch.distributed.tensor.parallel import ColwiseParallel, parallelize_module
from torch.distributed.tensor.placement_types import _StridedShard

import variate
import variate.torch

EXAMPLE = str(ROOT / "docs/examples/sharded_init.py")


def run_example(rank, count, folder, split):
    os.environ.update(RANK=str(rank), WORLD_SIZE=str(count))
    sys.argv[1:] = ["--split", split, "--init-method", f"file://{folder}/store"]
    with open(folder / f"{rank}.txt", "w") as file, contextlib.redirect_stdout(file):
        runpy.run_path(EXAMPLE, run_name="__main__")


def check_placements(mesh, shape, placements):
    def cut(whole):
        return distribute_tensor(whole, mesh, placements, src_data_rank=None)

    tensor = cut(torch.zeros(shape))
    with CommDebugMode() as traffic:
        variate.torch.normal_(tensor, key=KEY)
    assert traffic.get_total_counts() == 0
    expected = cut(variate.normal(KEY, size=shape, dtype=torch.float32))
    assert_same(tensor.to_local(), expected.to_local())


def check_fsdp_over_tensor_parallel(mesh):
    layer = torch.nn.Linear(6, 12)
    parallelize_module(layer, mesh["tp"], ColwiseParallel())
    fully_shard(layer, mesh=mesh["dp"])
    weight = variate.torch.xavier_normal_(layer.weight, key=KEY)
    assert isinstance(weight, DTensor) and isinstance(weight.placements[0], _StridedShard)
    assert_same(weight.full_tensor(), variate.torch.xavier_normal_(torch.empty(12, 6), key=KEY))


def check_refusals(mesh):
    partial = DTensor.from_local(torch.zeros(3), mesh, [Partial(), Replicate()])
    with pytest.raises(ValueError, match="redistribute"):
        variate.torch.normal_(partial, key=KEY)
    mostly_empty = distribute_tensor(torch.zeros(1), mesh, [Shard(0), Shard(0)])
    with pytest.raises(ValueError, match="scale must be"):
        variate.torch.normal_(mostly_empty, std=-1, key=KEY)
    with pytest.raises(ValueError, match="is a DTensor"):
        variate.normal(KEY, out=mostly_empty)


def check_meshes(rank, count, folder):
    dist.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=count)
    mesh = init_device_mesh("cpu", (2, 2), mesh_dim_names=("dp", "tp"))
    for shape in [(8, 6), (7, 5), (1, 3), (2, 13, 3)]:
        for placements in [
            (Shard(0), Shard(1)),
            (Shard(1), Shard(1)),
            (Replicate(), Shard(0)),
            (_StridedShard(0, split_factor=2), Shard(0)),
            (_StridedShard(1, split_factor=3), Replicate()),
        ]:
            check_placements(mesh, shape, placements)
    check_placements(DeviceMesh("cpu", [1, 3]), (5, 2), [Shard(0)])
    check_fsdp_over_tensor_parallel(mesh)
    check_refusals(mesh)
    dist.destroy_process_group()

"""What the processes of test_distributed.py run."""

import contextlib
import copy
import os
import runpy
import sys

import pytest
import torch
import torch.distributed as dist
from support import KEY, ROOT, assert_same
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import (
    DTensor,
    Partial,
    Replicate,
    Shard,
    distribute_module,
    distribute_tensor,
)
from torch.distributed.tensor.debug import CommDebugMode
from torch.distributed.tensor.parallel import ColwiseParallel, parallelize_module
from torch.distributed.tensor.placement_types import _StridedShard
from torch.nn import functional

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


def check_seeded_draws(mesh, shape, placements):
    def cut(whole):
        return distribute_tensor(whole, mesh, placements, src_data_rank=None)

    def draws(x):
        with variate.torch.seeded(KEY):
            dropped = functional.dropout(x.requires_grad_(), 0.3)
            return [
                dropped,
                *torch.autograd.grad(dropped, x, x.detach()),
                torch.randn_like(x),
                torch.randint_like(x, 9),
                torch.bernoulli(x),
                torch.poisson(x),
                torch.empty_like(x).exponential_(),
                variate.torch.dropout(x, key=KEY),
                variate.torch.orthogonal_(torch.empty_like(x), key=KEY),
            ]

    whole = variate.uniform(KEY, size=shape, dtype=torch.float32)
    for part, expected in zip(draws(cut(whole)), draws(whole.clone()), strict=True):
        assert_same(part.to_local(), cut(expected.detach()).to_local())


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
            check_seeded_draws(mesh, shape, placements)
    check_placements(DeviceMesh("cpu", [1, 3]), (5, 2), [Shard(0)])
    check_fsdp_over_tensor_parallel(mesh)
    check_refusals(mesh)
    dist.destroy_process_group()


def initialised(model):
    """As a program does that builds its model on the meta device."""
    with variate.torch.seeded(KEY):
        for module in model.modules():
            for name in ("reset_parameters", "_reset_parameters"):
                getattr(module, name, lambda: None)()
    return model


def check_encoder(mesh):
    layer = torch.nn.TransformerEncoderLayer(8, 2, 10, dropout=0.25)
    plain = torch.nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
    sharded = initialised(fully_shard(copy.deepcopy(plain), mesh=mesh))
    for part, whole in zip(sharded.parameters(), initialised(plain).parameters(), strict=True):
        assert_same(part.full_tensor(), whole)

    def run(model, x):
        with variate.torch.seeded(KEY):
            y = model(x)
        return y, *torch.autograd.grad((y * x).sum(), model.layers[0].linear1.weight)

    x = variate.normal(KEY, size=(12, 5, 8), dtype=torch.float32)
    replicated = distribute_module(copy.deepcopy(plain), mesh)
    parts = run(replicated, distribute_tensor(x, mesh, [Shard(0)]))
    for part, whole in zip(parts, run(plain, x), strict=True):
        torch.testing.assert_close(part.full_tensor(), whole, atol=1e-4, rtol=1e-4)


def check_seeded(rank, count, folder):
    dist.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=count)
    mesh = init_device_mesh("cpu", (count,))
    torch.manual_seed(rank)
    check_encoder(mesh)

    def draws(cut, **where):
        x = variate.uniform(KEY, size=(2, 5, 3, 4), dtype=torch.float32)
        heads = cut(x)
        with variate.torch.seeded(KEY):
            return [
                (dist.tensor if where else torch).randn(3, 7, **where),
                functional.scaled_dot_product_attention(heads, heads, heads, dropout_p=0.5),
                functional.dropout2d(heads),
                torch.multinomial(cut(x[0, :, 0]), 2),
            ]

    parts = draws(
        lambda x: distribute_tensor(x, mesh, [Shard(1)]), device_mesh=mesh, placements=[Shard(1)]
    )
    for part, whole in zip(parts, draws(lambda x: x), strict=True):
        torch.testing.assert_close(part.full_tensor(), whole)
    dist.destroy_process_group()

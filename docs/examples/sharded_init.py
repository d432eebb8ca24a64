"""Initialises a model across ranks. Its digest is the same however many there are, and either way.

torchrun --standalone --nproc-per-node 3 sharded_init.py --split columns
"""

import argparse
import hashlib
import os

import torch
import torch.distributed as dist
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.tensor import DTensor, Shard, empty

import variate
import variate.torch


def make_model() -> torch.nn.Module:
    """On the meta device, so that no rank ever holds a whole weight."""
    with torch.device("meta"):
        return torch.nn.Sequential(
            torch.nn.Linear(101, 257), torch.nn.GELU(), torch.nn.Linear(257, 3)
        )


def distribute(model: torch.nn.Module, mesh: DeviceMesh, axis: int) -> None:
    for module in model.modules():
        for name, whole in module.named_parameters(recurse=False):
            placement = Shard(min(axis, whole.ndim - 1))
            parts = empty(whole.shape, device_mesh=mesh, placements=[placement])
            setattr(module, name, torch.nn.Parameter(parts))


def initialise(model: torch.nn.Module, key: variate.Key) -> None:
    """No rank talks to another here."""
    for number, parameter in enumerate(model.parameters()):
        if parameter.ndim == 1:
            variate.torch.trunc_normal_(parameter, std=0.02, key=key.fold_in(number))
        else:
            variate.torch.kaiming_uniform_(parameter, key=key.fold_in(number))


def digest(model: torch.nn.Module) -> str:
    total = hashlib.sha256()
    for parameter in model.parameters():
        whole = parameter.full_tensor() if isinstance(parameter, DTensor) else parameter
        total.update(whole.detach().cpu().numpy().tobytes())
    return total.hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["rows", "columns"], default="rows")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--init-method", default="env://")
    arguments = parser.parse_args()

    rank, ranks = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    backend = "gloo" if arguments.device == "cpu" else "nccl"
    dist.init_process_group(backend, arguments.init_method, rank=rank, world_size=ranks)
    model = make_model()
    mesh = init_device_mesh(arguments.device, (ranks,))
    distribute(model, mesh, axis=0 if arguments.split == "rows" else 1)
    initialise(model, variate.Key(42))
    result = digest(model)
    if rank == 0:
        print(result)
    dist.destroy_process_group()


if __name__ == "__main__":
    main()

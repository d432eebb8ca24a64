"""Which `seeded` block a thread is in, and how far that block has got."""

import ctypes
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch.utils.data import get_worker_info

from .._keys import Key

_C: Any = torch._C
Function = TypeVar("Function", bound=Callable[..., object])

# PyTorch reserves this dispatch key and gives it no kernels. It comes before autograd and tensor
# subclasses, so its kernels see a DTensor whole, and attention before a fused kernel is chosen.
KEY_NAME = "TESTING_ONLY_GenericMode"
DISPATCH_KEY = _C._parse_dispatch_key(KEY_NAME)
SLOT = "variate.seeded"


@dataclass(slots=True)
class Block:
    key: Key
    count: int = 0
    # In a block that replays a checkpoint, the one that it interrupted.
    interrupted: "Block | None" = None

    def position(self) -> tuple[int, int, int]:
        return self.key.seed, self.key.stream, self.count


def never_compiled(function: Function) -> Function:
    """Keeps Dynamo from it and from what it calls, without the slow import of Dynamo."""
    frames = _C._dynamo.eval_frame
    skip = frames._FrameAction.SKIP
    frames.set_code_exec_strategy(function.__code__, frames._FrameExecStrategy(skip, skip))
    return function


def _stash_steals() -> bool:
    """Some releases of PyTorch drop a reference to a stashed object that they never took."""
    probe = object()
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(probe))
    before = sys.getrefcount(probe)
    _C._stash_obj_in_tls(f"{SLOT}.probe", probe)
    return sys.getrefcount(probe) == before


STASH_STEALS = _stash_steals()


def current() -> Block | None:
    block: Block | None = _C._get_obj_in_tls(SLOT) if _C._is_key_in_tls(SLOT) else None
    return block


def switch_to(block: Block | None) -> None:
    """Both settings are in the thread's state that autograd hands on to its own threads."""
    if STASH_STEALS:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(block))
    _C._stash_obj_in_tls(SLOT, block)
    _C._dispatch_tls_set_dispatch_key_included(DISPATCH_KEY, block is not None)


def is_in_backward() -> bool:
    return bool(_C._current_graph_task_id() != -1)


def _is_default(generator: Any) -> bool:
    defaults: Any = (torch.default_generator, *torch.cuda.default_generators)
    return any(generator._cdata == each._cdata for each in defaults)


def next_key(generator: torch.Generator | None = None) -> Key:
    """The key of one random operator."""
    cuda: Any = torch.cuda
    if cuda.is_initialized() and cuda.is_current_stream_capturing():
        raise RuntimeError(
            "a CUDA graph would replay the values that variate.torch.seeded draws now; capture it "
            "outside the block, or pass a key from variate.torch.key_tensor to Variate's functions"
        )
    if generator is not None and not _is_default(generator):
        # The seed is the only state that the generators of all devices have in common.
        key, following = Key(generator.initial_seed()).split()
        generator.manual_seed(following.seed)
        return key
    block: Block = _C._get_obj_in_tls(SLOT)
    count = block.count
    block.count = count + 1
    # A loader's workers are forked with copies of the block, which also drew their seeds.
    worker = get_worker_info()
    key = block.key if worker is None else block.key.fold_in("worker").fold_in(worker.seed)
    return key.fold_in(count)

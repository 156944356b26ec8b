"""Training in several processes under `torchrun`. In one process, each function does next to nothing.

Every rank draws the same batch, reads its own share, and computes the same total loss from everyone's results.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed, nn
from torch.distributed.nn.functional import all_reduce

T = TypeVar("T")


@contextmanager
def joined() -> Iterator[None]:
    """Join the other ranks, if `torchrun` started this process."""
    if not distributed.is_available() or not distributed.is_torchelastic_launched():
        yield
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group(timeout=timedelta(days=1))  # the others wait while the first computes features
    try:
        yield
    finally:
        distributed.destroy_process_group()


def count() -> int:
    return distributed.get_world_size() if distributed.is_available() and distributed.is_initialized() else 1


def own() -> int:
    return distributed.get_rank() if count() > 1 else 0


def from_first(work: Callable[[], T]) -> T:
    """Only the first rank does the work, such as writing to the project. All wait for its result."""
    result: list[Any] = [None if own() else work()]
    if count() > 1:
        distributed.broadcast_object_list(result)
    return result[0]


@contextmanager
def in_turn() -> Iterator[None]:
    """The first rank runs the block before the others do."""
    if own():
        distributed.barrier()
    yield
    if count() > 1 and not own():
        distributed.barrier()


def gathered(rows: Tensor, mine: Tensor) -> Tensor:
    """Every rank's rows, with gradients. `mine` marks this rank's among them."""
    return all_reduce(rows.new_zeros(len(mine), *rows.shape[1:]).index_put((mine,), rows)) if count() > 1 else rows


def total(values: Tensor) -> Tensor:
    return all_reduce(values) if count() > 1 else values


def mean(values: Tensor) -> Tensor:
    """Of every rank's values together; 0 if there are none."""
    summed, number = total(torch.stack([values.sum(), values.new_tensor(values.numel())]))
    return summed / number.clamp_min(1)


def average_gradients(model: nn.Module) -> None:
    if count() > 1:
        gradients = [each.grad for each in model.parameters() if each.grad is not None]
        flat = torch.cat([each.flatten() for each in gradients]) / count()
        distributed.all_reduce(flat)
        for gradient, averaged in zip(gradients, flat.split([each.numel() for each in gradients]), strict=True):
            gradient.copy_(averaged.view_as(gradient))

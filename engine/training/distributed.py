"""The processes of a training under `torchrun`. One alone is the usual case, and then nothing here acts.

Each draws its share of every batch, and they average their gradients. The first process leads: it validates,
decides when a stage ends, and alone goes on to what follows the network.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module
from typing import TypeVar

import torch
from torch import distributed, nn

from ..errors import UsageError

PATIENCE = timedelta(hours=2)  # the others wait while the leader validates
Shared = TypeVar("Shared")


class _Dismissed(BaseException):
    """A follower's work is over."""


@dataclass(frozen=True)
class Processes:
    rank: int = 0
    count: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def share(self, batch_size: int) -> int:
        return -(-batch_size // self.count)

    def turn(self, step: int) -> int:
        """Numbers the steps of all processes in one series, for what each must draw differently."""
        return step * self.count + self.rank

    def as_the_leader_has_it(self, value: Shared) -> Shared:
        held = [value]
        if self.count > 1:
            distributed.broadcast_object_list(held, device=torch.device("cpu"))
        return held[0]

    def take_weights(self, network: nn.Module) -> None:
        for tensor in network.state_dict().values() if self.count > 1 else ():
            distributed.broadcast(tensor, 0)

    def average_gradients(self, weights: Iterable[nn.Parameter]) -> None:
        if self.count == 1:
            return
        # A weight that no process has used keeps no gradient, so that the optimiser leaves it alone.
        weights = list(weights)
        is_used = torch.tensor([weight.grad is not None for weight in weights], dtype=torch.int32)
        distributed.all_reduce(is_used)
        used = [weight for weight, users in zip(weights, is_used.tolist(), strict=True) if users]
        flat = torch.cat([(torch.zeros_like(w) if w.grad is None else w.grad).flatten() for w in used])
        distributed.all_reduce(flat)
        for weight, mean in zip(used, flat.div_(self.count).split([w.numel() for w in used]), strict=True):
            weight.grad = mean.view_as(weight)

    def part_ways(self) -> None:
        if self.count > 1:
            self.as_the_leader_has_it(None)  # or one could leave while another still reads from it
            distributed.destroy_process_group()
            if not self.leads:
                raise _Dismissed


ALONE = Processes()
_current = ContextVar("processes", default=ALONE)


def current() -> Processes:
    return _current.get()


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    """With the other processes, if `torchrun` started this one. A follower leaves the block early."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1 or "RANK" not in os.environ:
        yield
        return
    if device.type == "cuda":
        if (place := int(os.environ.get("LOCAL_RANK", "0"))) >= torch.cuda.device_count():
            raise UsageError("There are more processes than GPUs. Lower torchrun's --nproc-per-node.")
        torch.cuda.set_device(place)
    elif device.type != "cpu":
        raise UsageError("Several processes train on cpu or cuda. Give one of them as --device.")
    # Optimisers import this, and its default arguments keep whichever group exists then. A kept group's
    # threads outlive `part_ways`, and can abort a process that has finished its work.
    import_module("torch.distributed.nn.functional")
    # Decisions go by gloo even beside GPUs, so that no step waits on the device for them.
    distributed.init_process_group(
        "cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo", timeout=PATIENCE
    )
    before = _current.set(Processes(distributed.get_rank(), distributed.get_world_size()))
    try:
        with suppress(_Dismissed):
            yield
    finally:
        _current.reset(before)

"""Drawing training examples on the model's device."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor


def batches(count: int, size: int, device: torch.device) -> Iterator[Tensor]:
    """Positions below `count`, endlessly, each once an epoch, in batches of nearly equal size."""
    while True:
        yield from torch.randperm(count, device=device).tensor_split(math.ceil(count / size))


def negatives(num_entities: int, count: int, device: torch.device) -> Tensor:
    """Entities to score against a true answer: all of them if there are few, else a random sample."""
    if num_entities <= count:
        return torch.arange(num_entities, device=device)
    return torch.randint(num_entities, (count,), device=device)


def step_budget(steps: int, examples: int, batch_size: int, epochs: int) -> int:
    """A preset's steps, cut short for a graph so small that they would pass over it too often."""
    return min(steps, epochs * math.ceil(examples / batch_size))

"""Bringing a checkpoint of an earlier format up to date, in memory. Its file is never changed."""

from collections.abc import Callable

import torch

from .file import FORMAT_VERSION, Checkpoint


def upgraded(checkpoint: Checkpoint) -> Checkpoint:
    for version in range(checkpoint.manifest["format"], FORMAT_VERSION):
        checkpoint = _STEPS[version](checkpoint)
    return checkpoint


def _with_descriptions(old: Checkpoint) -> Checkpoint:
    """Format 1 gave an entity an id and a label, and no other names, types or attributes."""
    text, tensors = dict(old.text), dict(old.tensors)
    for graph in text.keys() & {"graph", "source", "target"}:
        text[graph] = text[graph] | {"descriptions": {"attributes": {}, "sizes": [0, 0, 0], "values": []}}
        tensors[f"data.{graph}.descriptions"] = torch.empty(0, 2, dtype=torch.int32)
    if "matching.crowding" in tensors:  # an NMN model that reads names
        tensors["matching.other_names"] = tensors["names"][:0]
    return Checkpoint(old.manifest | {"format": 2}, text, tensors)


# By the format that each starts from.
_STEPS: dict[int, Callable[[Checkpoint], Checkpoint]] = {1: _with_descriptions}

"""Finding each entity's nearest entities in the other graph, a block at a time."""

import torch
from torch import Tensor

ENTITIES_PER_BLOCK = 512


def nearest(
    vectors: Tensor, given: Tensor, among: Tensor, size: int, handicap: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """The entities with the largest dot products, best first, and those products: both [given, size].

    handicap: [entities], taken off each one's products.
    """
    theirs = vectors[among].T
    bias = theirs.new_zeros(()) if handicap is None else -handicap[among]
    found = [
        torch.addmm(bias, vectors[block], theirs).topk(min(size, len(among)))
        for block in given.split(ENTITIES_PER_BLOCK)
    ]
    products, places = (torch.cat(column) for column in zip(*found, strict=True))
    return among[places], products

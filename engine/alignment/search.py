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
    # Written in place: small results kept between large blocks would splinter the heap, by gigabytes.
    products = theirs.new_empty(len(given), size := min(size, len(among)))
    places = among.new_empty(products.shape)
    for start in range(0, len(given), ENTITIES_PER_BLOCK):
        block = slice(start, start + ENTITIES_PER_BLOCK)
        products[block], places[block] = torch.addmm(bias, vectors[given[block]], theirs).topk(size)
    return among[places], products

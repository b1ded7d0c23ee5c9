"""Finding each entity's nearest entities in the other graph: exactly, or for large graphs by an index."""

import sys

import torch
from torch import Tensor
from torch.nn import functional as F

from ..device import block_size

ENTITIES_PER_BLOCK = 512
# Elsewhere faiss and torch each bring an OpenMP of their own, and two in one process can crash it.
HAS_INDEX = sys.platform == "linux"
EXACT_UP_TO = 10**9  # products
DIMENSIONS_PER_CODE = 8
SURPLUS = 4  # the index's coarse codes name this many times more entities, which are then compared exactly


def nearest(
    vectors: Tensor, given: Tensor, among: Tensor, size: int, handicap: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """The entities with the largest dot products, best first, and those products: both [given, size].

    handicap: [entities], taken off each one's products.
    """
    theirs, size = vectors[among], min(size, len(among))
    bias = theirs.new_zeros(len(among)) if handicap is None else -handicap[among]
    is_large = HAS_INDEX and vectors.device.type == "cpu" and len(given) * len(among) > EXACT_UP_TO
    products, places = (_by_index if is_large else _exactly)(vectors[given], theirs, bias, size)
    return among[places], products


def nearest_by_l1(vectors: Tensor, given: Tensor, among: Tensor, size: int) -> Tensor:
    """The entities at the smallest L1 distance, as [given, size]. No index serves this search."""
    theirs, found = vectors[among], given.new_empty(len(given), size)
    count = block_size(vectors.device, ENTITIES_PER_BLOCK, floats_each=2 * len(theirs))
    for block, places in zip(given.split(count), found.split(count), strict=True):
        places.copy_(torch.cdist(vectors[block], theirs, p=1).topk(size, largest=False).indices)
    return among[found]


def _exactly(ours: Tensor, theirs: Tensor, bias: Tensor, size: int) -> tuple[Tensor, Tensor]:
    # Written in place: small results kept between large blocks would splinter the heap, by gigabytes.
    products = ours.new_empty(len(ours), size)
    places = torch.empty_like(products, dtype=torch.int64)
    count = block_size(ours.device, ENTITIES_PER_BLOCK, floats_each=2 * len(theirs))
    for start in range(0, len(ours), count):
        block = slice(start, start + count)
        products[block], places[block] = torch.addmm(bias, ours[block], theirs.T).topk(size)
    return products, places


def _by_index(ours: Tensor, theirs: Tensor, bias: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Scans all of their 4-bit codes. An index that skips clusters is no quicker here, and loses partners."""
    import faiss

    # The bias becomes one more dimension, and zeros fill the last code.
    spare = -(ours.shape[1] + 1) % DIMENSIONS_PER_CODE
    queries = F.pad(F.pad(ours, (0, 1), value=1), (0, spare)).numpy()
    keys = F.pad(torch.cat([theirs, bias[:, None]], 1), (0, spare)).numpy()
    width = keys.shape[1]
    codes = faiss.IndexPQFastScan(width, width // DIMENSIONS_PER_CODE, 4, faiss.METRIC_INNER_PRODUCT)
    index = faiss.IndexRefineFlat(codes)
    index.k_factor = SURPLUS
    index.train(keys)
    index.add(keys)
    products, places = index.search(queries, size)
    return torch.from_numpy(products), torch.from_numpy(places)

"""Lists of pairs, as [pairs, 2] in the joint graph's numbering: a source, then a target."""

import numpy as np
from scipy import sparse

from ..graph.graph import Flags, Numbers, Vectors

PAIRS_PER_BLOCK = 2048


def paired(given: Numbers, candidates: Numbers) -> Numbers:
    """given: [given], of either graph; candidates: [given, candidates]. Returns a pair for each candidate."""
    ends = np.broadcast_arrays(given[:, None], candidates)
    return np.column_stack([np.minimum(*ends).ravel(), np.maximum(*ends).ravel()])


def distinct(*lists: Numbers) -> Numbers:
    """The pairs of all the lists, each once, sorted by source and then target."""
    return np.column_stack(np.divmod(np.unique(_keys(np.concatenate(lists))), 2**31))


def without_repeats(pairs: Numbers) -> Numbers:
    """Each pair once, in the order in which they first appear."""
    return pairs[np.sort(np.unique(_keys(pairs), return_index=True)[1])]


def places_of(pairs: Numbers, ordered: Numbers) -> Numbers:
    """Where each pair stands in a list from `distinct`; -1 if it is not there."""
    wanted, keys = _keys(pairs), _keys(ordered)
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


def are_among(pairs: Numbers, others: Numbers) -> Flags:
    return np.isin(_keys(pairs), _keys(others))


def dot_products(table: Vectors | sparse.csr_array, pairs: Numbers) -> Vectors:
    """For each pair, the dot product of its two rows of the table."""
    blocks = (pairs[at : at + PAIRS_PER_BLOCK].T for at in range(0, len(pairs), PAIRS_PER_BLOCK))
    return np.concatenate([(table[first] * table[second]).sum(axis=1) for first, second in blocks])


def _keys(pairs: Numbers) -> Numbers:
    return pairs[:, 0] * 2**31 + pairs[:, 1]

"""A model's links as decisions leave them, to train on again."""

from dataclasses import replace

import numpy as np

from ..alignment.pairs import are_among, distinct
from ..alignment.self_training import RuledOut
from ..graph.graph import GraphPair, Part
from .rescoring import NO_COUNTERPART, Decided


def taught(pair: GraphPair, decided: Decided) -> tuple[GraphPair, RuledOut]:
    """Accepted pairs become seeds, and so leave the test. A link that a decision contradicts is dropped,
    and so is a seed whose acceptance has been withdrawn.

    An accepted validation link stays one: confidence is fitted on those, and the few that a curator had left
    alone would not be typical.
    """
    shift = np.array([0, pair.offset])
    links, accepted = pair.links + shift, decided.accepted
    kept = ~decided.rules_out(links) & ~are_among(links, decided.withdrawn)
    kept &= ~are_among(links, accepted) | (pair.parts == Part.VALID)
    seeds = accepted[~are_among(accepted, links[kept])]
    given = links[~are_among(pair.links, pair.curated) & (pair.parts == Part.TRAIN)]
    links = np.concatenate([links[kept], seeds])
    parts = np.append(pair.parts[kept], [Part.TRAIN] * len(seeds))
    order = np.lexsort(links.T[::-1])
    negatives = RuledOut(distinct(decided.rejected), np.flatnonzero(decided.status == NO_COUNTERPART))
    links, parts = links[order], parts[order].astype(np.int64)
    curated = links[(parts == Part.TRAIN) & ~are_among(links, given)]
    return replace(pair, links=links - shift, parts=parts, curated=curated - shift), negatives

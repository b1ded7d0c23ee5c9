"""Finding a graph's wrong facts, and judging claims about it."""

from typing import Unpack

import numpy as np

from ..completion.checking import judging
from ..errors import LinkLensError, require_at_least
from ..graph.changes import identified, numbers_of
from ..graph.decision import FactIds
from ..graph.graph import Graph
from ..io.layouts import read_facts
from ..io.sources import Data, ReadingOptions, Sources
from ..model import Model, linker
from ..results import Checks
from ..training.progress import reporter_for

MOST_DOUBTFUL = 20


def check(
    model: Model,
    claims: Data | None = None,
    *,
    relation: str | None = None,
    top: int | None = None,
    progress: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Checks:
    """The graph's 20 most doubtful facts or, given a table of `claims`, all of those. `top=0` keeps all.

    Each is judged by the rest of the graph. The confidence assumes that one of the graph's facts in a hundred
    is wrong, and that half of the claims are.
    """
    sources = None if claims is None else Sources.of([claims], **reading)
    return check_sources(model, sources, relation, top, progress)


def check_sources(
    model: Model,
    claims: Sources | None,
    relation: str | None = None,
    top: int | None = None,
    progress: bool = False,
) -> Checks:
    predictor = linker(model, "Checking facts")
    require_at_least("top", top, 0)
    graph, unjudged = predictor.graph, list[FactIds]()
    if claims is None:
        facts, notes, true_share = graph.facts, list[str](), judging.TRUE_FACTS
        top = MOST_DOUBTFUL if top is None else top
    else:
        (named, notes), true_share = read_facts(claims), judging.TRUE_CLAIMS
        named = [identified(graph, fact) for fact in named]
        facts = np.unique(numbers_of(graph, named), axis=0)
        if unjudged := sorted(fact for fact in named if not len(numbers_of(graph, [fact]))):
            problem = _unknown_name(graph, unjudged[0])
            if not len(facts):
                raise LinkLensError(f"No claim can be judged. {problem}")
            skipped = f"A claim with an unknown name is not judged, and the file has {len(unjudged):,}."
            notes = [*notes, f"{skipped} {problem}"]
    if relation is not None:
        facts = facts[facts[:, 1] == graph.relations.find(relation)]
    evidence = judging.evidence_on(predictor, facts, reporter_for(progress))
    order = evidence.argsort(kind="stable")[: top or None]
    return Checks(
        judging.judged(predictor, facts[order], evidence[order], true_share), len(facts), notes, unjudged
    )


def _unknown_name(graph: Graph, fact: FactIds) -> str:
    try:
        graph.find(fact)
    except LinkLensError as error:
        return str(error)
    return ""

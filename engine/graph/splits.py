"""Making the validation and test parts of data that comes without them, and keeping them from training."""

from dataclasses import replace
from itertools import product

import numpy as np

from ..errors import LinkLensError
from .graph import Graph, GraphPair, Part
from .mirrors import Mirrors

HELD_OUT_FACTS = 0.05
HELD_OUT_RELATIONS = 0.12
MIN_TASK_PAIRS = 8  # five references and a few queries
MAX_TASK_PAIRS = 800
SHARES_ASKED = (
    0.9,
    0.5,
)  # of a held-out relation's facts: the share that is wanted, and the least that will do
BENCHMARK_SEEDS = 0.3
HELD_OUT_LINKS = 0.1
MIN_LINKS_TO_SPLIT = 10


def split_facts(graph: Graph, seed: int) -> Graph:
    """About 90/5/5 for link prediction, a fact with its mirrors. Parts that the data brings are kept."""
    if graph.has_tasks:
        raise LinkLensError(
            "This is a few-shot benchmark.", "Train fsrl on it, or kbgat on its path_graph file."
        )
    missing = [part for part in (Part.VALID, Part.TEST) if part not in graph.parts]
    if not missing:
        return graph
    order = np.random.default_rng(seed).permutation(np.flatnonzero(graph.parts == Part.TRAIN))
    facts = graph.facts[order]
    group = Mirrors(facts).groups()
    # The first fact of each entity and of each relation stays in training.
    of_entities, of_relations = (
        np.unique(names, return_index=True)[1] for names in (facts[:, ::2], facts[:, 1])
    )
    firsts = np.append(of_entities // 2, of_relations)
    spare = np.flatnonzero(~np.isin(group, group[firsts]))
    spare = spare[group[spare].argsort(kind="stable")]
    size = min(round(len(order) * HELD_OUT_FACTS), len(spare) // 2)
    group_starts, parts = np.searchsorted(group[spare], group[spare]), graph.parts.copy()
    for at, part in enumerate(missing):
        parts[order[spare[(group_starts >= at * size) & (group_starts < (at + 1) * size)]]] = part
    return replace(graph, parts=parts)


def split_relations(graph: Graph, seed: int) -> Graph:
    """Hold out whole relations as few-shot tasks, unless the data brings its own.

    No fact of such a relation stays in training, and none of a relation that mirrors it. A fact whose entity
    is then left with nothing to go on is not asked about.
    """
    if graph.has_tasks:
        return graph
    random = np.random.default_rng(seed)
    # The order is shuffled because a task's first pairs are its references.
    order = random.permutation(np.flatnonzero(graph.parts == Part.TRAIN))
    order = np.concatenate([order, np.flatnonzero(graph.parts != Part.TRAIN)])
    facts, readable = graph.facts[order], graph.readable[order]
    parts = np.where(graph.parts[order] == Part.TRAIN, Part.TRAIN, Part.UNUSED)

    sizes, mirrors = np.bincount(facts[parts == Part.TRAIN, 1]), Mirrors(facts[parts == Part.TRAIN])
    eligible = random.permutation(np.flatnonzero(sizes >= MIN_TASK_PAIRS))
    # Holding out a large relation would take much of the graph away, so those are the last resort.
    eligible = eligible[np.argsort(sizes[eligible] > MAX_TASK_PAIRS, kind="stable")]
    wanted = 2 * max(1, round(len(eligible) * HELD_OUT_RELATIONS)) if len(eligible) >= 3 else 0
    chosen = 0
    for share, relation in product(SHARES_ASKED, eligible.tolist()):
        if chosen == wanted:
            break
        leaving = (parts == Part.TRAIN) & np.isin(facts[:, 1], mirrors.relations_with(relation))
        has_facts = np.isin(facts[:, ::2], facts[(parts == Part.TRAIN) & ~leaving][:, ::2]).all(axis=1)
        asked = leaving & has_facts & (facts[:, 1] == relation)
        if asked.sum() >= max(MIN_TASK_PAIRS, share * sizes[relation]):
            parts[leaving] = Part.UNUSED
            parts[asked] = (Part.TEST, Part.VALID)[chosen % 2]
            chosen += 1
    return replace(graph, facts=facts, parts=parts, readable=readable)


def split_links(pair: GraphPair, seed: int) -> GraphPair:
    """A benchmark's 30% of seeds, or 80/10/10 of a user's links. Validation comes out of the seeds."""
    random = np.random.default_rng(seed)
    parts = pair.parts.copy()

    def move(share: float, origin: Part, destination: Part) -> None:
        pool = random.permutation(np.flatnonzero(parts == origin))
        parts[pool[: max(1, round(len(pool) * share))]] = destination

    if len(parts) < MIN_LINKS_TO_SPLIT:
        return replace(pair, parts=np.full_like(parts, Part.TRAIN))
    if Part.UNUSED in parts:
        parts[:] = Part.TRAIN
        move(HELD_OUT_LINKS, Part.TRAIN, Part.TEST)
    elif Part.TRAIN not in parts:
        move(BENCHMARK_SEEDS, Part.TEST, Part.TRAIN)
    if Part.VALID not in parts:
        move(HELD_OUT_LINKS, Part.TRAIN, Part.VALID)
    return replace(pair, parts=parts)


def seal_test_part(graph: Graph) -> tuple[Graph, Graph]:
    """Keep the test part from training altogether: its facts, and even the names that it alone has.

    Returns the graph with those names numbered last, and the rest of it, in the same numbers, to train on.
    """
    is_open = np.isin(graph.parts, (Part.TRAIN, Part.TASK, Part.VALID))
    used = (graph.entities, graph.facts[is_open, ::2]), (graph.relations, graph.facts[is_open, 1])
    is_unused = [~np.isin(np.arange(len(names)), numbers) for names, numbers in used]
    whole = graph.taking(*(each.argsort(kind="stable") for each in is_unused))
    return whole, whole.keeping(is_open).taking(*(np.arange((~each).sum()) for each in is_unused))

"""Making the validation and test parts of data that comes without them."""

from dataclasses import replace

import numpy as np

from ..errors import LinkLensError
from .graph import Flags, Graph, GraphPair, Numbers, Part

HELD_OUT_FACTS = 0.05
HELD_OUT_RELATIONS = 0.12
MIN_TASK_PAIRS = 8  # five references and a few queries
MAX_TASK_PAIRS = 800
BENCHMARK_SEEDS = 0.3
HELD_OUT_LINKS = 0.1
MIN_LINKS_TO_SPLIT = 10


def split_facts(graph: Graph, seed: int) -> Graph:
    """About 90/5/5 for link prediction; parts that the data brings are kept."""
    if Part.TASK in graph.parts:
        raise LinkLensError(
            "This is a few-shot benchmark. Train fsrl on it, or kbgat on its path_graph file."
        )
    missing = [part for part in (Part.VALID, Part.TEST) if part not in graph.parts]
    order = np.random.default_rng(seed).permutation(np.flatnonzero(graph.parts == Part.TRAIN))
    facts = graph.facts[order]
    spare = ~_first_mentions(facts)
    spare[np.unique(facts[:, 1], return_index=True)[1]] = False
    size = min(round(len(order) * HELD_OUT_FACTS), int(spare.sum()) // 2)
    parts = graph.parts.copy()
    for at, part in enumerate(missing):
        parts[order[spare][at * size : (at + 1) * size]] = part
    return replace(graph, parts=parts)


def split_relations(graph: Graph, seed: int) -> Graph:
    """Hold out whole relations as few-shot tasks, unless the data brings its own."""
    if Part.TASK in graph.parts:
        return graph
    random = np.random.default_rng(seed)
    # The order is shuffled because a task's first pairs are its references.
    order = random.permutation(np.flatnonzero(graph.parts == Part.TRAIN))
    order = np.concatenate([order, np.flatnonzero(graph.parts != Part.TRAIN)])
    facts, readable = graph.facts[order], graph.readable[order]
    parts = np.where(graph.parts[order] == Part.TRAIN, Part.TRAIN, Part.UNUSED)
    sizes = np.bincount(facts[parts == Part.TRAIN, 1])
    eligible = random.permutation(np.flatnonzero(sizes >= MIN_TASK_PAIRS))
    # Holding out a large relation would take much of the graph away, so those are the last resort.
    eligible = eligible[np.argsort(sizes[eligible] > MAX_TASK_PAIRS, kind="stable")]
    wanted = 2 * max(1, round(len(eligible) * HELD_OUT_RELATIONS)) if len(eligible) >= 3 else 0
    chosen = 0
    for relation in eligible:
        if chosen == wanted:
            break
        own = np.flatnonzero((facts[:, 1] == relation) & (parts == Part.TRAIN))
        others = facts[(facts[:, 1] != relation) & (parts == Part.TRAIN)]
        # A fact that is an entity's last tie to the graph stays in it.
        spare = own[~_first_mentions(np.concatenate([others, facts[own]]))[len(others) :]]
        if len(spare) >= max(MIN_TASK_PAIRS, len(own) / 2):
            parts[spare] = (Part.TEST, Part.VALID)[chosen % 2]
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


def _first_mentions(facts: Numbers) -> Flags:
    """The facts in which some entity appears for the first time."""
    first = np.zeros(len(facts), bool)
    first[np.unique(facts[:, [0, 2]].ravel(), return_index=True)[1] // 2] = True
    return first

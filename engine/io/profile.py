"""What a graph is like: samples of it, its near-duplicate names, its degrees, and the models it suits."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from ..errors import flagged
from ..graph.attributes import AUXILIARY, values_of
from ..graph.graph import Fact, Graph, GraphPair
from ..graph.splits import HELD_OUT_FACTS, MIN_LINKS_TO_SPLIT, MIN_TASK_PAIRS
from ..graph.vocabulary import Vocabulary, fold_all
from .dataset import Dataset, DegreeBand, Entity, Report, Suitability

SAMPLED = 3  # facts and entities of each graph
MIN_FACTS_PER_ENTITY = 1.5
MIN_FACTS = 400  # whose held-out part is just enough to calibrate a confidence
MIN_LINKS = 100
MIN_TASK_RELATIONS = 8  # that the few-shot evidence learns its weights from
_SPACING = re.compile(r"[^\S\n]+|[_.,](?!\d)|(?<=[^\W\d])-|_")
_PADDING = re.compile(r"^0+(?=\d+(?:\.0*)?$)|(?<=\d)\.0+$", re.MULTILINE)


def surveyed(dataset: Dataset) -> Report:
    content = dataset.content
    graphs = [content] if isinstance(content, Graph) else [content.source, content.target]
    degrees = [np.bincount(graph.facts[:, ::2].ravel(), minlength=len(graph.entities)) for graph in graphs]
    names = [names for graph in graphs for names in (graph.entities, graph.relations)]
    return replace(
        dataset.report,
        near_duplicates=sorted(group for each in names for group in _near_duplicates(each)),
        degrees=_bands(np.concatenate(degrees)),
        suits=_for_one(content) if isinstance(content, Graph) else _for_two(content),
        sample_facts=[fact for graph in graphs for fact in _sample_facts(graph)],
        sample_entities=[entity for graph in graphs for entity in _sample_entities(graph.entities)],
    )


def _sample_facts(graph: Graph) -> list[Fact]:
    """A few facts, of different relations if the graph has several."""
    firsts = np.unique(graph.facts[:, 1], return_index=True)[1][:SAMPLED].tolist()
    spread = range(0, len(graph.facts), len(graph.facts) // SAMPLED + 1)
    return [graph.fact(number) for number in list(dict.fromkeys([*firsts, *spread]))[:SAMPLED]]


def _sample_entities(entities: Vocabulary) -> list[Entity]:
    """A few entities, of different types if the graph has several, and one that has other names."""
    described = entities.descriptions
    offered = len(entities) - len(described.marked(AUXILIARY))
    typed = [number for number in described.types.drop_duplicates().index if number < offered]
    numbers = dict.fromkeys([*described.names.index[:1], *typed, *range(min(SAMPLED, len(entities)))])
    return [_entity(entities, number) for number in list(numbers)[:SAMPLED]]


def _entity(entities: Vocabulary, number: int) -> Entity:
    described = entities.descriptions
    names, types = values_of(described.names, number), values_of(described.types, number)
    attributes = {name: values_of(each.values, number) for name, each in described.attributes.items()}
    filled = {name: values for name, values in attributes.items() if values}
    return Entity(entities.ids[number], entities.labels[number], names, types, filled)


def _near_duplicates(names: Vocabulary) -> list[list[str]]:
    """Ids that differ only in case, accents, spacing and punctuation, or as 007, 7 and 7.0 do."""
    keys = _PADDING.sub("", _SPACING.sub("", "\n".join(fold_all(names.ids)))).split("\n")
    counts, groups = Counter(keys), defaultdict(list)
    for key, name in zip(keys, names.ids, strict=False):
        if counts[key] > 1:
            groups[key].append(name)
    return [sorted(group) for group in groups.values()]


def _bands(degrees: np.ndarray) -> list[DegreeBand]:
    """0, 1, 2 to 3, 4 to 7, and so on."""
    counts = np.bincount(np.frexp(degrees)[1]).tolist()
    bands = [DegreeBand(2**at // 2, 2**at - 1, count) for at, count in enumerate(counts)]
    return bands if counts[0] else bands[1:]


def _for_one(graph: Graph) -> list[Suitability]:
    nmn = Suitability("nmn", "no", "It matches two graphs, and this is one.")
    if not len(graph.facts):
        remedy = flagged("A column of categories or lists can give some.", "--link")
        reason = "It learns from facts, and there are none. " + remedy
        return [Suitability("kbgat", "no", reason), Suitability("fsrl", "no", reason), nmn]
    return [_kbgat(graph), _fsrl(graph), nmn]


def _kbgat(graph: Graph) -> Suitability:
    facts, density = len(graph.facts), len(graph.facts) / len(graph.entities)
    if graph.has_tasks:
        return Suitability("kbgat", "no", "This benchmark holds out whole relations, which is FSRL's task.")
    if density < MIN_FACTS_PER_ENTITY:
        reason = f"With {density:.1f} facts for each entity, most have no other fact to predict from."
        return Suitability("kbgat", "poorly", reason)
    if facts < MIN_FACTS:
        tested = max(1, round(facts * HELD_OUT_FACTS))
        reason = f"It trains, but about {tested} test facts measure it only roughly."
        return Suitability("kbgat", "poorly", f"{reason} Answers get a confidence from {MIN_FACTS} facts on.")
    reason = f"{density:.1f} facts for each entity give it neighbours to learn from."
    return Suitability("kbgat", "well", reason)


def _fsrl(graph: Graph) -> Suitability:
    sizes = np.bincount(graph.facts[:, 1])
    if sizes.max() < 2:
        return Suitability("fsrl", "no", "It learns from relations with several facts, and none has two.")
    tasks = int((sizes >= MIN_TASK_PAIRS).sum())
    found = f"{tasks:,} relation{' has' if tasks == 1 else 's have'} {MIN_TASK_PAIRS} facts or more"
    if tasks < MIN_TASK_RELATIONS:
        reason = f"It needs {MIN_TASK_RELATIONS} relations to practise on, and only {found}."
        return Suitability("fsrl", "poorly", reason)
    return Suitability("fsrl", "well", f"{found}, for it to practise on.")


def _for_two(pair: GraphPair) -> list[Suitability]:
    reason = "It reads one graph, and these are two."
    others = [Suitability("kbgat", "no", reason), Suitability("fsrl", "no", reason)]
    if len(pair.links) >= MIN_LINKS:
        return [Suitability("nmn", "well", f"{len(pair.links):,} known pairs teach it and test it."), *others]
    if len(pair.links) >= MIN_LINKS_TO_SPLIT:
        reason = f"With {len(pair.links)} known pairs, its test figures and its confidence are only rough."
    else:
        reason = (
            f"With {len(pair.links)} known pairs it starts from matching names, and cannot be measured. "
            f"Measuring takes {MIN_LINKS_TO_SPLIT}."
        )
    # Records are matched as well without known pairs as with them.
    are_records = all(side.entities.descriptions.attributes for side in (pair.source, pair.target))
    return [Suitability("nmn", "well" if are_records else "poorly", reason), *others]

"""A graph as it is after a newer export, more facts, or curators' verdicts.

The entities that stay keep their order and come first, and relations keep their numbers. So weights that
were trained on the old graph still fit.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from .attributes import Attribute, Descriptions, joined
from .decision import FactIds, FactVerdicts
from .edges import rows_among
from .graph import Graph, Numbers, Part, renumbered
from .vocabulary import Vocabulary, default_label, tidy

NAMES_LISTED = 5  # in a note


def merged(old: Graph, new: Graph, add: bool, whole_relations: bool = False) -> Graph:
    """With `add`, the new graph's facts join the old ones, and may name an entity by its label.

    Otherwise they replace them. A fact that stays keeps its part, so a test fact is still one that training
    never saw. See `_parts_for` about `whole_relations`.
    """
    entities, entity = _joined_names(old.entities, new.entities, add)
    relations, relation = _joined_names(old.relations, new.relations, add)
    facts = renumbered(new.facts, entity, relation)
    is_fresh = ~rows_among(facts, old.facts) & ~pd.DataFrame(facts).duplicated().to_numpy()
    parts = np.where(new.parts == Part.TRAIN, _parts_for(facts, old, whole_relations), new.parts)
    is_read = rows_among(old.facts, facts[new.readable])
    graph = Graph(
        entities,
        relations,
        np.concatenate([old.facts, facts[is_fresh]]),
        np.append(old.parts, parts[is_fresh]),
        np.append(is_read | (old.readable & (add | (old.parts == Part.TRAIN))), new.readable[is_fresh]),
        old.candidates,
        old.rejected[~rows_among(old.rejected, facts)],
    )
    return graph if add else graph.keeping(rows_among(graph.facts, facts)).taking(np.unique(entity))


def with_verdicts(graph: Graph, verdicts: FactVerdicts, whole_relations: bool = False) -> Graph:
    """Add the accepted facts to a graph that is split already, and take the rejected ones out.

    A model suggested the accepted ones, so they would flatter it as test facts. Added after the split, they
    also leave the test as it was, and the new model's figures compare with the old one's.
    """
    if not verdicts:
        return graph
    usable = usable_facts(graph, verdicts)
    graph = with_names(graph, usable)
    accepted, rejected = (numbers_of(graph, each) for each in (usable, verdicts.rejected))
    graph = replace(
        graph,
        readable=graph.readable | rows_among(graph.facts, accepted),
        rejected=np.concatenate([graph.rejected[~rows_among(graph.rejected, accepted)], rejected]),
    )
    new = accepted[~rows_among(accepted, graph.facts)]
    graph = graph.with_facts(new, _parts_for(new, graph, whole_relations))
    return graph.keeping(~rows_among(graph.facts, rejected))


def usable_facts(graph: Graph, verdicts: FactVerdicts) -> list[FactIds]:
    """The accepted facts, without those that would bring back an entity that the data has dropped."""
    dropped = _dropped(graph, verdicts)
    return [fact for fact in verdicts.accepted if dropped.isdisjoint(fact[::2])]


def notes_on_unusable(graph: Graph, verdicts: FactVerdicts) -> list[str]:
    if not (dropped := sorted(map(default_label, _dropped(graph, verdicts)))):
        return []
    count = len(verdicts.accepted) - len(usable_facts(graph, verdicts))
    facts = "1 accepted fact is" if count == 1 else f"{count:,} accepted facts are"
    more = f" and {len(dropped) - NAMES_LISTED:,} more" if len(dropped) > NAMES_LISTED else ""
    return [f"{facts} left out, because this model's data lacks {', '.join(dropped[:NAMES_LISTED])}{more}."]


def _dropped(graph: Graph, verdicts: FactVerdicts) -> set[str]:
    named = {name for fact in verdicts.accepted for name in fact[::2]}.difference(verdicts.new_entities)
    return {name for name in named if name not in graph.entities.number_of}


def with_names(graph: Graph, facts: Sequence[FactIds]) -> Graph:
    """The graph with the facts' entities and relations, but not with the facts."""
    entities = graph.entities.extended(name for fact in facts for name in fact[::2])
    return replace(graph, entities=entities, relations=graph.relations.extended(fact[1] for fact in facts))


def identified(graph: Graph, fact: FactIds) -> FactIds:
    """The fact by ids, where it has labels. A name that the graph lacks stays as it is."""
    kinds = zip((graph.entities, graph.relations, graph.entities), fact, strict=True)
    head, relation, tail = (
        names.identify(name) if names.matches(name) else tidy(name) for names, name in kinds
    )
    return head, relation, tail


def numbers_of(graph: Graph, facts: Sequence[FactIds]) -> Numbers:
    """[facts, 3], without those that name something that the graph lacks."""
    entity, relation = graph.entities.number_of.get, graph.relations.number_of.get
    numbers = np.array([(entity(h, -1), relation(r, -1), entity(t, -1)) for h, r, t in facts], np.int64)
    numbers = numbers.reshape(-1, 3)
    return numbers[(numbers >= 0).all(axis=1)]


def _parts_for(facts: Numbers, graph: Graph, whole_relations: bool) -> Numbers:
    """If `whole_relations` are held out, only answers read the new facts of such a relation."""
    is_held_out = whole_relations & np.isin(facts[:, 1], graph.part(Part.VALID, Part.TEST)[:, 1])
    return np.where(is_held_out, Part.UNUSED, Part.TRAIN)


def _joined_names(old: Vocabulary, new: Vocabulary, add: bool) -> tuple[Vocabulary, Numbers]:
    """The old names and then those that only the new have; and the number that each new one has there."""
    is_labelled = np.array(
        [label != default_label(name) for name, label in zip(new.ids, new.labels, strict=True)], bool
    )
    ids = [
        old.identify(name) if add and not labelled and old.matches(name) else name
        for name, labelled in zip(new.ids, is_labelled, strict=True)
    ]
    both = old.extended(ids)
    number = np.array([both.number_of[name] for name in ids], np.int64)
    labels = np.array(both.labels, object)
    labels[number[is_labelled]] = np.array(new.labels, object)[is_labelled]
    renamed = number[is_labelled | (number >= len(old))]
    described = new.descriptions.numbered(lambda own: number[own.to_numpy(np.int64)])
    descriptions = _newer(old.descriptions, described, renamed, add)
    prefixes = {**old.prefixes, **new.prefixes}
    return replace(both, labels=labels.tolist(), descriptions=descriptions, prefixes=prefixes), number


def _newer(old: Descriptions, new: Descriptions, renamed: Numbers, add: bool) -> Descriptions:
    """An export that lacks a whole column, as one without its node table does, keeps the old values."""

    def newer(ours: pd.Series, theirs: pd.Series) -> pd.Series:
        return theirs if len(theirs) and not add else joined([ours[~ours.index.isin(theirs.index)], theirs])

    attributes = {**old.attributes, **new.attributes}
    for name in old.attributes.keys() & new.attributes.keys():
        ours, theirs = old.attributes[name], new.attributes[name]
        kind = ours.kind if ours.kind == theirs.kind else "text"
        attributes[name] = Attribute(kind, newer(ours.values, theirs.values))
    marks = joined([old.marks[~old.marks.index.isin(renamed)], new.marks[new.marks.index.isin(renamed)]])
    both = Descriptions(newer(old.names, new.names), newer(old.types, new.types), marks, attributes)
    return both.numbered(lambda own: own.to_numpy(np.int64))

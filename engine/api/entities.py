"""All that a model has to say about one entity."""

from dataclasses import replace

import numpy as np

from ..completion import discovery
from ..completion.checking import judging
from ..completion.predictor import CompletionPredictor
from ..errors import LinkLensError, UsageError, flagged, require_at_least
from ..graph.attributes import values_of
from ..graph.graph import Graph, Numbers
from ..graph.vocabulary import Vocabulary, fold
from ..metrics import fixed_sample
from ..model import Model, aligner, completer, linker
from ..predictor import COMBINED
from ..results import CheckedFact, EntityProfile, Similar
from ..training.progress import Reporter

SIDES = ("source", "target")
FACTS_CHECKED = 200  # of a hub's
BY_NEIGHBOURS = 0.8  # of a likeness. The rest goes by the relations that two entities have.


def show(model: Model, entity: str, *, graph: str | None = None, top: int = 10) -> EntityProfile:
    """An entity's names, types, attributes and facts, and the `top` entities most like it.

    KBGAT adds the facts that it probably lacks, and its doubtful ones. For NMN, `graph` is "source" or
    "target", and is needed only if both have such an entity.
    """
    found = described(model, entity, graph, top)
    if model.summary.model != "kbgat":
        return found
    return replace(found, suggestions=suggestions(model, entity, top), doubtful=doubtful(model, entity, top))


def described(model: Model, entity: str, graph: str | None, top: int) -> EntityProfile:
    """The part of `show` that takes no time."""
    require_at_least("top", top, 1)
    if model.summary.model == "nmn":
        return _matchable(model, entity, graph, top)
    if graph is not None:
        raise UsageError("Only an NMN model has two graphs. Leave --graph out.")
    predictor = completer(model)
    number = predictor.graph.entities.find(entity)
    profile = _profile(predictor.graph, number, _alike(predictor, number, top))
    return replace(profile, notes=predictor.about_names([number]))


def suggestions(model: Model, entity: str, top: int) -> list[CheckedFact]:
    predictor = linker(model, "Suggesting facts")
    graph, rows = predictor.graph, []
    for row in discovery.lacking(predictor, graph.entities.find(entity), top):
        if row.confidence is not None:  # Without one, answers to different questions do not compare.
            fact = graph.named(*graph.find((row.head, row.relation or "", row.tail)))
            rows.append(CheckedFact(**vars(fact), confidence=row.confidence, known=False, reason=row.reason))
    return rows


def doubtful(model: Model, entity: str, top: int) -> list[CheckedFact]:
    if (predictor := linker(model, "Checking facts")).checker is None:
        return []
    facts = fixed_sample(_facts_of(predictor.graph, predictor.graph.entities.find(entity)), FACTS_CHECKED)
    evidence = judging.evidence_on(predictor, facts, Reporter())
    order = evidence.argsort(kind="stable")[:top]
    order = order[judging.confidence_from(evidence[order], judging.TRUE_FACTS) < judging.DOUBTFUL]
    return judging.judged(predictor, facts[order], evidence[order], judging.TRUE_FACTS, instead=False)


def names_in(model: Model, graph: str | None) -> Vocabulary:
    """The entities that can be shown."""
    if model.summary.model != "nmn":
        return completer(model).graph.entities
    return (aligner(model).pair.target if graph == "target" else aligner(model).pair.source).entities


def _matchable(model: Model, entity: str, side: str | None, top: int) -> EntityProfile:
    if side not in (None, *SIDES):
        raise LinkLensError(f"There is no graph called {side!r}.", f"Use {' or '.join(SIDES)}.")
    if side is None:
        having = [name for name in SIDES if names_in(model, name).matches(entity)]
        if len(having) > 1:
            raise LinkLensError(
                f"Both graphs have {entity!r}.", flagged("Choose source or target.", "--graph")
            )
        side = having[0] if having else SIDES[0]
    predictor, reverse = aligner(model), side == "target"
    pair, number = predictor.pair, names_in(model, side).find(entity)
    is_offered = number < len(pair.sides[reverse])
    matches = (
        predictor.align(number + pair.offset * reverse, reverse, top, COMBINED).matches if is_offered else []
    )
    similar = [
        Similar(
            *((each.source, each.source_label) if reverse else (each.target, each.target_label)),
            each.confidence,
        )
        for each in matches
    ]
    return replace(_profile(pair.target if reverse else pair.source, number, similar), graph=side)


def _profile(graph: Graph, number: int, similar: list[Similar]) -> EntityProfile:
    entities, described = graph.entities, graph.entities.descriptions
    values = {name: values_of(attribute.values, number) for name, attribute in described.attributes.items()}
    facts = [graph.named(*fact) for fact in _facts_of(graph, number).tolist()]
    facts.sort(
        key=lambda f: (f.head != entities.ids[number], fold(f.relation_label), f.head_label, f.tail_label)
    )
    return EntityProfile(
        entities.ids[number],
        entities.labels[number],
        values_of(described.names, number),
        values_of(described.types, number),
        {name: own for name, own in values.items() if own},
        facts,
        similar,
    )


def _facts_of(graph: Graph, entity: int) -> Numbers:
    return graph.facts[(graph.facts[:, ::2] == entity).any(axis=1)]


def _alike(predictor: CompletionPredictor, entity: int, top: int) -> list[Similar]:
    view, names, one = predictor.view, predictor.graph.entities, np.array([entity])
    [neighbours], [relations] = view.neighbour_profiles.cosines(one), view.relation_profiles.cosines(one)
    likeness = relations * (BY_NEIGHBOURS * neighbours + 1 - BY_NEIGHBOURS)
    if len(values_of(names.descriptions.types, entity)):
        likeness *= names.typed_like(one)
    likeness[entity] = 0
    best = np.argsort(-likeness, kind="stable")[:top].tolist()
    return [
        Similar(names.ids[at], names.labels[at], min(1, float(likeness[at])))
        for at in best
        if likeness[at] > 0
    ]

"""Completing facts with FSRL or KBGAT. Name an entity or a relation by id, or by a label that is unique."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..completion import discovery, teaching
from ..completion.evidence.scorers import ExampleScorer
from ..completion.fsrl import references as analysis
from ..completion.query import NamedPairs, Query
from ..errors import UsageError, require_at_least
from ..graph.decision import FactIds
from ..graph.vocabulary import Vocabulary, tidy
from ..io.sources import listed
from ..model import Model, completer, linker
from ..results import Completions
from ..review.facts import labels_of
from ..store.database import workspace_database
from ..store.relation_log import RelationLog, SavedRelation
from .updating import supposing


def complete(
    model: Model,
    *,
    head: str | Sequence[str] = (),
    tail: str | Sequence[str] = (),
    relation: str | None = None,
    references: Sequence[tuple[str, str]] = (),
    wrong: Sequence[tuple[str, str]] = (),
    saved: str | None = None,
    likely_heads: int | None = None,
    new_only: bool = False,
    top: int = 10,
    ranker: str | None = None,
    type: str | None = None,
    with_facts: Sequence[tuple[str, str, str]] = (),
) -> Completions:
    """Rank all entities as tails for each `head`, or as heads for each `tail`. `top=0` keeps them all.

    `new_only` leaves out the facts that the data holds. Given one `head`, one `tail` and no `relation`, KBGAT
    ranks the relations between them.

    Answers keep to the types that the relation has been seen with, unless `type` names one or is "any".
    `with_facts` adds facts for this question alone. An entity that is asked about may then be a new one.

    FSRL also takes `wrong` examples; a relation `saved` in the app, to which other examples add; and, in
    place of `head`, up to `likely_heads` entities (0 for all) that are like the references' heads.
    """
    heads, tails = listed(head), listed(tail)
    model = supposing(model, with_facts, heads + tails)
    predictor = completer(model)
    require_at_least("top", top, 0)
    require_at_least("likely-heads", likely_heads, 0)
    ranker = predictor.ranker_name(ranker)
    given = [predictor.graph.entities.find(name) for name in heads + tails]
    if len(heads) == len(tails) == 1 and not (relation or references or wrong or saved or likely_heads):
        if type is not None:
            raise UsageError("A relation has no type. Leave --type out.")
        able = linker(model, "Asking for the relation between two entities")
        return discovery.relations_between(able, given[0], given[1], top, ranker, new_only)
    if bool(heads) + bool(tails) + (likely_heads is not None) != 1:
        raise UsageError(
            "Give either --head or --likely-heads, to ask for tails, or --tail, for heads. "
            "One --head and one --tail, with no --relation, ask for the relation."
        )
    query = query_of(model, relation, references, wrong, saved)
    if likely_heads is not None:
        if not isinstance(predictor.evidence, ExampleScorer):
            raise UsageError(
                "--likely-heads goes by reference pairs, so it needs an FSRL model. Give --head."
            )
        given = predictor.evidence.likely_given(predictor.view, query)[: likely_heads or None]
    query = replace(query, given=tuple(given), for_heads=bool(tail))
    return predictor.complete(query, top, ranker, new_only, type)


def discover(
    model: Model, *, relation: str, top: int = 20, ranker: str | None = None, type: str | None = None
) -> Completions:
    """KBGAT's likeliest missing facts of a relation, over the whole graph. `top=0` keeps ten a head."""
    predictor = linker(model, "Discovering missing facts")
    require_at_least("top", top, 0)
    return discovery.discover(
        predictor, predictor.graph.relations.find(relation), top, predictor.ranker_name(ranker), type
    )


def vocabularies(model: Model) -> tuple[Vocabulary, Vocabulary]:
    """The names of the model's entities, and those of its relations."""
    return completer(model).graph.entities, completer(model).graph.relations


def in_words(model: Model, fact: FactIds) -> str:
    return " → ".join(labels_of(completer(model).graph, fact))


def fact_counts(model: Model) -> dict[str, int]:
    """How many facts each relation has."""
    graph = completer(model).graph
    counts = np.bincount(graph.facts[:, 1], minlength=len(graph.relations))
    return dict(zip(graph.relations.ids, counts.tolist(), strict=True))


def sample_pair(model: Model, taught: SavedRelation | None) -> tuple[str, str]:
    """The head and the tail of some fact, which is of that relation if the graph has it."""
    graph = completer(model).graph
    relation = _taught(model, taught).relation if taught else None
    own = graph.where(relation=relation)  # An update may have left a relation without facts.
    fact = graph.fact(own[-1] if len(own) else 0)
    return fact.head, fact.tail


def sample_neighbour(model: Model, entity: str) -> str:
    """An entity that shares a fact with this one, or the entity itself if it has no facts."""
    graph = completer(model).graph
    number = graph.entities.find(entity)
    joined = np.append(graph.facts[graph.where(head=number), 2], graph.facts[graph.where(tail=number), 0])
    return graph.entities.ids[joined[0]] if len(joined) else entity


def examples_of(model: Model, taught: SavedRelation) -> list[tuple[str, str]]:
    """The right examples that the model would go by: those given, or else a few of the relation's pairs.

    It raises an error if the model would refuse them.
    """
    ids = completer(model).graph.entities.ids
    return [(ids[head], ids[tail]) for head, tail in _taught(model, taught).right]


def open_saved(model: Model, name: str) -> tuple[SavedRelation, list[str]]:
    """A saved relation without the examples that this model's graph lacks, and a note if there are any."""
    return RelationLog(workspace_database()).find(model.summary.dataset, name).within(completer(model).graph)


def likely_subjects(model: Model, taught: SavedRelation, for_heads: bool) -> list[str]:
    """The entities that are worth asking FSRL about, because they are like those in the examples."""
    predictor = completer(model)
    assert isinstance(predictor.evidence, ExampleScorer)
    likely = predictor.evidence.likely_given(predictor.view, _taught(model, taught, for_heads))
    return [predictor.graph.entities.ids[number] for number in likely]


def next_pair(
    model: Model, taught: SavedRelation, for_heads: bool, skipped: NamedPairs = ()
) -> tuple[str, str] | None:
    """The head and the tail that are most worth a verdict, or None if nobody is left to ask about."""
    predictor, entities = completer(model), completer(model).graph.entities
    known = entities.number_of
    passed = [(known[head], known[tail]) for head, tail in skipped if head in known and tail in known]
    pair = teaching.next_pair(predictor, _taught(model, taught, for_heads), passed)
    return pair and (entities.ids[pair[0]], entities.ids[pair[1]])


def example_weights(model: Model, taught: SavedRelation, for_heads: bool) -> list[float]:
    """The weight β that FSRL gives each right example."""
    return analysis.weights(completer(model), _taught(model, taught, for_heads))


def held_out_rank(model: Model, taught: SavedRelation, at: int, for_heads: bool, ranker: str) -> int:
    """The rank of the right example number `at` when it is left out, and the others teach."""
    return analysis.held_out_rank(completer(model), _taught(model, taught, for_heads), at, ranker)


def pair_map(model: Model, pairs: NamedPairs, for_heads: bool) -> list[tuple[float, float]]:
    """A point in the plane for each pair. Pairs that look alike to FSRL are near each other."""
    return analysis.pair_map(completer(model), pairs, for_heads)


def query_of(
    model: Model, relation: str | None, right: NamedPairs, wrong: NamedPairs, saved: str | None
) -> Query:
    predictor = completer(model)
    if saved is None:
        return predictor.query(relation, right, wrong)
    stored, notes = open_saved(model, saved)
    query = predictor.query(
        relation or stored.relation, [*stored.references, *right], [*stored.wrong, *wrong]
    )
    return replace(query, name=query.name if relation else tidy(saved), notes=(*query.notes, *notes))


def _taught(model: Model, taught: SavedRelation, for_heads: bool = False) -> Query:
    return replace(
        completer(model).query(taught.relation, taught.references, taught.wrong), for_heads=for_heads
    )

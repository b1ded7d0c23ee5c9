"""What a page says about answers beyond their rows: one answer's reason, and how often each rule is right."""

from dataclasses import replace

from ..completion.evidence.backing import backing_of, steps_of
from ..completion.evidence.reasons import best_rules_first
from ..model import Model, completer, linker
from ..store.relation_log import SavedRelation
from .completion import query_of


def reason_for(
    model: Model, taught: SavedRelation, head: str, tail: str, for_heads: bool, ranker: str
) -> str:
    """The reason that `complete` gives this answer."""
    predictor = completer(model)
    given, answer = map(predictor.graph.entities.find, (tail, head) if for_heads else (head, tail))
    query = query_of(model, taught.relation, taught.references, taught.wrong, None)
    return predictor.reasons(replace(query, given=(given,), for_heads=for_heads), [answer], ranker)[0]


def rule_counts(model: Model, relation: str, for_heads: bool) -> list[tuple[int, int]]:
    """For each of `complete`'s rules: how many of the pairs that it joins are facts, and of how many."""
    predictor = linker(model, "Counting a relation's paths")
    query = replace(predictor.query(relation), for_heads=for_heads)
    evidence = predictor.evidence.evidence(predictor.view, query)
    paths = [steps_of(path) for path in evidence.stats.paths[best_rules_first(evidence)]]
    return [(own.right, own.pairs) for own in backing_of(predictor.view, query.directed_relation, paths)]

"""The strongest thing that speaks against a fact, or for it, in words."""

import math

import numpy as np

from ...graph.edges import NONE, is_backwards, undirected
from ...predictor import share_in_words
from ..evidence.reasons import path_in_words, rule_in_words
from ..evidence.sentences import walk_in_words
from .features import End, Testimony

Reason = tuple[float, str]  # how much it tells, in log odds, and the words
TELLING = 0.5
USUAL_SHARE = 0.5  # of a relation's facts, from which the lack of a rule's path is worth a word
MIN_EXAMPLES = 10
RARE = 0.2


def reason_for(testimony: Testimony, at: int, is_doubted: bool) -> str:
    ends = testimony.head, testimony.tail
    if is_doubted:
        reasons = [_missing_path(testimony.head, at)] if all(end.other_facts[at] for end in ends) else []
        reasons += [tell(end, at) for end in ends for tell in (_one_too_many, _stranger, _peers_disagree)]
    else:
        reasons = [_path(testimony.head, at), *(_peers_agree(end, at) for end in ends)]
    weight, words = max(reasons)
    if weight >= TELLING:
        return words
    return "Little speaks for it." if is_doubted else "Little speaks against it."


def _missing_path(end: End, at: int) -> Reason:
    rules, walks = end.rules, end.walks
    share = rules.support / max(rules.examples, 1)
    share[walks.rule[walks.start == at]] = 0
    if rules.examples < MIN_EXAMPLES or share.max(initial=0) < USUAL_SHARE:
        return 0, ""
    # Of those that are about as usual, the shortest is the one that a reader can check.
    rule = (share - 0.1 * rules.steps).argmax()
    usual, path = min(share[rule], 0.99), rules.paths[rule]
    if rules.steps[rule] == 1:
        lacking = _fact(end, end.given[at], path[0], end.answer[at])
    else:
        ends = _label(end, end.given[at]), _label(end, end.answer[at])
        lacking = f"any path {rule_in_words(end.evidence.view.graph, path, *ends)}"
    words = f"The graph lacks {lacking}, though {usual:.0%} of this relation's facts come with one like it."
    return -math.log(1 - usual) / rules.steps[rule], words


def _one_too_many(end: End, at: int) -> Reason:
    others = np.setdiff1d(end.pairs[[end.given[at]]].indices, end.answer[at])
    if not len(others) or end.one_more[at] > RARE:
        return 0, ""
    if len(others) == 1:
        has = f"The graph also has {_fact(end, end.given[at], end.relation, others[0])}"
    else:
        has = f"{_label(end, end.given[at])} has {len(others):,} other such facts"
    share = share_in_words(end.one_more[at])
    words = f"{has}. Of the entities with at least {len(others):,}, {share} have more than that."
    return -math.log(end.one_more[at]), words


def _stranger(end: End, at: int) -> Reason:
    if (
        end.other_answers[at]
        or not end.other_facts[at]
        or not end.fit[at] < end.role.least_usual_fit < np.inf
    ):
        return 0, ""
    side = "object" if is_backwards(end.relation) else "subject"
    return 3, f"{_label(end, end.given[at])} is unlike every other {side} of this relation."


def _peers_disagree(end: End, at: int) -> Reason:
    return _by_peers(end, at, -1)


def _peers_agree(end: End, at: int) -> Reason:
    return _by_peers(end, at, 1)


def _by_peers(end: End, at: int, sign: int) -> Reason:
    votes, index = end.votes, end.evidence.view.index
    if not len(own := np.flatnonzero(votes.fact == at)):
        return 0, ""
    best = own[(sign * votes.surprise[own]).argmax()]
    clue, agreeing = walk_in_words(index, votes.edge[[best]]), int(votes.agreeing[best])
    given, answer, peers = _label(end, end.given[at]), _label(end, end.answer[at]), int(votes.peers[best])
    return float(sign * votes.surprise[best]), (
        f"{clue}. That also holds for {peers:,} besides {given}, and {agreeing or 'none'} of them "
        f"{'have' if agreeing > 1 else 'has'} such a fact with {answer}. "
        f"Overall, {share_in_words(end.base_rate[at])} do."
    )


def _path(end: End, at: int) -> Reason:
    walks = end.walks
    if not len(own := np.flatnonzero(walks.start == at)):
        return 0, ""
    best = own[end.rules.confidence[walks.rule[own]].argmax()]
    edges, confidence = walks.edges[best], end.rules.confidence[walks.rule[best]]
    words = f"The graph has the path {path_in_words(end.evidence.view.index, edges[edges != NONE])}."
    return math.log(confidence / end.base_rate[at]), words


def _label(end: End, entity: int) -> str:
    return end.evidence.view.graph.entities.labels[entity]


def _fact(end: End, given: int, relation: int, answer: int) -> str:
    link = end.evidence.view.graph.relations.labels[undirected(relation)]
    parts = [_label(end, given), link, _label(end, answer)]
    return " → ".join(parts[::-1] if is_backwards(relation) else parts)

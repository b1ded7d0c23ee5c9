from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linklens.engine.alignment.assignment import Competition

NO_SEEDS = np.empty((0, 2), np.int64)


def compete(scores, seeds=NO_SEEDS):
    """scores: by pair; sources are below 10, and targets from 10."""
    pairs = sorted(scores)
    return Competition(np.array(pairs), np.array([scores[pair] for pair in pairs], np.float32), seeds, 20)


def chances(competition, scores, entity):
    """Of each of the entity's candidates, as its list would show them."""
    own = [pair for pair in scores if entity in pair]
    claims = competition.competing_claims(
        np.array([entity]), np.array([[sum(pair) - entity for pair in own]])
    )[0]
    odds = np.exp(np.array([scores[pair] for pair in own]) - claims.astype(np.float64))
    return dict(zip(own, odds / (1 + odds.sum()), strict=True))


def exact_chances(scores):
    """By listing every one-to-one matching."""
    total, within = 0, dict.fromkeys(scores, 0)
    for chosen in product([False, True], repeat=len(scores)):
        pairs = [pair for pair, is_chosen in zip(scores, chosen, strict=True) if is_chosen]
        if len({entity for pair in pairs for entity in pair}) == 2 * len(pairs):
            total += (weight := np.exp(sum(scores[pair] for pair in pairs)))
            within |= {pair: within[pair] + weight for pair in pairs}
    return {pair: weight / total for pair, weight in within.items()}


@given(st.lists(st.floats(-8, 60, width=32), min_size=6, max_size=6))
def test_where_the_pairs_form_no_loop_the_chances_are_exact_from_either_side(values):
    scores = dict(zip([(0, 10), (1, 10), (1, 11), (2, 10), (2, 12), (3, 12)], values, strict=True))
    competition, exact = compete(scores), exact_chances(scores)
    for entity in (0, 1, 2, 3, 10, 11, 12):
        for pair, chance in chances(competition, scores, entity).items():
            assert chance == pytest.approx(exact[pair], abs=1e-4)


@given(st.lists(st.floats(-8, 30, width=32), min_size=9, max_size=9))
def test_winners_are_one_to_one(values):
    pairs, _ = compete(dict(zip(product(range(3), range(10, 13)), values, strict=True))).winners()
    assert len(set(pairs.ravel())) == pairs.size


def test_a_source_yields_its_best_target_to_one_that_has_no_other_and_a_weak_pair_stays_unmatched():
    competition = compete({(0, 10): 9, (0, 11): 8, (1, 10): 7, (2, 12): -2})
    assert competition.winners()[0].tolist() == [[0, 11], [1, 10]]
    assert competition.leaders(np.array([0, 10]), 2).tolist() == [[11, 10], [1, 0]]


def test_a_seed_keeps_its_target_from_any_rival_listed_or_not():
    scores = {(0, 10): -5, (1, 10): 40, (1, 11): 2}
    competition = compete(scores, np.array([[0, 10]]))
    assert competition.winners()[0].tolist() == [[0, 10], [1, 11]]
    assert chances(competition, scores, 1)[1, 10] < 1e-4
    assert competition.competing_claims(np.array([5]), np.array([[10, 15]])).tolist() == [
        [pytest.approx(50), 0]
    ]

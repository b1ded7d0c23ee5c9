"""Quick answers, which look closely at a few candidates, are those of the full ranking."""

from dataclasses import replace

import pytest
import torch

from linklens import engine
from linklens.engine.completion import candidates
from linklens.engine.metrics import best_first, ranks_of
from linklens.engine.model import predictor_of

LANGUAGES = [("Japan", "Japanese"), ("Germany", "German"), ("Italy", "Italian")]
NEIGHBOURS = [("Peru", "Chile"), ("Kenya", "Uganda"), ("Spain", "Portugal")]


def standings(rows):
    return [(row.tail, row.rank, row.ranks["evidence"], pytest.approx(row.score, abs=1e-4)) for row in rows]


@pytest.mark.parametrize("references", [LANGUAGES, NEIGHBOURS])
@pytest.mark.parametrize("limits", [{"type": "any"}, {"new_only": True}])
def test_a_taught_relations_top_ten_are_those_of_the_full_ranking(demo, references, limits):
    for head in ("Brazil", "Nepal", "Zulu"):
        asked = {"head": head, "references": references} | limits
        quick, full = (engine.complete(demo["fsrl"], **asked, top=top).completions for top in (10, 0))
        assert quick[0].shortlist < demo["fsrl"].summary.entities / 4
        assert full[0].shortlist is None
        assert [(row.tail, row.rank, row.ranks["evidence"], row.score) for row in quick] == standings(
            full[:10]
        )
        for ours, theirs in zip(quick, full, strict=False):
            assert ours.confidence == pytest.approx(theirs.confidence, abs=0.02)


@pytest.mark.parametrize("evidence", [0.0, 0.01])
def test_the_shortlist_grows_where_fsrl_outweighs_the_evidence(demo, monkeypatch, evidence):
    monkeypatch.setattr(candidates, "SHORTEST", 0)
    predictor = predictor_of(demo["fsrl"])
    ensemble = replace(predictor.ensemble, weights={"fsrl": 1.0, "evidence": evidence, "baseline": 0.0})
    query = predictor.query(None, NEIGHBOURS).about(predictor.graph.entities.find("Nepal"))
    found = candidates.predict_best(ensemble, predictor.view, query, predictor.offered(query, None)[0], 10)
    full = ensemble.predictions(predictor.view, query)
    assert torch.equal(*(best_first(each["combined"][0], 10) for each in (found.predictions, full)))


@pytest.mark.parametrize("rank", [1, 25, 400])
def test_an_explanation_gives_the_rank_and_the_rivals_of_the_full_ranking(demo, rank):
    asked = {"head": "Nepal", "references": NEIGHBOURS}
    full = engine.complete(demo["fsrl"], **asked, top=0, type="any").completions
    explained = engine.explain(demo["fsrl"], **asked, tail=full[rank - 1].tail, top=1)
    assert explained.rank == rank
    for rival in explained.rivals:
        assert rival.score == pytest.approx(full[rival.rank - 1].score, abs=1e-4)


@pytest.mark.parametrize("pair", [("Peru", "Chile"), ("Kenya", "Swahili"), ("Peru", "Brazil")])
def test_the_likely_relations_between_two_entities_are_those_of_the_full_ranking(demo, pair):
    quick, full = (
        engine.complete(demo["kbgat"], head=pair[0], tail=pair[1], top=top).completions for top in (5, 0)
    )
    likely = [(row.relation, row.score) for row in full[:5] if row.known or row.confidence > 0.01]
    assert quick[0].shortlist < len(full)
    assert likely
    assert [(row.relation, row.score) for row in quick[: len(likely)]] == likely


def test_a_partial_sort_breaks_ties_as_a_full_one_does():
    scores = torch.randint(6, (200,)).float()
    order = scores.argsort(descending=True, stable=True)
    assert torch.equal(best_first(scores, 50), order[:50])
    assert ranks_of(order[[70, 3, 41]], scores).tolist() == [71, 4, 42]

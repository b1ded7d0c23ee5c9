"""The ripple, the queues, cards and audits, on the demo."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from linklens import engine
from linklens.engine.graph.decision import Decision
from linklens.engine.graph.edges import NONE
from linklens.engine.graph.graph import Part
from linklens.engine.model import predictor_of
from linklens.engine.review import queues
from linklens.engine.review.audit import Audit, eligible, lower_bound
from linklens.engine.review.card import agreements, card_of
from linklens.engine.review.rescoring import Workbench
from linklens.engine.store.log_state import LogState, Step


@pytest.fixture(scope="module")
def model():
    return engine.load("demo:nmn", device="cpu")


@pytest.fixture(scope="module")
def bench(model):
    return Workbench(predictor_of(model), "combined")


def ledger_of(bench, *steps, **details):
    """Each step is (source, target, verdict) by number, or the number of a step to undo."""
    ids = [*bench.pair.joint_names[0], None]
    return LogState().after(
        [
            Step(number, "undo", "", undoes=step)
            if isinstance(step, int)
            else Step(number, "review", "", [Decision(ids[step[0]], ids[step[1]], step[2], **details)])
            for number, step in enumerate(steps, 1)
        ]
    )


def peru(bench):
    return bench.pair.source.entities.find("秘鲁"), bench.pair.offset + bench.pair.target.entities.find(
        "Peru"
    )


@pytest.mark.parametrize("ranker", ["combined", "evidence", "baseline"])
def test_with_no_decision_it_proposes_what_align_does_but_for_the_seeds_targets(model, ranker):
    board = Workbench(predictor_of(model), ranker).untouched
    sources, (ids, _) = predictor_of(model).pair.source.entities, predictor_of(model).pair.joint_names
    taken = {ids[target] for target in board.bench.pair.joint(Part.TRAIN)[:, 1]}
    matches = [
        m for m in engine.align(model, ranker=ranker).matches if m.target not in taken and m.confidence > 0.5
    ]
    numbers = [sources.find(match.source) for match in matches]
    assert [ids[target] for target in board.best[numbers]] == [match.target for match in matches]
    if ranker == "combined":
        assert board.confidence[numbers] == pytest.approx([match.confidence for match in matches], abs=0.02)


def test_an_accepted_target_leaves_its_rivals_list_and_the_card_says_who_has_it(bench):
    before, (first, second, *_) = bench.untouched, queues.conflicts(bench.untouched)
    target = before.best[first]
    assert before.best[second] == target
    after = bench.under(ledger_of(bench, (first, target, "accepted")))
    card, name = card_of(after, second), bench.pair.joint_names[0][target]
    assert after.best[second] != target
    assert name not in [candidate.target for candidate in card.candidates]
    [holder] = [candidate.holder for candidate in card.others if candidate.target == name]
    assert (holder.source, holder.status) == (card_of(after, first).source, "accepted")
    assert sum(candidate.confidence for candidate in card.candidates) + card.no_counterpart > 0.99


def test_a_rejection_frees_the_target_for_the_rival(bench):
    before, (first, second, *_) = bench.untouched, queues.conflicts(bench.untouched)
    for verdict in ((first, before.best[first], "rejected"), (first, NONE, "no counterpart")):
        assert bench.under(ledger_of(bench, verdict)).confidence[second] > before.confidence[second] + 0.1


def test_just_the_neighbouring_pairs_gain_from_an_acceptance_and_lose_by_a_rejection(bench):
    structure, ends = bench.predictor.nmn.structure, peru(bench)
    ours, theirs = (structure.neighbour[structure.centre == end] for end in ends)
    neighbouring = np.isin(bench.sources, ours)[:, None] & np.isin(bench.candidates, theirs)
    assert neighbouring.any()
    for verdict, sign in (("accepted", 1), ("rejected", -1)):
        assert (np.sign(bench.under(ledger_of(bench, (*ends, verdict))).gains) == sign * neighbouring).all()


def test_the_ripple_owes_nothing_to_the_order_and_an_undo_reverses_all_of_it(model, bench):
    start = bench.untouched
    sources = queues.likely_wrong(start)[:60:3]
    steps = [(source, start.best[source], "rejected") for source in sources] + [(*peru(bench), "accepted")]
    for done in range(len(steps) + 1):
        last = bench.under(ledger_of(bench, *steps[:done]))
    at_once = Workbench(predictor_of(model), "combined").under(ledger_of(bench, *steps[::-1]))
    assert np.array_equal(last.scores, at_once.scores)
    assert not np.array_equal(last.scores, start.scores)
    undone = bench.under(ledger_of(bench, *steps, *range(len(steps), 0, -1)))
    assert np.array_equal(undone.scores, start.scores)
    assert np.array_equal(undone.decided.status, start.decided.status)


def test_a_seed_can_be_overruled(bench):
    source, target = bench.pair.joint(Part.TRAIN)[0]
    assert bench.untouched.decided.status[source] == "seed"
    board = bench.under(ledger_of(bench, (source, target, "rejected")))
    assert (board.decided.status[source], board.decided.partner[target]) == ("open", NONE)


def test_decisions_about_entities_that_the_graph_has_lost_are_passed_over(bench):
    lost = [Decision("gone", "Peru", "accepted"), Decision("秘鲁", "gone too", "rejected")]
    assert np.array_equal(
        bench.under(LogState().after([Step(1, "import", "", lost)])).scores, bench.untouched.scores
    )


def test_the_first_cards_hold_far_more_errors_than_the_rest(bench):
    truth = np.full(bench.pair.offset, NONE)
    truth[bench.pair.links[:, 0]] = bench.pair.links[:, 1] + bench.pair.offset
    wrong = (bench.untouched.proposals != truth)[queues.likely_wrong(bench.untouched)]
    assert wrong[:60].mean() > 4 * wrong.mean()


def test_names_and_structure_prefer_different_candidates_throughout_their_queue(bench):
    listed = queues.names_against_structure(bench.untouched)
    assert 0 < len(listed) < len(bench.sources) / 4
    for source in listed[:20]:
        is_open = ~bench.untouched.is_out[source]
        names, neighbours, nmn = (
            bench.parts[part][source, is_open] for part in ("names", "neighbours", "model")
        )
        assert names.argmax() != (neighbours + nmn).argmax()


def test_an_unsure_source_moves_to_its_own_queue(bench):
    source = queues.likely_wrong(bench.untouched)[0]
    board = bench.under(ledger_of(bench, (source, NONE, "unsure")))
    assert (queues.unsure(board).tolist(), source in queues.likely_wrong(board)) == ([source], False)


def test_a_model_disputes_only_wrong_decisions_that_were_made_without_it(bench):
    source, target = peru(bench)
    other = next(
        t for t in bench.candidates[source] if t != target and bench.untouched.decided.partner[t] == NONE
    )
    for step in ((source, other, "accepted"), (source, target, "rejected"), (source, NONE, "no counterpart")):
        assert queues.disagreements(bench.under(ledger_of(bench, step, model="another"))).tolist() == [source]
        assert not len(queues.disagreements(bench.under(ledger_of(bench, step, model=bench.fingerprint))))
    for step in ((source, target, "accepted"), (source, other, "rejected"), (source, NONE, "unsure")):
        assert not len(queues.disagreements(bench.under(ledger_of(bench, step, model="another"))))


def test_a_card_scores_any_target_as_align_does(model, bench):
    source, _ = peru(bench)
    far = engine.align(model, source="秘鲁", top=0).matches[-1]
    card = card_of(bench.untouched, source, bench.pair.offset + bench.pair.target.entities.find(far.target))
    [candidate] = [each for each in card.others if each.target == far.target]
    assert candidate.own_score == pytest.approx(far.score - far.score_parts["rivals"], abs=1e-3)
    assert candidate.confidence < 1e-3


def test_a_proposed_neighbour_pair_is_confirmed_once_accepted(bench):
    agreeing, confirmed = agreements(bench.untouched, *peru(bench), 99)
    proposed = next(pair for pair in agreeing if not pair.confirmed)
    step = Step(1, "review", "", [Decision(proposed.source, proposed.target, "accepted")])
    after, now_confirmed = agreements(bench.under(LogState().after([step])), *peru(bench), 99)
    assert (proposed._replace(confirmed=True) in after, now_confirmed) == (True, confirmed + 1)


@pytest.mark.parametrize(("right", "judged"), [(60, 60), (57, 60), (1, 10)])
def test_at_the_lower_bound_so_good_an_audit_comes_once_in_twenty(right, judged):
    assert binom.sf(right - 1, judged, lower_bound(right, judged)) == pytest.approx(0.05)
    assert lower_bound(0, judged) == 0


def test_bulk_accept_waits_for_its_audit_and_spares_what_a_person_decided(bench):
    audit, signature = Audit.drawn(bench.untouched, 0.95, 10), Decision("", None, "accepted", curator="me")
    assert audit == Audit.drawn(bench.under(LogState()), 0.95, 10)
    assert len(audit.sample + audit.rest) == len(eligible(bench.untouched, 0.95))
    assert min(match.confidence for match in audit.sample + audit.rest) >= 0.95
    judged = [Decision(match.source, match.target, "accepted") for match in audit.sample[1:]]
    state = LogState().after([Step(1, "review", "", judged)])
    assert (audit.waiting(state), audit.acceptances(state, signature)) == (audit.sample[:1], [])

    unsure, rejected, robbed, robber, *rest = audit.rest
    since = [
        Decision(audit.sample[0].source, None, "unsure"),
        Decision(unsure.source, None, "unsure"),
        Decision(rejected.source, rejected.target, "rejected"),
        Decision(robber.source, robbed.target, "accepted"),
    ]
    state = state.after([Step(2, "review", "", since)])
    finding = "9 of 10 audited matches were right: precision is at least 60.5%, with 95% certainty."
    assert audit.acceptances(state, signature) == [
        replace(match, curator="me", note=finding) for match in rest
    ]
    assert {match.method for match in rest} == {"bulk"}

"""Several curators on one model: their decisions, and the audit that they share."""

import pytest

from linklens.engine import LinkLensError
from linklens.engine.api.auditing import Auditor
from linklens.engine.api.review import CannotUndo
from linklens.engine.api.workspace import models


def page(curator="first", ranker="combined"):
    return Auditor(models.find("demo:nmn"), ranker, lambda: curator)


def decide(curator, source, target, verdict="accepted", note="", overrule=False):
    review = page(curator)
    return review.decide(
        source, target, verdict, note, {source: review.card(source).standing.revision}, overrule
    )


def has_peru():
    return page().card("秘鲁").partner == page().targets.identify("Peru")


def judge(*verdicts):
    waiting, review = page().status(page().under_way())[0], page()
    for match, verdict in zip(waiting, verdicts, strict=False):
        review.decide(match.source, match.target, verdict, "", {match.source: 0})


@pytest.mark.parametrize(
    ("target", "verdict"),
    [(None, "no counterpart"), (None, "unsure"), ("Peru", "rejected"), ("Chile", "accepted")],
)
def test_a_colleagues_decision_is_replaced_only_when_that_is_meant(target, verdict):
    decide("first", "秘鲁", "Peru")
    with pytest.raises(LinkLensError, match="first has decided otherwise"):
        decide("second", "秘鲁", target, verdict)
    assert has_peru()
    assert decide("second", "秘鲁", target, verdict, overrule=True)
    assert not has_peru()


def test_ones_own_decision_a_doubt_and_another_pair_need_no_overruling():
    decide("first", "秘鲁", "Chile")
    decide("first", "秘鲁", None, "unsure")
    decide("second", "秘鲁", "Peru")
    decide("first", "秘鲁", "Chile", "rejected")
    assert (page().steps, has_peru()) == (4, True)


def test_a_repeated_decision_is_stored_only_if_it_adds_something(tmp_path):
    (tmp_path / "pairs.csv").write_text("秘鲁,Peru\n", "utf-8")
    page().import_file(tmp_path / "pairs.csv", False)
    assert decide("first", "秘鲁", "Peru", note="seen")  # now with this model on screen
    assert [decide(curator, "秘鲁", "Peru") for curator in ("first", "second")] == [False, False]
    assert (page().steps, page().card("秘鲁").standing.outcome.note) == (2, "seen")
    assert decide("first", "秘鲁", "Peru", note="seen again")


def test_a_taken_target_is_named_with_its_source_and_its_curator():
    stale = page("third")
    decide("first", "秘鲁", "Peru")
    decide("first", "秘鲁", None, "no counterpart")
    decide("second", "智利", "Peru")
    with pytest.raises(CannotUndo, match='"accepted 秘鲁 ↔ Peru", but second has since accepted 智利 ↔ Peru'):
        page().undo(2)
    with pytest.raises(LinkLensError, match="second has since accepted 智利 ↔ Peru"):
        stale.decide("肯尼亚", "Peru", "accepted", "", {"肯尼亚": 0})


def test_an_audit_is_found_again_by_anybody_under_any_ranker_until_its_rest_is_accepted():
    late = page("second")
    page().begin(0.9, 10)
    with pytest.raises(LinkLensError, match="just before you"):
        late.begin(0.99, 30)
    audit = page().under_way()
    judge(*["accepted"] * 4)
    other = page("second", "baseline")
    assert (other.under_way(), other.status(audit)[0]) == (audit, audit.sample[4:])
    with pytest.raises(LinkLensError, match="not finished"):
        page().accept_rest(audit)
    judge(*["accepted"] * 6)
    assert (page().accept_rest(audit), page().under_way()) == (len(audit.rest), None)
    page().undo(11)
    assert page().under_way() == audit


def test_the_next_audit_counts_the_failures_that_were_among_its_matches():
    page().begin(0.8, 60)
    first, review = page().under_way(), page()
    low, high = (extreme(first.sample, key=lambda match: match.confidence) for extreme in (min, max))
    assert low.confidence < 0.99 < high.confidence
    for match in (low, high):
        review.decide(match.source, match.target, "rejected", "", {match.source: 0})
    assert [page().prospects(threshold, 10)[1].wrong_before for threshold in (0.8, 0.99)] == [2, 1]
    page().begin(0.99, 30, first)
    page().begin(0.8, 10, page().under_way())
    judge(*["accepted"] * 10)
    assert str(page().status(page().under_way())[1]).startswith(
        "10 of 10 audited matches were right, and earlier audits found 2 wrong: precision is at least 56.1%"
    )
    with pytest.raises(LinkLensError, match="begun another"):
        page().accept_rest(first)


@pytest.mark.parametrize(
    ("wrong", "refused", "enough"), [(10, [0, 10], None), (5, [5], None), (2, [0, 1], 2), (1, [], 0)]
)
def test_the_rest_is_accepted_only_as_far_as_the_audit_bears_it_out(wrong, refused, enough):
    page().begin(0.9, 10)
    judge(*["rejected"] * wrong, *["accepted"] * (10 - wrong))
    audit = page().under_way()
    for tolerated in refused:
        with pytest.raises(LinkLensError, match="too many wrong"):
            page().accept_rest(audit, tolerated)
    assert page().steps == 10
    if enough is not None:
        assert page().accept_rest(audit, enough) == len(audit.rest)

"""What a match's card asks before it stores what is probably a slip, or replaces another's decision."""

from linklens.engine.api import results
from linklens.engine.api.results import Card, CardCandidate, CompetingClaim, Decision, Verdict
from linklens.engine.api.review import Review

from ... import wording

LONG_SHOT = 0.1  # in confidence

# Its `words`, and two `answers` with their grounds: the one that changes nothing, and the one that goes on.
Question = dict[str, object]


def before(
    review: Review, card: Card, verdict: Verdict, candidate: CardCandidate | None = None, blind: bool = False
) -> Question | None:
    replaced = review.overruled_by(card.source, candidate.target if candidate else None, verdict)
    if candidate and verdict == "accepted":
        if candidate.holder:
            return _about_taking(card, candidate, candidate.holder, replaced)
        if not (replaced or blind) and _is_long_shot(card, candidate):
            return _about_a_long_shot(card, candidate)
    return _about_replacing(replaced[0], verdict) if replaced else None


def signature(made: Decision) -> str:
    parts = [made.verdict, "in bulk" if made.method == "bulk" else "", made.curator and f"by {made.curator}"]
    signed = " ".join(filter(None, [*parts, f"on {made.day}" if made.day else ""]))
    return f"{signed}: {made.note}" if made.note else signed


def _is_long_shot(card: Card, candidate: CardCandidate) -> bool:
    """Only the first row is chosen without the curator's doing."""
    is_first = candidate in card.candidates[:1] and not candidate.is_held
    return is_first and card.no_counterpart > 0.5 and candidate.confidence < LONG_SHOT


def _about_a_long_shot(card: Card, candidate: CardCandidate) -> Question:
    chance = f"The model's confidence in it is {wording.percent(candidate.confidence)}"
    return {
        "words": f"{card.label} probably has no counterpart.",
        "answers": [["Go back", "N stores that it has none"], [f"Accept {candidate.label} anyway", chance]],
    }


def _about_replacing(theirs: Decision, verdict: Verdict) -> Question:
    return {
        "words": f"{theirs.curator} has decided otherwise.",
        "answers": [["Keep that", signature(theirs)], ["Replace it", f"{verdict}, under your name"]],
    }


def _about_taking(
    card: Card, candidate: CardCandidate, holder: CompetingClaim, replaced: list[Decision]
) -> Question:
    made = holder.standing.outcome
    since = signature(made) if made and holder.status != results.SEED else "one of the model's seeds"
    also = f", and replaces {replaced[0].curator}'s decision on this card" if replaced else ""
    effect = f"this rejects the other pair{also}"
    return {
        "holder": {"source": holder.source, "revision": holder.standing.revision},
        "words": f"{candidate.label} can have one partner.",
        "answers": [
            [f"Keep it with {holder.label}", f"Score {holder.own_score:.1f}; {since}"],
            [f"Give it to {card.label}", f"Score {candidate.own_score:.1f}; {effect}"],
        ],
    }

"""Which sources to review, in what order, and an overview of them all."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ..alignment.pairs import are_among, places_of
from ..graph.edges import NONE
from ..graph.graph import Numbers
from .rescoring import OPEN, UNSURE, Board

SERIOUS_CLAIM = 0.1  # in confidence
TWINS_SHARE = 0.2
CLEAR_PREFERENCE = 1.0  # in log-odds


def likely_wrong(board: Board) -> Numbers:
    """A source whose two best candidates score exactly alike comes late: nobody could tell those apart."""
    second, first = np.sort(np.pad(board.scores, ((0, 0), (1, 0)), constant_values=-np.inf))[:, -2:].T
    return _ordered(board.is_open, -board.doubt * np.where(np.isclose(first, second), TWINS_SHARE, 1))


def conflicts(board: Board) -> Numbers:
    """Sources whose match went to another by a decision, then those that want one target, side by side."""
    if board.bench.pair.several[1]:
        return board.bench.sources[:0]
    is_open, partner = board.decided.status == OPEN, board.decided.partner
    first = board.bench.untouched.proposals
    displaced = is_open & (first != NONE) & (partner[first] != NONE)
    claims = is_open & (board.confidence >= SERIOUS_CLAIM) & ~displaced
    shared = claims & (np.bincount(board.best[claims], minlength=len(partner))[board.best] > 1)
    # Even claims are the hardest to settle, so they come first.
    strongest = np.zeros(len(partner))
    np.maximum.at(strongest, board.best[shared], board.confidence[shared])
    contested = np.bincount(board.best[shared], board.confidence[shared], len(partner)) - strongest
    order = np.lexsort((-board.confidence, board.best, -contested[board.best]))
    return np.concatenate([np.flatnonzero(displaced), order[shared[order]]])


def names_against_structure(board: Board) -> Numbers:
    """Each clearly prefers its own candidate to the other's, and one of the two is likely to be right."""
    parts, rows = board.bench.parts, board.bench.sources
    if "names" not in parts:
        return rows[:0]
    tables = (
        parts["names"],
        sum(parts.get(name, 0) for name in ("attributes", "neighbours", "model")) + board.gains,
    )
    by_names, by_structure = (np.where(board.is_out, -np.inf, table).argmax(axis=1) for table in tables)
    names, structure = (table[rows, by_names] - table[rows, by_structure] for table in tables)
    strength = np.minimum(names, -structure)
    matters = board.chances[rows, by_names] + board.chances[rows, by_structure] > 0.5
    return _ordered((board.decided.status == OPEN) & (strength > CLEAR_PREFERENCE) & matters, -strength)


def unsure(board: Board) -> Numbers:
    return _ordered(board.decided.status == UNSURE, -board.confidence)


def disagreements(board: Board) -> Numbers:
    """Decisions, made without this model on screen, against which it has a clear preference.

    It goes by the scores before competition: to compete, a decision that became a seed is simply right.
    """
    bench, decided, rows = board.bench, board.decided, board.bench.sources
    is_taken = decided.is_taken(bench.pairs).reshape(bench.candidates.shape)
    is_accepted, is_rejected = board.is_held, board.is_out & ~is_taken
    odds = np.where(is_taken, -np.inf, bench.calibration.odds(bench.own))
    # "No counterpart" has odds of 0. Where a curator has only rejected, any of the rest may be right.
    allowed = np.where(decided.undecided[:, None], ~is_rejected, is_accepted)
    chosen = np.where(allowed, odds, -np.inf).max(axis=1)
    chosen = np.where(decided.partner[rows] == NONE, chosen.clip(0), chosen)
    lead = odds.max(axis=1).clip(0) - chosen
    if bench.pair.several[0]:  # Then a better candidate says nothing against an accepted one.
        is_denied = is_rejected | ~decided.seeking[:, None]
        lead = np.select([is_accepted, is_denied], [-odds, odds], -np.inf).max(axis=1)
    ids, found = bench.pair.source.entities.ids, _ordered(lead > CLEAR_PREFERENCE, -lead)
    seen_with = ({each.model for each in board.log.standing(ids[source]).decisions} for source in found)
    return found[[bool(models) and bench.fingerprint not in models for models in seen_with]]


def overview(board: Board, search: str) -> pd.DataFrame:
    """A row for each source with its partner, or else its proposal, and the percent confidence in that.

    The target is empty where there is none. A source with several partners has a row for each.
    `search` keeps the rows in which either name has that text.
    """
    bench, decided = board.bench, board.decided
    pair, chances = bench.pair, board.chances[:, :-1].ravel()
    unheld = np.setdiff1d(bench.sources, decided.held[:, 0])
    proposed = np.column_stack([unheld, np.where(decided.undecided, board.proposals, NONE)[unheld]])
    places = places_of(decided.held, bench.pairs)
    further = (chances > 0.5) & ~board.is_held.ravel() & decided.seeking[bench.pairs[:, 0]] & pair.several[0]
    further[further] = ~are_among(bench.pairs[further], proposed)
    sources, targets = np.concatenate([decided.held, proposed, bench.pairs[further]]).T
    confidence = np.concatenate([chances[places] * (places >= 0), board.confidence[unheld], chances[further]])
    status = np.append(decided.status[np.append(decided.held[:, 0], unheld)], [OPEN] * further.sum())
    ids, labels = (np.array(names, object) for names in pair.joint_names)
    lacking = np.where(decided.undecided[sources], "probably none", "none")
    table = pd.DataFrame(
        {
            "source": ids[sources],
            "target": np.where(targets == NONE, "", ids[targets]),
            "source_label": labels[sources],
            "target_label": np.where(targets == NONE, lacking, labels[targets]),
            "confidence": (100 * confidence).clip(max=99.9),
            "status": status,
            "conflict": np.isin(sources, conflicts(board)),
        }
    )
    if search:
        ours, theirs = (side.search(search, len(side)) for side in (pair.sources, pair.targets))
        table = table[np.isin(sources, ours) | np.isin(targets - pair.offset, theirs)]
    return table.iloc[sources[table.index].argsort(kind="stable")]


def _ordered(included: np.ndarray, key: np.ndarray) -> Numbers:
    sources = np.flatnonzero(included)
    return sources[np.argsort(key[sources], kind="stable")]


QUEUES: dict[str, Callable[[Board], Numbers]] = {
    "wrong": likely_wrong,
    "conflicts": conflicts,
    "names": names_against_structure,
    "unsure": unsure,
    "disagreements": disagreements,
}

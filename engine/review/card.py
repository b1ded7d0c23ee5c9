"""One source under review: its candidates, and what its neighbours say about one of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..alignment.pairs import paired
from ..graph.edges import NONE
from ..graph.graph import Numbers, Vectors
from ..store.log_state import Standing
from .rescoring import SEED, Board

CANDIDATES = 5
TAKEN_SHOWN = 2


@dataclass(frozen=True)
class CompetingClaim:
    """The claim that another source has on a target."""

    source: str
    label: str
    status: str  # a seed or accepted, if it holds the target; else it only has it as its best
    confidence: float
    own_score: float
    standing: Standing


@dataclass(frozen=True)
class CardCandidate:
    target: str
    label: str
    confidence: float
    own_score: float  # before competition, so that two claims compare
    parts: dict[str, float]
    model_rank: int | None  # by NMN's part alone, among the source's candidates
    is_held: bool  # accepted for this source, or its seed
    is_rejected: bool
    holder: CompetingClaim | None
    competitor: CompetingClaim | None


@dataclass(frozen=True)
class Card:
    source: str
    label: str
    translation: str
    status: str
    standing: Standing
    partner: str | None  # accepted, or a seed
    further: str | None  # the likely target that it does not have yet, if it may have several
    no_counterpart: float
    candidates: list[CardCandidate]  # the best of those still open
    others: list[CardCandidate]  # rejected; taken, though among the best; or asked for


class Agreement(NamedTuple):
    """A neighbour of the source and one of the target that are matched with each other."""

    source: str
    target: str
    source_label: str
    target_label: str
    source_relations: list[str]
    target_relations: list[str]
    confirmed: bool  # a seed or accepted; else only proposed


def card_of(board: Board, source: int, asked_for: int | None = None) -> Card:
    bench, decided = board.bench, board.decided
    ids, labels = bench.pair.joint_names
    partner, rejected = decided.partner[source], decided.rejected[decided.rejected[:, 0] == source, 1]
    held, several = decided.held[decided.held[:, 0] == source, 1], bench.pair.several
    named = np.setdiff1d([*rejected, *held, NONE if asked_for is None else asked_for], [NONE])
    listed = bench.candidates[source]
    targets = np.append(listed, np.setdiff1d(named, listed))
    own, parts = _scores(board, source, targets)
    is_taken = decided.is_taken(paired(np.array([source]), targets[None]))
    is_out = is_taken | np.isin(targets, rejected)
    scores = np.where(is_out, -np.inf, own + parts.get("rivals", 0))
    chances = bench.calibration.chances(scores[None])[0]

    def candidate(at: int) -> CardCandidate:
        target = targets[at]
        wanting = np.flatnonzero((board.proposals == target) & decided.undecided & (bench.sources != source))
        return CardCandidate(
            ids[target],
            bench.pair.target.entities.label_of(ids[target]),
            float(chances[at]),
            float(own[at]),
            {name: float(values[at]) for name, values in parts.items()},
            int((parts["model"] > parts["model"][at]).sum()) + 1 if "model" in parts else None,
            bool(target in held),
            bool(target in rejected),
            _claim(board, decided.partner[target], target) if is_taken[at] else None,
            _claim(board, wanting[board.confidence[wanting].argmax()], target)
            if len(wanting) and not several[1]
            else None,
        )

    best = [at for at in np.argsort(-scores, kind="stable")[:CANDIDATES].tolist() if not is_out[at]]
    lost = [at for at in np.argsort(-own, kind="stable")[:CANDIDATES].tolist() if is_taken[at]][:TAKEN_SHOWN]
    others = dict.fromkeys([*lost, *np.flatnonzero(np.isin(targets, named)).tolist()])
    names = bench.predictor.learned.evidence.names
    translation = names.names.translations[source] if names and names.names.translations else ""
    return Card(
        ids[source],
        bench.pair.source.entities.label_of(ids[source]),
        "" if translation == labels[source] else translation,
        decided.status[source],
        board.log.standing(ids[source]),
        None if partner == NONE else ids[partner],
        ids[board.proposals[source]] if several[0] and board.proposals[source] != NONE else None,
        float(chances[-1]),
        list(map(candidate, best)),
        [candidate(at) for at in others if at not in best],
    )


def agreements(board: Board, source: int, target: int, limit: int) -> tuple[list[Agreement], int]:
    """The most telling few, which are the confirmed and the least connected; and how many are confirmed."""
    pair, structure = board.bench.pair, board.bench.predictor.nmn.structure
    ours, theirs = (structure.edges.around([end]) for end in (source, target))
    neighbours = np.unique(ours.neighbour)
    partners = board.decided.partner[neighbours]
    confirmed = partners != NONE
    # No curator decides on an auxiliary entity, such as an author, so its proposal is the model's anchor.
    anchors = board.bench.predictor.learned.evidence.neighbours.anchors.pairs
    proposals = np.full(pair.offset, NONE)
    proposals[anchors[:, 0]] = anchors[:, 1]
    proposals[board.bench.sources] = np.where(board.decided.undecided, board.proposals, NONE)
    partners = np.where(confirmed, partners, proposals[neighbours])
    order = np.lexsort((structure.degree[neighbours], ~confirmed))
    order = order[np.isin(partners[order], theirs.neighbour)]
    ids, labels = pair.joint_names
    relations = [*pair.source.relations.labels, *pair.target.relations.labels]

    def agreement(at: int) -> Agreement:
        one, other = neighbours[at], partners[at]
        facts = ours.facts[ours.neighbour == one, 0], theirs.facts[theirs.neighbour == other, 0]
        left, right = (list(dict.fromkeys(relations[r] for r in pair.joint_facts[some, 1])) for some in facts)
        return Agreement(ids[one], ids[other], labels[one], labels[other], left, right, bool(confirmed[at]))

    return list(map(agreement, order[:limit])), int(confirmed[order].sum())


def _scores(board: Board, source: int, targets: Numbers) -> tuple[Vectors, dict[str, Vectors]]:
    """The targets are the source's candidates and then others, which are scored now."""
    bench, given = board.bench, np.array([source])
    more = targets[None, bench.candidates.shape[1] :]
    own, parts = bench.own[source], {name: table[source] for name, table in bench.parts.items()}
    if more.size:
        scores, new = bench.scored(given, more)
        own, parts = np.append(own, scores), {name: np.append(parts[name], new[name]) for name in parts}
    if board.competition is None:
        return own, {}
    gains = np.pad(board.gains[source], (0, more.size))
    rivals = -board.competition.competing_claims(given, targets[None])[0]
    return own + gains, parts | {"decisions": gains, "rivals": rivals}


def _claim(board: Board, source: int, target: int) -> CompetingClaim:
    entities, listed = board.bench.pair.source.entities, board.bench.candidates[source]
    targets = np.append(listed, np.setdiff1d([target], listed))
    [own] = _scores(board, source, targets)[0][targets == target]
    standing = board.log.standing(entities.ids[source])
    is_seed = board.decided.partner[source] != NONE and not standing.accepted
    status = SEED if is_seed else board.decided.status[source]
    label, confidence = entities.display(source), float(board.confidence[source])
    return CompetingClaim(entities.ids[source], label, status, confidence, float(own), standing)

"""Searching for a few facts whose removal costs an answer its rank.

The search is greedy on the answer's lead over the candidates just behind it. A lead is cheap to measure but
only a guide, so a set is reported only after a full ranking without it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from .prediction import Ranking, fall
from .result import Decisive
from .subgraph import Subgraph

MAX_REMOVALS = 8
RUNNERS_UP_WATCHED = 3
MEASURED_AGAIN = 5  # after each removal, of the moves that were the most promising before it

Move = tuple[int, ...]


def find_decisive(shown: Subgraph, ranking: Ranking) -> Decisive:
    search, prediction = _Search(shown, ranking), shown.prediction
    facts = search.trimmed(search.greedy())
    after = search.ranking(facts) if facts else ranking
    rank, ahead = after.rank_of(prediction.answer), set(ranking.entities[: search.rank].tolist())
    overtaking = (place for place in range(rank - 1) if after.entities[place] not in ahead)
    return Decisive(
        list(map(prediction.fact, facts)),
        rank,
        float(after.scores[rank - 1]),
        next((prediction.candidate(after, place) for place in overtaking), None),
        len(search.tried),
        MAX_REMOVALS,
    )


class _Search:
    def __init__(self, shown: Subgraph, ranking: Ranking) -> None:
        self.shown, self.prediction = shown, shown.prediction
        self.rank = ranking.rank_of(self.prediction.answer)
        self.watched = ranking.entities[self.rank - 1 : self.rank + RUNNERS_UP_WATCHED].tolist()
        self.tried: set[int] = set()
        self._rankings: dict[frozenset[int], Ranking] = {}

    def greedy(self) -> list[int]:
        if len(self.watched) == 1:
            return []  # it is last already
        chosen, lead, gains = list[int](), self.lead([]), dict[Move, float]()
        in_sight = self.shown.facts
        while len(chosen) < MAX_REMOVALS:
            gains = {move: gain for move, gain in gains.items() if len(chosen) + len(move) <= MAX_REMOVALS}
            moves = sorted(gains, key=lambda move: -gains[move])[:MEASURED_AGAIN]
            moves += self._new_moves(in_sight, MAX_REMOVALS - len(chosen))
            gains |= {move: fall(lead, self.lead([*chosen, *move])) for move in moves}
            if not moves or gains[best := max(moves, key=gains.__getitem__)] <= 0:
                break
            chosen += best
            lead -= gains.pop(best)
            if self.costs_rank(chosen):
                return chosen
            # With one path gone, the next best comes into sight.
            paths = self.prediction.read([*self.shown.without, *chosen]).trace.paths
            in_sight = [fact for path in paths for fact in path.facts]
        return []

    def trimmed(self, facts: list[int]) -> list[int]:
        for fact in facts:
            if len(facts) > 1 and self.costs_rank(rest := [other for other in facts if other != fact]):
                return self.trimmed(rest)
        return facts

    def lead(self, facts: Sequence[int]) -> float:
        own, *others = self.prediction.scores(self.watched, [*self.shown.without, *facts]).tolist()
        return own - max(others)

    def costs_rank(self, facts: Sequence[int]) -> bool:
        return self.lead(facts) <= 0 and self.ranking(facts).rank_of(self.prediction.answer) > self.rank

    def ranking(self, facts: Sequence[int]) -> Ranking:
        if (key := frozenset(facts)) not in self._rankings:
            self._rankings[key] = self.prediction.ranking([*self.shown.without, *facts])
        return self._rankings[key]

    def _new_moves(self, facts: Iterable[int], room: int) -> list[Move]:
        """Facts that join the same two entities go together, since one often stands in for another."""
        joining = defaultdict(list)
        for fact in facts:
            if fact not in self.tried:
                self.tried.add(fact)
                joining[frozenset(self.prediction.facts[fact, ::2].tolist())].append(fact)
        return [tuple(group[:room]) for group in joining.values()]

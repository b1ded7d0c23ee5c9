"""Reviewing a KBGAT model's suggestions and doubtful facts. A fact goes by its ids."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice

import numpy as np

from ..completion import discovery
from ..completion.checking import judging
from ..completion.query import Query
from ..graph.changes import numbers_of
from ..graph.decision import FactIds, Verdict
from ..model import linker
from ..predictor import COMBINED
from ..review import facts
from ..review.facts import FactCard
from ..store.fact_log import FactLog, fact_of, in_force, verdicts_in
from ..training.progress import Reporter
from .review import Reviewer
from .workspace.models import SavedModel, Waiting, built_once

SUGGESTIONS_QUEUED, ALTERNATIVES = 300, 4


class FactReview(Reviewer):
    """The queues are the stored model's, less what is decided, so that a key never waits for the model."""

    def __init__(self, saved: SavedModel, curator: Callable[[], str]) -> None:
        super().__init__(saved.stored, curator)
        self._predictor = linker(self.saved.load(), "Reviewing facts")
        self._graph, self._decided = self._predictor.graph, in_force(self._state)
        self.entities, self.relations = self._graph.entities, self._graph.relations
        self.verdicts = verdicts_in(self._state)

    def suggestions(self, relation: str, waiting: Waiting = None) -> list[FactIds]:
        """The relation's likeliest missing facts that nobody has judged."""
        number = self.relations.find(relation)
        found = built_once(
            self.saved,
            f"suggestions of {number}",
            lambda: discovery.likeliest(self._predictor, number, SUGGESTIONS_QUEUED, COMBINED, None)[0],
            waiting,
        )
        return self._open(self._graph.ids_of(head, number, tail) for head, _, tail in found.tolist())

    def doubtful(self, relation: str | None, progress: Callable[[float], object]) -> list[FactIds]:
        """The graph's doubtful facts that nobody has judged, the least likely first."""
        numbers = range(len(self.relations)) if relation is None else [self.relations.find(relation)]
        found = []
        for done, number in enumerate(numbers):  # A relation at a time, so that a click loses little work.
            waiting = _entering(partial(progress, done / len(numbers)))
            found += built_once(self.saved, f"doubts of {number}", partial(self._doubts, number), waiting)
        return self._open(fact for _, fact in sorted(found))

    def deal(self, queue: Iterable[FactIds]) -> FactIds | None:
        """Take the first of the facts whose card no other curator has open."""
        dealt = self._dealer.deal(self.curator, map(json.dumps, queue))
        return None if dealt is None else tuple(json.loads(dealt))

    def card(self, named: FactIds, asked_for: str | None = None) -> FactCard:
        """The fact and the best other tails, with the one `asked_for` even if it is not among them."""
        predictor, graph = self._predictor, self._graph
        head, relation, tail = numbers = graph.find(named)
        fact, query = graph.ids_of(*numbers), Query(relation, (head,))
        is_held = len(graph.where(*numbers)) > 0
        ranked, rejected = judging.other_tails(predictor, *numbers), set(self.verdicts.rejected)
        offered = (other for other in ranked if graph.ids_of(head, relation, other) not in rejected)
        tails = list(islice(offered, ALTERNATIVES))
        if asked_for is not None and (wanted := self.entities.find(asked_for)) not in (tail, *tails):
            tails.append(wanted)
        own, *others = predictor.rows_for(query, [tail, *tails])
        confidence, reason = own.confidence, own.reason
        if is_held:
            evidence = judging.evidence_on(predictor, np.array([numbers]), Reporter())
            [checked] = judging.judged(
                predictor, np.array([numbers]), evidence, judging.TRUE_FACTS, instead=False
            )
            confidence, reason = checked.confidence, checked.reason
        return FactCard(fact, is_held, confidence, reason, others, self._decided.get(fact))

    def decide(self, fact: FactIds, verdict: Verdict, note: str, instead: str | None = None) -> bool:
        """Say if that was new. With `instead`, the same step accepts that tail in the fact's place."""
        head, relation, tail = self._graph.find(fact)
        verdicts = {self._graph.ids_of(head, relation, tail): verdict}
        if instead is not None:
            verdicts[self._graph.ids_of(head, relation, self.entities.find(instead))] = "accepted"
        log = FactLog(self._to_write().database, self.saved.summary.dataset)
        return log.decide(self.curator, verdicts, note, seen=self._decided)

    def undo_to(self, number: int) -> FactIds | None:
        """Undo a step, and return the fact that it was about, if this model's graph has its names."""
        fact = fact_of(self.undo(number).decisions[0])
        return fact if len(numbers_of(self._graph, [fact])) else None

    def labels(self, fact: FactIds) -> tuple[str, str, str]:
        return facts.labels_of(self._graph, fact)

    def export(self, form: str) -> bytes:
        """Under the verdicts that stand at this moment."""
        return facts.exported(self._graph, self._log.state(), form)[0]

    def _doubts(self, relation: int) -> list[tuple[float, FactIds]]:
        own = self._graph.facts[self._graph.where(relation=relation)]
        confidence = judging.confidence_from(
            judging.evidence_on(self._predictor, own, Reporter()), judging.TRUE_FACTS
        )
        return [
            (confidence[at], self._graph.ids_of(*own[at]))
            for at in np.flatnonzero(confidence < judging.DOUBTFUL)
        ]

    def _open(self, queue: Iterable[FactIds]) -> list[FactIds]:
        return [fact for fact in queue if fact not in self._decided]


@contextmanager
def _entering(call: Callable[[], object]) -> Iterator[None]:
    call()
    yield

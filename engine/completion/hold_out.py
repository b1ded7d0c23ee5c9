"""The two ways of holding data out from training, and the queries that each asks about it.

KBGAT is asked for held-out facts of relations that it knows. FSRL is asked about whole held-out relations,
each taught by a few of its pairs.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, islice, product
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..checkpoint.measurements import Protocol
from ..errors import LinkLensError
from ..graph.changes import with_verdicts
from ..graph.edges import directed, directed_relation, rows_among
from ..graph.graph import EVERYONE, Flags, Graph, Numbers, Part, Which
from ..graph.mirrors import Mirrors
from ..graph.splits import split_facts, split_relations
from ..graph.view import GraphView
from ..io.dataset import Dataset
from ..metrics import fixed_sample
from .query import DEFAULT_EXAMPLES, Query

SCORES_PER_BATCH = 2**20


@dataclass(frozen=True)
class Batch:
    """Held-out answers to one query."""

    query: Query  # its given entities ascend
    held_out: Numbers  # [answers, 3]: given, directed relation, answer
    known: GraphView  # has every right answer, none of which is a negative
    pool: Numbers | None = None  # the entities that an answer is ranked against, unless it is all of them
    reads: GraphView | None = None  # what a learning scorer reads for it, if not just the training facts

    @cached_property
    def candidates(self) -> Which:
        return EVERYONE if self.pool is None else np.union1d(self.pool, self.held_out[:, 2])

    def places(self) -> tuple[Numbers, Numbers]:
        """Each held-out answer's row and column in a table of [given, candidates]."""
        given, _, answers = self.held_out.T
        columns = answers if isinstance(self.candidates, slice) else np.searchsorted(self.candidates, answers)
        return np.searchsorted(self.query.entities, given), columns

    def excluded(self) -> Flags:
        """[given, candidates]: true where a candidate is no negative."""
        right = self.known.answers(self.query.entities, self.held_out[0, 1])[:, self.candidates]
        if self.pool is None:
            return right
        return right | ~np.isin(np.asarray(self.candidates), self.pool)


class ValidationSplit(NamedTuple):
    """`learning`, `weighing` and `checking` share no question: nothing is judged on what it was fitted to."""

    stopping: Sequence[Batch] = ()  # chooses when a network has trained enough
    learning: Sequence[Batch] = ()  # for a scorer that must learn from facts that the graph lacks
    weighing: Sequence[Batch] = ()  # weighs the scorers against each other
    checking: Sequence[Batch] = ()  # checks the result, and calibrates its confidence
    # Its relations are not the ones that will be asked about, so each is one case however many facts it has.
    is_of_other_relations: bool = False


class HeldOutTest(NamedTuple):
    batches: list[Batch]
    protocol: Protocol


class HoldOut(ABC):
    takes_examples: ClassVar[bool]  # whole relations are held out, so a query gives examples of its relation

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @staticmethod
    @abstractmethod
    def split(dataset: Dataset, seed: int) -> Graph: ...

    @abstractmethod
    def validation(self, settings: Any, seed: int, limit: float = math.inf) -> ValidationSplit:
        """limit: on the whole training, in seconds."""

    @abstractmethod
    def test(self, shots: int | None, max_candidates: int | None) -> HeldOutTest: ...

    @abstractmethod
    def brief_test(self, hurried: bool) -> HeldOutTest:
        """For a checkpoint's own metrics: a sample, where the whole test would outlast the training."""


def in_blocks(query: Query, given: Numbers, num_entities: int, most: int = 256) -> Iterator[Query]:
    """The query about the distinct given entities, as many at once as is quick."""
    size, given = max(1, min(most, SCORES_PER_BATCH // num_entities)), np.unique(given)
    for start in range(0, len(given), size):
        yield query.about(*given[start : start + size].tolist())


def fact_batches(held_out: Numbers, known: GraphView) -> list[Batch]:
    """held_out: directed facts."""
    batches = []
    for relation in np.unique(held_out[:, 1]).tolist():
        own = held_out[held_out[:, 1] == relation]
        for query in in_blocks(Query.along(relation), own[:, 0], known.index.size):
            batches.append(Batch(query, own[np.isin(own[:, 0], query.given)], known))
    return batches


class HeldOutFacts(HoldOut):
    takes_examples = False
    MIN_TO_DIVIDE = 20  # validation facts. With fewer, nothing is fitted to them.
    # Of the validation questions: the share, and the most.
    CHECKING, WEIGHING = (0.3, 1500), (0.15, 1000)
    # Queries × entities: up to which a brief test is the whole test, and what a sample may cost.
    WHOLE_TEST_SCORES, SAMPLE_SCORES, HURRIED_SCORES = 700_000_000, 150_000_000, 10_000_000
    MIN_SAMPLE = 150
    STOPPING_SCORES = 25_000  # for each second of a time limit, which validating would otherwise use up

    @staticmethod
    def split(dataset: Dataset, seed: int) -> Graph:
        return with_verdicts(split_facts(dataset.graph_for("kbgat"), seed), dataset.verdicts)

    def validation(self, settings: Any, seed: int, limit: float = math.inf) -> ValidationSplit:
        random, known = np.random.default_rng(seed), GraphView.of(self.graph, Part.TRAIN, Part.VALID)
        # Answers read the held-out facts only where the split is ours, and so holds mirrors together.
        mirrors = Mirrors(self.graph.facts)
        are_together = len(mirrors.pairs) and self.graph.readable.all()
        if are_together:
            # A mirror that the file lacks could only be a negative, and would teach that mirrors mislead.
            known = known.with_facts(mirrors.missing())
        facts = random.permutation(self.graph.part(Part.VALID))
        affordable = max(self.MIN_SAMPLE, limit * self.STOPPING_SCORES / len(self.graph.entities))
        count, valid = int(min(settings.validation_facts, affordable)), directed(facts)
        stopping = fact_batches(directed(facts[:count]), known)
        if len(facts) < self.MIN_TO_DIVIDE:
            return ValidationSplit(stopping, weighing=fact_batches(valid, known))

        questions, question_of = np.unique(valid[:, :2], axis=0, return_inverse=True)
        place, most = random.permutation(len(questions))[question_of], settings.evidence_questions
        checked, weighed = (
            math.ceil(min(share * len(questions), cap, most / 3))
            for share, cap in (self.CHECKING, self.WEIGHING)
        )
        learned = random.permutation(valid[place >= checked + weighed])[:most]
        again = self._beside_mirrors(learned, mirrors, known) if are_together else []
        batches = [
            fact_batches(learned, known) + again,
            fact_batches(valid[(place >= checked) & (place < checked + weighed)], known),
            fact_batches(valid[place < checked], known),
        ]
        # In a random order, since a time limit may cut their use short.
        learning, weighing, checking = ([own[at] for at in random.permutation(len(own))] for own in batches)
        return ValidationSplit(stopping, learning, weighing, checking)

    def _beside_mirrors(self, learned: Numbers, mirrors: Mirrors, known: GraphView) -> list[Batch]:
        """Those answers again, each with its mirror to read, as in a file that lacks one of the two."""
        pairs = mirrors.pairs[self.graph.parts[mirrors.pairs[:, 0]] == Part.VALID]
        read = np.unique(pairs.min(axis=1))
        asked = directed(self.graph.facts[np.setdiff1d(pairs, read)])
        reads = GraphView.of(self.graph, Part.TRAIN).with_facts(self.graph.facts[read])
        return [replace(each, reads=reads) for each in fact_batches(asked[rows_among(asked, learned)], known)]

    def test(self, shots: int | None, max_candidates: int | None) -> HeldOutTest:
        return self._test(self.graph.part(Part.TEST))

    def brief_test(self, hurried: bool) -> HeldOutTest:
        facts, per_fact = self.graph.part(Part.TEST), 2 * len(self.graph.entities)
        if hurried or len(facts) * per_fact > self.WHOLE_TEST_SCORES:
            scores = self.HURRIED_SCORES if hurried else self.SAMPLE_SCORES
            facts = fixed_sample(facts, max(self.MIN_SAMPLE, scores // per_fact))
        return self._test(facts)

    def _test(self, facts: Numbers) -> HeldOutTest:
        graph, whole = self.graph, len(self.graph.part(Part.TEST))
        description = ["Filtered ranks of each test fact's tail and head among all entities."]
        if len(facts) < whole:
            description.append(f"A sample of {len(facts):,} of the {whole:,} test facts.")
        pairs = Mirrors(graph.facts).pairs
        pairs = np.concatenate([pairs, pairs[:, ::-1]])
        own, other = graph.parts[pairs].T
        if given_away := len(np.unique(pairs[(own == Part.TEST) & (other == Part.TRAIN), 0])):
            description.append(
                f"Training has {given_away:,} of the test facts the other way round, which makes them easy."
            )
        elif (own == Part.TEST).any() and graph.readable.all():
            description.append("A fact that is also listed the other way round is held out in both forms.")
        return HeldOutTest(
            fact_batches(directed(facts), GraphView.of(graph, *Part)),
            Protocol(" ".join(description), 2 * len(facts), 2 * graph.count_unseen(facts)),
        )


class HeldOutRelations(HoldOut):
    takes_examples = True
    QUERIES_PER_BATCH = 32
    STOPPING_CANDIDATES, STOPPING_QUERIES = 500, 128  # for each relation
    EPISODES, EPISODE_EXAMPLES, EPISODE_QUERIES, EPISODE_CANDIDATES = 30, (3, 1, 5), 16, 1000
    BRIEF_CANDIDATES, BRIEF_SCORES, BRIEF_QUERIES, HURRIED_QUERIES = 20_000, 10_000_000, 2500, 200

    @staticmethod
    def split(dataset: Dataset, seed: int) -> Graph:
        graph = split_relations(dataset.graph_for("fsrl"), seed)
        return with_verdicts(graph, dataset.verdicts, whole_relations=True)

    def validation(self, settings: Any, seed: int, limit: float = math.inf) -> ValidationSplit:
        stopping = self._batches(
            Part.VALID, DEFAULT_EXAMPLES, self.STOPPING_CANDIDATES, self.STOPPING_QUERIES
        )
        count = min(self.EPISODES, settings.evidence_episodes)
        weighing, checking = self.episodes(Part.VALID, count, np.random.default_rng(seed))
        return ValidationSplit(stopping, weighing=weighing, checking=checking, is_of_other_relations=True)

    def episodes(self, part: Part, episodes: int, random: np.random.Generator) -> list[list[Batch]]:
        """Two lists. Each half of a relation's facts gives the examples for asking about the other."""
        halves = [np.array_split(random.permutation(own), 2) for own in self.relations(part) if len(own) > 1]
        found: list[list[Batch]] = [[], []]
        for count, (first, second) in islice(cycle(product(self.EPISODE_EXAMPLES, halves)), episodes):
            for batches, taught, asked in zip(found, (first, second), (second, first), strict=True):
                examples, asked = random.permutation(taught)[:count], random.permutation(asked)
                batches.append(
                    self.batch(examples, asked[: self.EPISODE_QUERIES], self.EPISODE_CANDIDATES, random)
                )
        return found

    def test(self, shots: int | None, max_candidates: int | None) -> HeldOutTest:
        return self._test(shots or DEFAULT_EXAMPLES, max_candidates, None)

    def brief_test(self, hurried: bool) -> HeldOutTest:
        """Answers rank every candidate, so this takes fewer queries before it takes fewer candidates."""
        relations = self.relations(Part.TEST)
        sizes = [len(self.graph.candidates_for(own[0, 1])) for own in relations]
        cap = self.BRIEF_CANDIDATES if max(sizes) > self.BRIEF_CANDIDATES else None
        affordable = self.BRIEF_SCORES / np.minimum(sizes, self.BRIEF_CANDIDATES).mean()
        most = self.HURRIED_QUERIES if hurried else min(self.BRIEF_QUERIES, affordable)
        each = math.ceil(most / len(relations)) if sum(map(len, relations)) > most else None
        return self._test(DEFAULT_EXAMPLES, cap, each)

    def _test(self, shots: int, max_candidates: int | None, each: int | None) -> HeldOutTest:
        """each: the most queries of a relation."""
        if not (batches := self._batches(Part.TEST, shots, max_candidates, each)):
            raise LinkLensError(f"No test relation has more than {shots} pairs.", "Ask for fewer shots.")
        asked = np.concatenate([batch.held_out for batch in batches])
        among = "the relation's listed candidates" if len(self.graph.candidates) else "all entities"
        if max_candidates:
            among = f"a sample of at most {max_candidates:,} of {among}"
        description = (
            f"{shots}-shot on {len(np.unique(asked[:, 1]))} relations never trained on: "
            f"filtered rank of each tail among {among}."
        )
        if each:
            description += f" At most {each} queries of each relation."
        unseen = self.graph.count_unseen(asked)
        return HeldOutTest(batches, Protocol(description, len(asked), unseen, shots, max_candidates))

    def _batches(self, part: Part, shots: int, max_candidates: int | None, each: int | None) -> list[Batch]:
        """A relation's first pairs are its examples."""
        # The same sample whatever the model's seed, so that models can be compared.
        random, batches = np.random.default_rng(0), []
        for facts in self.relations(part):
            asked = random.permutation(facts[shots:])[:each]
            asked = asked[asked[:, 0].argsort(kind="stable")]  # so that one head is scored once
            for start in range(0, len(asked), self.QUERIES_PER_BATCH):
                block = asked[start : start + self.QUERIES_PER_BATCH]
                batches.append(self.batch(facts[:shots], block, max_candidates, random))
        return batches

    def batch(
        self, examples: Numbers, asked: Numbers, max_candidates: int | None, random: np.random.Generator
    ) -> Batch:
        pool = self.graph.candidates_for(asked[0, 1])
        if max_candidates is not None and len(pool) > max_candidates:
            pool = random.choice(pool, max_candidates - 1, replace=False)
        query = Query(None, right=tuple((head, tail) for head, _, tail in examples.tolist()))
        held_out = np.column_stack([asked[:, 0], directed_relation(asked[:, 1]), asked[:, 2]])
        return Batch(query.about(*np.unique(asked[:, 0]).tolist()), held_out, self._known, pool)

    def relations(self, part: Part) -> list[Numbers]:
        """The part's facts, by relation."""
        facts = self.graph.part(part)
        return [facts[facts[:, 1] == relation] for relation in np.unique(facts[:, 1])]

    @cached_property
    def _known(self) -> GraphView:
        return GraphView.of(self.graph, *Part)

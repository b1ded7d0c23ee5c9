"""What the Complete page is asking: a model, a relation and its examples, as its link holds them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from linklens import engine
from linklens.engine.completion.fsrl.predictor import FewShotPredictor
from linklens.engine.completion.predictor import CompletionPredictor, Topic
from linklens.engine.graph.graph import Graph
from linklens.engine.model import completer, predictor_of
from linklens.engine.predictor import COMBINED
from linklens.engine.results import Completion

from . import link
from .catalogue import Entry

Pair = tuple[str, str]


def linked_examples() -> tuple[list[Pair], list[Pair]]:
    """The references, and the wrong examples."""
    return link.pairs("ref_head", "ref_tail"), link.pairs("wrong_head", "wrong_tail")


def link_examples(references: Sequence[Pair], wrong: Sequence[Pair]) -> None:
    for sort, pairs in (("ref", references), ("wrong", wrong)):
        link.update(**{f"{sort}_head": [h for h, _ in pairs], f"{sort}_tail": [t for _, t in pairs]})


@dataclass(frozen=True)
class Asking:
    """All by identifier. Equal ones get equal answers, so it serves as a cache's key."""

    entry: Entry
    relation: str | None
    references: tuple[Pair, ...]
    wrong: tuple[Pair, ...]
    for_heads: bool
    ranker: str
    new_only: bool
    for_relations: bool

    @classmethod
    def from_link(cls, entry: Entry) -> Self:
        ranker = predictor_of(entry.load()).ranker_name(link.get("ranker"))
        ask, new_only = link.get("ask"), link.get("show") == "new"
        for_relations = ask == "relation" and entry.summary().model == "kbgat"
        asking = cls(entry, None, (), (), ask == "heads", ranker, new_only, for_relations)
        entities, relation = asking.graph.entities, None if for_relations else link.get("relation")
        references, wrong = (
            tuple(dict.fromkeys((entities.identify(head), entities.identify(tail)) for head, tail in pairs))
            for pairs in linked_examples()
        )
        relation = asking.graph.relations.identify(relation) if relation else None
        return replace(asking, relation=relation, references=references, wrong=wrong)

    @property
    def predictor(self) -> CompletionPredictor:
        return completer(self.entry.load())

    @property
    def few_shot(self) -> FewShotPredictor | None:
        return self.predictor if isinstance(self.predictor, FewShotPredictor) else None

    @property
    def graph(self) -> Graph:
        return self.predictor.graph

    @property
    def dataset(self) -> str:
        return self.entry.summary().dataset

    @property
    def topic(self) -> Topic:
        return self.predictor.topic(self.relation, self.references, self.wrong)

    @property
    def fact_relation(self) -> str | None:
        """What accepted facts go under: the graph's relation, or else the name that the user invented."""
        return self.relation or link.get("name")

    @property
    def relation_label(self) -> str:
        return self.graph.relations.label_of(self.fact_relation or "like the references")

    def answer_of(self, row: Completion) -> str:
        return row.head if self.for_heads else row.tail

    def fact_of(self, row: Completion) -> tuple[str, str | None, str]:
        """With no relation where the user's own has no name yet."""
        return row.head, row.relation if self.for_relations else self.fact_relation, row.tail

    def is_new(self, row: Completion) -> bool:
        """For an invented relation, "known" is about another one that its references happen to share."""
        return not (row.known and (self.relation or self.for_relations))

    def in_words(self, pair: Pair) -> str:
        return " → ".join(map(self.graph.entities.label_of, pair))

    def complete(self, given: Sequence[str], top: int) -> engine.Completions:
        return engine.complete(
            self.entry.load(),
            head=() if self.for_heads else given,
            tail=given if self.for_heads else (),
            relation=self.relation,
            references=self.references,
            wrong=self.wrong,
            new_only=self.new_only,
            top=top,
            ranker=self.ranker,
        )

    def teach(
        self, right: Sequence[Pair] = (), wrong: Sequence[Pair] = (), drop: Sequence[Pair] = ()
    ) -> None:
        """Change the link's examples, unless the model would refuse them. A pair's last verdict stands."""
        references = [
            pair for pair in dict.fromkeys([*self.references, *right]) if pair not in (*wrong, *drop)
        ]
        mistakes = [pair for pair in dict.fromkeys([*self.wrong, *wrong]) if pair not in (*right, *drop)]
        if references:
            self.predictor.topic(self.relation, references, mistakes)
        link_examples(references, mistakes)
        if wrong:
            link.update(ranker=COMBINED)  # the only one that learns from them

"""What the Complete page is asking: a model, a relation and its examples, as its URL holds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from linklens import engine
from linklens.engine.api import completion
from linklens.engine.api.results import COMBINED, Completion, SavedRelation, Vocabulary
from linklens.engine.api.workspace.models import SavedModel

from ..widgets import links, pickers, text, url

PairIds = tuple[str, str]


def examples_in_url() -> tuple[list[PairIds], list[PairIds]]:
    """The references, and the wrong examples."""
    return url.pairs("ref_head", "ref_tail"), url.pairs("wrong_head", "wrong_tail")


def put_examples_in_url(references: Sequence[PairIds], wrong: Sequence[PairIds]) -> None:
    for sort, pairs in (("ref", references), ("wrong", wrong)):
        url.update(**{f"{sort}_head": [h for h, _ in pairs], f"{sort}_tail": [t for _, t in pairs]})


@dataclass(frozen=True)
class CompleteState:
    """Everything goes by id. Equal states get equal answers, so a state serves as a cache's key."""

    saved: SavedModel
    relation: str | None
    references: tuple[PairIds, ...]
    wrong: tuple[PairIds, ...]
    for_heads: bool
    ranker: str
    new_only: bool
    for_relations: bool
    type: str | None

    @classmethod
    def from_url(cls, saved: SavedModel) -> Self:
        ranker, ask, new_only = pickers.ranker_in_url(saved), url.get("ask"), url.get("show") == "new"
        for_relations = ask == "relation" and saved.summary.model == "kbgat"
        entities, relations = completion.vocabularies(saved.load())
        references, wrong = (
            tuple(dict.fromkeys((entities.identify(head), entities.identify(tail)) for head, tail in pairs))
            for pairs in examples_in_url()
        )
        relation = relations.identify(named) if (named := url.get("relation")) and not for_relations else None
        return cls(
            saved,
            relation,
            references,
            wrong,
            ask == "heads",
            ranker,
            new_only,
            for_relations,
            url.get("type"),
        )

    @property
    def model(self) -> engine.Model:
        return self.saved.load()

    @property
    def few_shot(self) -> bool:
        return self.saved.summary.model == "fsrl"

    @property
    def entities(self) -> Vocabulary:
        return completion.vocabularies(self.model)[0]

    @property
    def relations(self) -> Vocabulary:
        return completion.vocabularies(self.model)[1]

    @property
    def dataset(self) -> str:
        return self.saved.summary.dataset

    @property
    def taught(self) -> SavedRelation:
        return SavedRelation(self.relation, list(self.references), list(self.wrong))

    @property
    def fact_relation(self) -> str | None:
        """What accepted facts go under: the name that the user gave, or else the graph's relation."""
        return (self.few_shot and url.get("name")) or self.relation

    @property
    def relation_label(self) -> str:
        return self.relations.label_of(self.fact_relation or "like the references")

    def answer_of(self, row: Completion) -> str:
        return row.head if self.for_heads else row.tail

    def fact_of(self, row: Completion) -> tuple[str, str | None, str]:
        """The fact has no relation while the user's own one is still unnamed."""
        return row.head, row.relation if self.for_relations else self.fact_relation, row.tail

    def is_new(self, row: Completion) -> bool:
        """For an invented relation, "known" is about another one that its references happen to share."""
        return not (row.known and self.fact_of(row)[1] == row.relation)

    def in_words(self, pair: PairIds) -> str:
        return " → ".join(map(self.entities.label_of, pair))

    def link(self, entity: str) -> text.Link:
        return links.entity(self.saved, entity, self.entities.label_of(entity))

    def linked(self, pair: PairIds) -> list[str | text.Link]:
        return [self.link(pair[0]), " → ", self.link(pair[1])]

    def complete(self, given: Sequence[str], top: int) -> engine.Completions:
        return engine.complete(
            self.model,
            head=() if self.for_heads else given,
            tail=given if self.for_heads else (),
            relation=self.relation,
            references=self.references,
            wrong=self.wrong,
            new_only=self.new_only,
            top=top,
            ranker=self.ranker,
            type=self.type,
        )

    def teach(
        self, right: Sequence[PairIds] = (), wrong: Sequence[PairIds] = (), drop: Sequence[PairIds] = ()
    ) -> None:
        """Change the URL's examples, unless the model would refuse them. A pair's last verdict stands."""
        references = [
            pair for pair in dict.fromkeys([*self.references, *right]) if pair not in (*wrong, *drop)
        ]
        mistakes = [pair for pair in dict.fromkeys([*self.wrong, *wrong]) if pair not in (*right, *drop)]
        if references:
            completion.examples_of(self.model, SavedRelation(self.relation, references, mistakes))
        put_examples_in_url(references, mistakes)
        if wrong:
            url.update(ranker=COMBINED)  # the only one that rules them out

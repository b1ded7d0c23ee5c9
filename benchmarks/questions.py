"""Test queries of any of the three models, ready to be timed."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from linklens import engine
from linklens.engine.graph.graph import Graph, Part
from linklens.engine.metrics import fixed_sample
from linklens.engine.model import predictor_of


class Asked(NamedTuple):
    answer: Callable[[], object]
    explain: Callable[[], object]


def questions(model: engine.Model, count: int) -> list[Asked]:
    content = predictor_of(model).content
    ids: Sequence[str]
    if not isinstance(content, Graph):
        ids = content.joint_names[0]
        return [
            Asked(
                partial(engine.align, model, source=ids[source], top=10),
                partial(engine.explain, model, source=ids[source], target=ids[target]),
            )
            for source, target in fixed_sample(content.joint(Part.TEST), count)
        ]
    ids, relations = content.entities.ids, content.relations.ids
    return [
        Asked(
            partial(engine.complete, model, head=ids[head], relation=relations[relation]),
            partial(engine.explain, model, head=ids[head], relation=relations[relation], tail=ids[tail]),
        )
        for head, relation, tail in fixed_sample(content.part(Part.TEST), count)
    ]

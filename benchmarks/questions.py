"""Test queries of any of the three models, ready to be timed."""

import statistics
from functools import partial
from typing import Any

from linklens import engine
from linklens.engine.graph.graph import Graph, Part
from linklens.engine.metrics import fixed_sample
from linklens.engine.model import predictor_of

from .running import seconds_of

Asked = dict[str, Any]  # a prediction, as the arguments of `engine.explain`


def sides_of(model: engine.Model) -> dict[str, Graph]:
    """Where a prediction's given entity and its answer come from, by the names of their arguments."""
    content = predictor_of(model).content
    if isinstance(content, Graph):
        return {"head": content, "tail": content}
    return {"source": content.source, "target": content.target}


def questions(model: engine.Model, count: int) -> list[Asked]:
    content, sides = predictor_of(model).content, sides_of(model)
    (given, ours), (answer, theirs) = sides.items()
    return [
        {given: ours.entities.ids[row[0]], answer: theirs.entities.ids[row[-1]]}
        | ({"relation": content.relations.ids[row[1]]} if isinstance(content, Graph) else {})
        for row in fixed_sample(content.part(Part.TEST), count)
    ]


def ask(model: engine.Model, asked: Asked, ranker: str | None = None) -> None:
    """For the ten best answers to the prediction's question."""
    if "source" in asked:
        engine.align(model, source=asked["source"], top=10, ranker=ranker)
    else:
        engine.complete(model, head=asked["head"], relation=asked["relation"], ranker=ranker)


def median_seconds(model: engine.Model, asked: list[Asked]) -> tuple[float, float]:
    """Of an answer, and of its explanation."""
    times = [
        (seconds_of(partial(ask, model, each)), seconds_of(partial(engine.explain, model, **each)))
        for each in asked
    ]
    answer, explanation = map(statistics.median, zip(*times, strict=True))
    return answer, explanation

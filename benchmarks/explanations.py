"""How fast explanations are, with the model loaded.

    python -m benchmarks.explanations CHECKPOINT...

The predictions are test facts or test links. "Hub" asks the same about the entity with the most facts.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import click
import numpy as np

from linklens import engine
from linklens.engine.alignment.predictor import AlignmentPredictor
from linklens.engine.graph.graph import Graph, Part
from linklens.engine.metrics import fixed_sample
from linklens.engine.ranking.completion import CompletionPredictor

PREDICTIONS = 20
FACTS = 40

Asked = dict[str, Any]


def predictions(model: engine.Model) -> tuple[list[Asked], str, Graph]:
    """With the name of the answer's argument, and the answer's graph."""
    predictor = model.predictor
    if isinstance(predictor, AlignmentPredictor):
        pair = predictor.pair
        links, ids = (
            fixed_sample(pair.part(Part.TEST), PREDICTIONS),
            (pair.source.entities.ids, pair.target.entities.ids),
        )
        return [{"source": ids[0][s], "target": ids[1][t]} for s, t in links], "target", pair.target
    assert isinstance(predictor, CompletionPredictor)
    graph = predictor.graph
    entities, relations = graph.entities.ids, graph.relations.ids
    facts = fixed_sample(graph.part(Part.TEST), PREDICTIONS)
    return (
        [{"head": entities[h], "relation": relations[r], "tail": entities[t]} for h, r, t in facts],
        "tail",
        graph,
    )


def timed(call: Callable[[], engine.Explanation]) -> tuple[float, engine.Explanation]:
    began = time.perf_counter()
    result = call()
    return 1000 * (time.perf_counter() - began), result


def times_of(model: engine.Model, ranker: str, asked: Asked) -> list[float]:
    explain = partial(engine.explain, model, ranker=ranker, **asked)
    # A person comes from the list of answers, which has gathered the relation's evidence.
    if "head" in asked:
        engine.complete(model, head=asked["head"], relation=asked["relation"], ranker=ranker)
    attention, _ = timed(partial(explain, attention_only=True))
    effects, full = timed(partial(explain, top=FACTS // 2))
    measured = len(full.edges) + len(full.two_hop_edges)
    without = [(edge.head, edge.relation, edge.tail) for edge in full.edges[:1]]
    removal, _ = timed(partial(explain, top=10, without=without))
    return [attention, effects, removal, measured]


@click.command()
@click.argument("checkpoints", nargs=-1, required=True)
def main(checkpoints: tuple[str, ...]) -> None:
    for checkpoint in checkpoints:
        model = engine.load(checkpoint)
        usual, answer, graph = predictions(model)
        degrees = np.bincount(graph.facts[:, ::2].ravel())
        at_hub = [asked | {answer: graph.entities.ids[int(degrees.argmax())]} for asked in usual]
        click.echo(f"\n{model.summary.dataset}, whose hub is in {degrees.max():,} facts. Median (slowest):")
        click.echo("| Ranker | Answer | Attention, ms | With effects | After a removal | Effects measured |")
        for ranker in (model.summary.model, "combined"):
            times_of(model, ranker, at_hub[-1])  # the first answer encodes the graph
            for name, group in (("Usual", usual), ("Hub", at_hub)):
                columns = zip(*(times_of(model, ranker, asked) for asked in group), strict=True)
                cells = (f"{statistics.median(column):,.0f} ({max(column):,.0f})" for column in columns)
                click.echo(f"| `{ranker}` | {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

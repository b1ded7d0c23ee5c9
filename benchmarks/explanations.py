"""How fast explanations are, with the model loaded.

    python -m benchmarks.explanations CHECKPOINT...

The predictions are test facts or test links. For "Hubs", the answer is the entity with the most facts,
and the given entity one of the next in that order.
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
from linklens.engine.graph.graph import Part
from linklens.engine.metrics import fixed_sample
from linklens.engine.model import predictor_of
from linklens.engine.ranking.completion import CompletionPredictor

PREDICTIONS = 10
FACTS = 40

Asked = dict[str, Any]


def predictions(model: engine.Model) -> dict[str, list[Asked]]:
    predictor = predictor_of(model)
    if isinstance(predictor, AlignmentPredictor):
        sides, names = (predictor.pair.source, predictor.pair.target), ("source", "target")
        ends, relations = fixed_sample(predictor.pair.part(Part.TEST), PREDICTIONS), None
    else:
        assert isinstance(predictor, CompletionPredictor)
        sides, names = (predictor.graph, predictor.graph), ("head", "tail")
        facts = fixed_sample(predictor.graph.part(Part.TEST), PREDICTIONS)
        ends, relations = facts[:, ::2], [predictor.graph.relations.ids[r] for r in facts[:, 1]]
    given, answers = (np.bincount(side.facts[:, ::2].ravel()) for side in sides)
    click.echo(f"\n{model.summary.dataset}, whose hub is in {answers.max():,} facts. Median (slowest):")
    hubs = np.array([(entity, answers.argmax()) for entity in np.argsort(-given)[1 : PREDICTIONS + 1]])
    return {
        group: [
            {name: side.entities.ids[end] for name, side, end in zip(names, sides, pair, strict=True)}
            | ({"relation": relations[at]} if relations else {})
            for at, pair in enumerate(pairs)
        ]
        for group, pairs in (("Usual", ends), ("Hubs", hubs))
    }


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
        groups = predictions(model)
        click.echo("| Ranker | Answer | Attention, ms | With effects | After a removal | Effects measured |")
        for ranker in (model.summary.model, "combined"):
            times_of(model, ranker, groups["Hubs"][-1])  # the first answer encodes the graph
            for name, group in groups.items():
                columns = zip(*(times_of(model, ranker, asked) for asked in group), strict=True)
                cells = (f"{statistics.median(column):,.0f} ({max(column):,.0f})" for column in columns)
                click.echo(f"| `{ranker}` | {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

"""How fast explanations are, with the model loaded.

    python -m benchmarks.explanations CHECKPOINT...

The predictions are test facts or test links. For "Hubs", the answer is the entity with the most facts,
and the given entity one of the next in that order.
"""

import statistics
from functools import partial

import click
import numpy as np

from linklens import engine

from .questions import Asked, ask, questions, sides_of
from .running import seconds_of

PREDICTIONS = 10
FACTS = 40


def predictions(model: engine.Model) -> dict[str, list[Asked]]:
    (given, ours), (answer, theirs) = sides_of(model).items()
    our_facts, their_facts = (np.bincount(side.facts[:, ::2].ravel()) for side in (ours, theirs))
    click.echo(f"\n{model.summary.dataset}, whose hub is in {their_facts.max():,} facts. Median (slowest):")
    usual, hub = questions(model, PREDICTIONS), theirs.entities.ids[int(their_facts.argmax())]
    hubs = [
        asked | {given: ours.entities.ids[entity], answer: hub}
        for asked, entity in zip(usual, np.argsort(-our_facts)[1:], strict=False)
    ]
    return {"Usual": usual, "Hubs": hubs}


def times_of(model: engine.Model, ranker: str, asked: Asked) -> list[float]:
    explain = partial(engine.explain, model, ranker=ranker, **asked)
    # A person comes from the list of answers, which has gathered the relation's evidence.
    if "head" in asked:
        ask(model, asked, ranker)
    found: list[engine.Explanation] = []
    attention = seconds_of(partial(explain, attention_only=True))
    effects = seconds_of(lambda: found.append(explain(top=FACTS // 2)))
    [full] = found
    without = [(edge.head, edge.relation, edge.tail) for edge in full.edges[:1]]
    removal = seconds_of(partial(explain, top=10, without=without))
    return [1000 * attention, 1000 * effects, 1000 * removal, len(full.edges) + len(full.two_hop_edges)]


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

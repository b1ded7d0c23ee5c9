"""What five verdicts gain, by how the pairs are chosen. The teacher is simulated.

A test relation starts with three examples. The teacher knows the facts of half of its other heads, and calls
any other pair wrong. The MRR is that of the other half, so a judged pair is never asked for.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import click
import numpy as np

from linklens.engine.completion.evaluate import Ranked
from linklens.engine.completion.hold_out import HeldOutRelations
from linklens.engine.completion.predictor import CompletionPredictor
from linklens.engine.completion.query import DEFAULT_EXAMPLES, Pair, Query
from linklens.engine.completion.teaching import ENTITIES_TRIED, most_instructive
from linklens.engine.graph.graph import Numbers, Part
from linklens.engine.metrics import best_first

from .running import show_row

VERDICTS, DRAWS = 5, 2
HEADS_TESTED, CANDIDATES = 20, 1000
Choice = Callable[[CompletionPredictor, Query], Pair | None]


def show(predictors: Sequence[CompletionPredictor]) -> None:
    random, found = np.random.default_rng(0), defaultdict(list)
    choices: dict[str, Choice] = {
        "The pair that is offered": most_instructive,
        "A random head's first answer": _at_random(1, random),
        "One of a random head's ten answers": _at_random(10, random),
    }
    for predictor in predictors:
        for facts in HeldOutRelations(predictor.graph).relations(Part.TEST) * DRAWS:
            for name, figures in _lessons(predictor, random.permutation(facts), choices, random).items():
                found[name].append(figures)
    click.echo(
        "\nMRR before, the gain, the standard error of its gap to the first row, and the right verdicts"
    )
    offered = np.array(next(iter(found.values())))[:, 1]
    for name, rows in found.items():
        before, gain, right = np.array(rows).T
        error = (gain - offered).std(ddof=1) / len(rows) ** 0.5
        show_row(f"{name} ({len(rows)} cases)", (before.mean(), gain.mean(), error, right.mean()))


def _lessons(
    predictor: CompletionPredictor, facts: Numbers, choices: dict[str, Choice], random: np.random.Generator
) -> dict[str, tuple[float, float, int]]:
    examples, truth = facts[:DEFAULT_EXAMPLES], {(head, tail) for head, _, tail in facts.tolist()}
    judged, tested = np.array_split(random.permutation(np.setdiff1d(facts[:, 0], examples[:, 0])), 2)
    if len(tested) < VERDICTS:
        return {}
    asked = facts[np.isin(facts[:, 0], tested[:HEADS_TESTED])]
    batch = HeldOutRelations(predictor.graph).batch(examples, asked, CANDIDATES, random)

    def mrr(query: Query) -> float:
        own = [replace(batch, query=query.about(*batch.query.given))]
        ranked = Ranked.of(lambda *question: {"": predictor.ensemble.score(*question)}, predictor.view, own)
        return ranked.metrics()[""]["mrr"]

    before, found = mrr(batch.query), {}
    for name, choose in choices.items():
        query = batch.query.about(*judged[:ENTITIES_TRIED].tolist())
        for _ in range(VERDICTS):
            if pair := choose(predictor, query):
                query = query.about(*(head for head in query.given if head != pair[0]))
                right, wrong = ((pair,), ()) if pair in truth else ((), (pair,))
                query = replace(query, right=query.right + right, wrong=query.wrong + wrong)
        found[name] = before, mrr(query) - before, len(query.right) - len(examples)
    return found


def _at_random(among: int, random: np.random.Generator) -> Choice:
    def choose(predictor: CompletionPredictor, query: Query) -> Pair:
        one = query.about(int(random.choice(query.given)))
        candidates = np.flatnonzero(predictor.offered(one, None))
        best = best_first(predictor.evidence.score(predictor.view, one, candidates)[0])[:among]
        return one.given[0], int(candidates[random.choice(best.tolist())])

    return choose

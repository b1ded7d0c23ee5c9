"""What `benchmarks.speed` times. It is a script that keeps to the public API, so that any release can run it.

    python benchmarks/timings.py MODEL DATA PRESET CHECKPOINT [QUESTION]...

It trains the checkpoint unless that exists, and prints the figures as JSON.
"""

import json
import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from linklens import engine

SHOTS, FACTS_OF_EACH_END, MANY_HEADS = 5, 20, 1000
Calls = Iterator[Callable[[], object]]  # each is timed, but not the work between them


def facts_in(path: Path, count: int | None = None) -> list[list[str]]:
    facts = [line.split("\t") for line in path.read_text().splitlines()]
    return random.Random(0).sample(facts, count) if count else facts


def tails(model: engine.Model, data: Path) -> Calls:
    for head, relation, _ in facts_in(data / "test.txt", 100):
        yield partial(engine.complete, model, head=head, relation=relation)


def heads(model: engine.Model, data: Path) -> Calls:
    for _, relation, tail in facts_in(data / "test.txt", 100):
        yield partial(engine.complete, model, tail=tail, relation=relation)


def the_relation(model: engine.Model, data: Path) -> Calls:
    for head, _, tail in facts_in(data / "test.txt", 7):
        yield partial(engine.complete, model, head=head, tail=tail)


def discover(model: engine.Model, data: Path) -> Calls:
    for _, relation, _ in facts_in(data / "test.txt", 7):
        yield partial(engine.discover, model, relation=relation)


def explanation(model: engine.Model, data: Path) -> Calls:
    return _explanations(model, facts_in(data / "test.txt", 15))


def explanation_at_hubs(model: engine.Model, data: Path) -> Calls:
    """The answer is the entity with the most facts, and the subject is one of the next in that order."""
    degrees = Counter(entity for fact in facts_in(data / "train.txt") for entity in fact[::2])
    hub, *others = (entity for entity, _ in degrees.most_common(10))
    asked = zip(others, facts_in(data / "test.txt", len(others)), strict=True)
    return _explanations(model, [[head, relation, hub] for head, (_, relation, _) in asked])


def _explanations(model: engine.Model, facts: list[list[str]]) -> Calls:
    for head, relation, tail in facts:
        engine.complete(model, head=head, relation=relation)  # a person comes from the list of answers
        yield partial(engine.explain, model, head=head, relation=relation, tail=tail, top=FACTS_OF_EACH_END)


def _tasks(data: Path) -> list[list[tuple[str, str]]]:
    tasks = json.loads((data / "test_tasks.json").read_text())
    return [[(head, tail) for head, _, tail in facts] for facts in tasks.values()]


def new_examples(model: engine.Model, data: Path) -> Calls:
    draw = random.Random(0)
    for pairs in 3 * _tasks(data):
        (head, _), *references = draw.sample(pairs, SHOTS + 1)
        yield partial(engine.complete, model, head=head, references=references)


def many_heads(model: engine.Model, data: Path) -> Calls:
    given = sorted({head for head, _, _ in facts_in(data / "path_graph")})
    asked = random.Random(0).sample(given, MANY_HEADS)
    yield partial(engine.complete, model, head=asked, references=_tasks(data)[0][:SHOTS])


ASKED = (tails, heads, the_relation, discover, explanation, explanation_at_hubs, new_examples, many_heads)
QUESTIONS = {each.__name__: each for each in ASKED}


def seconds_of(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def main(kind: str, data: str, preset: str, checkpoint: str, *questions: str) -> None:
    if not Path(checkpoint).exists():
        engine.train(kind, data, out=checkpoint, preset=preset, device="cpu")
    model = engine.load(checkpoint, device="cpu")
    # Releases differ in the few-shot test that a checkpoint stores.
    tested = (
        engine.evaluate(model, shots=3, max_candidates=1000) if kind == "fsrl" else model.summary.evaluation
    )
    assert tested is not None
    print(f"{Path(checkpoint).name}: {tested.protocol}", file=sys.stderr)
    figures = {"MRR": tested.results["combined"]["mrr"], "training": model.summary.training_seconds}
    model = engine.load(checkpoint, device="cpu")  # with its caches empty again
    for name in questions:
        times = list(map(seconds_of, QUESTIONS[name](model, Path(data))))
        figures.setdefault("the first answer", times[0])
        figures[name.replace("_", " ")] = statistics.median(times)
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])

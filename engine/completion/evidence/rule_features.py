"""What the rules that lead from a head say about each candidate answer."""

import numpy as np

from ...graph.graph import Vectors, Which
from .paths import MAX_STEPS, Walks
from .rules import Tally
from .source import Columns, log_chance, log_count


def by_rules(walks: Walks, tally: Tally, size: int, answers: Which) -> Columns:
    """walks: from the head, by the tally's rules; size: the number of entities."""
    keys, which = np.unique(walks.rule * size + walks.end, return_inverse=True)
    rule, chance = keys // size, np.bincount(which, walks.chance)
    reached, end = np.unique(keys % size, return_inverse=True)
    confidence, support, wrong_hits = tally.confidence[rule], tally.support[rule], tally.wrong_hits[rule]

    def best(values: np.ndarray) -> Vectors:
        result = np.zeros(len(reached), np.float32)
        np.maximum.at(result, end, values)
        return result

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(end, values, len(reached))

    lengths = range(1, MAX_STEPS + 1)
    columns = {
        **{f"rule of {n}": np.sqrt(best(confidence * (tally.steps[rule] == n))) for n in lengths},
        "any rule": 1 - np.exp(total(np.log1p(-confidence))),
        "support": best(support) / max(tally.examples, 1),
        "rules": log_count(total(support)),
        "aim": log_chance(total(tally.aim[rule] * chance)),
        "aim of backed rules": log_chance(total(tally.aim[rule] * chance * (support > 1))),
        "wrong rule": best(wrong_hits / (wrong_hits + support).clip(1)),
    }
    table = np.zeros((len(columns), size), np.float32)
    table[:, reached] = list(columns.values())
    return dict(zip(columns, table[:, answers], strict=True))

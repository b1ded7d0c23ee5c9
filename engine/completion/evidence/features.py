"""The features that both sorts of evidence have. A head is the given entity, at either end of the fact."""

from collections.abc import Sequence

import numpy as np

from ...graph.graph import Numbers, Vectors, Which
from .paths import MAX_STEPS, Walks
from .rules import RuleStats

HEADS_PER_BLOCK = 8

Columns = dict[str, np.ndarray]


def by_rules(walks: Walks, stats: RuleStats, size: int, answers: Which) -> Columns:
    """The features from the walks that lead from a head by the rules. size: the number of entities."""
    keys, which = np.unique(walks.rule * size + walks.end, return_inverse=True)
    rule, chance = keys // size, np.bincount(which, walks.chance)
    reached, end = np.unique(keys % size, return_inverse=True)
    confidence, support, wrong_hits = stats.confidence[rule], stats.support[rule], stats.wrong_hits[rule]

    def best(values: np.ndarray) -> Vectors:
        result = np.zeros(len(reached), np.float32)
        np.maximum.at(result, end, values)
        return result

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(end, values, len(reached))

    lengths = range(1, MAX_STEPS + 1)
    columns = {
        **{f"rule of {n}": np.sqrt(best(confidence * (stats.steps[rule] == n))) for n in lengths},
        "any rule": 1 - np.exp(total(np.log1p(-confidence))),
        "support": best(support) / max(stats.examples, 1),
        "rules": log_count(total(support)),
        "walk precision": log_chance(total(stats.walk_precision[rule] * chance)),
        "walk precision of backed rules": log_chance(
            total(stats.walk_precision[rule] * chance * (support > 1))
        ),
        "wrong rule": best(wrong_hits / (wrong_hits + support).clip(1)),
    }
    table = np.zeros((len(columns), size), np.float32)
    table[:, reached] = list(columns.values())
    return dict(zip(columns, table[:, answers], strict=True))


def stacked(columns: Columns, names: Sequence[str], count: int) -> Vectors:
    table = np.empty((len(names), count), np.float32)
    for row, name in enumerate(names):
        table[row] = columns[name]
    return table


def log_count(count: np.ndarray) -> Vectors:
    return np.log1p(count) / 5


def log_chance(chance: np.ndarray) -> Vectors:
    return np.log1p(1e4 * chance) / 9


def highest(values: np.ndarray, count: int) -> Numbers:
    """The places of so many of the highest values, in no order."""
    return np.argpartition(-values, min(count, len(values)) - 1)[:count]

"""What the entities' labels say about a candidate answer.

A graph often has one thing under two ids, with its facts divided between them. So the facts of the head's
namesakes are evidence too.
"""

import numpy as np

from ...graph.graph import Numbers, Vectors, Which
from ...graph.view import GraphView
from .features import Columns, log_chance

NAMESAKE = 0.3  # the least cosine between two labels' words
DEFAULT_WEIGHTS = {
    "spelled like the tails": 0.0,
    "spelling": 2.0,
    "words": 0.0,
    "1 step from a namesake": 0.0,
    "2 steps from a namesake": 0.0,
    "namesake of a neighbour": 0.0,
}


def like_the_tails(view: GraphView, tails: Numbers, shares: Vectors, answers: Which) -> Columns:
    return {"spelled like the tails": view.index.spelling.summed_cosines(tails, shares, answers)}


def like_the_head(view: GraphView, head: int, is_neighbour: Vectors, answers: Which) -> Columns:
    index, start, degree = view.index, np.array([head]), view.degree.clip(1)
    [words] = index.words.cosines(start)
    namesakes = words**2 * words * (words > NAMESAKE)
    namesakes[head] = 0
    [beside] = view.neighbour_sums((namesakes / np.sqrt(degree))[None])
    neighbours = np.flatnonzero(is_neighbour)
    like_neighbours = index.words.summed_cosines(neighbours, is_neighbour[neighbours], answers)
    others = (like_neighbours - is_neighbour[answers]) / np.sqrt(degree[head])
    return {
        "spelling": index.spelling.cosines(start, answers)[0],
        "words": words[answers],
        "1 step from a namesake": log_chance(beside[answers] / 100),
        "2 steps from a namesake": log_chance(view.neighbour_sums((beside / degree)[None], answers)[0] / 10),
        # Rounding leaves a trace of a neighbour's likeness to itself, which the root would magnify.
        "namesake of a neighbour": np.sqrt(np.where(others > 1e-4, others, 0)),
    }

"""What a person may want from their data: for each goal, the model that serves it and the page of answers."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Goal:
    title: str
    example: str
    model: str
    page: str
    view: dict[str, str] = field(default_factory=dict)  # the parameters that list all the answers, best first


GOALS = {
    "missing": Goal(
        "Find missing facts",
        "See which facts your data probably lacks, such as a route that an airline flies.",
        "kbgat",
        "complete",
        {"tab": "Discover"},
    ),
    "check": Goal(
        "Check facts",
        "See which facts are probably wrong, such as an airport listed in the wrong country.",
        "kbgat",
        "review",
    ),
    "teach": Goal(
        "Teach a relation",
        "Give a few pairs, such as France and French, and get more pairs like them.",
        "fsrl",
        "complete",
    ),
    "match": Goal(
        "Match two sets",
        "See which records of two files are the same thing, such as one product in two shops.",
        "nmn",
        "align",
        {"view": "browse"},
    ),
}


def served_by(model: str) -> Goal:
    """The usual goal of that kind of model."""
    return next(goal for goal in GOALS.values() if goal.model == model)

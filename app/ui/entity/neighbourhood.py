"""An entity between its neighbours: heads on the left and tails on the right. A click opens one."""

from itertools import chain, groupby, zip_longest

import streamlit as st

from linklens.engine import EntityProfile
from linklens.engine.api.results import Fact

from ... import wording
from ..figures import network
from ..figures.figure import Figure, Line, Node, Stroke
from ..figures.palette import NEUTRAL, SIDE_COLOURS
from ..widgets import url

FACTS_ON_EACH_SIDE = 10
COLUMN = 470


def show(entity: EntityProfile) -> None:
    if entity.facts:
        st.subheader("Neighbourhood", anchor=False)
        network.show(figure_of(entity), "neighbourhood", lambda click: url.update(entity=click["open"]))


def figure_of(entity: EntityProfile) -> Figure:
    figure = Figure(entity.label)
    figure.add("centre", Node(entity.label, 1, SIDE_COLOURS[0], main=True))
    for column, end in ((-COLUMN, "head"), (COLUMN, "tail")):
        # One line for each neighbour, since the labels of parallel ones would cover each other.
        own = {
            getattr(fact, end): fact for fact in entity.facts if (fact.head == entity.id) == (end == "tail")
        }
        for fact in _in_turns(sorted(own.values(), key=lambda fact: fact.relation)):
            other, label = getattr(fact, end), getattr(fact, f"{end}_label")
            key = f"{end}:{other}"
            figure.add(
                key, Node(label, column, NEUTRAL, hint="Click to open its page.", click={"open": other})
            )
            ends = ("centre", key) if end == "tail" else (key, "centre")
            figure.lines.append(Line(*ends, Stroke(NEUTRAL), wording.fact(fact), fact.relation_label, True))
    figure.settle()
    figure.caption = [
        f"{len(figure.lines)} of its {wording.count(len(entity.facts), 'fact')}. Click a name to go there."
    ]
    return figure


def _in_turns(facts: list[Fact]) -> list[Fact]:
    """A few, with the relations taking turns so that a rare one gets in."""
    groups = [list(own)[:FACTS_ON_EACH_SIDE] for _, own in groupby(facts, lambda fact: fact.relation)]
    chosen = list(filter(None, chain(*zip_longest(*groups))))[:FACTS_ON_EACH_SIDE]
    return sorted(chosen, key=lambda fact: fact.relation_label)

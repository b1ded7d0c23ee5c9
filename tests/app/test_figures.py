"""The explanation's figure and its files, without a browser."""

import io
from dataclasses import replace
from itertools import combinations

import networkx as nx
import pytest
from graphs import question

from linklens import engine
from linklens.app import wording
from linklens.app.ui.explain import subgraphs
from linklens.app.ui.explain.state import seen_through
from linklens.app.ui.figures import figure_files


def explained(model, **options):
    """With the paper's own attention, which is laid out around the two entities."""
    attention = model.summary.model if options.get("ranker") != "baseline" else None
    return engine.explain(model, **question(model), attention=attention, **options)


def figure_of(model, **changes):
    return subgraphs.subgraph(
        explained(model, top=5, attention_only=True), explained(model, top=5, **changes), "A title"
    )


def test_no_node_moves_or_is_covered_whatever_is_shown(models, kind):
    model, plain = models[kind], figure_of(models[kind])
    everyone = [node.data["entity"] for node in plain.nodes.values()]
    facts = [line.click["remove"] for line in plain.lines if line.click]
    for changes in ({"ranker": kind}, {"ranker": "baseline"}, {"without": facts[:4]}, {"around": everyone}):
        figure = figure_of(model, **changes)
        assert all(figure.position(key) == plain.position(key) for key in plain.nodes)
        for one, other in combinations(figure.nodes.values(), 2):
            assert one.column != other.column or abs(one.row - other.row) >= 1
        assert len(figure.drawing()["edges"]) == len(figure.lines)
    assert len(figure.lines) > len(plain.lines)


def test_each_heads_attention_adds_up_to_one_in_the_caption(models):
    everything = explained(models["kbgat"], top=0, attention_only=True)
    first = seen_through(everything, 0, 1)
    assert first.edges[0].attention == everything.edges[0].layers[0][1] != everything.edges[0].attention
    assert [side.attention_shown for side in first.sides] == pytest.approx([1, 1])


def test_graphml_holds_each_fact_with_its_effect(models, kind):
    result = explained(models[kind], top=5)
    graph = nx.read_graphml(
        io.BytesIO(figure_files.as_graphml(figure_of(models[kind]))), force_multigraph=True
    )
    entity = dict(graph.nodes(data="entity"))
    facts = {
        (entity[h], d["relation"], entity[t]): d["effect"]
        for h, t, d in graph.edges(data=True)
        if d["kind"] == "fact"
    }
    assert facts == {(edge.head, edge.relation, edge.tail): edge.effect for edge in result.edges}


def test_a_name_that_xml_cannot_hold_still_gives_a_file_that_opens(models):
    result = engine.explain(models["kbgat"], **question(models["kbgat"]), top=1)
    odd = replace(result, sides=[replace(result.sides[0], label="bell\x07 & <co>"), result.sides[1]])
    graph = nx.read_graphml(io.BytesIO(figure_files.as_graphml(subgraphs.subgraph(odd, odd, "\x00"))))
    assert "bell\ufffd & <co>" in dict(graph.nodes(data="label")).values()


@pytest.mark.parametrize(
    ("label", "short"),
    [("abcdef", "abcdef"), ("abcdefg", "abcde…"), ("北京市", "北京市"), ("北京市长", "北京…"), ("", "")],
)
def test_labels_are_cut_by_the_room_they_take(label, short):
    assert wording.shortened(label, 6) == short

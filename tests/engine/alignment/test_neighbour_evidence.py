import random

import numpy as np
import pytest
import torch

from linklens.engine.alignment.evidence.neighbours import NEIGHBOUR_WEIGHTS, Anchors, NeighbourEvidence
from linklens.engine.alignment.nmn.structure import Structure
from linklens.engine.graph.graph import Graph, GraphPair, Part
from linklens.engine.graph.triples import Triples

COLUMN = {name: at for at, name in enumerate(NEIGHBOUR_WEIGHTS)}


def graphs(*sides):
    source, target = (Graph.from_rows({Part.TRAIN: Triples(rows)}, {}, {}) for rows in sides)
    pair = GraphPair(source, target, np.empty((0, 2), np.int64), np.empty(0, np.int64))
    return pair, Structure(pair, torch.device("cpu"))


@pytest.mark.parametrize("removed", [[], [0, 3, 5, 8, 70, 71, 90]])
def test_matched_neighbours_are_counted_as_a_plain_loop_counts_them(removed):
    draw = random.Random(0)
    pair, structure = graphs(
        *([[str(draw.randrange(n)) for n in (12, 3, 12)] for _ in range(70)] for _ in "st")
    )
    anchors = Anchors(
        np.column_stack([np.arange(7), pair.offset + np.arange(7)]), np.linspace(0.5, 1, 7, dtype="f")
    )
    read = [fact for number, fact in enumerate(pair.joint_facts.tolist()) if number not in removed]
    joined = {ends for head, _, tail in read if head != tail for ends in ((head, tail), (tail, head))}
    pairs = np.array([(source, target) for source in pair.sides[0] for target in pair.sides[1]])
    plain = [
        sum(weight for (p, q), weight in zip(*anchors, strict=True) if {(source, p), (target, q)} <= joined)
        for source, target in pairs
    ]
    evidence = NeighbourEvidence(structure, anchors)
    features = evidence.features(pairs, removed)
    np.testing.assert_allclose(np.expm1(2 * features[:, COLUMN["matched"]]), plain, atol=1e-5)
    np.testing.assert_allclose(evidence.features(pairs[17:18], removed), features[17:18], atol=1e-5)


def test_an_anchor_is_no_evidence_for_itself_but_is_for_those_around_it():
    pair, structure = graphs(["arb", "crb"], ["AsB", "CsB"])
    number = pair.joint_names[0].index
    pairs = np.array([[number(name), number(name.upper())] for name in "abc"])
    own, beside, two_away = NeighbourEvidence(structure, Anchors.certain(pairs[:1])).features(pairs)
    kinds = [COLUMN[name] for name in ("share matched", "two hops", "relations")]
    assert own[kinds] == pytest.approx([0, 0, 0], abs=1e-4)
    assert beside[kinds] == pytest.approx([1, 0, 0], abs=0.03)
    assert two_away[kinds] == pytest.approx([0, 1, 1], abs=1e-4)


def test_relations_that_go_together_between_anchors_tell_two_neighbours_apart():
    def family(child, pet):
        return [
            (f"parent {n}", relation, f"{kind} {n}")
            for n in range(6)
            for relation, kind in ((child, "child"), (pet, "pet"))
        ]

    pair, structure = graphs(family("has child", "has pet"), family("enfant", "animal"))

    def linked(source, target):
        return [pair.source.entities.find(source), pair.offset + pair.target.entities.find(target)]

    known = [linked(name, name) for name in pair.source.entities.ids if name not in ("child 0", "pet 0")]
    evidence = NeighbourEvidence(structure, Anchors.certain(np.array(known)))
    right, wrong = evidence.features(np.array([linked("child 0", "child 0"), linked("child 0", "pet 0")]))
    assert right[COLUMN["matched"]] == wrong[COLUMN["matched"]] > 0
    assert right[COLUMN["agreeing relations"]] > wrong[COLUMN["agreeing relations"]] == 0

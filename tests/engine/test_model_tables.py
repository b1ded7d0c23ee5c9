"""A model's facts and entities as DataFrames."""

import pandas as pd
from graphs import BRIEF, TINY, club_facts, twin_graphs, write_rows

from linklens import engine

COLUMNS = ["head", "relation", "tail"]


def test_facts_have_ids_labels_and_their_part_and_entities_their_descriptions(tmp_path):
    nodes = pd.DataFrame(
        {"id": ["person 3", "team 3"], "label": ["Ada", "Reds"], "type": ["Person", "Team"]}
    ).assign(synonyms=["Countess|A. L.", ""], born=["1815", ""])
    club, out = write_rows(tmp_path / "club.tsv", club_facts()), tmp_path / "m.lens"
    engine.train("kbgat", club, nodes=nodes, settings=TINY["kbgat"] | BRIEF, out=out, device="cpu")
    model = engine.load(out)
    facts, entities = model.facts.set_index(COLUMNS), model.entities.set_index("id")

    assert sorted(facts.index) == sorted(set(club_facts()))
    assert facts.loc["person 3", "has team", "team 3"].tolist()[:3] == ["Ada", "has team", "Reds"]
    assert set(facts.part) == {"train", "valid", "test"}
    assert 2 * (facts.part == "test").sum() == engine.evaluate(model).protocol.queries
    assert entities.loc["person 3"].tolist() == ["Ada", ["A. L.", "Countess"], ["Person"], {"born": ["1815"]}]
    assert entities.loc["person 4"].tolist() == ["person 4", [], [], {}]


def test_a_matching_model_says_which_graph_each_row_is_of(models):
    facts, entities = models["nmn"].facts, models["nmn"].entities
    for graph, rows in zip(("source", "target"), twin_graphs(), strict=False):
        assert set(facts[facts.graph == graph][COLUMNS].itertuples(index=False)) == set(rows)
        assert set(entities[entities.graph == graph].id) == {end for row in rows for end in row[::2]}
    assert facts.index.is_unique

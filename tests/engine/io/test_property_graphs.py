"""Edge tables with their node tables, GraphML and networkx graphs."""

import networkx
import pytest
from reading import entities_of, facts_of, graph_of, written

from linklens import engine
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.preview import preview
from linklens.engine.io.sources import Source, Sources
from linklens.engine.store import graphs

FACTS = {("osl", "in", "no"), ("osl", "route", "007"), ("osl", "near", "007")}
ENTITIES = {
    "osl": {"label": "Oslo Airport", "types": ["Airport"], "height": ["208"]},
    "007": {"label": "Bergen Airport", "types": ["Airport"], "height": ["50"]},
    "no": {"label": "Norway", "types": ["Country"]},
    "is": {"label": "Iceland", "types": ["Country"]},
}
# The edges' header and row, and the nodes'.
TOOLS = {
    "Neo4j": (
        ":START_ID,:END_ID,:TYPE",
        "{0},{2},{1}",
        "code:ID,name:string,:LABEL,height:int",
        "{0},{1},{2},{3}",
    ),
    "Gephi": ("Source,Target,Type,Label", "{0},{2},Directed,{1}", "Id,Label,Type,height", "{0},{1},{2},{3}"),
    "KGX": (
        "subject\tpredicate\tobject",
        "{0}\t{1}\t{2}",
        "id\tcategory\tname\theight",
        "{0}\t{2}\t{1}\t{3}",
    ),
    "Cytoscape": ("interaction,name", "{1},{0} ({1}) {2}", "label,name,type,height", "{1},{0},{2},{3}"),
}


def files(folder, tool):
    edge_header, edge, node_header, node = TOOLS[tool]
    nodes = [node.format(key, e["label"], *e["types"], *e.get("height", [""])) for key, e in ENTITIES.items()]
    return (
        written(
            folder / "edges.csv", "\n".join([edge_header, *(edge.format(*fact) for fact in sorted(FACTS))])
        ),
        written(folder / "nodes.csv", "\n".join([node_header, *nodes])),
    )


def network():
    graph = networkx.MultiDiGraph(name="air")
    for key, entity in ENTITIES.items():
        heights = {"height": float(*entity["height"])} if "height" in entity else {}
        graph.add_node(key, name=entity["label"], type=entity["types"][0], **heights)
    graph.add_edges_from((head, tail, {"label": relation}) for head, relation, tail in sorted(FACTS))
    return graph


@pytest.mark.parametrize("tool", TOOLS)
def test_each_tools_two_tables_give_the_same_graph(tmp_path, tool):
    edges, nodes = files(tmp_path, tool)
    assert (facts_of(edges, nodes=nodes), entities_of(edges, nodes=nodes)) == (FACTS, ENTITIES)
    assert engine.inspect(edges, nodes=nodes).types == {"Airport": 2, "Country": 2}


def test_graphml_and_networkx_give_it_too(tmp_path):
    text = "\n".join(networkx.generate_graphml(network()))
    # Parallel edges with one id, and an undirected graph, which networkx alone would merge and turn round.
    careless = text.replace('id="1"', 'id="0"').replace('"directed"', '"undirected"')
    for data in (network(), written(tmp_path / "a.graphml", text), written(tmp_path / "b.xml", careless)):
        assert (facts_of(data), entities_of(data)) == (FACTS, ENTITIES)
    assert engine.inspect(network()).name == "air"


def test_a_networkx_graph_may_have_its_relations_as_keys_or_none():
    assert facts_of(networkx.MultiDiGraph([(1, 2, "is a", {})])) == {("1", "is a", "2")}
    assert facts_of(networkx.path_graph(2)) == {("0", "linked to", "1")}


def test_neo4js_id_spaces_keep_equal_ids_apart_over_several_node_tables(tmp_path):
    edges = written(tmp_path / "e.csv", ":START_ID(Person),:END_ID(Film),:TYPE\n1,1,MADE")
    people = written(tmp_path / "p.csv", ":ID(Person),name,:LABEL\n1,Ada,Person;Director")
    films = written(tmp_path / "f.csv", ":ID(Film),title,:LABEL\n1,Tides,Film")
    assert facts_of(edges, nodes=[people, films], by="labels") == {("Ada", "MADE", "Tides")}
    assert entities_of(edges, nodes=[people, films])["Person:1"]["types"] == ["Director", "Person"]
    assert "such as 'Film:1'" in engine.inspect(edges, nodes=people).notes[0]


def test_apocs_exports_hold_nodes_and_edges_in_one_file(tmp_path):
    table = (
        "_id,_labels,name,title,_start,_end,_type\n0,:Film,,Tides,,,\n1,:Person:Actor,Ada,,,,\n,,,,1,0,MADE"
    )
    graphml = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><graph id="G">
      <node id="0"><data key="labels">:Film</data><data key="title">Tides</data></node>
      <node id="1"><data key="labels">:Person:Actor</data><data key="name">Ada</data></node>
      <edge source="1" target="0"><data key="label">MADE</data></edge></graph></graphml>"""
    for path in (written(tmp_path / "all.csv", table), written(tmp_path / "all.graphml", graphml)):
        assert facts_of(path, by="labels") == {("Ada", "MADE", "Tides")}
        assert entities_of(path)["1"] == {"label": "Ada", "types": ["Actor", "Person"]}
        # The page shows the preview's columns with the report's roles, so both must be the edges'.
        shown, columns = preview(Source(path), "graph").header.cells, engine.inspect(path).columns
        assert shown == [each.column for each in columns if each.file == columns[0].file]


def test_a_node_table_of_another_graph_is_refused(tmp_path):
    edges, _ = files(tmp_path, "KGX")
    with pytest.raises(engine.LinkLensError, match=r"No id in .*\(--id\)"):
        engine.inspect(edges, nodes=written(tmp_path / "other.csv", "id,name\nx,y"))


def test_one_node_table_beside_two_graphs_goes_to_the_one_that_is_a_table(tmp_path):
    edges, nodes = files(tmp_path, "Neo4j")
    assert "Norway" in graph_of(network(), edges, nodes=nodes).target.entities.labels
    with pytest.raises(engine.LinkLensError, match="once for each graph"):
        engine.inspect(edges, edges, nodes=nodes)


def test_the_workspace_keeps_the_node_table_and_the_chosen_roles(tmp_path):
    edges, nodes = files(tmp_path, "Gephi")
    options = {"nodes": nodes, "ignore": "height"}
    graphs.keep("air", Sources.of([edges], **options), engine.inspect(edges, **options))
    report = read_dataset(graphs.find("air").sources).report
    assert (report.types, report.attributes) == ({"Airport": 2, "Country": 2}, {})


@pytest.mark.parametrize(
    ("name", "text", "called"),
    [
        ("a.gexf", "", "GEXF"),
        ("a.xml", '<?xml version="1.0"?>\n<!-- x -->\n<gexf>', "GEXF"),
        ("a.txt", "graph [\n node [ id 1 ]\n]", "GML"),
        ("a.txt", "digraph G {\na -> b\nb -> c\n}", "DOT"),
        ("a.net", "*Vertices 3\n1 a x\n", "Pajek"),
        ("a.owl", '<?xml version="1.0"?>\n<Ontology xmlns="http://www.w3.org/2002/07/owl#">', "OWL/XML"),
        ("a.owl", "Prefix(:=<urn:a:>)\nOntology(", "functional"),
        ("a.json", '[{"a": 1, "b": 2, "c": 3}]', "JSON, and not JSON-LD"),
        ("a.csv", "<!DOCTYPE html>\n<html lang=en>a, b, c", "a web page"),
        ("a.xml", "<rows>a, b, c</rows>", "neither RDF/XML nor GraphML"),
        ("a.xls", b"\xd0\xcf\0", "an old Excel"),
        ("a.graphml", "<graphml><graph>", "not valid GraphML"),
        ("a.graphml", "<graphml><graph></graph><graph></graph></graphml>", "several graphs"),
    ],
)
def test_a_format_that_is_not_read_is_refused_by_name(tmp_path, name, text, called):
    with pytest.raises(engine.LinkLensError, match=called):
        engine.inspect(written(tmp_path / name, text))

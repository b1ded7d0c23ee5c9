"""RDF in its syntaxes, OWL, SKOS and OBO."""

import json

import pyoxigraph
import pytest
from pyoxigraph import RdfFormat
from reading import entities_of, facts_of, graph_of, written

from linklens import engine

PREFIXES = """@prefix : <http://body.example/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
"""
BODY = f"""{PREFIXES}
: a owl:Ontology ; owl:imports <http://127.0.0.1:9/more.owl> ; rdfs:label "Body" .
:p1 a owl:ObjectProperty ; rdfs:label "part of" .
:def a owl:AnnotationProperty ; rdfs:label "definition" .
:c1 a owl:Class ; rdfs:label "organ" ; rdfs:subClassOf owl:Thing ;
  owl:equivalentClass [ owl:unionOf (:c2 :c3) ] .
:c2 a owl:Class ; rdfs:label "heart"@en, "Herz"@de ; rdfs:subClassOf :c1 ; :def "It pumps." ; :mass 0.30 ;
  oio:hasExactSynonym "cor" ; oio:hasRelatedSynonym :genid7, [ a oio:Synonym ; rdfs:label "ticker" ] .
:genid7 rdfs:label "cardium" .
:c3 a owl:Class ; skos:prefLabel "valve" ; skos:altLabel "flap" ;
  oio:hasDefinition [ rdfs:label "It shuts." ] ;
  rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :p1 ; owl:someValuesFrom :c2 ],
    [ a owl:Restriction ; owl:onProperty :p1 ; owl:allValuesFrom :c1 ] .
[] a owl:Axiom ; owl:annotatedSource :c2 ; owl:annotatedProperty :def ; rdfs:comment "checked" .
[] a oio:Synonym .
:mine a :c2 .
"""
SYNTAXES = {
    "ttl": RdfFormat.TURTLE,
    "nt": RdfFormat.N_TRIPLES,
    "nq": RdfFormat.N_QUADS,
    "trig": RdfFormat.TRIG,
    "owl": RdfFormat.RDF_XML,
    "rdf": RdfFormat.RDF_XML,
    "xml": RdfFormat.RDF_XML,
    "turtle.owl": RdfFormat.TURTLE,
    "jsonld": RdfFormat.JSON_LD,
    "json": RdfFormat.JSON_LD,
}


@pytest.mark.parametrize("suffix", SYNTAXES)
def test_an_ontology_gives_classes_with_names_and_attributes_and_none_of_owls_workings(tmp_path, suffix):
    statements = pyoxigraph.parse(BODY, RdfFormat.TURTLE)
    path = written(tmp_path / f"body.{suffix}", pyoxigraph.serialize(statements, format=SYNTAXES[suffix]))
    assert facts_of(path, by="labels") == {
        ("heart", "subClassOf", "organ"),
        ("valve", "part of", "heart"),
        ("mine", "type", "heart"),
    }
    assert {key.rpartition("/")[2]: each for key, each in entities_of(path).items()} == {
        "c1": {"label": "organ", "types": ["Class"]},
        "c2": {
            "label": "heart",
            "names": ["Herz", "cardium", "cor", "ticker"],
            "types": ["Class"],
            "definition": ["It pumps."],
            "mass": ["0.3"],
        },
        "c3": {"label": "valve", "names": ["flap"], "types": ["Class"], "hasDefinition": ["It shuts."]},
        "mine": {"label": "mine", "types": ["heart"]},
    }
    [note] = engine.inspect(path).notes
    assert note.endswith(": 21.")


def test_relative_iris_stay_as_written(tmp_path):
    path = written(tmp_path / "a.ttl", "@prefix : <#> .\n:ada :knows <bob> .")
    assert (facts_of(path), facts_of(path, by="labels")) == (
        {("#ada", "#knows", "bob")},
        {("ada", "knows", "bob")},
    )


def test_an_id_is_a_name_only_where_there_is_no_other_and_a_blank_nodes_never(tmp_path):
    text = f"""{PREFIXES} :Oslo :in [ :in :q7 ], [ rdfs:label "Viken" ] .
    :q7 skos:altLabel "Norge" . :old owl:deprecated true ."""
    entities = graph_of(written(tmp_path / "a.ttl", text)).entities
    assert sorted(entities.telling_labels) == ["", "Norge", "Oslo", "Viken", "old"]
    assert sorted(entities.matchable.telling_labels) == ["Norge", "Oslo", "Viken"]


def test_json_ld_is_read_with_its_own_context_and_a_remote_one_is_not_fetched(tmp_path):
    saw = {"@type": "Product", "name": "Saw"}
    path = written(tmp_path / "a.jsonld", json.dumps({"@context": {"@vocab": "https://schema.org/"}, **saw}))
    assert entities_of(path)["_:b1"] == {"label": "Saw", "types": ["Product"], "name": ["Saw"]}
    for context in ("http://127.0.0.1:9/c.jsonld", [{"a": "urn:a:b"}, "http://127.0.0.1:9/c.jsonld"]):
        with pytest.raises(engine.LinkLensError, match="nothing is fetched"):
            engine.inspect(written(path, json.dumps({"@context": context, **saw})))


@pytest.mark.parametrize("depth", [200, 50_000])
def test_a_file_that_nests_without_end_is_refused(tmp_path, depth):
    text = '{"@id": "urn:a:a", "urn:a:p": ' * depth + "1" + "}" * depth
    with pytest.raises(engine.LinkLensError, match="deeper than the limit"):
        engine.inspect(written(tmp_path / "a.jsonld", text))
    with pytest.raises(engine.LinkLensError, match="deeper than the limit"):
        engine.inspect(written(tmp_path / "a.ttl", f"<a> <p> {'<<( <a> <p> ' * depth}<b>{' )>>' * depth} ."))


XML = {
    "owl": '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:b="urn:b:">'
    '<rdf:Description rdf:about="urn:b:a"><b:near rdf:resource="urn:b:{}"/></rdf:Description></rdf:RDF>',
    "graphml": '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    '<graph><edge source="a" target="urn:b:{}"/></graph></graphml>',
}
LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize("suffix", XML)
@pytest.mark.parametrize(
    ("declared", "used", "message"),
    [
        (LAUGHS, "&e10;", "entities expanded, is larger than the limit"),
        (LAUGHS, "unused", "entities expanded, is larger than the limit"),
        (f'<!ENTITY e "{"x" * 50_000}">', "&e;" * 5000, "entities expanded, is larger than the limit"),
        ('<!ENTITY e "&f;"><!ENTITY f "&e;">', "&e;", "holds itself"),
        ('<!ENTITY e SYSTEM "other.txt">', "&e;", "nothing is fetched"),
    ],
    ids=["nested", "unused", "repeated", "circular", "external"],
)
def test_xml_entities_expand_but_not_past_the_limit(tmp_path, suffix, declared, used, message):
    def file(declared, used):
        start = f'<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE x [{declared}]>'
        return written(tmp_path / f"a.{suffix}", start + XML[suffix].format(used))

    assert [tail for *_, tail in facts_of(file('<!ENTITY e "heart">', "&e;"))] == ["urn:b:heart"]
    with pytest.raises(engine.LinkLensError, match=message):
        engine.inspect(file(declared, used))


OBO = r"""format-version: 1.2

[Term]
id: B:1
name: organ
[Term]
id: B:2
name: heart

def: "It \"pumps\"." [B:curators]
synonym: "cor" EXACT []
is_a: B:1 ! organ
relationship: part_of B:9 {source="x"} ! body
intersection_of: B:1

[Term]
id: B:3
name: obsolete pump
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


def test_obo_gives_terms_with_their_names_and_definitions(tmp_path):
    path = written(tmp_path / "body.obo", OBO)
    assert facts_of(path, by="labels") == {("heart", "is_a", "organ"), ("heart", "part of", "B:9")}
    assert entities_of(path)["B:2"] == {
        "label": "heart",
        "names": ["cor"],
        "types": ["Class"],
        "definition": ['It "pumps".'],
    }
    entities = graph_of(path).entities
    assert (sorted(entities.matchable.ids), entities.prefixes) == (
        ["B:1", "B:2", "B:9"],
        {"B": "http://purl.obolibrary.org/obo/B_"},
    )
    with pytest.raises(engine.LinkLensError, match="not valid OBO"):
        engine.inspect(written(path, OBO + "no tag here\n"))

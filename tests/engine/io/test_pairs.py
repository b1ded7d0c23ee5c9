"""What counts as a match in a file of pairs."""

from datetime import date

import pandas as pd
import pytest
from reading import graph_of, workbook, written

from linklens import engine
from linklens.engine.graph.vocabulary import Vocabulary
from linklens.engine.io.iris import Namespace
from linklens.engine.io.mappings import read_decisions
from linklens.engine.io.reader import Reader

LEFT = ["a", "b", "c", "100100", "HP:1", "http://l.example/d"]
RIGHT = ["x", "y", "z", "http://r.example/w"]
ONE_AND_ONE = {("a", "x", "accepted"), ("b", "y", "rejected")}


@pytest.fixture
def read(tmp_path):
    def read(content, name="pairs.csv", sides=(LEFT, RIGHT)):
        file = written(tmp_path / name, content) if isinstance(content, str) else content
        read.reader = Reader()
        listed = read_decisions(
            read.reader, file, [Vocabulary("entity", ids, ids) for ids in sides], "abt-buy"
        )
        read.decisions, read.passed_over = [each for _, each in listed.decisions], listed.passed_over
        return {(each.source, each.target, each.verdict) for each in read.decisions}

    return read


@pytest.mark.parametrize(
    "text",
    [
        "source,target,label\na,x,1\nb,y,0",
        "ltable_id,rtable_id,label\na,x,1.0\nb,y,0.0",
        "Product;Offer;Label\na;x;1\nb;y;-1",
        ",id1,id2,is_match\n0,a,x,TRUE\n1,b,y,FALSE",
        "idBuy,idAbt,Match?\nx,a,Y\ny,b,N",
        "source,target,result\na,x,match\nb,y,non-match",
        "source,relation,target\na,same,x\nb,different,y",
        "source,target,verdict,checked\na,x,1,no\nb,y,0,yes",
        "subject,predicate,object\na,skos:exactMatch,x\nb,owl:differentFrom,y",
        "source,target,kind\na,x,owl:equivalentClass\nb,y,differentFrom",
        "subject_id\tpredicate_id\tobject_id\tcorrect\na\tskos:exactMatch\tx\tyes\nb\tskos:exactMatch\ty\tno",
        "subject_id\tpredicate_id\tobject_id\treviewer_agreement\na\towl:sameAs\tx\t0.9\nb\towl:sameAs\ty\t-1",
    ],
)
def test_a_column_of_verdicts_is_understood(read, text):
    assert (read(text), read.reader.skipped) == (ONE_AND_ONE, [])


@pytest.mark.parametrize(
    "text",
    [
        "source,target,flag\na,x,1\nb,y,0",
        "source,target,is_different\na,x,0\nb,y,1",
        "source,target,score\na,x,1\nb,y,0",
        "source,target,geprüft\na,x,ja\nb,y,nein",
        "source,target,wrong\na,x,\nb,y,x\nc,z,",
        "source,target,label\na,x,dup\nb,y,nodup\nc,z,dup",
        "source,target,match_grade\na,x,sure\nb,y,never\nc,z,sure",
        "source,target,label,match\na,x,1,0\nb,y,0,0",
    ],
)
def test_or_else_refused(read, text):
    with pytest.raises(engine.LinkLensError, match="hold verdicts"):
        read(text)


def test_names_and_scores_are_no_verdicts_and_a_scored_list_is_nobodys_word(read):
    assert len(read("source,target,label,score,fold\na,x,Saw,1,1\nb,y,Axe,0.25,0")) == 2
    assert "under 0.5: 1." in read.reader.notes[0]
    assert {decision.method for decision in read.decisions} == {"bulk"}


def test_a_column_of_kinds_of_match_is_read_as_predicates(read):
    assert (read("source,target,match_type\na,x,exact\nb,y,broad\nc,z,none"), read.passed_over) == (
        {("a", "x", "accepted")},
        2,
    )


def test_zeros_are_no_links_either_and_pairs_may_be_a_dataframe():
    left, right = (pd.DataFrame({"id": ids, "name": ids}) for ids in (LEFT, RIGHT))
    pair = graph_of(
        left, right, links=pd.DataFrame({"source": ["a", "b"], "target": ["x", "y"], "label": [1, 0]})
    )
    assert [(pair.sources.ids[s], pair.targets.ids[t]) for s, t in pair.links] == [("a", "x")]


EDOAL = """<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
 xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://ns.inria.org/edoal/1.0/#"><Alignment>
<map><Cell><entity1><e:Class rdf:about="http://l.example/d"/></entity1>
  <entity2><e:Class rdf:about="http://r.example/w"/></entity2><relation>=</relation></Cell></map>
<map><Cell><entity1 rdf:resource="a"/><entity2 rdf:resource="x"/><relation>&lt;</relation></Cell></map>
<map><Cell><entity1><e:Class><e:and><e:Class rdf:about="b"/></e:and></e:Class></entity1>
  <entity2 rdf:resource="y"/><relation>=</relation></Cell></map>
</Alignment></rdf:RDF>"""
TURTLE = """@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix l: <http://l.example/> .
l:d a owl:Class ; owl:equivalentClass <http://r.example/w> ; owl:disjointWith <urn:a:x> ."""
SSSOM = """#mapping_set_title: "Staff, 2024"
# comment: [ not YAML
#curie_map:
#  NO: "http://l.example/"
#  r: http://r.example/
#license: "https://creativecommons.org/publicdomain/zero/1.0/"
subject_id\tpredicate_id\tobject_id
NO:d\towl:equivalentClass\tr:w
a\tskos:broadMatch\tx
unknown:1\tskos:closeMatch\tunknown:2
"""


@pytest.mark.parametrize(("name", "text"), [("a.rdf", EDOAL), ("a.ttl", TURTLE), ("a.sssom.tsv", SSSOM)])
def test_other_predicates_are_passed_over_with_a_count(read, name, text):
    assert read(text, name) == {("http://l.example/d", "http://r.example/w", "accepted")}
    assert (read.passed_over, read.reader.skipped, "Passed over" in read.reader.notes[0]) == (2, [], True)


def test_sssoms_prefixes_may_be_quoted_by_a_spreadsheet_in_a_workbook_or_in_a_file_beside_it(read, tmp_path):
    expected, lines = read(SSSOM, "a.tsv"), SSSOM.splitlines()
    quoted = ['"{}"\t\t'.format(line.replace('"', '""')) for line in lines[:6]]
    assert read("\n".join(quoted + lines[6:]), "b.tsv") == expected
    assert read(workbook(tmp_path / "c.xlsx", Pairs=[line.split("\t") for line in lines])) == expected
    written(tmp_path / "d.sssom.yml", "\n".join(line[1:] for line in lines[2:6]))
    assert read("\n".join(lines[6:]), "d.sssom.tsv") == expected


@pytest.mark.parametrize("header", ["#curie_map:\n#  ORPHA: http://orpha.example/\n", ""])
def test_a_prefix_is_never_dropped_to_find_an_entity(read, header):
    rows = "subject_id\tpredicate_id\tobject_id\nORPHA:100100\tskos:exactMatch\tx\nHP:1\tskos:exactMatch\ty"
    assert read(header + rows, "a.tsv") == {("HP:1", "y", "accepted")}
    assert "'ORPHA:100100' names no entity" in read.reader.skipped[0].reason


def test_an_obo_term_is_found_by_its_iri(read):
    assert read("source,target\nhttp://purl.obolibrary.org/obo/HP_1,x") == {("HP:1", "x", "accepted")}


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (("3/1/2024", "3/15/24"), [date(2024, 3, 1), date(2024, 3, 15)]),
        (("01.03.2024", "2024-03-15T10:00"), [date(2024, 3, 1), date(2024, 3, 15)]),
        (("3/1/2024", "2024-03-15"), [None, date(2024, 3, 15)]),
        (("last week", ""), [None, None]),
    ],
)
def test_a_date_that_cannot_be_read_does_not_cost_its_pair(read, cells, days):
    assert read("source,target,verdict,date\na,x,yes,{}\nb,y,no,{}".format(*cells)) == ONE_AND_ONE
    assert ([each.day for each in read.decisions], bool(read.reader.notes)) == (days, None in days)


KEPT = ["Paris_(Texas)", "AC/DC", "Caf%C3%A9", "a,b'c"]
ENCODED = {"北京": "%E5%8C%97%E4%BA%AC", "Category:Å": "Category%3A%C3%85", "Caf%C3%A9_é": "Caf%C3%A9_%C3%A9"}


def test_a_curie_expands_to_its_entitys_own_iri_and_comes_back(read):
    base = "http://db.example/resource/"
    ids = [base + name for name in (*KEPT, *ENCODED)] + ["HP:0000118", "GO:1", "a b", "a%20b"]
    space = Namespace("set", "source", ids, {"GO": "http://purl.obolibrary.org/obo/GO_"})
    curies = list(map(space.curie, ids))
    assert curies[:-2] == [f"source:{local}" for local in (*KEPT, *ENCODED.values())] + ["HP:0000118", "GO:1"]
    assert space.encoded == {*(base + name for name in ENCODED), "a b", "a%20b"}
    assert (space.prefixes[base], space.iri("GO:1")) == ("source", "http://purl.obolibrary.org/obo/GO_1")
    header = "#curie_map:\n" + "".join(f"#  {prefix}: {iri}\n" for iri, prefix in space.prefixes.items())
    read(
        header + "subject_id\tpredicate_id\tobject_id\n" + "".join(f"{c}\towl:sameAs\tx\n" for c in curies),
        sides=(ids, RIGHT),
    )
    assert [decision.source for decision in read.decisions] == ids

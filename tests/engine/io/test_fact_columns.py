"""Which column of a table of facts is what."""

import openpyxl
import pytest
from reading import entities_of, facts_of, roles_of, workbook, written

from linklens import engine

FACTS = [
    ("Ada", "works at", "Acme"),
    ("Bob", "works at", "Acme"),
    ("Ada", "knows", "Bob"),
    ("Cy", "works at", "Zeta"),
    ("Cy", "knows", "Ada"),
    ("Di", "knows", "Cy"),
]
PLAIN_LINKS = {(head, "linked to", tail) for head, _, tail in FACTS}


@pytest.fixture
def table(tmp_path):
    def table(header, row, name="facts.csv"):
        lines = [row.format(h=h, r=r, t=t, n=n) for n, (h, r, t) in enumerate(FACTS, 1)]
        return written(tmp_path / name, "\n".join([header, *lines] if header else lines))

    return table


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("subject_id,predicate,object_id,source", "{h},{r},{t},hr"),
        ("source,subject,predicate,object", "hr,{h},{r},{t}"),
        ("subject,type,predicate,object", "{h},Person,{r},{t}"),
        ("Source,Target,Type,Id,Label,Weight", "{h},{t},Directed,{n},{r},1"),
        (":START_ID,:END_ID,:TYPE,since:int", "{h},{t},{r},200{n}"),
        ("_start,_end,_type", "{h},{t},{r}"),
        ("~id,~from,~to,~label", "{n},{h},{t},{r}"),
        ("source,interaction,target,name", "{h},{r},{t},edge {n}"),
        ("SUID,interaction,name,selected", "{n},{r},{h} ({r}) {t},false"),
        ('"head"\t"relation"\t"tail"\t"weight"', '"{n}"\t"{h}"\t"{r}"\t"{t}"\t0.{n}'),
        ("head;relation;tail", "{n};{h};{r};{t}"),
        ("from,to,subject,predicate,object", "2020-01-0{n},2021-01-0{n},{h},{r},{t}"),
        ("person,relation,organisation", "{h},{r},{t}"),
        ("a.name,type(r),b.name", "{h},{r},{t}"),
        ("person,relation,target", "{h},{r},{t}"),
        ("source,connection,target", "{h},{r},{t}"),
        ("", "{h},{r},{t}"),
    ],
)
def test_the_whole_header_says_which_columns_to_read(table, header, row):
    path = table(header, row)
    assert facts_of(path) == set(FACTS)
    assert (engine.inspect(path).notes, engine.inspect(path).skipped) == ([], [])


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("source,target,weight", "{h},{t},0.{n}"),
        ("source,weight,target", "{h},{n},{t}"),
        ("from,to", "{h},{t}"),
        ("Source,Target,Type,Id,Label,Weight", "{h},{t},Undirected,{n},,1"),
        ("source,target,since", "{h},{t},2024-03-0{n}"),
        ("", "{h} {t} 0.{n}"),
        ("", "{h} {t} {{}}"),
        ("sender,recipient,timestamp", "{h},{t},2024-03-0{n} 10:00"),
    ],
)
def test_a_weight_a_date_or_a_direction_is_no_relation(table, header, row):
    path = table(header, row)
    assert facts_of(path) == PLAIN_LINKS
    assert "(--columns" in engine.inspect(path).notes[0]


def test_a_header_of_unknown_words_leaves_the_order_to_the_values(table):
    assert facts_of(table("Von;Nach;Gewicht", "{h};{t};0,{n}"), header=1) == PLAIN_LINKS
    assert "may be a header" in engine.inspect(table("Von;Nach", "{h};{t}"), columns=[1, "-", 2]).notes[0]


def test_an_edge_with_no_label_is_a_plain_link(tmp_path):
    path = written(tmp_path / "e.csv", "Source,Target,Type,Label\na,b,Directed,knows\nb,c,Directed")
    assert facts_of(path) == {("a", "knows", "b"), ("b", "linked to", "c")}


def test_a_tail_that_may_be_a_list_is_pointed_out_and_can_be_split(tmp_path):
    path = written(tmp_path / "e.csv", "from,relation,to\na,mails,b; c\nb,mails,c")
    assert "(--list-separator)" in engine.inspect(path).notes[0]
    assert {fact[::2] for fact in facts_of(path, list_separator=";")} == {("a", "b"), ("a", "c"), ("b", "c")}


def test_one_id_with_two_types_is_pointed_out(tmp_path):
    path = written(tmp_path / "e.csv", "x_id,x_type,relation,y_id,y_type\n1,gene,causes,1,disease")
    assert "more than one name or type: 1" in engine.inspect(path).notes[0]


def test_a_user_may_say_that_there_is_no_relation(table):
    assert facts_of(table("", "{h},{t}"), columns=[1, "-", 2]) == PLAIN_LINKS


@pytest.mark.parametrize("row", ["{h},{t},{r}", "{r},{h},{t}"])
def test_without_a_header_the_values_show_where_the_relation_is(table, row):
    path = table("", row)
    assert facts_of(path) == set(FACTS)
    assert "(--columns 1 2 3)" in engine.inspect(path).notes[0]
    assert facts_of(path, columns=[1, 2, 3]) != set(FACTS)


def test_an_order_that_the_values_leave_open_is_kept_and_pointed_out(tmp_path):
    path = written(tmp_path / "f.csv", "".join(f"user {n},item {n},bought\n" for n in range(8)))
    assert ("user 1", "item 1", "bought") in facts_of(path)
    assert "(--columns 1 3 2)" in engine.inspect(path).notes[0]


def test_a_benchmarks_other_files_follow_the_order_of_its_first(table, tmp_path):
    table("", "{h}\t{t}\t{r}", "train.txt")
    written(tmp_path / "test.txt", "Di\tZeta\tworks at\n")
    assert facts_of(tmp_path) == {*FACTS, ("Di", "works at", "Zeta")}


@pytest.mark.parametrize(
    ("header", "row", "other"),
    [
        ("head,tail,source,target,relation", "{h},{t},a,b,{r}", "'source' to 'target'"),
        ("source,target,type,label", "{h},{t},{r},x", "in 'label'"),
    ],
)
def test_a_second_plausible_reading_is_named_with_its_option(table, header, row, other):
    [note] = engine.inspect(path := table(header, row)).notes
    assert (facts_of(path), other in note, "(--columns)" in note) == (set(FACTS), True, True)


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("relation,tail,checked", "{r},{t},2024-03-0{n}", "no head column"),
        ("head,relation,seen", "{h},{r},2024-03-0{n}", "no tail column"),
        ("source,target,how,where", "{h},{t},{r},Oslo", "'how' or 'where' could be it"),
        ('"","V1","V2"', "{n},{h},{t}", "--columns 2 - 3"),
        ("When,Whom,Who,How", "2024,{t},{h},{r}", r"\(--columns\).*\(--records\)"),
    ],
)
def test_a_header_that_does_not_settle_it_is_refused(table, header, row, message):
    with pytest.raises(engine.LinkLensError, match=message):
        engine.inspect(table(header, row))


@pytest.mark.parametrize(
    ("heading", "yes", "no"), [("negated", "False", "True"), ("negated", "", "NOT"), ("label", 1, 0)]
)
def test_a_row_that_denies_its_fact_is_reported_and_left_out(tmp_path, heading, yes, no):
    path = written(
        tmp_path / "e.tsv", f"subject\tpredicate\tobject\t{heading}\na\tr\tb\t{yes}\nc\tr\tb\t{no}\n"
    )
    assert facts_of(path) == {tuple("arb")}
    assert [line.line for line in engine.inspect(path).skipped] == [3]
    assert len(facts_of(path, ignore=heading)) == 2


def test_columns_about_the_ends_give_names_and_types(table):
    path = table("source_name,source_id,source_type,relation,target_id", "Dr {h},{h},Person,{r},{t}")
    assert facts_of(path) == set(FACTS)
    assert entities_of(path)["Ada"] == {"label": "Dr Ada", "types": ["Person"]}
    assert roles_of(engine.inspect(path))["source_name"] == "head name"


def test_a_merged_cell_counts_for_each_of_its_rows_and_a_merged_title_is_no_fact(tmp_path):
    rows = [
        ["Staff"],
        ["Head", "Relation", "Tail"],
        ["Ada", "knows", "Bob"],
        [None, None, "Cy"],
        [None, "is", "x"],
    ]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "m.xlsx", Facts=rows))
    for cells in ("A1:C1", "A3:A4", "B3:B4"):
        book["Facts"].merge_cells(cells)
    book.save(path)
    assert facts_of(path) == {("Ada", "knows", "Bob"), ("Ada", "knows", "Cy")}
    assert [line.line for line in engine.inspect(path).skipped] == [5]


@pytest.mark.parametrize(
    ("number", "number_format", "shown"),
    [
        (42, '"P-"0000', "P-0042"),
        (1234567, "00000\\-0000", "00123-4567"),
        (2134, "[<=99999]00000;00000-0000", "02134"),
        (1.1, "0.00", "1.10"),
        (2, "0.0", "2.0"),
        (1.234, "0.0", "1.234"),
        (0.15, "0%", "15%"),
        (1028, "#,##0", "1028"),
        (1028, "0_);[Red](0)", "1028"),
        (1028, "@", "1028"),
    ],
)
def test_a_cells_number_format_is_part_of_its_name(tmp_path, number, number_format, shown):
    book = openpyxl.load_workbook(path := workbook(tmp_path / "n.xlsx", Facts=[[number, "fits", "pump"]]))
    book["Facts"]["A1"].number_format = number_format
    book.save(path)
    assert facts_of(path) == {(shown, "fits", "pump")}

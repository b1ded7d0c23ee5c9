"""Each page's main job on the demo, as a person does it."""

import math
from urllib.parse import urlencode

import pytest
from driving import choose, downloaded, drawn, labels, painted_texts, press, settle, squeezed
from graphs import write_rows
from playwright.sync_api import expect

from linklens import engine
from linklens.app.ui.examples import EXAMPLES, TWO_TABLES

pytestmark = pytest.mark.browser


def test_start_opens_each_example(app, open_page):
    for place, example in enumerate(EXAMPLES):
        page = open_page(app)
        page.get_by_role("button", name="Open").nth(place).click()
        expect(page.get_by_role("heading", name=example.page.capitalize())).to_be_visible()
        expect(page.locator(".ll-headline, .card")).to_contain_text(
            "Vatican" if example is TWO_TABLES else "Peru"
        )


def test_complete_a_known_relation_and_ask_why(app, open_page, demo):
    page = open_page(f"{app}/complete")
    expect(page.locator(".ll-headline")).to_contain_text("Peru")
    expect(page.get_by_label("Hide known facts")).to_be_checked()
    settle(page)
    page.get_by_text("Hide known facts").click()
    expect(page.locator(".ll-row .ll-badge").first).to_be_visible()
    choose(page, "Subject", "Kenya")
    expect(page.locator(".ll-headline")).to_contain_text("Kenya")
    choose(page, "Relation", "borders")
    expected = engine.complete(demo["kbgat"], head="Kenya", relation="borders")
    expect(page.locator(".ll-name")).to_have_text(labels(expected))
    known = [row.label for row in expected.completions if row.known]
    assert known
    expect(page.locator(".ll-row:has(.ll-badge) .ll-name")).to_have_text(known)

    page.get_by_role("link", name="Why?").nth(2).click()
    expect(page.get_by_text("Rank 3 by Combined")).to_be_visible()
    asked = {"head": "Kenya", "relation": "borders", "tail": labels(expected)[2], "attention": "kbgat"}
    edges = engine.explain(demo["kbgat"], **asked, top=5).edges
    settle(page)
    page.get_by_role("radiogroup", name="Attention").get_by_text("KBGAT").click()
    expect(page.locator(".caption")).to_contain_text("facts read")
    widths = {
        edge["title"].split("\n")[0]: edge["width"] for edge in drawn(page, "edges") if not edge["dashes"]
    }
    facts = [e for e in edges if e.side != "path" and {e.head, e.tail} != {"Kenya", labels(expected)[2]}]
    by_attention = sorted(facts, key=lambda edge: edge.attention)
    in_order = [widths[f"{edge.head} → {edge.relation} → {edge.tail}"] for edge in by_attention]
    assert in_order == sorted(in_order)
    assert in_order[0] < in_order[-1]
    chart = page.locator(".js-plotly-plot").first
    expect(chart.locator(".bars .point").first).to_be_attached()
    attention = [edge.attention for edge in edges if edge.side == "head"]
    assert chart.evaluate("chart => chart.data[0].x") == pytest.approx(attention, abs=1e-5)

    page.get_by_role("link", name="All answers").click()
    expect(page.locator(".ll-name")).to_have_text(labels(expected))


def test_an_entitys_names_stay_whole_on_narrow_screens_and_its_buttons_stand_in_a_row(app, open_page):
    page = open_page(f"{app}/entity")
    page.get_by_role("button", name="Wrong").first.wait_for()
    accept, reject = (
        page.get_by_role("button", name=name).first.bounding_box() for name in ("Accept", "Reject")
    )
    assert accept["y"] == reject["y"]
    for width in (820, 390):
        page.set_viewport_size({"width": width, "height": 1000})
        assert squeezed(page) == []


def test_every_label_stands_on_its_edge_even_a_level_one(app, open_page):
    page = open_page(f"{app}/align?{urlencode({'model': 'demo:nmn', 'source': '安哥拉新宽扎 (1990–2000)'})}")
    place = {node["id"]: (node["x"], node["y"]) for node in drawn(page, "nodes")}
    edges = [
        (e["words"], place[e["from"]], place[e["to"]])
        for e in drawn(page, "edges")
        if e["words"] and not e["smooth"]
    ]
    assert any(start[1] == end[1] and start[0] > end[0] for _, start, end in edges)
    painted = painted_texts(page)
    for label, start, end in edges:
        middle = [(a + b) / 2 for a, b in zip(start, end, strict=True)]
        assert min(math.dist(middle, (at["x"], at["y"])) for at in painted if at["text"] == label) < 10


def test_inspect_a_model_beside_its_baseline(app, open_page, demo):
    page = open_page(f"{app}/models")
    choose(page, "Model", "demo:nmn · NMN on world-zh-en")
    expect(page.locator(".ll-headline")).to_contain_text("The right match was first")
    settle(page)
    page.get_by_text("All its figures and settings").click()
    found = demo["nmn"].summary.evaluation.open_setting.matches
    expect(
        page.get_by_text(f"F1 {found['combined']['f1']:.3f} against {found['baseline']['f1']:.3f}")
    ).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    assert engine.load(downloaded(page, "Download")).summary == demo["nmn"].summary


def test_load_a_model_whose_names_look_like_markup(app, open_page, tmp_path):
    names = [
        "<i>lean</i>",
        "![p](http://outside.example/p.png)",
        "$1 or $2",
        ":blue[cold]",
        "</script>href",
        "東京",
    ]
    facts = write_rows(tmp_path / "odd.tsv", [(names[0], "**to** <b>", name) for name in names[1:]])
    engine.train(
        "kbgat",
        facts,
        out=tmp_path / "odd.lens",
        settings={"steps": 2, "pretraining_steps": 2, "pathnet": False},
        dataset="*odd*",
    )

    page = open_page(f"{app}/models")
    page.locator("input[type=file]").set_input_files(facts)
    expect(page.get_by_role("alert")).to_contain_text("odd.tsv is not a LinkLens checkpoint")
    settle(page)
    page.locator("input[type=file]").set_input_files(tmp_path / "odd.lens")
    expect(page.get_by_text("has not been measured")).to_be_visible()
    press(page, "Open in Complete")
    expect(page.get_by_label("Hide known facts")).to_be_checked()
    settle(page)
    page.get_by_text("Hide known facts").click()
    expect(page.locator(".ll-name")).to_have_count(6)
    assert sorted(page.locator(".ll-name").all_inner_texts()) == sorted(names)
    expect(page.locator(".ll-headline")).to_have_text(f"{names[0]} → **to** <b> → ?")

    page.locator("[class*=st-key-row-]", has_text=names[2]).get_by_role("link", name="Why?").click()
    assert {node["title"].partition("\n")[0] for node in drawn(page, "nodes")} == set(names)
    expect(page.locator(".ytick", has_text=f"**to** <b> → {names[4]}")).to_be_visible()
    expect(page.locator(".ytick", has_text=f"**to** <b> → {names[2]}")).to_be_visible()


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ({"model": "demo:kbgat", "relation": "borders", "given": "Peur"}, "Did you mean 'Peru'"),
        ({"model": "../x"}, "no model"),
    ],
)
def test_a_broken_link_says_why_and_offers_a_way_out(app, open_page, link, message):
    page = open_page(f"{app}/complete?{urlencode(link)}")
    expect(page.get_by_role("alert")).to_contain_text(message)
    press(page, "Reset this page")
    expect(page.locator(".ll-name")).to_have_count(10)

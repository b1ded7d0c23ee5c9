"""Each page's main job on the demo, as a person does it."""

import csv
import math
import re
from urllib.parse import urlencode

import pytest
from driving import choose, downloaded, drawn, labels, painted_texts, press, settle
from graphs import write_rows
from playwright.sync_api import expect
from serving import running_app

from linklens import engine
from linklens.app.examples import EXAMPLES, TWO_LANGUAGES

pytestmark = pytest.mark.browser


def test_start_opens_each_example(app, open_page):
    for place, example in enumerate(EXAMPLES):
        page = open_page(app)
        page.get_by_role("button", name="Open").nth(place).click()
        expect(page.get_by_role("heading", name=example.page.capitalize())).to_be_visible()
        expect(page.locator(".ll-headline")).to_contain_text("Peru")


def test_complete_a_known_relation_and_ask_why(app, open_page, demo):
    page = open_page(f"{app}/complete")
    expect(page.locator(".ll-headline")).to_contain_text("Peru")
    choose(page, "Head", "Kenya")
    expect(page.locator(".ll-headline")).to_contain_text("Kenya")
    choose(page, "Relation", "borders")
    expected = engine.complete(demo["kbgat"], head="Kenya", relation="borders")
    expect(page.locator(".ll-name")).to_have_text(labels(expected))
    known = [row.label for row in expected.completions if row.known]
    assert known
    expect(page.locator(".ll-row:has(.ll-badge) .ll-name")).to_have_text(known)

    page.get_by_role("link", name="Why?").nth(2).click()
    expect(page.get_by_text("Rank 3 by Combined")).to_be_visible()
    edges = engine.explain(
        demo["kbgat"], head="Kenya", relation="borders", tail=labels(expected)[2], top=10
    ).edges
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


def test_browse_matches_and_see_both_neighbourhoods(app, open_page, demo):
    page = open_page(f"{app}/align")
    expect(page.get_by_text("made by sampling")).to_be_visible()
    matches = engine.align(demo["nmn"]).to_frame()
    match = matches[matches.target_label == "Sydney"].nlargest(1, "confidence").iloc[0]
    page.get_by_placeholder("Search either side").fill("sydney")
    expect(page.get_by_text(re.compile(r"^\d listed"))).to_be_visible()
    settle(page)
    page.get_by_test_id("stDataFrame").click(position={"x": 50, "y": 52})
    expect(page.locator(".ll-headline")).to_have_text(f"{match.source_label} ↔ Sydney")

    pairs = engine.explain(demo["nmn"], source=match.source, target=match.target).neighbour_pairs
    strongest = max(pairs, key=lambda pair: pair.attention)
    settle(page)
    widest = max(drawn(page, "edges"), key=lambda edge: edge["width"])
    assert (widest["from"], widest["to"]) == (f"source:{strongest.source}", f"target:{strongest.target}")
    page.get_by_role("link", name="Why?").click()
    expect(page.get_by_text("Rank 1 by Combined")).to_be_visible()


def test_a_card_gives_its_grounds_and_says_when_there_is_probably_no_counterpart(app, open_page, demo):
    matches = engine.align(demo["nmn"]).matches
    lonely = max(matches, key=lambda match: match.no_counterpart)
    page = open_page(f"{app}/align?{urlencode({'model': 'demo:nmn', 'source': lonely.source})}")
    expect(page.get_by_text("Probably no counterpart: the chance")).to_be_visible()
    lacking = sum(match.no_counterpart > 0.5 for match in matches)
    expect(page.get_by_text(f"of which {lacking:,} probably have no counterpart")).to_be_visible()
    with downloaded(page, "Download all matches").open(encoding="utf-8-sig") as file:
        assert [row["source"] for row in csv.DictReader(file)] == [match.source for match in matches]

    [peru] = engine.align(demo["nmn"], source="秘鲁").matches
    page = open_page(f"{app}/align?{urlencode(TWO_LANGUAGES.parameters)}")
    grounds = page.locator(".ll-chosen .ll-detail")
    expect(grounds).to_contain_text(f"Names {peru.score_parts['names']:+.1f}")
    expect(grounds).to_contain_text(f"{peru.margin:.2f} ahead of the runner-up")
    expect(page.get_by_text("Probably no counterpart: the chance")).to_be_hidden()


def test_every_label_stands_on_its_edge_even_a_level_one(app, open_page):
    page = open_page(f"{app}/align?{urlencode(TWO_LANGUAGES.parameters)}")
    place = {node["id"]: (node["x"], node["y"]) for node in drawn(page, "nodes")}
    edges = [(e["label"], place[e["from"]], place[e["to"]]) for e in drawn(page, "edges") if e["label"]]
    assert any(start[1] == end[1] and start[0] > end[0] for _, start, end in edges)
    painted = painted_texts(page)
    for label, start, end in edges:
        middle = [(a + b) / 2 for a, b in zip(start, end, strict=True)]
        assert min(math.dist(middle, (at["x"], at["y"])) for at in painted if at["text"] == label) < 10


def test_decisions_survive_a_restart_and_a_stale_tab_cannot_overrule_them(open_page, tmp_path):
    with running_app(tmp_path / "workspace") as url:
        page, stale = open_page(f"{url}/align"), open_page(f"{url}/align")
        expect(stale.get_by_role("button", name="Reject")).to_be_enabled()
        press(page, "Accept")
        expect(page.get_by_text("Saved as accepted.")).to_be_visible()
        press(stale, "Reject")
        expect(stale.get_by_role("alert")).to_contain_text("Not saved")
        page.get_by_role("button", name="Compare").nth(1).click()
        expect(page.get_by_text("Saved as accepted.")).to_be_hidden()
        press(page, "Reject")
        expect(page.get_by_text("Saved as rejected.")).to_be_visible()
        page.close()
        stale.close()

    with running_app(tmp_path / "workspace", "--read-only") as url:
        page = open_page(f"{url}/align")
        expect(page.get_by_text("Saved: 1 accepted, 1 rejected.")).to_be_visible()
        expect(page.locator(".ll-row").nth(0)).to_contain_text("accepted")
        expect(page.locator(".ll-row").nth(1)).to_contain_text("rejected")
        expect(page.get_by_role("button", name="Reject")).to_be_disabled()
        page.get_by_role("link", name="Models").click()
        expect(page.get_by_text("it takes no uploads")).to_be_visible()


def test_inspect_a_model_beside_its_baseline(app, open_page, demo):
    page = open_page(f"{app}/models")
    choose(page, "Model", "demo:nmn · NMN on world-zh-en")
    results = demo["nmn"].summary.evaluation.results
    expect(
        page.get_by_text(f"MRR {results['nmn']['mrr']:.3f} against {results['baseline']['mrr']:.3f}")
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
        settings={"steps": 2, "pretraining_steps": 2},
        dataset="*odd*",
    )

    page = open_page(f"{app}/models")
    page.locator("input[type=file]").set_input_files(facts)
    expect(page.get_by_role("alert")).to_contain_text("odd.tsv is not a LinkLens checkpoint")
    settle(page)
    page.locator("input[type=file]").set_input_files(tmp_path / "odd.lens")
    expect(page.get_by_text("has not been measured")).to_be_visible()
    press(page, "Open in Complete")
    expect(page.locator(".ll-name")).to_have_count(6)
    assert sorted(page.locator(".ll-name").all_inner_texts()) == sorted(names)
    expect(page.locator(".ll-headline")).to_have_text(f"{names[0]} → **to** <b> → ?")

    page.locator("[class*=st-key-row-]", has_text=names[2]).get_by_role("link").click()
    assert {node["title"] for node in drawn(page, "nodes")} == set(names)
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

"""The Explain page, by clicks on its real nodes and edges."""

import struct
from itertools import product
from urllib.parse import urlencode

import networkx as nx
import pytest
from driving import (
    choose,
    click_edge,
    click_node,
    downloaded,
    drawn,
    open_tab,
    painted_texts,
    places,
    press,
    settle,
)
from graphs import write_rows
from playwright.sync_api import expect

from linklens import engine
from linklens.app import wording
from linklens.app.ui import tour

pytestmark = pytest.mark.browser

BOLIVIA = {"head": "Peru", "relation": "borders", "tail": "Bolivia", "attention": "kbgat"}
BRAZIL = {"head": "Peru", "relation": "exports to", "tail": "Brazil"}
BACKWARDS = ["Bolivia", "borders", "Peru"]
MARKUP = [
    "<b>bold</b>",
    "![x](pixel.png)",
    "=1+1",
    "$5 and $6",
    ":red[alert]",
    "</script>href",
    "北京市",
    "القاهرة",
]


@pytest.fixture
def page(app, open_page):
    page = open_page(f"{app}/explain?{urlencode({'model': 'demo:kbgat', 'top': 10, **BOLIVIA})}")
    page.get_by_role("status").filter(has_text="Bolivia rank").wait_for()
    return page


def outcomes(page):
    return page.locator(".ll-outcomes")


def switch(page, group, option):
    settle(page)
    page.get_by_role("radiogroup", name=group, exact=True).get_by_text(option, exact=True).click()


def lines(page):
    return {
        tuple(e["click"]["remove"]): e
        for e in drawn(page, "edges")
        if "remove" in e["click"] and not e["dashes"]
    }


def chart(page, at=0):
    plot = page.locator(".js-plotly-plot").nth(at)
    expect(plot.locator(".main-svg").first).to_be_visible()
    return plot.evaluate("chart => chart.data")


def test_a_click_on_an_edge_removes_it_and_another_puts_it_back(page, demo):
    before, after = (
        engine.explain(demo["kbgat"], **BOLIVIA, without=gone, top=1) for gone in ([], [BACKWARDS])
    )
    assert after.rank > before.rank
    standing = places(page)
    click_edge(page, {"remove": BACKWARDS})
    change = f"rank {before.rank} → {after.rank}, score {before.score:.3f} → {after.score:.3f}"
    expect(outcomes(page)).to_contain_text(change)
    expect(page.locator(".legend")).to_contain_text("Removed")
    assert tuple(BACKWARDS) not in lines(page)
    assert places(page).items() >= standing.items()

    click_edge(page, {"restore": BACKWARDS})
    expect(outcomes(page)).to_contain_text(f"rank {before.rank}, score")
    choose(page, "Remove a fact", " → ".join(BACKWARDS))
    expect(outcomes(page)).to_contain_text(change)
    press(page, "Reset")
    expect(outcomes(page)).to_contain_text(f"rank {before.rank}, score")


def test_a_click_on_a_node_opens_its_neighbours_and_another_closes_them(page, demo):
    [opened] = engine.explain(demo["kbgat"], **BOLIVIA, around="Brazil", top=10).opened
    facts = {(edge.head, edge.relation, edge.tail) for edge in opened.edges}
    before = lines(page).keys()
    click_node(page, "entity:Brazil")
    expect(page.locator(".caption")).to_contain_text(f"Brazil: {len(facts)} more facts")
    assert lines(page).keys() - before == facts
    click_node(page, "entity:Brazil")
    expect(page.locator(".caption")).not_to_contain_text("Brazil")
    assert lines(page).keys() == before


def test_layer_head_and_ranker_change_the_lines_and_move_no_node(page, demo):
    standing = places(page)
    switch(page, "Layer", "1")
    expect(page.locator(".caption")).to_contain_text("Layer 1, the mean")
    switch(page, "Attention head", "2")
    edges = [edge for edge in engine.explain(demo["kbgat"], **BOLIVIA, top=10).edges if edge.side == "tail"]
    expect(page.locator(".caption")).to_contain_text("Layer 1, attention head 2")
    widths = {(e.layers[0][1], lines(page)[e.head, e.relation, e.tail]["width"]) for e in edges[2:]}
    assert [width for _, width in sorted(widths)][-3:] == sorted(width for _, width in widths)[-3:]
    assert max(line["width"] for line in drawn(page, "edges")) == pytest.approx(7)
    assert places(page) == standing
    for ranker in ("KBGAT", "ComplEx"):
        switch(page, "Ranked by", ranker)
        expect(page.get_by_text(f"by {ranker}, with score")).to_be_visible()
        assert places(page) == standing


def test_colour_is_effect_and_two_hop_edges_are_dashed(page, demo):
    result, found = engine.explain(demo["kbgat"], **BOLIVIA, top=10), lines(page)
    # The asked fact's own colour leaves out what it gets for being known.
    others = [edge for edge in result.edges if (edge.head, edge.tail) != ("Peru", "Bolivia")]
    for edge in sorted(others, key=lambda edge: -abs(edge.effect))[:8]:
        red, _, blue = bytes.fromhex(found[edge.head, edge.relation, edge.tail]["color"]["color"][1:])
        assert (blue > red) == (edge.effect > 0)
    dashed = {edge["title"].split("\n")[1] for edge in drawn(page, "edges") if edge["dashes"]}
    assert dashed == {wording.fact(edge.second) for edge in result.two_hop_edges} != set()
    expect(page.locator(".caption")).to_contain_text(wording.coverage(result.sides[0]))
    names = {line for node in drawn(page, "nodes") for line in node["label"].split("\n")}
    labels = [painted for painted in painted_texts(page) if painted["text"] not in names]
    boxes = page.locator(".frame").evaluate(
        "({ network }) => network.body.nodeIndices.map(key => network.getBoundingBox(key))"
    )
    assert len(labels) > 10
    for at, box in product([end for label in labels for end in label["ends"]], boxes):
        # vis counts a box's rounded corners as 6 more on each side.
        assert not (
            box["left"] + 6 < at["x"] < box["right"] - 6 and box["top"] + 6 < at["y"] < box["bottom"] - 6
        )


def test_the_path_networks_attention_flows_and_moves_and_kbgats_stays_still(app, open_page, demo):
    def widths():
        settle(page)
        return {names: line["width"] for names, line in lines(page).items()}

    def on_paths(result):
        return {(fact.head, fact.relation, fact.tail) for path in result.paths for fact in path.facts}

    result = engine.explain(demo["kbgat"], **BRAZIL, top=10, attention_only=True)
    page = open_page(f"{app}/explain?{urlencode({'model': 'demo:kbgat', 'top': 10, **BRAZIL})}")
    expect(page.locator(".caption")).to_contain_text(wording.flow(result, False))
    [row] = [
        r
        for r in engine.complete(demo["kbgat"], head="Peru", relation="exports to").completions
        if r.tail == "Brazil"
    ]
    expect(page.locator(".ll-summary dd").first).to_have_text(row.reason)
    telling = max(engine.explain(demo["kbgat"], **BRAZIL, top=10).edges, key=lambda edge: edge.effect)
    expect(page.locator(".ll-summary li").first).to_contain_text(f"{wording.fact(telling)} raises")
    trade, standing = widths(), places(page)
    assert (trade.keys(), max(trade, key=trade.get)) == (on_paths(result), ("Peru", "imports from", "Brazil"))
    switch(page, "Layer", "2")
    expect(page.locator(".caption")).to_contain_text("Layer 2 of 3")
    second = {(e.head, e.relation, e.tail) for e in result.edges if e.layers[1][0]} & on_paths(result)
    assert {names for names, width in widths().items() if width > 1} == second != set()
    assert places(page) == standing
    click_edge(page, {"remove": ["Peru", "imports from", "Brazil"]})
    expect(page.locator(".legend")).to_contain_text("Removed")
    press(page, "Reset")

    choose(page, "Relation", "borders")
    expect(page.locator(".ll-headline")).to_contain_text("borders")
    assert ("Peru", "in region", "South America") in widths().keys() - trade.keys()
    switch(page, "Attention", "KBGAT")
    expect(page.locator(".caption")).to_contain_text("the mean of its attention heads")
    still = widths()
    choose(page, "Relation", "exports to")
    expect(page.locator(".ll-headline")).to_contain_text("exports to")
    assert widths() == still
    choose(page, "Answer", "Japan")
    expect(page.locator(".caption")).to_contain_text("Japan")
    switch(page, "Ranked by", "Evidence")
    expect(page.locator(".legend")).to_contain_text("Connecting path")
    rules = engine.explain(
        demo["kbgat"], **BRAZIL | {"tail": "Japan"}, ranker="evidence", attention_only=True
    )
    assert {names for names, line in lines(page).items() if line["background"]["enabled"]} == on_paths(rules)


def test_the_charts_hold_the_engines_figures_and_the_test_gives_its_verdict(page, demo):
    result = engine.explain(demo["kbgat"], **BOLIVIA, top=10, test=True, decisive=True)
    own = [edge for edge in result.edges if edge.side == "head"]
    open_tab(page, "Attention against effect")
    expect(page.get_by_text("Each point is a fact")).to_be_visible()
    bonus = [100 * ((edge.head, edge.relation, edge.tail) == ("Peru", "borders", "Bolivia")) for edge in own]
    assert any(bonus)
    effects = [edge.effect - left_out for edge, left_out in zip(own, bonus, strict=True)]
    assert chart(page)[0]["y"] == pytest.approx(effects, abs=1e-3)
    open_tab(page, "Attention heads")
    expect(page.get_by_text("Each column adds up")).to_be_visible()
    assert chart(page)[0]["z"][0] == pytest.approx([w for layer in own[0].layers for w in layer], abs=1e-5)
    open_tab(page, "Test it")
    press(page, "Test this explanation")
    expect(page.get_by_text(f"Attention does {result.test.verdict} here")).to_be_visible()
    press(page, "Find the decisive facts")
    expect(page.get_by_text(wording.decisive(result.decisive))).to_be_visible()
    press(page, "Remove and re-rank")
    expect(outcomes(page)).to_contain_text(f"rank {result.rank} → {result.decisive.rank}")


def test_a_pinned_rival_follows_removals_and_the_link_restores_it_all(page, open_page, demo):
    rival = engine.explain(demo["kbgat"], **BOLIVIA, top=1).rivals[1]
    after = engine.explain(demo["kbgat"], **BOLIVIA | {"tail": rival.entity}, without=[BACKWARDS], top=1)
    open_tab(page, "Beside another answer")
    choose(page, "Compare with", f"#{rival.rank} {rival.label}")
    expect(page.get_by_text("The facts that set them apart")).to_be_visible()
    click_edge(page, {"remove": BACKWARDS})
    expect(outcomes(page)).to_contain_text(f"Compared with: {rival.label} rank {rival.rank} → {after.rank}")
    click_node(page, "entity:Bolivia")
    expect(page.locator(".caption")).to_contain_text("Bolivia")
    switch(page, "Attention head", "1")
    expect(page.locator(".caption")).to_contain_text("head 1")
    switch(page, "Facts for each", "5")
    expect(page.locator(".caption")).to_contain_text("Peru: 5 of")
    settle(page)

    copy = open_page(page.url)
    expect(copy.get_by_text("The facts that set them apart")).to_be_visible()
    expect(outcomes(copy)).to_have_text(outcomes(page).text_content())
    expect(copy.locator(".caption")).to_have_text(page.locator(".caption").text_content())
    assert [edge["width"] for edge in drawn(copy, "edges")] == [
        edge["width"] for edge in drawn(page, "edges")
    ]
    assert drawn(copy, "nodes") == drawn(page, "nodes")
    press(copy, "Explain that one instead")
    expect(copy.locator(".ll-headline")).to_have_text(f"Peru → borders → {rival.label}")


def test_a_match_loses_a_fact_of_either_graph(app, open_page, demo):
    asked = {"source": "秘鲁", "target": "Peru", "ranker": "nmn"}
    result = engine.explain(demo["nmn"], **asked, top=10)
    page = open_page(f"{app}/explain?{urlencode({'model': 'demo:nmn', 'view': 'pairs', 'top': 10, **asked})}")
    cells = [weight for row in chart(page)[0]["z"] for weight in row]
    assert cells == pytest.approx([pair.attention for pair in result.neighbour_pairs], abs=1e-4)
    removed = []
    for side in ("source", "target"):
        edge = next(edge for edge in result.edges if edge.side == side)
        removed.append([edge.head, edge.relation, edge.tail])
        click_edge(page, {"remove": removed[-1]})
        after = engine.explain(demo["nmn"], **asked, without=removed, top=1)
        expect(outcomes(page)).to_contain_text(f"→ {after.score:.3f}")
    settle(page)
    dotted = [
        edge["from"].partition(":")[0] for edge in drawn(page, "edges") if "restore" in (edge["click"] or {})
    ]
    assert sorted(dotted) == ["source", "target"]


def test_the_tour_goes_through_every_stop(app, open_page):
    page = open_page(app)
    page.set_viewport_size({"width": 1366, "height": 700})
    page.get_by_role("button", name="Take the tour").click()
    for number, stop in enumerate(tour.STOPS, 1):
        expect(page.get_by_text(f"{number} of {len(tour.STOPS)} · {stop.title}")).to_be_visible()
        expect(page.locator(".ll-headline")).to_contain_text(stop.parameters.get("tail", "Peru"))
        settle(page)
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollTop") == 0
        press(page, "Next" if number < len(tour.STOPS) else "Finish")
    expect(page.get_by_role("button", name="Take the tour")).to_be_visible()


def test_names_like_markup_show_as_typed_in_the_page_and_in_every_export(app, workspace, open_page, tmp_path):
    head, tail, *others = MARKUP
    rows = [(end, "<i>to</i>", name) for end in (head, tail) for name in others]
    settings = {"steps": 2, "pretraining_steps": 2, "pathnet": False}
    engine.train(
        "kbgat",
        write_rows(tmp_path / "m.tsv", rows),
        out=workspace / "checkpoints" / "markup.lens",
        settings=settings,
    )
    asked = {"model": "markup", "head": head, "relation": "<i>to</i>", "tail": tail, "top": 10}
    page = open_page(f"{app}/explain?{urlencode(asked)}")
    click_edge(page, {"remove": [head, "<i>to</i>", "</script>href"]})
    expect(page.get_by_text(f"Removed: {head} → <i>to</i> → </script>href")).to_be_visible()
    for name in others:
        expect(page.locator(".ytick", has_text=f"<i>to</i> → {name}").last).to_be_visible()

    export = tmp_path / "export.html"
    export.write_bytes(downloaded(page, "Export HTML").read_bytes())
    offline = open_page(export.as_uri())
    expect(offline.locator("h1")).to_have_text(f"{head} → <i>to</i> → {tail}")
    for name in others:
        expect(offline.get_by_role("cell", name=f"{tail} → <i>to</i> → {name}", exact=True)).to_be_visible()
    for each in (page, offline):
        expect(each.locator(".caption")).to_contain_text(f"{head}: ")
        assert {painted["text"] for painted in painted_texts(each)} >= {*MARKUP, "<i>to</i>"}
        x, y = places(each)["entity:</script>href"]
        each.mouse.move(x, y, steps=3)
        expect(each.locator(".vis-tooltip")).to_contain_text("</script>href")
        expect(each.locator("b, i, img[src*=pixel]")).to_have_count(0)

    graph = nx.read_graphml(downloaded(page, "Export GraphML"))
    assert sorted(dict(graph.nodes(data="entity")).values()) == sorted(MARKUP)
    image = downloaded(page, "Save image").read_bytes()
    assert image[1:4] == b"PNG"
    assert struct.unpack(">I", image[16:20]) == (2 * page.locator(".frame").bounding_box()["width"],)

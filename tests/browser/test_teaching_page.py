"""Teaching a relation on the Complete page."""

import csv
import re

import pytest
from driving import choose, downloaded, labels, open_tab, press, settle
from playwright.sync_api import expect
from serving import running_app

from linklens import engine

pytestmark = pytest.mark.browser
LANGUAGES = [("France", "French"), ("Brazil", "Portuguese"), ("Egypt", "Arabic")]  # what the page opens with


def paste(page, text):
    settle(page)
    box = page.get_by_label("A pair on each line")
    if not box.is_visible():
        page.get_by_text("Paste pairs").click()
    box.fill(text)
    press(page, "Add these")


def in_row(page, answer, button):
    settle(page)
    row = page.locator("[class*=st-key-row-]", has=page.get_by_text(answer, exact=True))
    row.get_by_role("button", name=button, exact=True).click()


def test_references_survive_a_reload_and_a_page_change(app, open_page, demo):
    page = open_page(f"{app}/complete")
    choose(page, "Model", "demo:fsrl · FSRL on world")
    references = page.locator(".ll-reference")
    expect(references).to_have_count(3)
    choose(page, "Relation", "uses currency")
    expect(page.locator(".ll-headline")).to_contain_text("uses currency")
    press(page, "Remove")
    expect(references).to_have_count(2)
    choose(page, "New subject", "Japan")
    choose(page, "New object", "Japanese Yen")
    press(page, "Add pair")
    expect(references.last).to_have_text("Japan → Japanese Yen")

    pairs = [tuple(text.split(" → ")) for text in references.all_inner_texts()]
    expected = labels(engine.complete(demo["fsrl"], head="Peru", relation="uses currency", references=pairs))
    expect(page.locator(".ll-row .ll-name")).to_have_text(expected)
    page.reload()
    expect(page.locator(".ll-row .ll-name")).to_have_text(expected)
    page.get_by_role("link", name="Why?").first.click()
    expect(page.locator(".ytick", has_text="Japan → Japanese Yen")).to_be_visible()
    settle(page)
    page.get_by_role("link", name="Complete").click()
    expect(page.locator(".ll-row .ll-name")).to_have_text(expected)


def test_judging_answers_ranks_again_and_shows_what_moved(app, open_page, demo):
    page = open_page(f"{app}/complete?model=demo:fsrl")
    first = engine.complete(demo["fsrl"], head="Peru", references=LANGUAGES, top=0).completions[:10]
    expect(page.locator(".ll-row").first).to_contain_text(first[0].reason)
    by_fsrl = page.locator(".ll-scoring tr", has_text="FSRL").first.locator("td").nth(1)
    expect(by_fsrl).to_be_hidden()
    page.get_by_text("How it was scored").first.click()
    expect(by_fsrl).to_be_visible()
    expect(by_fsrl).to_have_text(str(first[0].ranks["fsrl"]))
    expect(page.locator(".ll-row .ll-bar")).to_have_count(sum(row.confidence is not None for row in first))
    in_row(page, first[2].label, "Wrong")
    expect(page.locator(".ll-notice").last).to_contain_text(f"Left the list: {first[2].label}")
    expect(page.get_by_text(re.compile("▲ from")).first).to_be_visible()
    in_row(page, "Quechua", "Use as reference")
    taught = {"references": [*LANGUAGES, ("Peru", "Quechua")], "wrong": [("Peru", first[2].tail)]}
    expected = labels(engine.complete(demo["fsrl"], head="Peru", **taught))
    expect(page.locator(".ll-reference")).to_have_count(4)
    expect(page.locator(".ll-row .ll-name")).to_have_text(expected)
    expect(open_page(page.url).locator(".ll-row .ll-name")).to_have_text(expected)
    listed = list(csv.DictReader(downloaded(page, "Download CSV").read_text("utf-8-sig").splitlines()))
    every = engine.complete(demo["fsrl"], head="Peru", top=0, **taught).completions
    assert {row["tail"] for row in listed} == {row.tail for row in every if not row.wrong}
    assert len(listed) > 500

    open_tab(page, "Paths")
    expect(page.locator("td", has_text="A has official language B").first).to_be_attached()
    open_tab(page, "Map")
    expect(page.locator(".js-plotly-plot .scatterlayer .trace").last.locator(".point")).to_have_count(4)


def test_the_offered_pair_is_judged_or_skipped_and_another_takes_its_place(app, open_page):
    page = open_page(f"{app}/complete?model=demo:fsrl")
    offered = page.locator(".st-key-next-pair .ll-name")
    for button, becomes in (("Skip", None), ("Yes", ".ll-reference"), ("No", ".ll-wrong")):
        pair = offered.inner_text()
        press(page, button)
        expect(offered).not_to_have_text(pair)
        if becomes:
            expect(page.locator(becomes).last).to_have_text(pair)
    expect(page.locator(".ll-reference")).to_have_count(4)


def test_pasted_pairs_are_checked_and_an_odd_one_stands_out(app, open_page):
    page = open_page(f"{app}/complete?model=demo:fsrl")
    paste(page, "Kenya → Swahili\nFrnace → French")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("Line 2.*Did you mean 'France'"))
    expect(page.get_by_label("A pair on each line")).to_have_value(re.compile("Swahili"))
    paste(page, "France\tFrench\nKenya\tEuro")
    expect(page.get_by_text("was there already")).to_be_visible()
    expect(page.locator(".ll-reference:has(+ .ll-bad)")).to_have_text(["Kenya → Euro"])


def test_invent_save_run_and_download_a_relation(open_page, tmp_path):
    name = "**near** <b>"
    with running_app(tmp_path / "workspace") as url:
        page = open_page(f"{url}/complete?model=demo:fsrl")
        press(page, "New")
        expect(page.get_by_text("Add a reference pair or two")).to_be_visible()
        paste(page, "Japan → Japanese\nBrazil → Portuguese\nEgypt → Arabic")
        in_row(page, "Quechua", "Accept")
        expect(page.get_by_role("alert")).to_contain_text("Give yours a name")
        page.get_by_role("textbox", name="Name").fill(name)
        press(page, "Save")
        expect(page.get_by_role("button", name="Saved")).to_be_disabled()
        in_row(page, "Quechua", "Accept")
        expect(page.locator(".ll-row", has_text="accepted")).to_contain_text("Quechua")

        page = open_page(f"{url}/complete?model=demo:fsrl&relation=borders&given=Chile")
        choose(page, "Saved relations", name)
        expect(page.locator(".ll-headline")).to_have_text(f"Chile → {name} → ?")
        open_tab(page, "Run for many")
        page.get_by_label("Entities to ask about, one on each line").fill("France\n\n Italy")
        press(page, "Run")
        expect(page.get_by_text("6 answers for 2 of 2")).to_be_visible()
        rows = csv.DictReader(downloaded(page, "Download CSV").read_text("utf-8-sig").splitlines())
        assert [(row["head"], row["relation"], row["tail"]) for row in rows if row["rank"] == "1"] == [
            ("France", name, "French"),
            ("Italy", name, "Italian"),
        ]
        open_tab(page, "Accepted")
        expect(page.get_by_text("1 fact accepted")).to_be_visible()
        assert downloaded(page, "Download triples").read_text() == f"Peru\t{name}\tQuechua\n"


def test_the_later_verdict_stands_under_the_relations_own_name_and_the_link_keeps_a_run(app, open_page):
    taught = "relation=borders&ref_head=Spain&ref_tail=France&name=trades+near"
    page = open_page(f"{app}/complete?model=demo:fsrl&{taught}&given=Peru")
    press(page, "Save")
    press(page, "Delete")
    press(page, "Bring it back")
    expect(page.get_by_role("button", name="Saved")).to_be_disabled()
    for answer in ("Chile", "Brazil"):
        in_row(page, answer, "Accept")
        expect(page.locator(".ll-row", has=page.get_by_text(answer, exact=True))).to_contain_text("accepted")
    in_row(page, "Chile", "Wrong")
    expect(page.locator(".ll-wrong")).to_have_text("Peru → Chile")
    open_tab(page, "Accepted")
    expect(page.get_by_text("1 fact accepted")).to_be_visible()
    assert downloaded(page, "Download triples").read_text() == "Peru\ttrades near\tBrazil\n"

    open_tab(page, "Run for many")
    page.get_by_label("Entities to ask about, one on each line").fill("France\nFrnace")
    press(page, "Run")
    expect(page.get_by_text("3 answers for 1 of 1")).to_be_visible()
    expect(page.get_by_text("Line 2: There is no entity")).to_be_visible()
    expect(open_page(page.url).get_by_label("Entities to ask about, one on each line")).to_have_value(
        "France\nFrnace"
    )
    press(page, "Delete")
    expect(page.get_by_text("Deleted “trades near”")).to_be_visible()


def test_text_typed_just_before_a_press_is_kept_though_the_server_answers_late(app, open_page):
    page, held = open_page("about:blank"), None

    def relay(socket):
        socket.connect_to_server().on_message(
            lambda message: socket.send(message) if held is None else held.append((socket, message))
        )

    def type_and_press(box, text, button):
        """The press is sent with the page's old link, after the server has dealt with the text."""
        nonlocal held
        box.wait_for()
        settle(page)
        held = []
        box.fill(text)
        box.blur()
        while not held:
            page.wait_for_timeout(100)
        page.get_by_role("button", name=button, exact=True).click()
        late, held = held, None
        for socket, message in late:
            socket.send(message)

    page.route_web_socket("**/stream", relay)
    page.goto(f"{app}/complete?model=demo:fsrl&relation=borders&ref_head=Spain&ref_tail=France&given=Peru")
    open_tab(page, "Run for many")
    type_and_press(page.get_by_label("Entities to ask about, one on each line"), "France", "Run")
    expect(page.get_by_text("3 answers for 1 of 1")).to_be_visible()
    type_and_press(page.get_by_role("textbox", name="Name"), "typed late", "Save")
    expect(page.get_by_role("button", name="Saved")).to_be_disabled()
    press(page, "Delete")
    expect(page.get_by_text("Deleted “typed late”")).to_be_visible()

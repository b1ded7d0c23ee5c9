"""New entities, wrong facts, and each entity's page."""

from urllib.parse import urlencode

import pandas as pd
import pytest
from driving import choose, click_node, downloaded, key, labels, open_tab, press, ready, settle
from graphs import write_rows
from playwright.sync_api import expect

from linklens import engine

pytestmark = pytest.mark.browser

FACTS = [("<b>Atlantis</b> & co", "borders", "Peru")]


def test_a_new_entity_is_typed_in_asked_about_and_has_a_page(app, open_page, demo):
    page, name = (
        open_page(f"{app}/complete?model=demo:kbgat&relation=borders&given=Kenya&show=new"),
        FACTS[0][0],
    )
    settle(page)
    page.get_by_text("Add a fact, or a new entity").click()
    page.get_by_role("textbox", name="Name of a new entity").fill(name)
    choose(page, "Its relation", "borders")
    choose(page, "The other entity", "Peru")
    press(page, "Add this fact")
    expected = labels(
        engine.complete(demo["kbgat"], head=name, relation="borders", with_facts=FACTS, new_only=True)
    )
    expect(page.locator(".ll-name")).to_have_text(expected)
    press(page, "Reject")
    expect(page.locator(".ll-name").first).to_have_text(expected[1])
    press(page, "Undo")
    expect(page.locator(".ll-name").first).to_have_text(expected[0])

    page.locator(".ll-headline").get_by_role("link").click()
    expect(page.locator(".ll-title")).to_have_text(name)
    expect(page.get_by_role("heading", name="Similar")).to_be_visible()
    click_node(page, "tail:Peru")
    expect(page.locator(".ll-title")).to_have_text("Peru")
    expect(page.locator(".ll-definitions").get_by_role("link", name=name)).to_be_visible()

    asked = {"model": "demo:kbgat", "relation": "borders", "given": name, "show": "new"}
    page.goto(f"{app}/complete?{urlencode(asked | {'with': FACTS[0], 'new': name}, doseq=True)}")
    press(page, "Accept")
    expect(page.get_by_text("The model now reads it as a fact.")).to_be_visible()
    page.goto(f"{app}/complete?{urlencode(asked)}")  # the accepted answer has made the entity
    expect(page.locator(".ll-headline")).to_contain_text(name)


def test_doubtful_facts_are_judged_by_keyboard_undone_and_exported(app, open_page, demo):
    first, second = engine.check(demo["kbgat"], relation="written in", top=2).facts
    page = open_page(f"{app}/review?model=demo:kbgat&relation=written+in")
    expect(page.locator(".card h2")).to_have_text(f"{first.head} → written in → {first.tail}")
    expect(page.locator(".card .reason").first).to_have_text(first.reason)
    key(page, "c")  # which needs another row
    key(page, "a")
    expect(page.locator(".card h2")).to_have_text(f"{second.head} → written in → {second.tail}")
    key(page, "z")
    expect(page.locator(".card h2")).to_have_text(f"{first.head} → written in → {first.tail}")
    key(page, "2")
    key(page, "c")
    expect(page.locator(".card h2")).to_have_text(f"{second.head} → written in → {second.tail}")
    key(page, "x")
    expect(page.get_by_text("1 accepted and 2 rejected")).to_be_visible()
    ready(page)

    open_tab(page, "Export")
    changes = pd.read_csv(downloaded(page, "Download the list of changes"))[["change", "head", "tail"]]
    assert changes.to_numpy().tolist() == [
        ["removed", first.head, first.tail],
        ["added", first.head, first.instead],
        ["removed", second.head, second.tail],
    ]


def test_a_model_is_updated_from_a_file_and_the_old_one_stays(app, open_page, workspace, tmp_path):
    page = open_page(f"{app}/models?view=update&model=demo:kbgat")
    settle(page)
    page.get_by_text("More facts or records").click()
    settle(page)
    more = write_rows(tmp_path / "more.tsv", [("head", "relation", "tail"), *FACTS])
    page.locator("input[type=file]").first.set_input_files(more)
    expect(page.get_by_text("Read: 2 entities")).to_be_visible()
    press(page, "Update")
    expect(page.get_by_text("Updated without training")).to_be_visible()
    expect(page.get_by_text("more.tsv")).to_have_count(0)
    [made] = (workspace / "checkpoints").glob("*-updated.lens")
    assert engine.show(engine.load(made), FACTS[0][0]).facts[0].tail == "Peru"
    made.unlink()


def test_an_added_fact_shows_the_rank_before_and_after(app, open_page, demo):
    asked, added = {"head": "Peru", "relation": "borders", "tail": "Mexico"}, ("Mexico", "borders", "Peru")
    before, after = (engine.explain(demo["kbgat"], **asked, with_facts=own, top=1) for own in ([], [added]))
    page = open_page(
        f"{app}/explain?{urlencode({'model': 'demo:kbgat', **asked, 'with': added}, doseq=True)}"
    )
    expect(page.locator(".ll-outcomes")).to_contain_text(f"rank {before.rank} → {after.rank}")
    assert after.rank < before.rank

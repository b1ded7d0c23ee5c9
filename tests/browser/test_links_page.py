"""Finding missing links with KBGAT, and finding where it fails."""

import pytest
from driving import choose, downloaded, labels, open_tab, press, settle
from playwright.sync_api import expect

from linklens import engine
from linklens.app import wording

pytestmark = pytest.mark.browser

# Each word of each answer's name lies on one line.
WORDS_ARE_WHOLE = r"""() => [...document.querySelectorAll(".ll-name a")].every(({ firstChild: name }) =>
  [...name.data.matchAll(/\w+/g)].every(({ 0: word, index }) => {
    const range = new Range();
    range.setStart(name, index);
    range.setEnd(name, index + word.length);
    return range.getClientRects().length === 1;
  }))"""


def test_suggestions_show_their_confidence_and_a_senseless_question_is_called_so(app, open_page, demo):
    page = open_page(f"{app}/complete?model=demo:kbgat&relation=exports&given=Kenya")
    expect(page.locator(".ll-badge").first).to_have_text("known")
    settle(page)
    page.get_by_text("Hide known facts").click()
    expected = engine.complete(demo["kbgat"], head="Kenya", relation="exports", new_only=True)
    expect(page.locator(".ll-name")).to_have_text(labels(expected))
    expect(page.locator(".ll-value")).to_have_text(
        [wording.percent(r.confidence) for r in expected.completions]
    )
    expect(page.get_by_text(expected.completions[0].reason)).to_be_visible()
    expect(page.get_by_text(wording.CONFIDENCE)).to_be_visible()

    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function(WORDS_ARE_WHOLE)
    page.set_viewport_size({"width": 1366, "height": 1000})

    choose(page, "Subject", "Spanish")
    expect(page.get_by_text("Spanish is unlike any subject seen with “exports”")).to_be_visible()
    expect(page.get_by_text("Nothing convincing here")).to_be_visible()


def test_ask_for_the_relation_and_accept_one_then_discover_and_accept_a_fact(app, open_page, demo):
    page = open_page(f"{app}/complete?model=demo:kbgat&relation=borders&given=Peru&show=new")
    settle(page)
    page.get_by_role("radio", name="Relation").click()
    choose(page, "Object", "Mexico")
    between = engine.complete(demo["kbgat"], head="Peru", tail="Mexico", new_only=True)
    expect(page.locator(".ll-name")).to_have_text(labels(between))
    page.get_by_role("link", name="Why?").first.click()
    title = f"Peru → {labels(between)[0]} → Mexico"
    expect(page.locator(".ll-headline")).to_have_text(title)
    assert f"<title>{title}" in downloaded(page, "Export HTML").read_text()
    page.get_by_role("link", name="← All answers").click()
    expect(page.locator(".ll-headline")).to_have_text("Peru → ? → Mexico")
    press(page, "Accept")
    expect(page.get_by_text(f"Accepted: Peru → {labels(between)[0]} → Mexico")).to_be_visible()

    page.get_by_role("radio", name="Subjects").click()
    expect(page.locator(".ll-headline")).to_have_text(f"? → {labels(between)[0]} → Peru")
    choose(page, "Relation", "borders")
    expect(page.locator(".ll-headline")).to_have_text("? → borders → Peru")
    open_tab(page, "Discover")
    expect(page.locator(".ll-heading")).to_have_text("The likeliest missing “borders” facts")
    found = engine.discover(demo["kbgat"], relation="borders", top=10).completions
    expect(page.locator(".ll-name")).to_have_text([f"{row.head} → {row.tail}" for row in found])
    assert len(downloaded(page, "Download triples").read_text().splitlines()) == 10
    press(page, "Accept")
    expect(page.locator(".ll-row").first).to_contain_text("accepted")

    open_tab(page, "Accepted")
    expect(page.get_by_text("accepted for world")).to_be_visible()
    kept = downloaded(page, "Download triples").read_text().splitlines()
    assert {f"{r.head}\t{r.relation}\t{r.tail}" for r in (between.completions[0], found[0])} <= set(kept)

    open_tab(page, "Discover")
    page.get_by_role("link", name="Why?").first.click()
    expect(page.get_by_text(wording.KNOWN_FACT)).to_be_visible()


def test_a_worst_mistake_opens_in_explain_with_its_fact_hidden(app, open_page, demo):
    page = open_page(f"{app}/models?model=demo:kbgat")
    settle(page)
    page.get_by_text("All its figures and settings").click()
    mistakes = demo["kbgat"].summary.evaluation.mistakes
    expect(page.get_by_role("heading", name="By relation")).to_be_visible()
    expect(page.locator(".ll-entry .ll-name")).to_have_text(list(map(wording.question_of, mistakes)))
    page.get_by_role("link", name="Why so low?").first.click()
    worst = mistakes[0]
    fact = {"head": worst.head, "relation": worst.relation, "tail": worst.tail}
    explained = engine.explain(
        demo["kbgat"], **fact, for_heads=worst.for_heads, without=[tuple(fact.values())], top=1
    )
    assert explained.rank > 100
    expect(page.get_by_text(wording.standing(explained))).to_be_visible()

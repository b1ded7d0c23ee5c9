"""The Align page, by keyboard: nothing lost, and nothing put on the wrong card."""

import csv
import re
from urllib.parse import urlencode

import numpy as np
import pytest
from driving import choose, downloaded, drawn, key, open_tab, press, ready, settle, squeezed
from graphs import TINY
from playwright.sync_api import expect
from serving import running_app

from linklens import engine
from linklens.app.ui.widgets.visitor import NAME_COOKIE
from linklens.engine.graph.decision import Decision
from linklens.engine.model import predictor_of
from linklens.engine.review import queues
from linklens.engine.review.card import card_of
from linklens.engine.review.rescoring import Workbench
from linklens.engine.store.database import Database
from linklens.engine.store.decision_log import DecisionLog

pytestmark = pytest.mark.browser

PERU = "/align?" + urlencode({"model": "demo:nmn", "source": "秘鲁"})


@pytest.fixture
def log(workspace, demo):
    """Empty, for each test."""
    (workspace / "linklens.sqlite").unlink(missing_ok=True)
    return DecisionLog(Database(workspace / "linklens.sqlite"), demo["nmn"].summary.dataset)


@pytest.fixture(scope="module")
def bench(demo):
    return Workbench(predictor_of(demo["nmn"]), "combined")


@pytest.fixture
def at(app, log, open_page):
    def open_card(link=PERU):
        page = open_page(app + link)
        ready(page)
        return page

    return open_card


def source(page):
    return page.locator(".card .source")


@pytest.fixture
def steps(log, bench):
    """The log's, with labels for ids; an undo is the number of its step."""
    label = dict(zip(*bench.pair.joint_names, strict=True)).get
    return lambda: [
        [(label(d.source), label(d.target), d.verdict) for d in step.decisions] or step.undoes
        for step in log.state().steps
    ]


@pytest.fixture
def decide(log, bench):
    """Accept a pair as somebody at another browser."""

    def accept(curator, source, target):
        ends = bench.pair.sources.identify(source), bench.pair.targets.identify(target)
        log.review(curator, [Decision(*ends, "accepted", curator=curator)], {})

    return accept


def test_each_key_stores_its_decision_before_the_next_card_and_z_takes_it_back(at, log, steps, bench):
    page = at()
    page.get_by_label("Your name").fill("=me <b>")
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_label("Note").click()
    page.keyboard.type("a note, saying crux")
    page.keyboard.press("Enter")
    key(page, "a")
    [saved] = log.state().decisions
    assert (steps()[0][0][1], saved.curator, saved.note, saved.method) == (
        "Peru",
        "=me <b>",
        "a note, saying crux",
        "manual",
    )

    for name, verdict in (("n", "no counterpart"), ("u", "unsure"), ("x", "rejected")):
        board = bench.under(log.state())
        card = card_of(board, queues.likely_wrong(board)[0])
        expect(source(page)).to_have_text(card.label)
        key(page, name)
        assert steps()[-1] == [(card.label, card.candidates[0].label if name == "x" else None, verdict)]
    expect(page.locator("tr", has_text="rejected")).to_contain_text(card.candidates[0].label)
    key(page, "s")
    expect(source(page)).not_to_have_text(card.label)
    expect(
        page.get_by_text("So far: 1 accepted, 1 with no counterpart, 1 unsure, 1 rejected.")
    ).to_be_visible()
    for _ in range(4):
        key(page, "z")
    expect(source(page)).to_have_text("秘鲁")
    assert (steps()[4:], log.state().decisions) == ([4, 3, 2, 1], [])


def test_a_number_and_a_in_one_breath_accept_that_candidate(at, steps, bench):
    page, card = at(), card_of(bench.untouched, bench.pair.source.entities.find("秘鲁"))
    expect(page.locator("tr[aria-selected=true]")).to_contain_text(
        f"{card.candidates[0].parts['names']:+.1f}"
    )
    page.keyboard.type("32a")
    expect(source(page)).not_to_have_text("秘鲁")
    assert steps() == [[("秘鲁", card.candidates[1].label, "accepted")]]


@pytest.mark.parametrize("slip", ["double press", "held key", "double click"])
def test_a_slip_of_the_hand_decides_one_card(at, steps, slip):
    page = at()
    if slip == "double press":
        page.keyboard.type("aa", delay=40)
    elif slip == "double click":
        page.get_by_role("button", name="A Accept").dblclick(delay=60)
    else:
        page.keyboard.down("a")
        expect(source(page)).not_to_have_text("秘鲁")
        for _ in range(5):
            page.wait_for_timeout(300)
            page.keyboard.down("a")  # which repeats
        page.keyboard.up("a")
    expect(source(page)).not_to_have_text("秘鲁")
    ready(page)
    assert steps() == [[("秘鲁", "Peru", "accepted")]]


def test_a_stale_tab_is_refused_keeps_its_note_and_asks_before_it_replaces_a_colleague(
    at, log, steps, decide
):
    page = at()
    page.get_by_label("Note").fill("my reason")
    page.keyboard.press("Enter")
    decide("colleague", "秘鲁", "Peru")
    key(page, "n")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.locator(".card .status")).to_contain_text("Saved as accepted by colleague")
    key(page, "n")
    expect(page.locator(".claims")).to_contain_text("colleague has decided otherwise")
    assert steps() == [[("秘鲁", "Peru", "accepted")]]
    key(page, "g")
    assert steps()[1:] == [[("秘鲁", None, "no counterpart")]]
    assert log.state().decisions[0].note == "my reason"
    expect(page.get_by_label("Note")).to_have_value("")

    decide("colleague", "智利", "Peru")
    key(page, "z")
    expect(page.get_by_role("alert")).to_contain_text("colleague has since accepted 智利 ↔ Peru")
    expect(page.get_by_role("button", name="Z Undo")).to_be_disabled()


def test_a_asks_before_it_accepts_a_long_shot_and_stores_nothing_twice(at, steps, bench):
    board = bench.untouched
    card = card_of(board, np.where(board.is_open, board.chances[:, -1], 0).argmax())
    link = "/align?" + urlencode({"model": "demo:nmn", "source": card.source})
    key(page := at(link), "a")
    expect(page.locator(".claims")).to_contain_text("probably has no counterpart")
    assert steps() == []
    key(page, "g")
    key(page := at(link), "a")
    expect(page.get_by_text("nothing new was stored")).to_be_visible()
    assert steps() == [[(card.label, card.candidates[0].label, "accepted")]]


def test_a_reload_repeats_nothing_and_keeps_the_card_the_name_and_undo(at, steps):
    page = at()
    page.get_by_label("Your name").fill("我")
    page.keyboard.type("\na")
    expect(source(page)).not_to_have_text("秘鲁")
    shown = source(page).text_content()
    page.reload()
    expect(source(page)).to_have_text(shown)
    expect(page.get_by_label("Your name")).to_have_value("我")
    key(page, "z")
    assert steps() == [[("秘鲁", "Peru", "accepted")], 1]


def test_back_goes_through_the_cards_that_were_shown(at):
    page, shown = at(), []
    for _ in range(2):
        shown.append(source(page).inner_text())
        key(page, "s")
        expect(source(page)).not_to_have_text(shown[-1])
        ready(page)
    for label in reversed(shown):
        page.go_back()
        expect(source(page)).to_have_text(label)
        ready(page)


def test_a_taken_target_shows_both_claims_and_moves_in_one_step(at, log, steps):
    page = at()
    key(page, "a")
    page = at("/align?" + urlencode({"model": "demo:nmn", "source": "智利"}))
    choose(page, "Another target", "Peru")
    page.keyboard.press("a")  # too soon, so it must not accept Chile
    expect(page.locator("tr[aria-selected=true]")).to_contain_text("already taken by 秘鲁")
    page.get_by_role("combobox", name="Another target").focus()  # as its menu does, late on a slow machine
    key(page, "a")
    expect(page.locator(".claims")).to_contain_text(
        re.compile("Keep it with 秘鲁.*accepted.*Give it to 智利")
    )
    key(page, "Escape")
    key(page, "g")
    assert len(steps()) == 1
    key(page, "a")
    key(page, "g")
    assert steps()[1] == [("秘鲁", "Peru", "rejected"), ("智利", "Peru", "accepted")]
    key(page, "z")
    assert log.state().holders == log.state().as_of(1).holders != {}


def test_the_neighbourhoods_show_attention_and_confirmed_pairs_and_lead_to_why(at, demo):
    page, pairs = at(), engine.explain(demo["nmn"], source="秘鲁", target="Peru", top=1).neighbour_pairs
    strongest, edges = max(pairs, key=lambda pair: pair.attention), drawn(page, "edges")
    widest = max(edges, key=lambda edge: edge["width"])
    assert (widest["from"], widest["to"]) == (f"source:{strongest.source}", f"target:{strongest.target}")
    names = {node["id"]: node["label"] for node in drawn(page, "nodes")}
    assert ("玻利维亚", "Bolivia") in [
        (names[e["from"]], names[e["to"]]) for e in edges if e["words"] == "confirmed"
    ]
    page.get_by_role("link", name="Why?").click()
    expect(page.get_by_text("Rank 1 by Combined")).to_be_visible()


def test_browse_filter_and_open_a_match(at, bench, demo):
    page = at()
    open_tab(page, "Browse")
    with downloaded(page, "Download the model's matches").open(encoding="utf-8-sig") as file:
        assert [row["source"] for row in csv.DictReader(file)] == [
            m.source for m in engine.align(demo["nmn"]).matches
        ]
    page.get_by_text("Conflicts only").click()
    expect(page.get_by_text(f"{len(queues.conflicts(bench.untouched))} listed")).to_be_visible()
    page.get_by_text("Conflicts only").click()
    page.get_by_placeholder("Search either side").fill("peruvian inti")
    expect(page.get_by_text(re.compile(r"^\d listed"))).to_be_visible()
    expect(page.locator("[data-testid=stDataFrame] canvas").first).to_be_visible()
    settle(page)
    page.get_by_test_id("stDataFrame").click(position={"x": 50, "y": 52})
    page.get_by_role("button", name="Review this match").click()
    expect(source(page)).to_have_text("秘鲁印第")
    open_tab(page, "History")
    page.keyboard.press("a")
    expect(page.get_by_text("Nothing has been decided yet")).to_be_visible()


def test_an_audit_is_blind_and_shared_and_its_bulk_is_one_step_and_never_manual(app, at, log, steps, decide):
    decide("", "秘鲁", "Peru")
    page = at(f"{PERU}&size=10")
    open_tab(page, "Bulk accept")
    press(page, "Start the audit")
    expect(page.get_by_text("0 of 10 judged")).to_be_visible()
    expect(page.get_by_role("button", name="Z Undo")).to_be_disabled()
    first = source(page).text_content(), page.locator(".card tr[aria-selected] .name").text_content()
    decide("colleague", *first)
    for name in "xxg":  # refused as stale, asked about, and confirmed
        key(page, name)
    assert steps()[-1] == [(*first, "rejected")]
    for judged in range(1, 10):
        expect(page.get_by_text(f"{judged} of 10 judged")).to_be_visible()
        ready(page)
        assert "%" not in page.locator(".card").inner_text()
        if judged == 3:
            shown = source(page).text_content()
            page.context.add_cookies([{"name": NAME_COOKIE, "value": "second", "url": app}])
            page = at("/align?model=demo:nmn&view=bulk&ranker=baseline")
            assert source(page).text_content() != shown
        key(page, "a")
    expect(
        page.get_by_text("9 of 10 audited matches were right: precision is at least 60.5%")
    ).to_be_visible()
    expect(page.get_by_role("button", name="Accept the other")).to_be_disabled()
    page.get_by_text("Accept them, though").click()
    page.get_by_role("button", name="Accept the other").click()
    expect(page.get_by_text("in bulk, as one step")).to_be_visible()

    open_tab(page, "Import and export")
    expect(page.get_by_text("decisions so far")).to_be_visible()
    log.undo("", 1)
    rows = downloaded(page, "Download").read_text("utf-8")
    assert (rows.count("ManualMapping"), rows.count("ThresholdMatching")) == (10, len(steps()[12]))
    open_tab(page, "Review")
    key(page, "z")
    assert len(log.state().decisions) == 10


def test_a_file_with_a_bad_line_is_refused_whole_and_a_good_one_can_be_undone(at, steps, decide, tmp_path):
    page = at()
    open_tab(page, "Import and export")
    for lines, outcome in (
        ("秘鲁,Peru\n无,Chile\n", "Nothing was imported"),
        ("秘鲁,Peru\n", "Imported 1 decision."),
    ):
        assert not steps()
        (file := tmp_path / f"{len(lines)}.csv").write_text(lines, "utf-8")
        with page.expect_response("**/upload_file/**"):
            page.locator("input[type=file]").set_input_files(file)
        expect(page.get_by_text(file.name)).to_be_visible()
        page.wait_for_timeout(500)
        press(page, "Import")
        expect(page.get_by_text(outcome)).to_be_visible()
    open_tab(page, "History")
    expect(page.locator("[data-testid=stDataFrame] canvas").first).to_be_visible()
    settle(page)
    decide("colleague", "智利", "Chile")
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 52})
    expect(page.get_by_text("2 accepted")).to_be_visible()
    press(page, "Undo step 1")
    expect(page.get_by_text("1 accepted")).to_be_visible()
    assert steps()[2:] == [1]


def test_decisions_survive_a_restart_and_a_read_only_app_adds_none(at, steps, workspace, open_page):
    key(at(), "a")
    with running_app(workspace, "--read-only") as url:
        page = open_page(url + PERU)
        expect(page.locator(".card .status")).to_contain_text("Saved as accepted")
        expect(page.get_by_role("button", name="X Reject")).to_be_disabled()
        key(page, "z")
        page.get_by_role("link", name="Models").click()
        expect(page.get_by_text("it takes no uploads")).to_be_visible()
        page.close()
    assert len(steps()) == 1


def test_retraining_runs_as_a_job_and_opens_on_the_disagreements(app, workspace, data, open_page):
    engine.train("nmn", data["nmn"], out=workspace / "checkpoints" / "twins.lens", settings=TINY["nmn"])
    key(page := open_page(f"{app}/align?model=twins"), "n")
    open_tab(page, "Retrain")
    press(page, "Retrain with my decisions")
    page.get_by_role("button", name="Open in Align").click(timeout=180_000)
    expect(page.get_by_text("Retrained with decisions: 0 accepted, 0 rejected and 1 without")).to_be_visible()
    expect(page.get_by_role("radio", name="Model disagrees")).to_be_checked()


def test_records_are_shown_field_by_field_and_an_attribute_can_be_taken_away(at):
    page = at("/align?" + urlencode({"model": "demo:records", "source": "Holy See"}))
    languages = page.locator(".ll-fields tr", has_text="languages / speaks")
    assert "French" in languages.locator("mark").all_inner_texts()
    assert "Italian" not in languages.locator("mark").all_inner_texts()
    assert drawn(page, "edges")
    for width in (390, 820):
        page.set_viewport_size({"width": width, "height": 1000})
        assert squeezed(page) == []
        expect(page.locator(".card tr[aria-selected=true]").get_by_text("Attributes")).to_be_visible()
    page.set_viewport_size({"width": 1366, "height": 1000})
    page.get_by_text("What if?").click()
    page.get_by_role("combobox", name="Remove an attribute").wait_for()
    population = page.locator(".ll-fields tr", has_text="population / inhabitants")
    assert population.locator(".ll-value").inner_text().startswith("+")
    choose(page, "Remove an attribute", "population / inhabitants")
    page.get_by_text("without 1 attribute").wait_for()
    population.wait_for(state="detached")
    press(page, "Put back")
    population.wait_for()

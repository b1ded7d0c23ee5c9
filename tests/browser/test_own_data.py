"""From a spreadsheet's export to an explained prediction, without leaving the browser."""

import re
from urllib.parse import urlencode

import pytest
from driving import choose, drawn, open_tab, press, settle
from graphs import club_facts, twin_graphs, write_rows
from playwright.sync_api import expect
from serving import running_app

from linklens import engine
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.sources import Sources
from linklens.engine.jobs import job as jobs
from linklens.engine.store import checkpoints, graphs

pytestmark = pytest.mark.browser
A_TRAINING = 240_000  # ms, on a busy machine


@pytest.fixture(autouse=True)
def _the_apps_workspace(workspace, monkeypatch, _isolated):
    monkeypatch.setenv("LINKLENS_WORKSPACE", str(workspace))
    yield
    for job in jobs.all_jobs():
        job.mark("cancel")


def upload(page, at, path):
    expect(page.locator("input[type=file]").nth(at)).to_be_attached()
    settle(page)
    page.locator("input[type=file]").nth(at).set_input_files(path)


def test_an_export_is_corrected_imported_trained_on_and_explained(app, workspace, open_page, tmp_path):
    facts = [
        (h.replace("person", "<b>Zoë</b>"), r, t.replace("person", "<b>Zoë</b>")) for h, r, t in club_facts()
    ]
    rows = [
        "Club list",
        "",
        "When;Whom;Who;How",
        *(f"2024;{t};{h};{r}" for h, r, t in facts),
        "2024;;nobody;knows",
    ]
    (export := tmp_path / "*club*.csv").write_bytes("\r\n".join(rows).encode("cp1252"))
    with running_app(workspace) as first_server:
        page = open_page(first_server)
        press(page, "Find missing facts")
        upload(page, 0, export)
        expect(page.get_by_role("alert")).to_have_text(
            re.compile(r"^club\.csv is not text in the UTF-8 encoding")
        )
        choose(page, "Encoding", "Western (1252)")
        expect(page.get_by_role("alert")).to_contain_text("4 columns")
        for role, column in {"Subject": "3. Who", "Relation": "4. How", "Object": "2. Whom"}.items():
            choose(page, role, column)
            expect(page.get_by_role("combobox", name=role, exact=True)).to_have_value(column)
        expect(page.locator(".ll-headline")).to_have_text("144 entities, 8 relations, 712 facts")
        open_tab(page, "Train")  # a look elsewhere loses neither the upload nor the choices
        expect(page.get_by_text("1 line skipped")).to_be_hidden()
        open_tab(page, "Import a graph")
        expect(page.get_by_text("1 line skipped")).to_be_visible()
        press(page, "Import and find missing facts")
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        page.close()

    page = open_page(f"{app}/models?view=train")  # another server, as after a restart
    page.get_by_text("The right answer was first").wait_for(timeout=A_TRAINING)
    press(page, "Open in Complete")
    expect(page.get_by_role("tab", name="Discover")).to_have_attribute("aria-selected", "true")
    page.locator(".ll-row").first.wait_for()
    choose(page, "Relation", "has team")
    expect(page.locator(".ll-headline")).to_contain_text("has team")
    choose(page, "Subject", "<b>Zoë</b> 3")
    expect(page.locator(".ll-headline")).to_contain_text("<b>Zoë</b> 3")
    settle(page)
    page.get_by_text("Hide known facts").click()
    expect(page.locator(".ll-name").first).to_have_text("team 3")
    page.get_by_role("link", name="Why?").first.click()
    settle(page)
    page.get_by_role("radiogroup", name="Attention").get_by_text("KBGAT").click()
    expect(page.locator(".caption")).to_contain_text("facts read")
    settle(page)
    page.get_by_role("radiogroup", name="Facts for each").get_by_text("10").click()
    expect(page.locator(".caption")).to_contain_text("team 3: 10 of")
    assert "town 3" in {node["title"].partition("\n")[0] for node in drawn(page, "nodes")}


def test_two_graphs_are_imported_and_a_second_job_waits_and_is_cancelled(app, open_page, tmp_path):
    page = open_page(f"{app}/models?view=import")
    page.get_by_role("radio", name="Match two sets").click()
    expect(page.get_by_text("Known pairs, if you have any")).to_be_visible()
    left, right, pairs = twin_graphs()
    # Few pairs, since each lengthens the wait for the first validation.
    for at, (name, rows) in enumerate({"left": left, "right": right, "pairs": pairs[:20]}.items()):
        upload(page, at, write_rows(tmp_path / f"{name}.tsv", rows))
        expect(page.get_by_text("Grey cells are not read.")).to_have_count(at + 1)
    expect(page.locator(".ll-headline")).to_contain_text("20 known pairs")
    press(page, "Import only")
    page.get_by_role("radio", name="Paper").click()
    for count, name in enumerate(("one", "two"), 1):
        settle(page)
        page.get_by_label("Name of the model").fill(name)
        press(page, "Train")
        expect(page.get_by_role("button", name="Cancel")).to_have_count(count)
    page.reload()
    expect(page.get_by_text("Waiting its turn, behind 1 job")).to_be_visible()
    page.get_by_text("Validation MRR").wait_for(timeout=A_TRAINING)
    expect(page.get_by_text(re.compile(r"[\d,]+ of [\d,]+\. .* left"))).to_be_visible()
    assert [(job.order.name, job.order.plan["model"]) for job in jobs.all_jobs()[:2]] == [
        ("two", "nmn"),
        ("one", "nmn"),
    ]
    for count in (1, 2):
        page.get_by_role("button", name="Cancel").last.click()
        expect(page.get_by_text("Cancelled.")).to_have_count(count)
    press(page, "Discard")
    expect(page.get_by_text("Discard the training of “two”?")).to_be_visible()
    press(page, "Yes, discard")
    expect(page.get_by_text("Cancelled.")).to_have_count(1)
    assert jobs.all_jobs()[0].order.name == "one"


def test_a_double_click_deletes_one_graph_and_presses_nothing_that_has_moved_under_it(app, open_page, data):
    for name in ("spared", "doomed"):
        graphs.keep(name, Sources.of([data["kbgat"]]), engine.inspect(data["kbgat"]))
    page = open_page(f"{app}/models?view=train")
    press(page, "Delete this graph")
    expect(page.get_by_text("Delete the graph “doomed” for good?")).to_be_visible()
    press(page, "Yes, delete this graph")
    expect(page.get_by_role("combobox", name="Graph")).to_have_value("spared")
    expect(page.get_by_role("button", name="Yes, delete this graph")).to_be_hidden()

    press(page, "Delete this graph")
    page.get_by_role("button", name="Yes, delete this graph").hover()
    page.mouse.down(click_count=2)  # the second click alone, as if the first had been on another button
    page.mouse.up(click_count=2)
    page.keyboard.press("Escape")
    page.get_by_role("radio", name="Paper").click()
    expect(page.get_by_text("The paper's own recipe")).to_be_visible()
    assert {"spared", "doomed"} & set(graphs.names()) == {"spared"}


def test_a_checkpoint_is_renamed_compared_and_deleted(app, workspace, open_page):
    page = open_page(f"{app}/models")
    upload(page, 0, checkpoints.checkpoint_path("demo:fsrl"))
    page.get_by_role("button", name="Rename").click()
    page.get_by_label("New name").fill("My copy")
    press(page, "Save")
    expect(page.get_by_role("combobox", name="Model")).to_have_value("My copy · FSRL on world")
    open_tab(page, "Compare")
    expect(page.locator(".xtick")).to_contain_text(["demo:kbgat", "demo:fsrl", "My copy"])
    expect(page.get_by_text("not measured on the same test")).to_be_visible()
    page.goto(f"{app}/models?{urlencode({'model': 'My copy'})}")
    page.get_by_role("button", name="Delete").click()
    press(page, "Yes, delete")
    expect(page.get_by_role("combobox", name="Model")).to_have_value("demo:kbgat · KBGAT on world")
    assert not {"fsrl", "My copy"} & set(checkpoints.list_checkpoints())


def test_two_record_tables_get_a_role_changed_and_are_kept_that_way(app, open_page, data, tmp_path):
    page = open_page(f"{app}/models?view=import")
    page.get_by_role("radio", name="Match two sets").click()
    expect(page.get_by_text("Known pairs, if you have any")).to_be_visible()
    rows = [
        ("id", "name", "*maker*", "price"),
        *((str(n), f"<b>saw {n}</b>", f"firm {n % 2}", "9") for n in range(6)),
    ]
    for at, name in enumerate(("ours", "theirs")):
        upload(page, at, write_rows(tmp_path / f"{name}.tsv", rows))
        expect(page.get_by_role("combobox", name="Role of column 3")).to_have_count(at + 1)
    expect(page.locator(".ll-headline")).to_have_text("16 entities, 2 relations, 12 facts")
    expect(page.get_by_text(re.compile(r"^<b>saw \d</b> → \*maker\* → firm \d$")).first).to_be_visible()
    settle(page)
    page.get_by_role("combobox", name="Role of column 3").first.click()
    page.get_by_role("option", name="Attribute").click()
    expect(page.locator(".ll-headline")).to_have_text("14 entities, 1 relation, 6 facts")
    settle(page)
    graphs.keep("ours-theirs", Sources.of([data["kbgat"]]), engine.inspect(data["kbgat"]))  # a colleague's
    press(page, "Import only")
    expect(page.get_by_text("There is a graph called “ours-theirs” already.")).to_be_visible()
    assert graphs.find("ours-theirs").triples == len(club_facts())
    press(page, "Replace only")
    expect(page.get_by_role("button", name="Train", exact=True)).to_be_visible()
    assert read_dataset(graphs.find("ours-theirs").sources).report.attributes == {"*maker*": 6, "price": 12}

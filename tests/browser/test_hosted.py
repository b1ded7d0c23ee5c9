"""The Procfile under a real runner: as the read-only demo, and for a team on PostgreSQL."""

import os
import socket
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode

import pytest
from driving import click_edge, drawn, key, press, ready, sign_in
from playwright.sync_api import expect
from serving import COMMAND, free_port, serving
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from linklens.engine.store.database import Database
from linklens.engine.store.decision_log import DecisionLog

pytestmark = pytest.mark.browser
PROCFILE = Path(__file__).parents[2] / "Procfile"


@contextmanager
def hosted(workspace, **settings):
    port, path = free_port(), f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"
    command = [COMMAND.with_name("honcho"), "--procfile", PROCFILE, "start"]
    with serving(command, port, workspace, PORT=str(port), HOST="127.0.0.1", PATH=path, **settings) as url:
        yield url


def socket_opens(url, host):
    port = int(url.rpartition(":")[2])
    try:
        with connect(
            f"ws://{host}/_stcore/stream",
            sock=socket.create_connection(("127.0.0.1", port)),
            origin=f"https://{host}",
        ):
            return True
    except InvalidStatus:
        return False


def test_with_nothing_set_but_its_name_it_serves_the_read_only_demo(tmp_path, open_page):
    with hosted(tmp_path / "workspace", LINKLENS_PUBLIC_HOST="links.example.org") as url:
        assert (socket_opens(url, "links.example.org"), socket_opens(url, "other.example.org")) == (
            True,
            False,
        )
        page = open_page(f"{url}/models?view=import")
        expect(page.get_by_text("it takes no uploads")).to_be_visible()
        expect(page.get_by_role("tab")).to_have_text(["Checkpoints", "Compare"])
        page.get_by_role("link", name="Complete").first.click()
        expect(page.locator(".ll-name")).to_have_count(10)
        page.close()
    assert not (tmp_path / "workspace").exists()


@pytest.fixture(scope="module")
def team(postgres, tmp_path_factory):
    address, workspace = postgres.new_database(), tmp_path_factory.mktemp("team") / "workspace"
    with (
        hosted(workspace, LINKLENS_PASSWORD="sesame", DATABASE_URL=address) as url,
        closing(Database(address)) as database,
    ):
        yield url, DecisionLog(database, "world-zh-en")


@pytest.fixture
def signed_in(team, browser, open_page):
    def visit(name, link):
        browser.clear_cookies()  # an open page keeps the name that it connected with
        page = open_page(team[0] + link)
        sign_in(page, name, "sesame")
        expect(page.locator(".ll-visitor")).to_contain_text(name)
        return page

    return visit


def test_the_password_guards_a_deep_link_its_socket_and_a_download(team, open_page, browser):
    page = open_page(f"{team[0]}/models?model=demo%3Afsrl")
    assert not socket_opens(team[0], "localhost")
    sign_in(page, "<b>first</b>", "guess")
    expect(page.get_by_role("alert")).to_have_text("That is not the password.")
    sign_in(page, "<b>first</b>", "sesame")
    expect(page.get_by_text("Combined does not beat").or_(page.get_by_text("Combined beats"))).to_be_visible()
    expect(page.locator(".ll-visitor bdi")).to_have_text("<b>first</b>")
    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.path().stat().st_size > 10**6
    page.get_by_role("link", name="Sign out").click()
    expect(page.get_by_label("Password")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Password")).to_be_visible()
    assert browser.request.get(download.value.url).status == 401


def test_two_curators_get_different_cards_and_each_undoes_their_own(team, signed_in):
    log, pages = team[1], []
    for name in ("first", "second"):
        ready(page := signed_in(name, "/align"))
        pages.append(page)
    for _ in range(2):
        assert len({page.locator(".card .source").inner_text() for page in pages}) == 2
        for page in pages:
            key(page, "u")
    assert [step.curator for step in log.state().steps[-4:]] == ["first", "second"] * 2
    key(pages[0], "z")
    steps = log.state().steps
    assert (steps[-1].curator, steps[-1].undoes) == ("first", steps[-3].number)
    visitor = signed_in("third", pages[1].url.removeprefix(team[0]))
    expect(visitor.get_by_text("second has this card open too")).to_be_visible()


def test_with_the_database_down_the_page_says_so_and_a_key_is_not_saved(team, signed_in, postgres):
    ready(page := signed_in("first", "/align"))
    before, source = len(team[1].state().steps), page.locator(".card .source").inner_text()
    postgres.stop()
    try:
        page.keyboard.press("n")
        expect(page.get_by_role("alert")).to_contain_text("Not saved: The database is down")
    finally:
        postgres.start()
    press(page, "Try again")
    expect(page.locator(".card .source")).to_have_text(source)
    assert len(team[1].state().steps) == before
    key(page, "n")
    assert team[1].state().steps[-1].decisions[0].verdict == "no counterpart"


def test_one_visitors_what_if_does_not_show_in_anothers(signed_in):
    link = "/explain?" + urlencode(
        {"model": "demo:kbgat", "head": "Peru", "relation": "borders", "tail": "Chile"}
    )
    first = signed_in("first", link)
    expect(outcome := first.locator(".ll-outcomes")).to_contain_text("rank")
    untouched = outcome.text_content()
    click_edge(
        first,
        next(edge["click"] for edge in drawn(first, "edges") if edge.get("click") and not edge["dashes"]),
    )
    expect(outcome).to_contain_text("→")
    expect(signed_in("second", link).locator(".ll-outcomes")).to_have_text(untouched)

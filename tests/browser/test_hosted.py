"""The Procfile under a real runner: as the read-only demo, and for a team on PostgreSQL and behind nginx."""

import os
import socket
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
from driving import click_edge, drawn, key, press, ready, settle, sign_in
from nginx import running_nginx
from playwright.sync_api import expect
from serving import COMMAND, free_port, serving
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from linklens.engine.store.database import Database
from linklens.engine.store.decision_log import DecisionLog

pytestmark = pytest.mark.browser
PROCFILE = Path(__file__).parents[2] / "Procfile"
BASE = "/links"  # as in the docs


@contextmanager
def hosted(workspace, port=None, **settings):
    port, path = port or free_port(), f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"
    command = [COMMAND.with_name("honcho"), "--procfile", PROCFILE, "start"]
    with serving(command, port, workspace, PORT=str(port), HOST="127.0.0.1", PATH=path, **settings) as url:
        yield url


def socket_opens(url, host):
    port, base = urlsplit(url).port, urlsplit(url).path
    try:
        with connect(
            f"ws://{host}{base}/_stcore/stream",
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
        expect(page.get_by_role("tab")).to_have_text(["Overview", "Compare"])
        page.get_by_role("link", name="Complete").first.click()
        expect(page.locator(".ll-name")).to_have_count(10)
        page.close()
    assert not (tmp_path / "workspace").exists()


@pytest.fixture(scope="module")
def team(postgres, tmp_path_factory):
    address, workspace = postgres.new_database(), tmp_path_factory.mktemp("team") / "workspace"
    settings = {"LINKLENS_PASSWORD": "sesame", "DATABASE_URL": address}
    settings |= {"LINKLENS_PUBLIC_HOST": "links.example.org", "STREAMLIT_SERVER_BASE_URL_PATH": BASE}
    with hosted(workspace, **settings) as url, closing(Database(address)) as database:
        yield url + BASE, DecisionLog(database, "world-zh-en")


@pytest.fixture
def signed_in(team, browser, open_page):
    def visit(name, link):
        browser.clear_cookies()  # an open page keeps the name that it connected with
        page = open_page(team[0] + link)
        sign_in(page, name, "sesame")
        expect(page.locator(".ll-visitor")).to_contain_text(name)
        return page

    return visit


@pytest.fixture
def proxied(team):
    """The team's app at its HTTPS address."""
    with running_nginx(urlsplit(team[0]).port) as url:
        yield url + BASE


def test_behind_nginx_the_password_guards_a_deep_link_its_socket_and_files(team, proxied, open_page, browser):
    assert browser.request.get(f"{proxied}/_stcore/health").text() == "ok"
    page = open_page(f"{proxied}/models?model=demo%3Afsrl")
    assert not socket_opens(team[0], "localhost")
    sign_in(page, "<b>first</b>", "guess")
    expect(page.get_by_role("alert")).to_have_text("That is not the password.")
    sign_in(page, "<b>first</b>", "sesame")
    expect(page.get_by_text("The right answer was first")).to_be_visible()
    expect(page.locator(".ll-visitor bdi")).to_have_text("<b>first</b>")
    [cookie] = (cookie for cookie in browser.cookies() if cookie["name"].startswith("linklens-pass"))
    assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, BASE)
    assert browser.request.get(proxied).url == f"{proxied}/"
    with page.expect_download() as download:
        press(page, "Download")
    checkpoint = download.value.path().read_bytes()
    assert len(checkpoint) > 2**20  # which is nginx's usual limit on an upload
    upload = {"name": "returned.lens", "mimeType": "application/octet-stream", "buffer": checkpoint}
    page.locator("input[type=file]").first.set_input_files(upload)
    page.wait_for_url("**model=returned")

    page.get_by_role("link", name="Sign out").click()
    expect(page.get_by_text("You are signed out")).to_be_visible()
    assert page.url == f"{proxied}/"
    page.go_back()
    expect(page.get_by_label("Password")).to_be_visible()
    browser.add_cookies([cookie])
    assert browser.request.get(download.value.url).status == 401


def test_after_sign_out_another_tab_stores_nothing_and_asks_for_the_password(team, signed_in, browser):
    ready(page := signed_in("leaver", "/align"))
    before, source = len(team[1].state().steps), page.locator(".card .source").inner_text()
    browser.request.get(f"{team[0]}/sign-out")
    page.keyboard.press("n")
    expect(page.get_by_text("You are signed out")).to_be_visible()
    assert len(team[1].state().steps) == before
    sign_in(page, "leaver", "sesame")
    expect(page.locator(".card .source")).to_have_text(source)

    # Someone else signs in from another tab, and comes back to this one.
    browser.request.get(f"{team[0]}/sign-out")
    browser.request.post(f"{team[0]}/", form={"name": "next", "password": "sesame"})
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".ll-visitor bdi")).to_have_text("next")


def test_after_the_password_is_changed_an_open_tab_asks_for_the_new_one(tmp_path, open_page):
    with hosted(tmp_path / "workspace", port := free_port(), LINKLENS_PASSWORD="old") as url:
        sign_in(page := open_page(url), "first", "old")
        expect(page.locator(".ll-visitor bdi")).to_have_text("first")
        settle(page)
    with hosted(tmp_path / "workspace", port, LINKLENS_PASSWORD="new"):
        expect(page.get_by_text("the password is changed")).to_be_visible()
        sign_in(page, "again", "new")
        expect(page.locator(".ll-visitor bdi")).to_have_text("again")
        page.close()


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

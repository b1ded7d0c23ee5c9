"""The real server on loopback, and Chromium with every outside request blocked."""

import os
import re
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import Locator, expect, sync_playwright
from serving import running_app

from linklens.engine.store.database import Database
from linklens.engine.store.fact_log import FactLog, in_force

OUTSIDE = re.compile(r"^(?!https?://127\.0\.0\.1:\d+/|file:///|blob:|data:)")

expect.set_options(timeout=30_000)


def chromium(playwright):
    # The shell first, which does without the windows that nobody sees.
    on_path = map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"))
    found = next(filter(None, on_path), playwright.chromium.executable_path)
    if not Path(found).exists():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("No Chromium: install it, or run `.venv/bin/playwright install chromium`.")
    # An emulated GPU is slow. Blocking by name, unlike routing requests, leaves the cache on.
    flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    return playwright.chromium.launch(executable_path=found, args=[*flags, "--process-per-site"])


def firefox(playwright):
    """Debian's own build, through WebDriver BiDi. There React does not notice what `fill` writes."""

    def fill(box, text):
        box.page.bring_to_front()  # a tab behind another is not told when a box loses the focus
        box.click()
        box.evaluate("(box, text) => { box.select(); document.execCommand('insertText', false, text) }", text)

    Locator.fill = fill
    return playwright.firefox.launch(channel="moz-firefox", executable_path=shutil.which("firefox-esr"))


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        browser = (firefox if os.environ.get("TEST_BROWSER") == "firefox" else chromium)(playwright)
        # One for all tests, since loading Streamlit's scripts afresh would take most of their time.
        context = browser.new_context(
            viewport={"width": 1366, "height": 1000},
            reduced_motion="reduce",
            ignore_https_errors=True,  # the tests' proxy signs its own certificate
        )
        # An empty page keeps the site's one process alive, and with it those scripts, compiled.
        keeper = context.new_page()
        keeper.route("**", lambda route: route.fulfill(content_type="text/html", body=""))
        keeper.goto("http://127.0.0.1/")
        yield context
        browser.close()


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    return tmp_path_factory.mktemp("workspace")


@pytest.fixture(scope="session")
def app(browser, workspace):
    with running_app(workspace) as url:
        yield url


@pytest.fixture(autouse=True)
def _no_verdicts_left(workspace):
    """A verdict on a fact changes the demo's answers, so no test leaves one for the next."""
    yield
    log = FactLog(Database(workspace / "linklens.sqlite"), "world")
    for fact, decision in in_force(log.steps.state()).items():
        log.decide(decision.curator, {fact: "withdrawn"})


@pytest.fixture(autouse=True)
def _no_models_left(workspace):
    """The pages open on the latest model, so no test leaves one for the next."""
    yield
    for path in workspace.glob("checkpoints/*.lens"):
        path.unlink()


@pytest.fixture
def open_page(browser):
    outside, errors = [], []

    def close(page):
        if not page.is_closed():
            errors.extend(page.get_by_test_id("stException").all_inner_texts())
            page.close()

    def open_page(url):
        page = browser.new_page()
        page.on("request", lambda request: OUTSIDE.match(request.url) and outside.append(request.url))
        page.on("pageerror", lambda error: errors.append(error.message))
        pages.callback(close, page)
        page.goto(url)
        return page

    with ExitStack() as pages:
        yield open_page
    browser.clear_cookies()
    assert outside == []
    assert errors == []

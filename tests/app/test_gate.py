import asyncio

import pytest
from itsdangerous import TimestampSigner
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocket, WebSocketDisconnect

from linklens.app.cli import main
from linklens.app.server import auth, passes
from linklens.engine.store.workspace import database_path

RIGHT = {"name": " Curator  <b>1</b>\n", "password": "sésame"}


async def behind(scope, receive, send):
    if scope["type"] == "http":
        return await PlainTextResponse("inside")(scope, receive, send)
    socket = WebSocket(scope, receive, send)
    await socket.accept()
    async for click in socket.iter_text():
        await socket.send_text(f"stored {click}")
    return None


def started(cookies=None, password="sésame", base=""):
    """A visitor of a server that has just been started."""
    return TestClient(auth.Gate(behind, password, False, base), follow_redirects=False, cookies=cookies)


def signed_in(client):
    """A copy of the new cookie."""
    client.post("/", data=RIGHT)
    return dict(client.cookies)


def clicked(tab):
    tab.send_text("a click")
    try:
        return tab.receive_text() == "stored a click"
    except WebSocketDisconnect:
        return False


@pytest.fixture
def client():
    return started()


@pytest.fixture
def waits(monkeypatch):
    """On a clock that only waiting moves."""
    slept, real = [], asyncio.sleep

    async def sleep(seconds):
        slept.append(seconds)
        await real(0)

    monkeypatch.setattr(auth, "asyncio", type("Asyncio", (), {"sleep": sleep, "Lock": asyncio.Lock}))
    monkeypatch.setattr(auth, "time", type("Clock", (), {"monotonic": lambda: sum(slept)}))
    return slept


@pytest.mark.parametrize(
    "path", ["/", "/align?model=x", "/media/a.lens", "/_stcore/upload_file/a/b", "/_stcore/health/"]
)
def test_every_address_needs_the_password(client, path):
    for method in ("GET", "PUT", "POST", "DELETE"):
        assert client.request(method, path).status_code == 401
    assert client.post(path, data=RIGHT).headers["location"] == path
    assert client.get(path).text == "inside"


def test_so_does_the_socket_until_signing_in_and_after_signing_out(client):
    def connects():
        try:
            with client.websocket_connect("/_stcore/stream"):
                return True
        except WebSocketDisconnect:
            return False

    assert not connects()
    client.post("/", data=RIGHT)
    assert (connects(), passes.signed_pass(client.cookies, "sésame", "").name) == (True, "Curator <b>1</b>")
    client.get("/sign-out")
    assert not connects()


def test_signing_out_ends_the_open_tabs_and_every_copy_of_that_pass_and_no_other(client):
    colleagues = signed_in(started())  # under the same name
    copy = signed_in(client)
    with client.websocket_connect("/_stcore/stream") as tab:
        assert clicked(tab)
        assert client.get("/sign-out").headers["location"] == "/"
        assert not clicked(tab)
    assert "You are signed out" in client.get("/").text
    assert "You are signed out" not in started().get("/").text
    same_server = TestClient(client.app, cookies=copy)
    visitors = (same_server, started(copy), started(colleagues))
    assert [visitor.get("/").status_code for visitor in visitors] == [401, 401, 200]


def test_a_sign_in_ends_after_thirty_days_in_an_open_tab_too(client, monkeypatch):
    now = [1_800_000_000]
    monkeypatch.setattr(TimestampSigner, "get_timestamp", lambda _: now[0])
    signed_in(client)
    with client.websocket_connect("/_stcore/stream") as tab:
        now[0] += 30 * 24 * 3600
        assert (clicked(tab), client.get("/").text) == (True, "inside")
        now[0] += 1
        assert (clicked(tab), client.get("/").status_code) == (False, 401)


def test_a_pass_is_void_if_altered_or_of_another_password(client):
    [(name, token)], [other] = signed_in(client).items(), signed_in(started()).values()
    forged = other.rsplit(".", 2)[0] + "." + ".".join(token.rsplit(".", 2)[1:])
    assert started({name: token}).get("/").text == "inside"
    assert started({name: forged}).get("/").status_code == 401
    assert "You are signed out" in started({name: token}, password="new").get("/").text


def test_with_the_database_out_of_use_nobody_is_let_in_unchecked_and_sign_out_still_works(client):
    copy = signed_in(client)
    database_path().parent.mkdir()
    database_path().write_text("not a database " * 100)
    assert (client.get("/").text, started(copy).get("/").status_code) == ("inside", 503)
    with pytest.raises(WebSocketDisconnect), started(copy).websocket_connect("/_stcore/stream"):
        pass
    assert "would work again after a restart" in client.get("/sign-out").text
    assert TestClient(client.app, cookies=copy).get("/").status_code == 401


def test_under_a_base_path_the_health_check_the_cookie_and_sign_out_are_there_too(client):
    visitor = started(signed_in(client), base="/team/links")  # with the cookie of an app at the root
    assert visitor.get("/team/links/_stcore/health").text == "inside"
    assert [visitor.get(path).status_code for path in ("/team/links", "/", "/team/links2")] == [401, 404, 404]
    assert "Path=/team/links;" in visitor.post("/team/links/align", data=RIGHT).headers["set-cookie"]
    assert visitor.get("/team/links/").text == "inside"
    assert visitor.get("/team/links/sign-out").headers["location"] == "/team/links/"
    assert visitor.get("/team/links/").status_code == 401


def test_signing_in_shows_a_name_as_text_stays_on_this_site_and_keeps_the_cookie_to_https(client, waits):
    assert "&lt;b&gt;" in client.post("/", data=RIGHT | {"password": "no"}).text
    assert "Give your name" in client.post("/", data=RIGHT | {"name": " "}).text
    assert client.post("/", data=RIGHT | {"name": "x" * 5000}).status_code == 413
    answer = client.post(
        "http://testserver//elsewhere.example", data=RIGHT, headers={"x-forwarded-proto": "https"}
    )
    assert answer.headers["location"] == "/elsewhere.example"
    assert {"Secure", "HttpOnly"} <= set(answer.headers["set-cookie"].split("; "))


def test_wrong_guesses_wait_ever_longer_even_when_sent_at_once(waits):
    async def guess_at_once():
        guesses = auth.Guesses("right")
        return await asyncio.gather(*map(guesses.is_right, ["wrong"] * 9 + ["right"]))

    assert asyncio.run(guess_at_once()) == [False] * 9 + [True]
    assert waits == [0, 0.5, 1, 2, 4, 8, 8, 8, 8, 8]


def test_a_crowd_of_guesses_is_turned_away(client, monkeypatch):
    monkeypatch.setattr(auth, "MOST_WAITING", 0)
    assert client.post("/", data=RIGHT).status_code == 429


def test_a_read_only_server_takes_no_upload():
    client = TestClient(auth.Gate(behind, "", True))
    assert (client.get("/").text, client.put("/_stcore/upload_file/a/b").status_code) == ("inside", 403)


@pytest.mark.parametrize("options", [["--host", "0.0.0.0"], ["--public-host", "https://links.example.org/"]])
def test_hosting_needs_a_password_or_read_only(options, capsys, monkeypatch):
    monkeypatch.setattr(
        "linklens.app.server.launch._require_free", lambda *_: pytest.fail("It would have listened.")
    )
    monkeypatch.setenv("LINKLENS_PASSWORD", "")
    assert main(options) == 1
    assert "Set LINKLENS_PASSWORD, or add --read-only" in capsys.readouterr().err

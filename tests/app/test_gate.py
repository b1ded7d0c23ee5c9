import asyncio

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocket, WebSocketDisconnect

from linklens.app.cli import main
from linklens.app.server import auth

RIGHT = {"name": " Curator  <b>1</b>\n", "password": "sésame"}


async def behind(scope, receive, send):
    if scope["type"] == "websocket":
        return await WebSocket(scope, receive, send).accept()
    return await PlainTextResponse("inside")(scope, receive, send)


@pytest.fixture
def client():
    return TestClient(auth.Gate(behind, "sésame", False), follow_redirects=False)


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
    assert (connects(), auth.pass_holder(client.cookies, "sésame")) == (True, "Curator <b>1</b>")
    client.get("/sign-out")
    assert not connects()


def test_a_pass_is_void_if_altered_old_or_of_another_password(monkeypatch):
    token = auth.issue_pass("first", "old")
    forged = auth.issue_pass("second", "any").partition(".")[0] + "." + token.partition(".")[2]
    assert auth.pass_holder({auth.COOKIE: token}, "old") == "first"
    assert auth.pass_holder({auth.COOKIE: token}, "new") is None
    assert auth.pass_holder({auth.COOKIE: forged}, "old") is None
    monkeypatch.setattr(auth, "SECONDS_VALID", -1)
    assert auth.pass_holder({auth.COOKIE: token}, "old") is None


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

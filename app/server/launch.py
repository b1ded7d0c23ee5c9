"""Starting the Streamlit server."""

import ipaddress
import os
import socket
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from linklens.engine import LinkLensError
from linklens.engine.api import UsageError
from linklens.engine.api.workspace import READ_ONLY, is_read_only


def serve_app(host: str, port: int | None, read_only: bool, public_host: str | None) -> None:
    from .auth import PASSWORD, configured_password  # here, because Streamlit would slow --help down

    public = [_host_name(name) for name in (public_host or "").split(",") if name.strip()]
    # A public name on loopback means a proxy in front, through which anyone may come.
    is_hosted = bool(public) or not _is_loopback(host)
    if read_only:
        os.environ[READ_ONLY] = "1"
    if is_hosted and not (is_read_only() or configured_password()):
        raise UsageError(
            f"Anyone who can reach {public[0] if public else host} could change your workspace. "
            f"Set {PASSWORD}, or add --read-only."
        )
    _require_free(host, port or 0)
    if os.environ.get("DATABASE_URL"):
        from linklens.engine.api.workspace import logs

        logs.check_database_url()  # a mistyped address fails now, and not on a visitor's page

    from streamlit import net_util
    from streamlit.web import cli

    # Streamlit asks an outside host for this machine's address, to print it and to judge foreign origins.
    net_util.get_external_ip = net_util.get_internal_ip = cache(lambda: None)
    # A fixed list of names stops a web page from reaching the app by DNS rebinding.
    allowed = ["*"] if is_hosted and not public else [*public, "localhost", "127.0.0.1", "::1", host]
    options = [f"--server.address={host}"]
    options += [f"--server.allowedHosts={name}" for name in dict.fromkeys(allowed)]
    if port:
        options.append(f"--server.port={port}")
    if public:
        options.append(f"--browser.serverAddress={public[0]}")
    if is_hosted:
        options += ["--server.headless=true", "--client.showErrorDetails=none"]
    cli.main(["run", str(Path(__file__).with_name("asgi.py")), *options], standalone_mode=False)


def _host_name(typed: str) -> str:
    """The host alone, even if the user pasted a whole address."""
    try:
        name = urlsplit(f"//{typed.strip().rpartition('//')[2]}").hostname
    except ValueError:
        name = None
    if not name:
        raise LinkLensError(f"The public host cannot be {typed!r}.", "Give a name such as links.example.org.")
    return name


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise UsageError(
            f"Cannot listen there: {error.strerror}. Choose another --host or --port."
        ) from error

"""Starting the Streamlit server."""

import ipaddress
import os
import socket
from functools import cache
from pathlib import Path

from linklens.engine import LinkLensError

_READ_ONLY = "LINKLENS_READ_ONLY"


def is_read_only() -> bool:
    return os.environ.get(_READ_ONLY) == "1"


def serve_app(host: str, port: int | None, read_only: bool) -> None:
    local = _is_loopback(host)
    if not local and not read_only:
        raise LinkLensError(
            f"Anyone who can reach {host} could change your workspace. Add --read-only to serve there."
        )
    _require_free(host, port or 0)
    if read_only:
        os.environ[_READ_ONLY] = "1"

    from streamlit import net_util
    from streamlit.runtime.pages_manager import PagesManager
    from streamlit.web import cli

    # Or a deep link that is the server's first request runs its script from pages/ without main.py around it.
    PagesManager.uses_pages_directory = False
    # Streamlit asks an outside host for this machine's address, to print it and to judge foreign origins.
    net_util.get_external_ip = net_util.get_internal_ip = cache(lambda: None)
    # On loopback, a fixed list of names stops a web page from reaching the app by DNS rebinding.
    allowed = dict.fromkeys(["localhost", "127.0.0.1", "::1", host]) if local else ["*"]
    options = [f"--server.address={host}", *(f"--server.allowedHosts={name}" for name in allowed)]
    if port:
        options.append(f"--server.port={port}")
    cli.main(["run", str(Path(__file__).with_name("main.py")), *options], standalone_mode=False)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise LinkLensError(
            f"Cannot listen there: {error.strerror}. Choose another --host or --port."
        ) from error

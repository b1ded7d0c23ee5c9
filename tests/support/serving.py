"""Running the app as a user does, in a process of its own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

COMMAND = Path(sys.executable).with_name("linklens")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until_listening(server, port):
    for _ in range(6000):
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert server.poll() is None, "the server did not start"
        time.sleep(0.02)


@contextmanager
def running_app(workspace, *options, command=COMMAND, **settings):
    port = free_port()
    with serving([command, "--port", str(port), *options], port, workspace, **settings) as url:
        yield url


@contextmanager
def serving(command, port, workspace, **settings):
    """settings: environment variables."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("LINKLENS", "DATABASE"))
    }
    environment = inherited | {"LINKLENS_WORKSPACE": str(workspace), "STREAMLIT_SERVER_HEADLESS": "true"}
    environment["OMP_NUM_THREADS"] = "1"  # the browser needs the other core
    with subprocess.Popen(command, env=environment | settings, cwd=workspace.parent) as server:
        try:
            wait_until_listening(server, port)
            yield f"http://127.0.0.1:{port}"
        finally:
            # A Procfile runner must be left to end its own children.
            server.terminate() if "PORT" in settings else server.kill()

"""Running the app as a user does, in a process of its own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

COMMAND = Path(sys.executable).with_name("linklens")


@contextmanager
def running_app(workspace, *options, command=COMMAND):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {"LINKLENS_WORKSPACE": str(workspace), "STREAMLIT_SERVER_HEADLESS": "true"}
    environment["OMP_NUM_THREADS"] = "1"  # the browser needs the other core
    with subprocess.Popen(
        [command, "--port", str(port), *options], env=environment, cwd=workspace.parent
    ) as server:
        try:
            for _ in range(600):
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                assert server.poll() is None, "the app did not start"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()

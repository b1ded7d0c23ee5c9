"""A real nginx with HTTPS on loopback, set up by the text that docs/hosting.md gives to users."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from serving import free_port, wait_until_listening

DOCS = Path(__file__).parents[2] / "docs" / "hosting.md"
CERTIFY = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout links.key -out links.crt"


def settings(folder, port, app_port):
    [site] = re.findall(r"```nginx\n(.*?)```", DOCS.read_text("utf-8"), re.DOTALL)
    local = {"listen 443": f"listen 127.0.0.1:{port}", ":8501": f":{app_port}", "/etc/ssl": folder}
    for documented, ours in local.items():
        assert documented in site
        site = site.replace(documented, ours)
    spools = " ".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "scgi", "uwsgi")
    )
    one_process = "daemon off; master_process off; pid pid; error_log stderr; events {}"
    return f"{one_process} http {{ access_log off; {spools} {site} }}"


@contextmanager
def running_nginx(app_port):
    if not (found := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No nginx: install it.")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(CERTIFY.split(), cwd=folder, check=True, capture_output=True)
        Path(folder, "nginx.conf").write_text(settings(folder, port := free_port(), app_port))
        with subprocess.Popen([found, "-p", folder, "-c", "nginx.conf"]) as server:
            try:
                wait_until_listening(server, port)
                yield f"https://127.0.0.1:{port}"
            finally:
                server.kill()

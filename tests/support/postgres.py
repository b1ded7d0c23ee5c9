"""A real PostgreSQL of the tests' own, on loopback, which a test may stop and start."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

PASSWORD = "not-for-visitors"


class Postgres:
    def __init__(self, programs, folder):
        self.programs, self.folder = programs, folder
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(folder, self.user)
        self._run(
            "initdb", "--auth=trust", "--username=linklens", "--encoding=UTF8", "--no-locale", "--no-sync"
        )

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c timezone=Asia/Tokyo"
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def new_database(self):
        """Its address, spelt as hosts spell it."""
        server, name = f"postgres://linklens:{PASSWORD}@127.0.0.1:{self.port}", f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"create database {name}")
        return f"{server}/{name}"

    def _run(self, program, *options):
        command = [self.programs / program, "-D", self.folder / "data", *options]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def running_postgres():
    on_debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not (found := shutil.which("initdb") or next(iter(on_debian), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "No PostgreSQL: install it, with initdb on PATH."
        )
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(found).resolve().parent, Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()

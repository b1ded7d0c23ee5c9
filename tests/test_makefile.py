"""How `make` finds a Python, among stand-ins that claim a version."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

MAKEFILE = Path(__file__).parents[1] / "Makefile"
# It answers `-c` as its version would. For `-m venv` it puts in a copy of itself, and a pip that keeps a log.
STAND_IN = """#!{python} -S
import pathlib, shutil, sys
sys.version_info = {version}
if sys.argv[1] == "-c":
    exec(sys.argv[2])
    sys.exit()
folder = pathlib.Path(sys.argv[-1])
if "--clear" in sys.argv:
    shutil.rmtree(folder, ignore_errors=True)
(folder / "bin").mkdir(parents=True, exist_ok=True)
(folder / "pyvenv.cfg").touch()
shutil.copy(sys.argv[0], folder / "bin" / "python")
(folder / "bin" / "pip").write_text("#!/bin/sh\\necho {version[0]}.{version[1]} >> .venv/installs")
(folder / "bin" / "pip").chmod(0o755)
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "path").mkdir()
    for name in ("make", "touch", "test"):
        (tmp_path / "path" / name).symlink_to(shutil.which(name))
    for name in ("requirements.txt", "pyproject.toml"):
        (tmp_path / name).touch()
    return tmp_path


def python(project, name, *version):
    (file := project / "path" / name).write_text(STAND_IN.format(python=sys.executable, version=version))
    file.chmod(0o755)
    return file


def set_up(project):
    command, environment = ["make", "-f", MAKEFILE, ".venv/run.stamp"], {"PATH": str(project / "path")}
    return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("version", [(3, 9, 6), (3, 15, 0)])
def test_with_no_fit_python_it_says_which_is_needed_and_leaves_nothing(project, version):
    python(project, "python3", *version)
    assert "needs Python 3.11, 3.12, 3.13 or 3.14" in set_up(project).stderr
    assert not (project / ".venv").exists()


@pytest.mark.parametrize("earlier", ["none", "of an old Python", "without pip"])
def test_a_fit_python_is_found_and_a_broken_environment_is_made_anew_once(project, earlier):
    old, fit = python(project, "python3", 3, 9, 6), python(project, "python3.12", 3, 12, 1)
    if earlier != "none":
        subprocess.run(
            [fit if earlier == "without pip" else old, "-m", "venv", project / ".venv"], check=True
        )
    if earlier == "without pip":
        (project / ".venv" / "bin" / "pip").unlink()
    assert [set_up(project).returncode for _ in range(2)] == [0, 0]
    assert (project / ".venv" / "installs").read_text() == "3.12\n"

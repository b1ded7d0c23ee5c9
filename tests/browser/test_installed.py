"""The package as users install it, away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect
from serving import running_app

pytestmark = pytest.mark.browser
ROOT = Path(__file__).parents[2]


def run(*command, cwd):
    return subprocess.run(
        [str(part) for part in command], cwd=cwd, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


@pytest.fixture
def repository(tmp_path):
    """The working tree's files, committed to a repository of their own."""
    copy = tmp_path / "repository"
    ignored = shutil.ignore_patterns(".venv", ".git", "build", "*.egg-info", "__pycache__", ".*_cache")
    shutil.copytree(ROOT, copy, ignore=ignored)
    run("git", "init", "-q", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-qm", "Test", cwd=copy)
    return copy


def installed(package, environment):
    """The new environment's packages folder."""
    venv.create(environment, symlinks=True)
    # The dependencies are borrowed. A plain path does not bring the checkout's editable install along.
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    run(environment / "bin" / "python", "-m", "pip", "install", *options, package, cwd=environment)
    return packages


def contents(packages):
    files = [*packages.glob("linklens/**/*.*"), *packages.glob("linklens-*/entry_points.txt")]
    return {file.relative_to(packages): file.read_bytes() for file in files if file.is_file()}


def test_a_wheel_and_git_install_one_copy_which_answers_and_opens(repository, tmp_path, open_page):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, cwd=repository)
    [wheel], environment = tmp_path.glob("*.whl"), tmp_path / "environment"
    packages = installed(wheel, environment)
    assert contents(installed(f"git+{repository.as_uri()}", tmp_path / "from-git")) == contents(packages)
    shutil.rmtree(repository)

    python, command = environment / "bin" / "python", environment / "bin" / "linklens"
    assert str(packages) in run(python, "-c", "import linklens.engine as e; print(e.__file__)", cwd=tmp_path)
    assert not {"app", "engine", "assets"} & {path.name for path in packages.iterdir()}
    assert "Chile" in run(
        command, "complete", "demo:kbgat", "--head", "Peru", "--relation", "borders", cwd=tmp_path
    )
    (tmp_path / "pairs.csv").write_text("秘鲁,Peru", "utf-8")  # storing it needs the packaged migrations
    assert "Imported 1" in run(command, "decisions", "import", "demo:nmn", "pairs.csv", cwd=tmp_path)
    with running_app(tmp_path / "workspace", command=command) as url:
        page = open_page(f"{url}/explain")
        expect(page.locator(".frame canvas")).to_be_visible()
        page.get_by_role("link", name="Align").click()
        expect(page.locator(".card .source")).to_be_visible()
        expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(251, 251, 249)")

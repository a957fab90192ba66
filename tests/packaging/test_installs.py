import os
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from tests.packaging.user import UV, User

pytestmark = [pytest.mark.installs, pytest.mark.timeout(1800)]


@pytest.fixture(scope="module")
def sources(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    (clone / "login.json").write_text("{}")
    User(folder).run(sys.executable, "-m", "build", "--installer", "uv", "--outdir", folder, clone)
    return {
        "wheel": next(folder.glob("*.whl")),
        "sdist": next(folder.glob("*.gz")),
        "git": f"git+{clone.as_uri()}",
    }


@pytest.fixture(scope="module")
def path_without_node(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    for place in filter(Path.is_dir, map(Path, os.get_exec_path())):
        for program in place.iterdir():
            if (
                not program.name.startswith(("node", "npm", "npx"))
                and not (folder / program.name).is_symlink()
            ):
                (folder / program.name).symlink_to(program)
    assert not shutil.which("node", path=folder)
    return str(folder)


def install(user, installer, source):
    """Returns how it went, and the command that it should have made."""
    home = user.folder / "installed"
    if installer == "pip":
        user.run(sys.executable, "-m", "venv", home)
        done = user.attempt(home / "bin/pip", "install", "--no-compile", source)
    else:
        places = {"UV_TOOL_DIR": str(home / "tools"), "UV_TOOL_BIN_DIR": str(home / "bin")}
        done = user.attempt(*UV, "tool", "install", "--python", sys.executable, source, **places)
    return done, home / "bin/webmcp-inspector"


@pytest.mark.parametrize("installer", ["uv", "pip"])
@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_install_runs_the_demos_a_scenario_and_the_window(
    user, sources, path_without_node, kind, installer
):
    if kind == "wheel":
        user.environment["PATH"] = path_without_node
    done, program = install(user, installer, sources[kind])
    assert done.returncode == 0, done.stderr
    user.environment["PATH"] = path_without_node
    # A user's Python keeps its bytecode.
    user.environment.pop("PYTHONDONTWRITEBYTECODE", None)
    user.try_everything(program)
    shutil.rmtree(user.folder / "installed")


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_building_from_source_says_that_node_is_missing(user, sources, path_without_node, installer):
    user.environment |= {"PATH": path_without_node, "UV_NO_CACHE": "1", "PIP_NO_CACHE_DIR": "1"}
    done, _ = install(user, installer, sources["sdist"])
    assert done.returncode and "needs Node.js 20" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_sdist_holds_the_sources_and_no_stray_file(user, clone, sources):
    with tarfile.open(sources["sdist"]) as archive:
        shipped = {name.partition("/")[2] for name in archive.getnames()}
    assert shipped - {"PKG-INFO"} == set(user.run("git", "ls-files", cwd=clone).splitlines()) - {".ci/run"}

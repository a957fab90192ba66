"""Systems that are set up otherwise than a developer's."""

import mimetypes
import sys

import httpx
import pytest

from inspector.browser.find_executable import find_browser
from inspector.model.errors import SetupError
from inspector.targets.folder_server import serve_folder


def test_a_missing_library_of_qts_is_named_with_its_package(user):
    # The loader stops at this empty file, as it would at no file.
    (user.folder / "libxcb-cursor.so.0").touch()
    done = user.attempt(sys.executable, "-m", "inspector", LD_LIBRARY_PATH=".", QT_QPA_PLATFORM="xcb")
    assert done.returncode == SetupError.exit_code
    assert done.stderr.startswith("error: ") and done.stderr.endswith("apt-get install libxcb-cursor0\n")


def test_with_no_browser_the_advice_names_the_python_that_has_playwright(monkeypatch, whole_browser):
    monkeypatch.delenv("WEBMCP_INSPECTOR_BROWSER", raising=False)
    monkeypatch.setattr("shutil.which", lambda _: None)
    with pytest.raises(SetupError) as refusal:
        find_browser()
    assert f'"{sys.executable}" -m playwright install' in str(refusal.value)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    with pytest.raises(SetupError) as refusal:
        find_browser()
    assert "playwright" not in str(refusal.value)


def test_a_script_is_served_as_one_whatever_the_system_calls_it(tmp_path, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    (tmp_path / "main.js").touch()
    with serve_folder(tmp_path) as url:
        assert httpx.get(f"{url}main.js", trust_env=False).headers["content-type"] == "text/javascript"

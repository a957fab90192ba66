import shutil
import sys

import pytest

from inspector.browser.find_executable import find_browser
from tests.packaging.user import ROOT

pytestmark = [pytest.mark.installs, pytest.mark.timeout(1800)]

# Stands in for the browser, to note the environment that the app starts it in.
BROWSER = '#!/bin/sh\nenv >"$0.env"\nexec "{browser}" "$@"\n'


def test_the_frozen_app_installs_works_and_uninstalls(user):
    spec = ROOT / "packaging/app/app.spec"
    user.run(sys.executable, "-m", "PyInstaller", "--log-level", "WARN", spec)
    home = user.folder / "a home"
    user.environment |= {"HOME": str(home), "XDG_DATA_HOME": str(home / "data")}
    user.run(user.folder / "dist/webmcp-inspector/install.sh")
    shutil.rmtree(user.folder / "dist")
    app, program = home / ".local/lib/webmcp-inspector", home / ".local/bin/webmcp-inspector"
    entry = home / "data/applications/webmcp-inspector.desktop"
    assert user.run("desktop-file-validate", entry) == ""
    assert f'Exec="{program.resolve()}" open %f' in entry.read_text()

    user.try_everything(program)
    assert "completed" in user.call_in_window(program, "demo:store", "redux_get_context")
    for command in (["tour"], ["audit", "demo:ledger", "--html", "audit.html"], ["mcp", "--hub-key"]):
        user.run(program, *command)
    browser = user.folder / "browser"
    browser.write_text(BROWSER.format(browser=find_browser()))
    browser.chmod(0o755)
    user.run(program, "doctor", "--browser", browser)
    inherited = (user.folder / "browser.env").read_text().splitlines()
    assert not [line for line in inherited if line.startswith(("LD_", "QT_", "QML")) and str(app) in line]

    user.run(app / "install.sh", "--uninstall")
    assert not [path for path in (app, program, entry) if path.exists() or path.is_symlink()]
    assert (home / "data/webmcp-inspector").is_dir()

import pytest

from inspector import Inspector, Settings
from inspector.gui.main_window import MainWindow
from tests.gui.driver import Driver


@pytest.fixture
async def offline(qtbot, tmp_path, monkeypatch):
    """A window with user folders of its own, and no browser to be had."""
    for kind in ("DATA", "CONFIG"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind.lower()))
    window = MainWindow(Settings(timeout=30, settle=10, browser=tmp_path / "no-browser"), tmp_path)
    window.resize(1366, 768)
    window.show()
    driver = Driver(window)
    yield driver
    window.hide()
    await window.context.close()
    window.deleteLater()
    assert driver.failures == []


@pytest.fixture
async def gui(offline, browsers):
    browser = await browsers()
    offline.context.make_inspector = lambda target, settings, record: Inspector(
        target, settings, record=record, shared_browser=browser
    )
    return offline

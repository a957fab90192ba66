import shutil
from pathlib import Path

from inspector import Settings
from inspector.gui import user_data


def test_preferences_of_format_1_open_whole(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "webmcp-inspector").mkdir()
    shutil.copy(Path(__file__).parents[1] / "samples/window-1.ini", tmp_path / "webmcp-inspector/window.ini")
    settings = user_data.with_site_choices(Settings(), "localhost:3000/cart")
    assert user_data.recent("targets") == ["localhost:3000"]
    assert (settings.mute, settings.redact) == (["ui.clock"], ["app.email"])
    assert settings.parity["#total"].format == "cents"

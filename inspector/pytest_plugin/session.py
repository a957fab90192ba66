"""What the tests of one pytest process share: the project's settings, and a browser."""

from hashlib import sha256
from pathlib import Path
from typing import Any

import pytest

from inspector.browser.launcher import Browser
from inspector.core.project_file import PROJECT_FILE, load_project
from inspector.core.sync_inspector import block_on
from inspector.model.settings import Settings
from inspector.scenarios.file_names import slug
from inspector.scenarios.suite import SharedBrowser
from inspector.targets.resolve import anchored, is_manifest

_LAUNCH_SETTINGS = {"browser", "browser_args", "native", "headless", "profile", "connect"}


class PluginSession:
    def __init__(self, config: pytest.Config) -> None:
        here, option = config.invocation_params.dir, config.getoption
        self.project = load_project(here if (here / PROJECT_FILE).exists() else config.rootpath)
        flags = {
            "target": option("webmcp_target") and anchored(option("webmcp_target"), here),
            "connect": option("webmcp_connect"),
            "browser": option("webmcp_browser"),
            "headless": False if option("webmcp_headed") else None,
        }
        self.flags: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
        self._recordings: Path = here / option("webmcp_recordings")
        self._browsers: dict[str, SharedBrowser] = {}
        config.add_cleanup(self._close)

    async def browser(self, settings: Settings) -> Browser | None:
        if is_manifest(settings.target or ""):
            return None
        key = settings.model_dump_json(include=_LAUNCH_SETTINGS)
        return await self._browsers.setdefault(key, SharedBrowser(settings)).get()

    def recording_path(self, item: pytest.Item, number: int = 1) -> Path:
        # Ids that differ only in punctuation have the same slug.
        mark = sha256(f"{item.nodeid!r} {number}".encode()).hexdigest()[:6]
        return self._recordings / f"{slug(item.name)}-{mark}.wmcp"

    def _close(self) -> None:
        for browser in self._browsers.values():
            block_on(browser.close())


_SESSION = pytest.StashKey[PluginSession]()


def session_of(config: pytest.Config) -> PluginSession:
    if _SESSION not in config.stash:
        config.stash[_SESSION] = PluginSession(config)
    return config.stash[_SESSION]

import asyncio
import os
import subprocess
import sys

import pytest

from inspector import Browser
from inspector.cli import main

_NEED_THEIR_OWN_BROWSER = {"browser", "browser_args", "connect", "headless", "native", "profile"}


@pytest.fixture
def command(tmp_path):
    """Runs the real command in an empty folder, as a process of its own."""

    def run(*words, **variables):
        environment = {name: value for name, value in (os.environ | variables).items() if value is not None}
        line = [sys.executable, "-m", "inspector", *map(str, words)]
        return subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


@pytest.fixture
async def here(browsers, tmp_path, monkeypatch, capsys):
    """As `command`, but awaited: in this process and on the run's browser, which saves seconds each time."""
    loop, start, close, lent = asyncio.get_running_loop(), Browser.start, Browser.close, {}

    async def borrow(browser):
        if browser.settings.model_dump(include=_NEED_THEIR_OWN_BROWSER, exclude_defaults=True):
            await start(browser)
        else:
            lent[browser], browser.__dict__ = browser.__dict__, vars(shared) | {"settings": browser.settings}

    async def give_back(browser):
        if browser in lent:
            browser.__dict__ = lent.pop(browser)
        else:
            await close(browser)

    async def run(*words):
        capsys.readouterr()
        code = await asyncio.to_thread(main.main, list(map(str, words)))
        return subprocess.CompletedProcess(words, code, *capsys.readouterr())

    shared = await browsers()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Browser, "start", borrow)
    monkeypatch.setattr(Browser, "close", give_back)
    monkeypatch.setattr(
        main, "_run_to_the_end", lambda work: asyncio.run_coroutine_threadsafe(work, loop).result()
    )
    return run

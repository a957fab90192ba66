import asyncio
import os
import runpy
import shutil
from contextlib import AsyncExitStack
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings

from inspector import Browser, Inspector, Settings
from inspector.browser.find_executable import BROWSER_VARIABLE, find_browser

ROOT = Path(__file__).parent.parent
SITES = ROOT / "tests/sites"

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Chromium's headless build takes half the CPU. Tests that are about the browser itself use `whole_browser`.
if shell := shutil.which("chromium-headless-shell"):
    os.environ.setdefault(BROWSER_VARIABLE, shell)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def qt_loop():
    import qasync
    from PySide6.QtWidgets import QApplication

    class Loop(qasync.QEventLoop):
        """qasync and pytest-qt process Qt's events between tests, when no loop counts as running."""

        def call_later(self, delay, callback, *args, context=None):
            def run():
                outer = asyncio._get_running_loop()
                asyncio._set_running_loop(self)
                try:
                    callback(*args)
                finally:
                    asyncio._set_running_loop(outer)

            return super().call_later(delay, run, context=context)

    app = QApplication.instance() or QApplication([])
    app.setQuitOnLastWindowClosed(False)
    return Loop(app)


def pytest_asyncio_loop_factories(config, item):
    """One loop serves the window's tests and the core's, so that they can share a browser."""
    return {"qt": qt_loop}


@pytest.fixture(scope="session", autouse=True)
def private_user_folders(tmp_path_factory):
    home = tmp_path_factory.mktemp("user")
    with pytest.MonkeyPatch.context() as patch:
        for kind in ("DATA", "CONFIG", "STATE"):
            patch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
        yield


@pytest.fixture
def whole_browser(monkeypatch):
    """The browsers that a test starts are found as a user's would be."""
    if "headless-shell" in os.environ.get(BROWSER_VARIABLE, ""):
        monkeypatch.delenv(BROWSER_VARIABLE)


@pytest.fixture(scope="session")
async def browsers():
    """`await browsers(native)` gives the run's one browser of that kind."""
    started = {}
    async with AsyncExitStack() as stack:

        async def get(native=True):
            if native not in started:
                started[native] = await stack.enter_async_context(Browser(Settings(native=native)))
            return started[native]

        yield get


@pytest.fixture(scope="session")
async def plain_browser():
    """Playwright's browser with native WebMCP on and nothing of the inspector in it."""
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=find_browser(), args=["--enable-features=WebMCP"]
        )
        yield browser
        await browser.close()


@pytest.fixture(params=[True, False], ids=["native", "adapter"])
def native(request):
    """Runs a test against the browser's WebMCP and against the adapter's."""
    return request.param


@pytest.fixture
async def open_site(browsers):
    """`await open_site(target, native=True, **settings)`; a bare name is looked up in tests/sites."""
    async with AsyncExitStack() as stack:

        async def open_(target, native=True, **options):
            local = isinstance(target, str) and (SITES / target.partition("?")[0]).exists()
            options = {"timeout": 30, "settle": 10} | options
            inspector = Inspector(
                f"{SITES}/{target}" if local else target, shared_browser=await browsers(native), **options
            )
            return await stack.enter_async_context(inspector)

        yield open_


@pytest.fixture
def write_page(tmp_path):
    """Writes a page in which `tool(name, execute, more)` registers a tool, and returns its path."""
    numbers = count(1)
    prelude = (
        "<!doctype html><meta charset=utf-8><body><script>const tool = (name, execute, more, options) =>"
        " document.modelContext.registerTool({name, description: name, execute, ...more}, options);"
        " const $ = (selector) => document.querySelector(selector);</script>"
    )

    def write(body="", script="", name=None):
        path = tmp_path / (name or f"page{next(numbers)}.html")
        path.write_text(f"{prelude}{body}<script>{script}</script>", encoding="utf-8")
        return path

    return write


@pytest.fixture
def open_page(open_site, write_page):
    """`await open_page(body, script, **settings)`."""
    return lambda body="", script="", **options: open_site(write_page(body, script), **options)


@pytest.fixture(scope="session")
def build_site(tmp_path_factory):
    """Bundles an entry point into a folder with a page: the index.html beside it, or one with a #root."""
    bundle = runpy.run_path(str(ROOT / "packaging/bundles.py"))["bundle"]
    built = {}

    def build(entry, production=True, aliases=()):
        entry = SITES / entry
        if (entry, production, aliases) not in built:
            folder = built[entry, production, aliases] = tmp_path_factory.mktemp(entry.stem)
            bundle(entry, folder, production=production, aliases=aliases)
            if (page := entry.with_name("index.html")).exists():
                shutil.copy(page, folder)
            else:
                html = f'<!doctype html><meta charset=utf-8><div id=root></div><script src="{entry.stem}.js">'
                html += "</script>"
                (folder / "index.html").write_text(html)
        return built[entry, production, aliases]

    return build


@pytest.fixture
def until():
    """`await until(inspector, condition)` looks again after each commit, and returns what it found."""

    async def wait(inspector, condition, timeout=30):
        committed = asyncio.Event()
        stop = inspector.recording.subscribe(lambda _: committed.set())
        try:
            async with asyncio.timeout(timeout):
                while not (value := condition()):
                    await committed.wait()
                    committed.clear()
                return value
        finally:
            stop()

    return wait

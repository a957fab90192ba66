"""The pytest plugin. Every project loads it, so the inspector is imported only once it is used."""

import re
from collections.abc import Awaitable, Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from inspector.scenarios.file_names import RECORDINGS_FOLDER, SUFFIXES, is_passed_over, may_be_scenario

if TYPE_CHECKING:
    from inspector.pytest_plugin.pages import AwaitablePage, OpenedPages, Page

_PAGES = pytest.StashKey["OpenedPages"]()
_STEPS_KEY = re.compile(rb'^(\xef\xbb\xbf)?(steps|schedule)\s*:|"(steps|schedule)"\s*:', re.MULTILINE)


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("webmcp", "WebMCP Inspector").addoption
    add(
        "--webmcp-target", metavar="TARGET", help="the target for scenarios, and for webmcp() with none given"
    )
    add("--webmcp-connect", metavar="URL", help="a Playwright server (ws://) or a running Chromium (http://)")
    add("--webmcp-browser", metavar="PATH", help="the Chromium, Chrome or Edge to run")
    add("--webmcp-headed", action="store_true", help="show the browser's window")
    add(
        "--webmcp-recordings",
        metavar="DIR",
        default=RECORDINGS_FOLDER,
        help=f"where recordings of failures are kept (default: {RECORDINGS_FOLDER})",
    )
    parser.addini("webmcp_scenarios", "folders whose YAML and JSON files are WebMCP scenarios", type="paths")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() not in SUFFIXES or not _is_scenario(file_path, parent):
        return None
    from inspector.pytest_plugin.items import ScenarioCollector

    return ScenarioCollector.from_parent(parent, path=file_path)


def _is_scenario(path: Path, parent: pytest.Collector) -> bool:
    if parent.session.isinitpath(path) and _STEPS_KEY.search(path.read_bytes()):
        return True
    folders = [folder.resolve() for folder in parent.config.getini("webmcp_scenarios")]
    listed = any(
        path.resolve().is_relative_to(folder)
        and not any(map(is_passed_over, path.resolve().relative_to(folder).parts))
        for folder in folders
    )
    return may_be_scenario(path) and (listed or path.stem.lower().endswith(".scenario"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and (pages := item.stash.get(_PAGES, None)):
        for path in pages.keep_recordings():
            report.sections.append(("WebMCP recording", str(path)))
            item.user_properties.append(("webmcp_recording", str(path)))
    return report


@pytest.fixture
def _webmcp_pages(request: pytest.FixtureRequest) -> Iterator["OpenedPages"]:
    from inspector.pytest_plugin.pages import OpenedPages

    pages = request.node.stash[_PAGES] = OpenedPages(request.node)
    yield pages
    pages.close()


@pytest.fixture
def webmcp(_webmcp_pages: "OpenedPages") -> Callable[..., "Page"]:
    """`webmcp(target, **settings)` opens a clean page. If the test fails, its recording is kept."""
    return _webmcp_pages.open


@pytest.fixture
def webmcp_async(_webmcp_pages: "OpenedPages") -> Callable[..., Awaitable["AwaitablePage"]]:
    """`await webmcp_async(target, **settings)` opens a clean page for an async test, on any loop."""
    return _webmcp_pages.open_awaitable

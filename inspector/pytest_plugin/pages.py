"""The pages that a test opens."""

import asyncio
import inspect
import sqlite3
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import pytest
from pydantic import ValidationError

from inspector.core.project_file import PROJECT_FILE
from inspector.core.sync_inspector import SyncInspector, block_on
from inspector.model.errors import InputError, InspectorError
from inspector.model.settings import settings_with
from inspector.model.values import Json
from inspector.pytest_plugin.session import session_of
from inspector.scenarios.executor import Executor
from inspector.scenarios.format import Step
from inspector.scenarios.matchers import problems
from inspector.scenarios.scenario import PlacedStep


class Page(SyncInspector):
    def expect(
        self,
        *,
        state: dict[str, Json] | None = None,
        tools: dict[str, list[str]] | None = None,
        parity: bool | None = None,
        timeout: float | None = None,
    ) -> None:
        """Retries a scenario's `expect` until the timeout, and then raises AssertionError."""
        __tracebackhide__ = True
        expectations = {"state": state or {}, "tools": tools, "parity": parity}
        try:
            step = Step.model_validate({"expect": expectations, "timeout": timeout})
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()) from None
        for _, problem in problems(list((state or {}).values())):
            raise InputError(problem)
        result = block_on(Executor(self._inspector).run(PlacedStep(step)))
        if not result.passed:
            raise AssertionError(result.message)


class AwaitablePage:
    """Wraps a `Page` so that `expect`, and whatever `Inspector` awaits, is awaited."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._page, name)
        waits = name == "expect" or inspect.iscoroutinefunction(getattr(member, "__wrapped__", None))
        return partial(asyncio.to_thread, member) if waits else member


class OpenedPages:
    def __init__(self, item: pytest.Item) -> None:
        self._item = item
        self._session = session_of(item.config)
        self._unsaved: list[Page] = []
        self._opened = ExitStack()

    def open(self, target: str | Path | None = None, **overrides: Any) -> Page:
        """`overrides` are fields of `Settings`, or `record`."""
        session, record = self._session, overrides.pop("record", None)
        overrides["redact"] = [*session.project.redact, *overrides.get("redact", [])]
        settings = settings_with(session.project, session.flags | overrides)
        if not (target := target or settings.target):
            raise InputError(f"Name a target here, with --webmcp-target or in {PROJECT_FILE}.")
        browser = block_on(session.browser(settings_with(settings, {"target": str(target)})))
        page = Page(target, settings, record=record, shared_browser=browser)
        self._unsaved.append(self._opened.enter_context(page))
        return page

    async def open_awaitable(self, target: str | Path | None = None, **overrides: Any) -> AwaitablePage:
        return AwaitablePage(await asyncio.to_thread(self.open, target, **overrides))

    def keep_recordings(self) -> list[Path]:
        pages, self._unsaved, kept = self._unsaved, [], []
        for number, page in enumerate(pages, 1):
            path = self._session.recording_path(self._item, number)
            # The test may have closed the page, and its own failure is the one to report.
            with suppress(InspectorError, sqlite3.Error):
                page.save_recording(path)
                kept.append(path)
        return kept

    def close(self) -> None:
        self._unsaved.clear()
        self._opened.close()

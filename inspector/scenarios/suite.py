"""Runs many scenarios, each in a clean context of one shared browser."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from inspector.browser.launcher import Browser
from inspector.model.errors import InputError
from inspector.model.settings import Settings
from inspector.scenarios.coverage import SiteCoverage, coverage_of
from inspector.scenarios.discovery import Planned
from inspector.scenarios.file_names import RECORDINGS_FOLDER, slug
from inspector.scenarios.runner import ScenarioResult
from inspector.scenarios.scenario import Scenario, StepResult
from inspector.targets.resolve import is_manifest


class SuiteResult(BaseModel):
    passed: bool
    started: datetime
    seconds: float
    browser: str
    scenarios: list[ScenarioResult]
    coverage: list[SiteCoverage]

    @property
    def failed(self) -> list[ScenarioResult]:
        return [scenario for scenario in self.scenarios if not scenario.passed]

    @property
    def exit_code(self) -> int:
        return max(scenario.exit_code for scenario in self.scenarios)


class SharedBrowser:
    """Starts on first use, and again if it has died, so that one crash fails one scenario."""

    def __init__(self, settings: Settings) -> None:
        self.version = ""
        self._browser = Browser(settings)
        self._starting = asyncio.Lock()

    async def get(self) -> Browser:
        async with self._starting:
            if not self._browser.is_connected:
                await self._browser.close()
                await self._browser.start()
                self.version = self._browser.version
        return self._browser

    async def close(self) -> None:
        await self._browser.close()


async def run_suite(
    planned: Sequence[Planned],
    *,
    jobs: int = 1,
    folder: Path = Path(RECORDINGS_FOLDER),
    record: Path | None = None,
    on_step: Callable[[Scenario, StepResult], None] = lambda *_: None,
    on_scenario: Callable[[ScenarioResult], None] = lambda _: None,
    judge: Callable[[ScenarioResult, Settings], None] | None = None,
) -> SuiteResult:
    """Recordings are written to `folder`, and kept there on a failure. With `record`, every one is kept."""
    started, began, browser_settings = datetime.now(UTC), time.monotonic(), planned[0].settings
    if jobs > 1 and (browser_settings.profile or Browser(browser_settings).is_borrowed):
        raise InputError("A profile or a running Chromium has one context to share, so use --jobs 1.")
    browser, folder_existed = SharedBrowser(browser_settings), folder.exists()
    queue = enumerate(zip(planned, _recording_paths(planned, folder, record), strict=True))
    results: dict[int, ScenarioResult] = {}

    async def work() -> None:
        for index, ((scenario, settings, play), path) in queue:
            replaces_one = record is not None and path.exists()
            result = results[index] = await play(
                scenario,
                settings,
                browser=None if is_manifest(settings.target or "") else await browser.get(),
                record=path,
                on_step=partial(on_step, scenario),
            )
            if judge is not None:
                judge(result, settings)
            if result.error or (result.passed and not record):
                if not replaces_one:
                    # It may be that it could never be made.
                    with suppress(OSError):
                        path.unlink()
                result.recording = None
            on_scenario(result)

    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(min(jobs, len(planned))):
                workers.create_task(work())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    finally:
        await browser.close()
        if not folder_existed:
            with suppress(OSError):
                folder.rmdir()
    ordered = [results[index] for index in range(len(planned))]
    return SuiteResult(
        passed=all(result.passed for result in ordered),
        started=started,
        seconds=time.monotonic() - began,
        browser=browser.version,
        scenarios=ordered,
        coverage=coverage_of(result.visit for result in ordered if result.visit),
    )


def _recording_paths(planned: Sequence[Planned], folder: Path, record: Path | None) -> list[Path]:
    if record and len(planned) == 1:
        return [record]
    # Named by the whole path, so that shards never write over each other's.
    names: dict[str, str] = {}
    for each in planned:
        file = each.scenario.file.resolve()
        name = slug(str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file.name))
        name = name.rpartition("-")[0] or name
        while name.casefold() in names:
            name += f"-{len(names) + 1}"
        names[name.casefold()] = name
    if record:
        return [record.with_name(f"{record.stem}-{name}.wmcp") for name in names.values()]
    return [folder / f"{name}.wmcp" for name in names.values()]

"""Runs every case of a file, several times if asked, and counts the passes."""

from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from pathlib import Path

from pydantic import BaseModel, computed_field

from inspector.agents.evals.format import Case
from inspector.agents.evals.runner import ModelConfig, RunResult, run_on_page
from inspector.browser.launcher import Browser
from inspector.core.diagnostics.messages import works_only_here
from inspector.core.inspector import Inspector
from inspector.model.settings import Settings

Play = Callable[[Case], Awaitable[RunResult]]


class CaseResult(BaseModel):
    name: str
    line: int
    # Why it was not run.
    skipped: str | None = None
    runs: list[RunResult] = []

    @property
    def passes(self) -> int:
        return sum(run.passed for run in self.runs)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def pass_rate(self) -> float | None:
        return self.passes / len(self.runs) if self.runs else None


class FreshPages:
    """Plays each run on a page of its own. `record` gets the first run that fails, or else the last."""

    def __init__(
        self,
        target: str,
        settings: Settings,
        browser: Browser | None,
        model: ModelConfig | None,
        *,
        submit: bool = False,
        record: Path | None = None,
    ) -> None:
        self._open = partial(Inspector, target, settings, shared_browser=browser)
        self._model, self._submit, self._record = model, submit, record

    async def __call__(self, case: Case) -> RunResult:
        async with self._open() as inspector:
            result = await run_on_page(case, inspector, self._model, submit=self._submit)
            result.stand_ins = works_only_here(inspector.recording)
            if self._record:
                inspector.recording.commit()
                inspector.recording.save(self._record, {} if inspector.settings.pictures else None)
                self._record = self._record if result.passed else None
            return result


async def run_cases(cases: list[Case], play: Play, runs: int, *, smoke: bool) -> AsyncIterator[CaseResult]:
    for case in cases:
        result = CaseResult(name=case.name, line=case.line)
        if smoke and not case.expect and all(call.optional for call in case.expected.calls()):
            result.skipped = "it needs no call, so only a model can fail it"
        else:
            result.runs = [await play(case) for _ in range(runs)]
        yield result

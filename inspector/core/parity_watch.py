"""Keeps the parity verdicts current. It compares real values; the log gets them redacted."""

import asyncio

from inspector.analysis.parity import check
from inspector.browser.document import Document
from inspector.browser.messages import Shown
from inspector.core.journal import Journal
from inspector.core.mirror import Mirror
from inspector.model.events import ParityChecked
from inspector.model.parity import ParityRow
from inspector.model.values import copy_value

# When the page changes by itself there is no moment at which it has settled, so its screen gets this long.
_CATCH_UP_SECONDS = 0.2


class ParityWatch:
    def __init__(self, journal: Journal, mirror: Mirror) -> None:
        self.rows: list[ParityRow] = []
        self._journal = journal
        self._mirror = mirror
        self._shown: dict[Document, list[Shown]] = {}
        self._suspected: list[ParityRow] = []
        self._timer: asyncio.TimerHandle | None = None

    def show(self, document: Document, shown: list[Shown]) -> None:
        if shown:
            self._shown[document] = shown
        else:
            self._shown.pop(document, None)

    def check(self, step: int) -> None:
        """For a step that has settled, the screen has had all the time it needs."""
        self._record(self._compare(), step)

    def check_soon(self, step: int) -> None:
        if self._timer is None and (self._shown or self.rows):
            self._timer = asyncio.get_running_loop().call_later(
                _CATCH_UP_SECONDS, self._check_unprompted, step
            )

    def stop(self) -> None:
        if self._timer is not None:
            self._timer.cancel()

    def _check_unprompted(self, step: int) -> None:
        self._timer = None
        if self._journal.likeliest() is not None:
            return
        rows = self._compare()
        # A screen that is only a frame behind a changing value shows something else the next time we look.
        stuck = [
            (row.binding, row.rendered) for row in self._suspected + self.rows if row.verdict == "mismatch"
        ]
        self._suspected = [
            row for row in rows if row.verdict == "mismatch" and (row.binding, row.rendered) not in stuck
        ]
        if self._suspected:
            self.check_soon(step)
        else:
            self._record(rows, max(step, self._journal.recorder.step_count) if not stuck else step)

    def _compare(self) -> list[ParityRow]:
        rows = []
        for document, bindings in self._shown.items():
            state = self._mirror.state
            state = state | state.get("frames", {}).get(document.name, {})
            rows += [check(shown.binding, shown.rendered, state) for shown in bindings]
        return rows

    def _record(self, rows: list[ParityRow], step: int) -> None:
        if rows != self.rows:
            self.rows = [row.model_copy(update={"value": copy_value(row.value)}) for row in rows]
            self._journal.write(ParityChecked(rows=self.rows), step)

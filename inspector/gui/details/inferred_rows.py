"""Keeps the inferred parity rows at the cursor, reading them off the window's thread."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from inspector.analysis.inferred_parity import ParityInference
from inspector.gui.window_context import WindowContext
from inspector.model.errors import InspectorError
from inspector.model.parity import InferredRow

# A page that never rests would else keep a thread busy.
_REST_FACTOR = 4
_LONGEST_REST_SECONDS = 1.0


class InferredRows:
    def __init__(self, context: WindowContext, on_change: Callable[[], None]) -> None:
        self._context, self._selection, self._on_change = context, context.selection, on_change
        self._inference = ParityInference()
        self._rows: list[InferredRow] = []
        self._epoch = -1
        self._asked: object = None
        self._reading = False

    def at_cursor(self) -> list[InferredRow]:
        """Returns the latest rows at once, and calls `on_change` when there may be newer ones."""
        selection = self._selection
        if self._epoch != selection.epoch:
            self._epoch, self._inference, self._rows = selection.epoch, ParityInference(), []
        wanted = selection.revision, selection.moment
        if wanted != self._asked and not self._reading and selection.recording and selection.moment:
            self._asked, self._reading = wanted, True
            self._context.start(self._read())
        return self._rows

    async def _read(self) -> None:
        began = time.monotonic()
        try:
            epoch, rows = self._epoch, await self._infer()
            if epoch == self._selection.epoch:
                self._rows = rows
            self._on_change()
            if self._selection.following:
                await asyncio.sleep(min(_REST_FACTOR * (time.monotonic() - began), _LONGEST_REST_SECONDS))
        finally:
            self._reading = False
        self._on_change()

    async def _infer(self) -> list[InferredRow]:
        selection, inference, number = self._selection, self._inference, self._selection.moment
        # A damaged file or a lost page is reported by the panels that show facts.
        with suppress(InspectorError):
            if selection.recording and selection.recording.path:
                rows = await self._context.read(lambda own: inference.rows_at(own, number), to_the_end=False)
                return await selection.live.with_bindings(rows) if selection.live else rows
        return []

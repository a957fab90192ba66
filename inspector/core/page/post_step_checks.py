"""What is still to be found out once a step has settled in its own document."""

import asyncio
from collections import Counter
from collections.abc import Awaitable
from contextlib import suppress

from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.screencast import Viewport
from inspector.browser.session import Session
from inspector.core.calls.interrupts import RESPONSIVE_SECONDS
from inspector.core.calls.live_call import LiveCall
from inspector.core.watch.observer import Observer
from inspector.core.watch.server_state import ServerState
from inspector.core.watch.step_attribution import OpenStep
from inspector.model.errors import SiteError
from inspector.model.settings import Settings
from inspector.model.urls import origin_of
from inspector.model.values import storable


class PostStepChecks:
    def __init__(self, settings: Settings, observer: Observer, server_state: ServerState) -> None:
        self.tasks = BackgroundTasks()
        self._settings = settings
        self._observer = observer
        self._server_state = server_state
        self._late_readings: Counter[int] = Counter()

    def after_call(self, session: Session, call: LiveCall) -> Awaitable[None] | None:
        """Returns None if there is nothing to wait for, as with most calls."""
        alone = len(session.documents) == 1 and not session.attaching.busy
        plain = call.ending is not None and call.ending.outcome == "completed"
        return None if alone and plain and not self._wanted else self._conclude_call(session, call)

    def after_step(self, session: Session, number: int) -> None:
        if self._wanted and self._observer.steps.recorder.step(number).kind != "call":
            self.tasks.start(self._conclude(session, number))

    def after_late_work(self, session: Session, step: OpenStep) -> None:
        """The step counts as unfinished until the server has been read, so no verdict comes before that."""
        # With one reading under way and one to come, a step that keeps writing needs no further one.
        if step.pending and self._late_readings[step.number] > 1:
            return
        self._late_readings.update([step.number])
        reading = self.tasks.start(self._conclude_late_work(session, step, is_last=not step.pending))
        reading.add_done_callback(lambda _: self._late_readings.subtract([step.number]))

    @property
    def _wanted(self) -> bool:
        return self._server_state.wanted or self._settings.pictures

    async def _conclude_call(self, session: Session, call: LiveCall) -> None:
        settle = self._settings.settle
        await session.attaching.finish(settle)
        others = [document for document in session.documents if document is not call.document]
        await asyncio.gather(*(each.tell("settle", None, timeout=settle + 1) for each in others))
        with suppress(TimeoutError):
            # A popup or a frame that it opened may still be loading.
            await asyncio.wait_for(call.step.quiet.wait(), settle)
        with suppress(SiteError, TimeoutError):
            await self._learn_what_an_agent_got(session, call)
        was_pending = bool(call.step.pending)
        await self._conclude(session, call.step.number)
        # The call is about to count as settled, and the reading may be older than the last of its work.
        if was_pending and not call.step.pending:
            await self._conclude(session, call.step.number)

    async def _conclude_late_work(self, session: Session, step: OpenStep, *, is_last: bool) -> None:
        if not self._observer.lost:
            await self._server_state.update_late(session, step)
        if is_last and not self._observer.lost:
            self._observer.steps.finish(step)
            self._observer.parity.check_soon(self._observer.steps.recorder.step_count)

    async def _learn_what_an_agent_got(self, session: Session, call: LiveCall) -> None:
        ending, left = call.ending, call.document
        if ending is None or ending.outcome not in ("failed", "navigated"):
            return
        if ending.outcome == "failed" and call.invocation is not None:
            await asyncio.wait_for(call.responded.wait(), RESPONSIVE_SECONDS)
        elif ending.outcome == "navigated" and call.response is None:
            for arrived in session.documents:
                if arrived.frame_id == left.frame_id and origin_of(arrived.url) == origin_of(left.url):
                    ending.result = storable(await arrived.ask("linkedData", timeout=RESPONSIVE_SECONDS))

    async def _conclude(self, session: Session, number: int) -> None:
        if self._observer.lost:
            return
        if self._server_state.wanted:
            await self._server_state.update(session, number)
            self._observer.parity.check(number)
        if self._settings.pictures:
            photograph = Viewport(session.tabs[-1], self.tasks).photograph()
            jpeg = await asyncio.wait_for(photograph, self._settings.timeout)
            self._observer.steps.recorder.add_picture(number, jpeg)

"""The page's alert(), confirm() and prompt(), each of which stops it until it is answered."""

import asyncio
from collections.abc import Awaitable, Callable

from inspector.browser.background_tasks import BackgroundTasks
from inspector.core.watch.step_attribution import OpenStep, StepAttribution
from inspector.model.events import DialogShown
from inspector.model.settings import Settings


class Dialogs:
    answer: Callable[[bool], Awaitable[None]]

    def __init__(self, settings: Settings, steps: StepAttribution, tasks: BackgroundTasks) -> None:
        # Set while one is left open for a person. Nothing can be asked of the page meanwhile.
        self.blocking = asyncio.Event()
        self._settings = settings
        self._steps = steps
        self._tasks = tasks
        self._open: tuple[DialogShown, int] | None = None

    def opened(self, type: str, message: str) -> OpenStep | None:
        """Returns the step that now waits for a person, if one does."""
        shown, step = DialogShown(type=type, message=message), self._steps.likeliest()
        self._open = shown, self._steps.record(shown, step)
        if self._settings.dialogs == "ask" and type != "beforeunload":
            self.blocking.set()
            return step
        self._tasks.start(
            self._answer(self._settings.dialogs == "accept" or type not in ("confirm", "prompt"))
        )
        return None

    def closed(self, *, accepted: bool) -> OpenStep | None:
        """Returns the step that no longer waits."""
        was_open, was_blocking = self._open, self.blocking.is_set()
        self.forget()
        if was_open is None:
            return None
        shown, number = was_open
        self._steps.write(shown.model_copy(update={"accepted": accepted}), number)
        return self._steps.open_steps.get(number) if was_blocking else None

    def forget(self) -> None:
        self._open = None
        self.blocking.clear()

    async def unless_blocked(self, work: Awaitable[object]) -> None:
        """Waits for the work, or leaves it running once a dialog holds it up."""

        async def run() -> None:
            # A gathering that is cancelled complains unless somebody awaits it.
            await work

        task, blocked = asyncio.ensure_future(run()), asyncio.ensure_future(self.blocking.wait())
        try:
            await asyncio.wait([task, blocked], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            task.cancel()
            raise
        finally:
            blocked.cancel()
        if task.done():
            task.result()
        else:
            self._tasks.start(asyncio.wait_for(task, None))

    async def _answer(self, accept: bool) -> None:
        await self.answer(accept)

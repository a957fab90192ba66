"""Makes one call, and acts as the person that it may wait for, as far as the policy allows."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from inspector.analysis.step_effects import call_at
from inspector.audit.behaviour.observation import Observation
from inspector.core.inspector import Inspector
from inspector.model.calls import Call
from inspector.model.controls import Control
from inspector.model.tools import Tool
from inspector.probe.moves import Played
from inspector.probe.site import Site

# A control that cannot be pressed this soon is covered, or is moving.
PRESS_SECONDS = 2
_APPROVAL_SECONDS = 4
# A call that has stood still this long beside new buttons is waiting for one of them.
_ASKING_SECONDS = 1.5


class Caller:
    def __init__(
        self, inspector: Inspector, site: Site, observe: Callable[[int], Observation | None]
    ) -> None:
        """`observe` gives what is known of a step by now."""
        self._inspector, self._site, self._observe = inspector, site, observe

    async def call(self, tool: Tool, played: Played) -> int:
        """Returns the call's step once it has ended. One that is left waiting is withdrawn."""
        inspector, policy = self._inspector, self._site.policy
        step = await inspector.start_call(tool, played.move.args, force=True)
        call = await self._wait_unless_asked(step)
        if call.outcome == "waiting" and tool.kind == "declarative" and await self._may_submit(tool):
            played.submitted = True
            call = await inspector.submit(step, timeout=_APPROVAL_SECONDS)
        elif call.outcome == "waiting" and tool.kind != "declarative" and policy.approves:
            call = await self._approve(played, step) or call
        if call.outcome in ("waiting", "running"):
            with suppress(TimeoutError):
                await asyncio.wait_for(inspector.cancel(step), inspector.settings.timeout)
        return step

    async def cancel_midway(self, tool: Tool, played: Played, seconds: float) -> None:
        """`seconds` is how long the call takes."""
        step = await self._inspector.start_call(tool, played.move.args, force=True)
        await asyncio.sleep(seconds / 3)
        await self._inspector.cancel(step)
        await asyncio.sleep(seconds + 0.2)

    async def _may_submit(self, tool: Tool) -> bool:
        forms = {(form.frame_name, form.tool): form for form in await self._inspector.forms()}
        return self._site.policy.may_submit(forms.get((tool.frame_name, tool.name)))

    async def _wait_unless_asked(self, step: int) -> Call:
        """A page's own confirmation tells nobody that the call waits. It shows only by its buttons."""
        ending = asyncio.ensure_future(self._inspector.wait(step))
        try:
            while not (await asyncio.wait([ending], timeout=_ASKING_SECONDS))[0]:
                if await self._asks_with(step):
                    return call_at(self._inspector.recording, step).model_copy(update={"outcome": "waiting"})
            return ending.result()
        finally:
            ending.cancel()

    async def _asks_with(self, step: int) -> list[Control]:
        """Returns the buttons that a call has put up, if it is doing nothing else."""
        seen = self._observe(step)
        if seen is None or seen.ended or not all(each.status or each.error for each in seen.requests):
            return []
        shown = {str(each.value) for each in seen.effect.gained if each.kind == "screen"}
        controls = await self._inspector.controls() if shown else []
        return [each for each in controls if not each.link and (each.in_dialog or each.name in shown)]

    async def _approve(self, played: Played, step: int) -> Call | None:
        """The button that goes ahead usually comes last. If that declines, the next call takes another."""
        site = self._site
        controls = [each for each in await self._asks_with(step) if site.policy.may_press(each, site.home)]
        tried = site.declining.setdefault(played.move.tool, set())
        if (
            control := next((each for each in reversed(controls) if each.selector not in tried), None)
        ) is None:
            return None
        await self._inspector.perform("click", control.selector, timeout=PRESS_SECONDS)
        call = await self._inspector.wait(step, through_waiting=True, timeout=_APPROVAL_SECONDS)
        played.approval = control.selector
        if call.ok:
            tried.update(each.selector for each in controls if each is not control)
        elif len(tried) < len(controls) - 1:
            tried.add(control.selector)
        return call

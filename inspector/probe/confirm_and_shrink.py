"""What a probe does when a call has broken a rule: it makes sure, or looks for a smaller input."""

import asyncio

from inspector.audit.auditor import Auditor
from inspector.audit.behaviour.calls import AFTERMATH_SECONDS
from inspector.audit.behaviour.evidence import lasting_writes
from inspector.audit.rules import Severity
from inspector.model.calls import Call
from inspector.model.tools import Tool
from inspector.probe.inputs import Arguments
from inspector.probe.page import Place, ProbedPage, key_of

_SHRINKING_TRIES = {"tool-crashes": 12, "tool-throws": 4, "schema-not-enforced": 3, "tool-hangs": 2}
# The page is left alone for a while after these. An effect may come late, or the value may be a clock.
_NEED_A_QUIET_PAGE = ("false-success", "stale-ui", "false-read-only", "changed-despite-error")


class FollowUp:
    def __init__(self, page: ProbedPage, auditor: Auditor) -> None:
        self._page = page
        self._auditor = auditor
        self._done: set[tuple[str, str, Severity]] = set()
        self._waited_for: set[tuple[str, str, tuple[bool, ...]]] = set()

    def rules_broken_by(self, call: Call) -> dict[str, Severity]:
        self._auditor.catch_up()
        findings = self._auditor.behaviour.all_findings()
        return {each.rule: each.severity for each in findings if each.step == call.step}

    async def after(self, place: Place, tool: Tool, args: Arguments, call: Call) -> None:
        inspector = self._page.inspector
        if call.pending:
            await self._wait_for_verdict(tool, call)
        for rule, severity in self.rules_broken_by(call).items():
            if (mark := (key_of(tool), rule, severity)) in self._done:
                continue
            self._done.add(mark)
            if rule in _NEED_A_QUIET_PAGE and not inspector.recording.latest.disconnected:
                await asyncio.sleep(AFTERMATH_SECONDS)
                await inspector.refresh()
                if rule not in self.rules_broken_by(call):
                    self._done.remove(mark)
            elif rule in _SHRINKING_TRIES:
                await self._shrink(place, tool, args, rule)

    async def _wait_for_verdict(self, tool: Tool, call: Call) -> None:
        """Waits once for each tool and each kind of doubt, since a toast follows every call."""
        inspector = self._page.inspector
        doubts = (
            tool.read_only,
            call.ok and not (call.changes or call.requests),
            any(request.failed for request in call.requests),
            bool(lasting_writes(call.changes, call)),
            bool(inspector.recording.latest.mismatched_selectors()),
        )
        if any(doubts) and (mark := (key_of(tool), call.outcome, doubts)) not in self._waited_for:
            self._waited_for.add(mark)
            await inspector.wait_until_finished(call.step)

    async def _shrink(self, place: Place, tool: Tool, args: Arguments, rule: str) -> None:
        """The report shows the smallest input that broke a rule, so it is enough to make the calls."""
        page, inputs = self._page, self._page.inputs_for(tool)
        candidates, tried = inputs.smaller(args), [args]
        while (
            candidates and len(tried) <= _SHRINKING_TRIES[rule] and await page.return_to(place, exactly=True)
        ):
            tried.append(smaller := candidates.pop(0))
            call = await page.call(key_of(tool), smaller, valid=inputs.is_valid(smaller))
            if call is not None and rule in self.rules_broken_by(call):
                candidates = [each for each in inputs.smaller(smaller) if each not in tried]

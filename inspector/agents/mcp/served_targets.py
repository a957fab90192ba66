"""The targets that are being served, and the calls that a client makes on them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from pathlib import Path

import anyio

from inspector.agents.mcp.client_activity import ClientActivity
from inspector.agents.tool_format import ANSWER_LIMIT, answer, name_tools
from inspector.browser.launcher import Browser
from inspector.core.inspector import Inspector
from inspector.model.errors import InputError, did_you_mean
from inspector.model.tools import Tool
from inspector.model.values import Json

# Asks a person about a tool's name and its redacted arguments.
Approver = Callable[[str, Json], Awaitable[bool]]

_WAITING = (
    "It is waiting for a person, and no tool can answer for them. Tell your user. "
    "Then give this step to inspector_wait, or to inspector_cancel."
)


class ServedTargets:
    def __init__(
        self,
        inspectors: Sequence[Inspector],
        approver: Approver | None = None,
        browser: Browser | None = None,
    ) -> None:
        """`browser` is for the copies that checks open, if they are not to start their own."""
        self.browser = browser
        self.activity = ClientActivity()
        self.targets: dict[str, Inspector] = {}
        # An app is asked for by its name, so it has the first claim on it.
        for inspector in sorted(inspectors, key=lambda each: each.manifest is None):
            label = _label_of(inspector)
            self.targets[f"{label} {len(self.targets) + 1}" if label in self.targets else label] = inspector
        self._approver = approver
        self._names: dict[tuple[Inspector, int], str] = {}
        self._own_calls: set[tuple[Inspector, int]] = set()

    @property
    def apps(self) -> dict[str, Inspector]:
        return {name: each for name, each in self.targets.items() if each.manifest}

    def target(self, label: str | None) -> Inspector:
        return self.targets[_choose(label, list(self.targets), "target")]

    def app(self, name: str | None) -> Inspector:
        return self.apps[_choose(name, list(self.apps), "app")]

    def offered(self, reserved: Iterable[str]) -> dict[str, tuple[str, Tool]]:
        """Returns each tool and its target by name. A name once given never passes to another tool."""
        offered: dict[str, tuple[str, Tool]] = {}
        for label, inspector in self.targets.items():
            tools = inspector.tools
            if new := [tool for tool in tools if (inspector, tool.id) not in self._names]:
                named = name_tools(new, [*reserved, *self._names.values()])
                self._names.update(((inspector, tool.id), name) for name, tool in named.items())
            offered |= {self._names[inspector, tool.id]: (label, tool) for tool in tools}
        return offered

    def has_offered(self, name: str) -> bool:
        return name in self._names.values()

    def why_missing(self, name: str) -> str:
        """A tool may be served under another name than the one that its page gave it."""
        for (inspector, tool_id), served in self._names.items():
            if served == name:
                return inspector.why_missing(tool_id)
        return ""

    async def require_approval(self, inspector: Inspector, name: str, args: Json) -> None:
        if self._approver and not await self._approver(name, inspector.recording.redactor.redact_value(args)):
            raise InputError(f"The person declined {name}, so it did not run.")

    async def call(self, inspector: Inspector, tool: Tool, args: Json, limit: int = ANSWER_LIMIT) -> Json:
        if self._approver and not tool.read_only:
            # A person is not asked about a call that would then be refused.
            await inspector.check_arguments(tool, args)
            await self.require_approval(inspector, tool.name, args)
        step = await inspector.start_call(tool, args)
        self._own_calls.add((inspector, step))
        try:
            return _told(answer(await inspector.wait(step), limit - len(_WAITING) - 12))
        except asyncio.CancelledError:
            with anyio.CancelScope(shield=True):
                await inspector.cancel(step)
            raise

    async def wait(self, inspector: Inspector, step: int) -> Json:
        self._require_own(inspector, step)
        return _told(
            answer(await inspector.wait(step, through_waiting=True), ANSWER_LIMIT - 2 * len(_WAITING))
        )

    async def cancel(self, inspector: Inspector, step: int) -> Json:
        self._require_own(inspector, step)
        return answer(await inspector.cancel(step))

    def _require_own(self, inspector: Inspector, step: int) -> None:
        if (inspector, step) not in self._own_calls:
            raise InputError(f"Step {step} is not a call that was made over MCP.")


def _told(answered: dict[str, Json]) -> Json:
    if answered["outcome"] == "waiting":
        return answered | {"next": _WAITING}
    return answered


def _label_of(inspector: Inspector) -> str:
    if inspector.manifest:
        return inspector.manifest.name
    target = inspector.target.partition("?")[0].partition("#")[0]
    label = Path(target).name if Path(target).is_absolute() else target
    return str(inspector.recording.redactor.redact_value(label))


def _choose(wanted: str | None, known: list[str], noun: str) -> str:
    if wanted is None and len(known) == 1:
        return known[0]
    if wanted is None or wanted not in known:
        problem = f"Say which {noun}." if wanted is None else f"There is no {noun} {wanted!r}."
        raise InputError(f"{problem}{did_you_mean(wanted or '', known)} The {noun}s are: {', '.join(known)}.")
    return wanted

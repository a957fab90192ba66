"""Tools that look at the live target, and follow calls on it."""

from dataclasses import asdict

from pydantic import Field

from inspector.agents.mcp.builtin_tool import BuiltIn, OnTarget, fitting, listed
from inspector.agents.mcp.served_targets import ServedTargets
from inspector.agents.tool_format import ANSWER_LIMIT, as_entry, as_text, besides_changes, bounded, doubts_of
from inspector.analysis.screen_map import app_map
from inspector.core.inspector import Inspector
from inspector.manifest.format import Manifest
from inspector.model.errors import InputError, did_you_mean
from inspector.model.paths import select
from inspector.model.steps import Step, StepFilter
from inspector.model.values import MISSING, Json

_ROOM = ANSWER_LIMIT - 4000


def _value_within(value: Json, limit: int) -> dict[str, Json]:
    if len(as_text(value)) <= limit:
        return {"value": value}
    advice = {"too_large": "Ask inspector_read_state for a path inside it, or a slice such as items[0:20]."}
    if isinstance(value, dict):
        sizes = [{"key": key, "characters": len(as_text(member))} for key, member in value.items()]
        return advice | listed("keys", sizes, limit)
    return advice | (
        listed("first_items", value, limit) if isinstance(value, list) else {"start": bounded(value, limit)}
    )


class ReadState(OnTarget):
    """Read the state: the app's stores, storage, the URL and what the screen shows (`ui`), with secrets
    redacted. Also gives the diagnostics, which say why a page has no tools."""

    name = "inspector_read_state"
    path: str = Field("", max_length=1000)
    """A JSONPath such as app.cart.items[*].id. By default, everything."""
    step: int | None = Field(None, ge=1)
    """The state as that step left it. By default, now."""

    async def run(self, served: ServedTargets) -> dict[str, Json]:
        inspector = served.target(self.target)
        recording = inspector.recording
        if self.step is None:
            await inspector.refresh()
        elif self.step > recording.step_count:
            raise InputError(f"There are only {recording.step_count} steps.")
        state = (recording.latest if self.step is None else recording.snapshot(self.step)).state
        value = select(state, self.path) if self.path.strip() else state
        if value is MISSING:
            raise InputError(
                f"There is nothing at {self.path}. The roots are: {', '.join(state) or 'none yet'}."
            )
        diagnostics = [each.model_dump(exclude_defaults=True) for each in inspector.diagnostics]
        told = {"step": self.step or recording.step_count, **_value_within(value, _ROOM)}
        return told | (listed("diagnostics", diagnostics, 3000) if diagnostics else {})


class ListTransitions(OnTarget):
    """Page through what has happened, oldest first: each call, each thing that a person did and each change
    that the page made by itself, with what it changed and what went wrong in the page."""

    name = "inspector_list_transitions"
    after: int = Field(0, ge=0, le=2**31)
    """The last step that you have seen, or `next_after` of the page before."""
    limit: int = Field(20, ge=1, le=200)

    async def run(self, served: ServedTargets) -> dict[str, Json]:
        inspector = served.target(self.target)
        await inspector.refresh()
        numbers = inspector.recording.find_steps(StepFilter(hide_noise=True), self.after + 1)
        steps = fitting(
            _told(inspector, inspector.recording.step(number)) for number in numbers[: self.limit]
        )
        more = {"next_after": steps[-1]["step"]} if len(steps) < len(numbers) else {}
        return {"transitions": steps, **more}


def _told(inspector: Inspector, step: Step) -> Json:
    report = inspector.report(step.number)
    changes = [
        {key: bounded(each, 300) for key, each in change.as_json().items()} for change in report.changes
    ]
    told = {"step": step.number, "actor": step.actor, "label": step.label, "status": step.status}
    tools = {"tools_added": report.tools_added, "tools_removed": report.tools_removed}
    for key, items in {**besides_changes(report), **tools}.items():
        told |= listed(key, list(map(as_entry, items)), 1000) if items else {}
    told |= doubts_of(report) | ({"parity_broke": True} if step.mismatch else {})
    return told | listed("changes", changes, 3000)


class GetMap(OnTarget):
    """Get the screens, the ways between them and the workflows, as declared and as seen so far."""

    name = "inspector_get_map"

    async def run(self, served: ServedTargets) -> dict[str, Json]:
        found = app_map(served.target(self.target).recording)
        screens = [
            {"id": each.id, "title": each.title, "visits": each.visits, "tools": each.tools}
            for each in found.screens.values()
        ]
        return {
            "current": found.path[-1].screen if found.path else None,
            **listed("screens", screens, 6000),
            **listed("edges", [asdict(edge) for edge in found.edges.values()], 6000),
            **listed("workflows", [each.model_dump() for each in found.workflows], 3000),
        }


class CheckParity(OnTarget):
    """Compare what the screen shows with the state, for each bound element. Mismatches come first."""

    name = "inspector_check_parity"

    async def run(self, served: ServedTargets) -> dict[str, Json]:
        rows = sorted(await served.target(self.target).parity(), key=lambda row: row.verdict != "mismatch")
        verdicts = {row.verdict for row in rows}
        verdict = next((each for each in ("mismatch", "match") if each in verdicts), "unknown")
        shown = [
            row.model_dump(mode="json", exclude_defaults=True) for row in rows if row.verdict != "absent"
        ]
        advice = (
            {} if shown else {"why": 'Nothing on screen is bound. Add data-state="app.path" to an element.'}
        )
        return {"verdict": verdict, **advice, **listed("rows", shown)}


class Wait(OnTarget):
    """Wait for the outcome of your call that is waiting for a person. It may still be waiting afterwards."""

    name = "inspector_wait"
    step: int

    async def run(self, served: ServedTargets) -> Json:
        return await served.wait(served.target(self.target), self.step)


class Cancel(OnTarget):
    """Withdraw your call that is waiting for a person."""

    name = "inspector_cancel"
    read_only = False
    step: int

    async def run(self, served: ServedTargets) -> Json:
        return await served.cancel(served.target(self.target), self.step)


class Reconnect(OnTarget):
    """Go on after an error told you to. The page may be loaded anew, so read its state again afterwards."""

    name = "inspector_reconnect"
    read_only = False

    async def run(self, served: ServedTargets) -> dict[str, Json]:
        inspector = served.target(self.target)
        mended = inspector.fault
        await inspector.reconnect()
        await inspector.list_tools(inspector.settings.timeout / 4)
        return {"mended": mended}


class _OnApp(BuiltIn):
    app: str | None = None

    def manifest_on(self, served: ServedTargets) -> Manifest:
        manifest = served.app(self.app).manifest
        assert manifest is not None
        return manifest


def _state_of(app: Inspector, limit: int) -> dict[str, Json]:
    told = _value_within(app.state.get("app"), limit)
    return {"state": told["value"]} if "value" in told else {"state_omitted": told}


class GetManifest(_OnApp):
    """Read what an app is, its rules, its actions and the shape of its state. Start here."""

    name = "get_manifest"

    async def run(self, served: ServedTargets) -> dict[str, Json]:
        manifest = self.manifest_on(served).as_json()
        if len(as_text(manifest)) > ANSWER_LIMIT:
            manifest |= listed("actions", list(manifest["actions"]), 4000)
            manifest["note"] = "It is too large to give whole. Each action is also a tool, with its details."
        return manifest


class GetState(_OnApp):
    """Read an app's current state, which its manifest describes."""

    name = "get_state"

    async def run(self, served: ServedTargets) -> dict[str, Json]:
        app = served.app(self.app)
        await app.require_app()
        return _state_of(app, _ROOM)


class InvokeAction(_OnApp):
    """Run one of the actions in an app's manifest. Gives its result, what it changed and the new state."""

    name = "invoke_action"
    read_only = False
    action: str
    params: dict[str, Json] = Field(default_factory=dict)

    async def run(self, served: ServedTargets) -> Json:
        app = served.app(self.app)
        tools = {tool.name: tool for tool in app.tools}
        if self.action not in tools:
            advice = did_you_mean(self.action, tools) or " get_manifest lists them."
            raise InputError(f"{self.manifest_on(served).name} has no action {self.action!r}.{advice}")
        told = await served.call(app, tools[self.action], self.params, ANSWER_LIMIT // 2)
        return told | _state_of(app, ANSWER_LIMIT - len(as_text(told)) - 300)

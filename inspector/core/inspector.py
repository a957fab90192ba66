"""Opens a target, calls its tools and acts as a person, recording all of it."""

import asyncio
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import urljoin

from pydantic import ValidationError

from inspector.analysis.effects import call_at
from inspector.analysis.parity import suggest_bindings
from inspector.browser import person
from inspector.browser.launcher import Browser
from inspector.browser.messages import with_secrets
from inspector.core.confinement import is_confined
from inspector.core.connection import Connection
from inspector.core.diagnostics import explain
from inspector.core.live_call import Ending, LiveCall
from inspector.core.live_view import LiveView
from inspector.core.registry import LiveTool, UnknownTool
from inspector.core.targets import anchored, is_manifest
from inspector.model.calls import Call
from inspector.model.diagnostics import Diagnostic
from inspector.model.errors import InputError, SiteError
from inspector.model.events import GestureKind
from inspector.model.forms import Form
from inspector.model.parity import ParityRow, PickedElement
from inspector.model.paths import PathPatterns, select
from inspector.model.schemas import SchemaCheck
from inspector.model.settings import BoundPath, Settings, settings_with
from inspector.model.tools import Tool
from inspector.model.values import Json, copy_value, storable
from inspector.recording.recorder import Recorder

# Sites register their tools late, and one after another.
_TOOLS_STAND_SECONDS = 0.25

T = TypeVar("T")


class Inspector:
    """One page, or one manifest app, under inspection. Use it with `async with`.

    All that it returns is redacted, except by `read` and `real_result`.
    """

    def __new__(cls, target: str | Path, *_: Any, **__: Any) -> "Inspector":
        if cls is Inspector and is_manifest(str(target)):
            from inspector.core.app_inspector import AppInspector

            return super().__new__(AppInspector)
        return super().__new__(cls)

    def __init__(
        self,
        target: str | Path,
        settings: Settings | None = None,
        *,
        record: str | Path | None = None,
        shared_browser: Browser | None = None,
        **overrides: Any,
    ) -> None:
        """`overrides` are fields of `Settings`. Without `record`, the recording is kept in memory."""
        self.settings = settings_with(settings or Settings(), overrides)
        self.target = anchored(str(target), Path.cwd())
        self._muted = PathPatterns.of(self.settings.mute)
        self._connection = self._connect(Path(record) if record else None, shared_browser)
        self._observer = self._connection.observer
        self._closed = False

    async def __aenter__(self) -> Self:
        try:
            await self.open()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def open(self, *, legacy_alias: bool = True) -> None:
        """Loads the target and waits for it to settle. Called again, it starts from a clean page.

        Without `legacy_alias`, the adapter does not supply `navigator.modelContext`.
        """
        await self._connection.open(legacy_alias=legacy_alias)
        if is_confined():
            await self.stay_on_origin()

    async def reconnect(self) -> None:
        """Does the least that mends a `fault`, or raises it. The same recording goes on."""
        await self._connection.reconnect()
        if is_confined():
            await self.stay_on_origin()

    async def close(self) -> None:
        if not self._closed:
            self._closed = True
            await self._connection.close()

    @property
    def recording(self) -> Recorder:
        return self._connection.recorder

    @property
    def fault(self) -> str | None:
        """What keeps it from going on, if anything: a lost page, a stopped server or a full disk."""
        return self._connection.fault

    @property
    def view(self) -> LiveView:
        return self._connection.view

    @property
    def url(self) -> str:
        """Where the target is served."""
        return self._connection.url

    @property
    def state(self) -> dict[str, Json]:
        state: dict[str, Json] = copy_value(self.recording.latest.state)
        return state

    @property
    def tools(self) -> list[Tool]:
        """The tools on offer at this moment."""
        return list(self.recording.latest.tools.values())

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Never empty for a page that has no tools."""
        return explain(self.recording.latest)

    def read(self, path: str) -> Json:
        """The real value at a path, secrets included; MISSING if there is none, a list for a wildcard."""
        state = self.recording.latest.state if is_confined() else self._observer.mirror.state
        return copy_value(select(state, path))

    async def list_tools(self, timeout: float | None = None) -> list[Tool]:
        """Waits, up to the timeout, for there to be tools and for their list to stand still."""
        registry = self._observer.registry
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout or self.settings.timeout):
                while True:
                    self._connection.require_site()
                    has_tools = any(True for _ in registry)
                    await registry.wait_for_change(_TOOLS_STAND_SECONDS if has_tools else None)
        self._observer.journal.commit()
        return self.tools

    async def refresh(self) -> None:
        """Reads the page again in full, so that a verdict does not rest on what an observer can miss."""
        await self._connection.flush("refresh")
        if self._connection.server_state.wanted:
            await self._connection.server_state.update(self._connection.session, None)
        self._observer.journal.commit()

    async def call(
        self,
        tool: str | Tool,
        args: Json = None,
        *,
        frame: str | None = None,
        force: bool = False,
        submit: bool = False,
        timeout: float | None = None,
    ) -> Call:
        """Returns once the call has ended and the page has settled, or once it waits for a person.

        `force` sends arguments that break the schema. `submit` presses a waiting form's submit button.
        """
        step = await self.start_call(tool, args, frame=frame, force=force, timeout=timeout)
        call = await self.wait(step)
        return await self.submit(step) if submit and call.outcome == "waiting" else call

    async def start_call(
        self,
        tool: str | Tool,
        args: Json = None,
        *,
        frame: str | None = None,
        force: bool = False,
        timeout: float | None = None,
    ) -> int:
        """Starts a call and returns its step, for `wait`, `submit` and `cancel`."""
        timeout = timeout or self.settings.timeout
        args = {} if args is None else args
        if not isinstance(args, dict):
            raise InputError("A tool's arguments must be a JSON object.")
        return await self._start(tool if isinstance(tool, str) else tool.id, args, frame, force, timeout)

    async def wait(self, step: int, *, through_waiting: bool = False) -> Call:
        """With `through_waiting`, a wait for a person is waited out too, for as long as the timeout."""
        call = self._live_call(step)
        if through_waiting:
            with suppress(TimeoutError):
                await asyncio.wait_for(call.step.closed.wait(), self.settings.timeout)
        await call.pause()
        self._observer.journal.commit()
        told = call_at(self.recording, step, self._muted)
        await self._connection.blame_set_up(told)
        return told

    async def cancel(self, step: int) -> Call:
        await self._observer.calls.cancel(self._live_call(step))
        return await self.wait(step)

    async def submit(self, step: int) -> Call:
        """Presses the submit button of the form that a call has filled in. A confirmation stays waiting."""
        call = self._live_call(step)
        if not (call.waiting and call.is_form):
            return await self.wait(step)
        self._require_unconfined()
        await self._as_person(person.submit(call.document, call.name, self.settings.timeout))
        return await self.wait(step, through_waiting=True)

    def real_arguments(self, step: int) -> Json:
        """A recent call's arguments as they were sent, secrets included."""
        return self._live_call(step).args

    def real_result(self, step: int) -> Json:
        """What a recent call returned, secrets included."""
        ending = self._ending(step)
        return None if ending is None else self._unless_confined(ending.result)

    def real_error(self, step: int) -> str | None:
        """A recent call's error, secrets included."""
        ending = self._ending(step)
        return None if ending is None else self._unless_confined(ending.error)

    async def request(
        self, method: str, url: str, *, headers: dict[str, str] | None = None, body: str | None = None
    ) -> tuple[int, str]:
        """An HTTP request from outside the page, with its cookies. Returns the status and the body."""
        status, content = await self._connection.session.request(method, url, headers, body)
        return status, content.decode(errors="replace")

    async def click(self, selector: str, *, frame: str | None = None) -> list[int]:
        """A person's steps take Playwright selectors, and return the steps that they were recorded as."""
        return await self._act("click", selector, None, frame)

    async def fill(self, selector: str, text: str, *, frame: str | None = None) -> list[int]:
        return await self._act("fill", selector, text, frame)

    async def select(self, selector: str, options: str | list[str], *, frame: str | None = None) -> list[int]:
        return await self._act("select", selector, options, frame)

    async def check(self, selector: str, checked: bool = True, *, frame: str | None = None) -> list[int]:
        return await self._act("check", selector, checked, frame)

    async def press(self, key: str, selector: str = "", *, frame: str | None = None) -> list[int]:
        return await self._act("press", selector, key, frame)

    async def goto(self, url: str) -> list[int]:
        """The URL may be relative to the page's."""
        first = self.recording.step_count + 1
        await self._connection.navigate(urljoin(self._observer.main.url if self._observer.main else "", url))
        return self._gestures_since(first)

    async def reload(self) -> list[int]:
        first = self.recording.step_count + 1
        await self._connection.navigate(None)
        return self._gestures_since(first)

    async def answer_dialog(self, *, accept: bool, text: str | None = None) -> None:
        await self._connection.session.answer_dialog(accept=accept, text=text)

    async def stay_on_origin(self) -> None:
        """Until the next `open`, neither the page nor a popup of it navigates to another origin."""
        await self._connection.session.stay_on_origin(self.url)

    async def forms(self) -> list[Form]:
        """The forms that have a tool name, in every frame."""
        forms = []
        for document in self._connection.session.documents:
            with suppress(SiteError, TimeoutError, ValidationError):
                listed = storable(await document.ask("forms", timeout=self.settings.timeout))
                forms += [Form.model_validate(form | {"frame_name": document.name}) for form in listed]
        return [self.recording.redactor.scrub(form) for form in forms]

    async def save_login(self, path: str | Path) -> None:
        """Saves cookies and storage for the `storage_state` setting. The file is a credential."""
        await self._connection.session.save_login(Path(path))

    async def parity(self) -> list[ParityRow]:
        """Compares the live screen with the state."""
        await self.refresh()
        self._observer.parity.check(self.recording.step_count)
        self._observer.journal.commit()
        return list(self.recording.latest.parity)

    async def bind(self, selector: str, path: str | None, format: Any = None) -> None:
        """Says that an element should show the value at `path`. With no path, takes that back."""
        bindings = {key: bound for key, bound in self.settings.parity.items() if key != selector}
        if path is not None:
            bindings[selector] = BoundPath(path=path, format=format) if format else path
        self._change_settings(parity=bindings)
        if self._observer.main is not None:
            await self._connection.send_bindings(self._observer.main)
        await self.parity()

    async def pick(self, x: float, y: float) -> PickedElement | None:
        """The element at a point of the page, with the state paths whose values match what it shows."""
        main = self._observer.main
        picked = main and with_secrets(await main.ask("pick", x, y, timeout=self.settings.timeout))
        if not isinstance(picked, dict):
            return None
        selector, rendered = str(picked.get("selector")), picked.get("rendered")
        suggestions = suggest_bindings(selector, rendered, self._observer.mirror.state)
        rendered = self.recording.redactor.redact_value(rendered)
        return self.recording.redactor.scrub(
            PickedElement(selector=selector, rendered=rendered, suggestions=suggestions)
        )

    async def highlight(self, selectors: Iterable[str]) -> None:
        """Outlines these elements in the page, and no others."""
        wanted = list(selectors)
        for document in self._connection.session.documents:
            await document.tell("highlight", wanted, timeout=self.settings.timeout)

    def mute(self, paths: Iterable[str]) -> None:
        """Replaces the list of paths whose changes are recorded but not reported."""
        self._change_settings(mute=list(paths))
        self._muted = PathPatterns.of(self.settings.mute)

    def redact(self, *paths: str) -> None:
        """Makes more paths secret, in what is already recorded too."""
        self._change_settings(redact=list(dict.fromkeys([*self.settings.redact, *paths])))
        self.recording.add_secret_paths(paths)
        self._observer.journal.commit()

    def _connect(self, record: Path | None, browser: Browser | None) -> Connection:
        return Connection(self.target, self.settings, record, browser)

    async def _start(
        self, wanted: str | int, args: Json, frame: str | None, force: bool, timeout: float
    ) -> int:
        live = await self._find_tool(wanted, frame, timeout)
        if not force:
            if live.tool.kind == "declarative" and live.check.violations(args):
                await self._observer.calls.learn_secret_arguments(live.document, live.tool.name, args)
            self._check_arguments(live.tool, live.check, args)
        return self._observer.calls.start(live, args, timeout).step.number

    def _check_arguments(self, tool: Tool, check: SchemaCheck, args: Json) -> None:
        if violations := check.violations(args):
            self.recording.redactor.redact_value(args)
            problems = self.recording.redactor.scrub("; ".join(map(str, violations[:5])))
            raise InputError(
                f"The arguments break the schema of {tool.name}: {problems}. --force sends them."
            )

    def _ending(self, step: int) -> Ending | None:
        return self._live_call(step).ending

    def _unless_confined(self, real: T) -> T:
        return self.recording.redactor.redact_value(real) if is_confined() else real

    def _change_settings(self, **changes: Any) -> None:
        checked = settings_with(self.settings, changes)
        for name in changes:
            setattr(self.settings, name, getattr(checked, name))
        self._connection.record_settings()
        self._observer.journal.commit()

    async def _find_tool(self, wanted: str | int, frame: str | None, timeout: float) -> LiveTool:
        registry = self._observer.registry
        deadline = asyncio.get_running_loop().time() + timeout
        while True:
            self._connection.require_site()
            try:
                return registry.find(wanted, frame)
            except UnknownTool as unknown:
                try:
                    await registry.wait_for_change(deadline - asyncio.get_running_loop().time())
                except TimeoutError:
                    raise unknown from None

    def _live_call(self, step: int) -> LiveCall:
        call = self._observer.calls.by_number(step)
        if call is None:
            raise InputError(f"Step {step} is not a call that is running or was made here lately.")
        return call

    async def _act(self, gesture: GestureKind, selector: str, value: Json, frame: str | None) -> list[int]:
        self._connection.require_site()
        session, timeout = self._connection.session, self.settings.timeout
        self._require_unconfined()
        return await self._as_person(
            person.perform(session, gesture, selector, value, frame=frame, timeout=timeout)
        )

    def _require_unconfined(self) -> None:
        if is_confined() and any(call.waiting for call in self._observer.calls.open):
            raise InputError(
                "A call is waiting for a person, and steps that an agent wrote cannot answer it."
            )

    async def _as_person(self, action: Awaitable[None]) -> list[int]:
        first, timeout = self.recording.step_count + 1, self.settings.timeout
        try:
            await self._observer.dialogs.unless_blocked(action)
        except SiteError:
            # A page that is gone is the better explanation.
            self._connection.require_site()
            raise
        await self._connection.flush()
        await self._connection.wait_until_quiet(timeout)
        return self._gestures_since(first)

    def _gestures_since(self, first: int) -> list[int]:
        return [step.number for step in self.recording.steps(first) if step.actor == "human"]

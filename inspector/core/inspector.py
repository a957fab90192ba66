"""Opens a target, calls its tools and acts as a person, recording all of it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from inspector.analysis.step_effects import call_at, report_at
from inspector.browser import network
from inspector.browser.launcher import Browser
from inspector.core.agent_restrictions import is_confined
from inspector.core.calls.live_call import Ending
from inspector.core.connection import Connection, Preparation
from inspector.core.diagnostics.missing_tools import explain, why_missing
from inspector.core.page import element_queries, gestures
from inspector.core.page.connection import PageConnection
from inspector.core.page.live_screenshots import LiveView
from inspector.core.wait_until import comes_true, to_its_end
from inspector.model.calls import Call, StepReport
from inspector.model.controls import Control
from inspector.model.diagnostics import Diagnostic
from inspector.model.errors import InputError, SetupError
from inspector.model.events import GestureKind
from inspector.model.forms import Form
from inspector.model.network import NetworkRule
from inspector.model.parity import InferredRow, ParityRow, PickedElement
from inspector.model.paths import PathPatterns, select
from inspector.model.settings import BoundPath, Settings, settings_with
from inspector.model.tools import Tool
from inspector.model.values import Json, copy_value
from inspector.recording.recorder import Recorder
from inspector.targets.resolve import anchored, is_manifest

if TYPE_CHECKING:
    from inspector.manifest.format import Manifest

T = TypeVar("T")


class Inspector:
    """Inspects one page or one manifest app. Use it with `async with`.

    All that it returns is redacted, except by `read` and `real_result`.
    """

    def __init__(
        self,
        target: str | Path,
        settings: Settings | None = None,
        *,
        record: str | Path | None = None,
        shared_browser: Browser | None = None,
        patient: bool = True,
        network: Sequence[NetworkRule] = (),
        **overrides: Any,
    ) -> None:
        """`overrides` are fields of `Settings`. Without `record`, the recording is kept in memory.

        Unless `patient`, a step waits only for requests and for timers of less than a second.
        The rules in `network` hold from the first load.
        """
        self.settings = settings_with(settings or Settings(), overrides)
        if is_confined():
            self.settings = settings_with(self.settings, {"dialogs": "dismiss"})
        self.target = anchored(str(target), Path.cwd())
        self._muted = PathPatterns.of(self.settings.mute)
        self._connection = _connect(
            self.target, self.settings, Path(record) if record else None, shared_browser, patient
        )
        self._steps = self._connection.steps
        self._closed = False
        if network:
            self._page.network.change(network, adds=False)

    async def __aenter__(self) -> Self:
        try:
            await self.open()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def open(self, *, legacy_alias: bool = True, before_load: Preparation | None = None) -> None:
        """Loads the target and waits for it to settle. Called again, it starts from a clean page.

        Without `legacy_alias`, the adapter does not supply `navigator.modelContext`. `before_load` is
        awaited once the page's context is there, and may send a `request`.
        """
        self._require_unclosed()
        if before_load is None:
            await self._connection.open(legacy_alias=legacy_alias)
        else:
            await self._page.open(legacy_alias=legacy_alias, before_load=before_load)
        if is_confined() and not self.manifest:
            await self.stay_on_origin()

    async def reconnect(self) -> None:
        """Does the least that mends a `fault`, or raises it. The same recording goes on."""
        self._require_unclosed()
        await self._connection.reconnect()
        if is_confined() and not self.manifest:
            await self.stay_on_origin()

    async def close(self) -> None:
        if not self._closed:
            self._closed = True
            await to_its_end(self._connection.close())

    @property
    def recording(self) -> Recorder:
        return self._connection.recorder

    @property
    def fault(self) -> str | None:
        """Returns what keeps it from going on: a lost page, a stopped server, a full disk or None."""
        return self._connection.fault

    @property
    def manifest(self) -> "Manifest | None":
        """Returns the app's manifest, or None for a page."""
        return self._connection.manifest

    @property
    def view(self) -> LiveView:
        return self._connection.view

    @property
    def url(self) -> str:
        """Returns where the target is served."""
        return self._connection.url

    @property
    def state(self) -> dict[str, Json]:
        state: dict[str, Json] = copy_value(self.recording.latest.state)
        return state

    @property
    def tools(self) -> list[Tool]:
        """Returns the tools on offer at this moment."""
        return list(self.recording.latest.tools.values())

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Returns the diagnostics, of which a connected page with no tools has at least one."""
        return explain(self.recording.latest, self.recording, waited=self._connection.waited_for_tools)

    def why_missing(self, tool: str | int) -> str:
        """Returns why a tool is not on offer, or nothing if the page has others and never had this one."""
        return why_missing(self.recording, tool, self._connection.waited_for_tools)

    def read(self, path: str) -> Json:
        """Returns the real value at a path, secrets included: MISSING if none, a list for a wildcard."""
        state = self.recording.latest.state if is_confined() else self._connection.mirror.state
        return copy_value(select(state, path))

    async def require_app(self) -> None:
        """Raises SetupError, with what to do, if the target is a manifest whose app is not there."""
        await self._connection.require_app()

    async def list_tools(self, timeout: float | None = None) -> list[Tool]:
        """Waits, up to the timeout, for there to be tools and for their list to stand still."""
        await self._connection.wait_for_tools(timeout or self.settings.timeout)
        self._steps.commit()
        return self.tools

    async def refresh(self) -> None:
        """Reads the page again in full, so that a verdict does not rest on what an observer can miss."""
        await self._connection.refresh()
        self._steps.commit()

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
        return await self._connection.start_call(_key_of(tool), _as_object(args), frame, force, timeout)

    async def check_arguments(self, tool: str | Tool, args: Json = None, *, frame: str | None = None) -> None:
        """Raises InputError if `call` would refuse them. Nothing is called."""
        await self._connection.check_call(_key_of(tool), _as_object(args), frame, self.settings.timeout)

    async def wait(self, step: int, *, through_waiting: bool = False, timeout: float | None = None) -> Call:
        """With `through_waiting`, a wait for a person is waited out too, for as long as the timeout."""
        self._ending_of(step)
        await self._connection.wait_for_call(
            step, (timeout or self.settings.timeout) if through_waiting else 0
        )
        self._steps.commit()
        call = call_at(self.recording, step, self._muted)
        await self._connection.raise_setup_fault(call)
        return call

    async def cancel(self, step: int) -> Call:
        await self._connection.cancel_call(step)
        return await self.wait(step)

    async def submit(self, step: int, *, timeout: float | None = None) -> Call:
        """Presses the submit button of the form that a call has filled in. A confirmation stays waiting."""
        timeout = timeout or self.settings.timeout
        pressed = not self.manifest and await gestures.submit(self._page, step, timeout)
        return await self.wait(step, through_waiting=pressed, timeout=timeout)

    def report(self, step: int) -> StepReport:
        """Returns what a step has done so far, such as one that `click` returned."""
        return report_at(self.recording, self.recording.step(step).number, self._muted)

    def pending_work(self, step: int) -> list[str]:
        """Returns what a step has left unfinished by now. Of a call that has not ended, that is not known."""
        summary = self.recording.step(step)
        if summary.kind == "gesture" and step in self._steps.open_steps:
            return ["work that outlasts the timeout"]
        return self.report(step).pending if summary.unfinished else []

    async def wait_until_finished(self, step: int, timeout: float | None = None) -> bool:
        """Waits for the work that a step left pending. Returns False if the time runs out."""
        recording = self.recording
        return await comes_true(
            lambda: not recording.step(step).unfinished, recording, timeout or self.settings.timeout
        )

    def real_result(self, step: int) -> Json:
        """Returns what a recent call returned, with its secrets left in."""
        ending = self._ending_of(step)
        return None if ending is None else self._unless_confined(ending.result)

    def real_error(self, step: int) -> str | None:
        """Returns a recent call's error, with its secrets left in."""
        ending = self._ending_of(step)
        return None if ending is None else self._unless_confined(ending.error)

    async def request(
        self,
        method: str,
        url: str,
        *,
        headers: dict[str, str] | None = None,
        body: str | None = None,
        timeout: float | None = None,
    ) -> tuple[int, str]:
        """Sends an HTTP request from outside the page, with its cookies. Returns the status and the body."""
        tab, timeout = self._page.session.main_tab.page, timeout or self.settings.timeout
        status, content = await network.request(tab, method, url, headers or {}, body, timeout)
        return status, content.decode(errors="replace")

    async def perform(
        self,
        gesture: GestureKind,
        selector: str = "",
        value: Json = None,
        *,
        frame: str | None = None,
        timeout: float | None = None,
    ) -> list[int]:
        """Acts as a person on a Playwright selector, and returns the steps that this was recorded as."""
        return await gestures.perform(
            self._page, gesture, selector, value, frame, timeout or self.settings.timeout
        )

    async def click(self, selector: str, *, frame: str | None = None) -> list[int]:
        return await self.perform("click", selector, frame=frame)

    async def fill(self, selector: str, text: str, *, frame: str | None = None) -> list[int]:
        return await self.perform("fill", selector, text, frame=frame)

    async def select(self, selector: str, options: str | list[str], *, frame: str | None = None) -> list[int]:
        return await self.perform("select", selector, options, frame=frame)

    async def check(self, selector: str, checked: bool = True, *, frame: str | None = None) -> list[int]:
        return await self.perform("check", selector, checked, frame=frame)

    async def press(self, key: str, selector: str = "", *, frame: str | None = None) -> list[int]:
        return await self.perform("press", selector, key, frame=frame)

    async def goto(self, url: str) -> list[int]:
        """The URL may be relative to the page's."""
        return await self.perform("goto", value=url)

    async def reload(self) -> list[int]:
        return await self.perform("reload")

    async def answer_dialog(self, *, accept: bool, text: str | None = None) -> None:
        await self._page.session.answer_dialog(accept=accept, text=text)

    async def stay_on_origin(self, url: str | None = None) -> None:
        """Until the next `open`, neither the page nor a popup of it leaves the origin of `url` or the target.

        Only a redirect of a popup's very first request comes too early to be stopped.
        """
        await self._page.session.stay_on_origin(url or self.url)

    @property
    def network_rules(self) -> list[NetworkRule]:
        """Returns the rules in force, each with the `times` that it has left."""
        return [] if self.manifest else self._page.network.remaining

    async def set_network(self, rules: Sequence[NetworkRule]) -> None:
        """Replaces all rules at once. Later ones win, and they outlive loads and `open`."""
        self._require_unclosed()
        if rules or not self.manifest:
            await self._page.change_network(rules, adds=False)

    async def add_network_rule(self, rule: NetworkRule) -> None:
        """The earlier rules stay, with as many of their `times` as they have left."""
        self._require_unclosed()
        await self._page.change_network([rule], adds=True)

    async def forms(self) -> list[Form]:
        """Returns the forms that have a tool name, in every frame."""
        return [] if self.manifest else await element_queries.forms(self._page)

    async def controls(self) -> list[Control]:
        """Returns some of what a person could press in the page itself, less what `never_call` selects."""
        return await element_queries.controls(self._page, self.settings.audit.never_call)

    async def marked_values(self) -> list[tuple[str, str]]:
        """Returns names and values from the page's data attributes, options and links."""
        return await element_queries.marked_values(self._page)

    async def save_login(self, path: str | Path) -> None:
        """Saves cookies and storage for the `storage_state` setting. The file is a credential."""
        await self._page.session.save_login(Path(path))

    async def parity(self) -> list[ParityRow]:
        """Compares the live screen with the state."""
        await self.refresh()
        if not self.manifest:
            self._page.observer.parity.check(self.recording.step_count)
        self._steps.commit()
        return list(self.recording.latest.parity)

    async def bind(self, selector: str, path: str | None, format: Any = None) -> None:
        """Says that an element should show the value at `path`. With no path, takes that back."""
        bindings = {key: bound for key, bound in self.settings.parity.items() if key != selector}
        if path is not None:
            bindings[selector] = BoundPath(path=path, format=format) if format else path
        self._change_settings(parity=bindings)
        if not self.manifest and (main := self._page.observer.main):
            await self._page.send_bindings(main)
        await self.parity()

    async def pick(self, x: float, y: float) -> PickedElement | None:
        """Returns the element at a point, with the state paths whose values match what it shows."""
        return None if self.manifest else await element_queries.pick(self._page, x, y)

    async def with_bindings(self, rows: list[InferredRow]) -> list[InferredRow]:
        """Gives each inferred row the binding that makes it permanent, where a selector names its element."""
        return rows if self.manifest else await element_queries.with_bindings(self._page, rows)

    async def highlight(self, selectors: Iterable[str]) -> None:
        """Outlines these elements in the page, and no others."""
        wanted = list(selectors)
        for document in [] if self.manifest else self._page.session.documents:
            await document.tell("highlight", wanted, timeout=self.settings.timeout)

    def mute(self, paths: Iterable[str]) -> None:
        """Replaces the list of paths whose changes are recorded but not reported."""
        self._change_settings(mute=list(paths))
        self._muted = PathPatterns.of(self.settings.mute)

    def redact(self, *paths: str) -> None:
        """Makes more paths secret, in what is already recorded too."""
        self._change_settings(redact=list(dict.fromkeys([*self.settings.redact, *paths])))
        self.recording.add_secret_paths(paths)
        self._steps.commit()

    @property
    def _page(self) -> PageConnection:
        if not isinstance(self._connection, PageConnection):
            name = self.manifest and self.manifest.name
            raise InputError(f"{name} is a manifest app. It has actions to call, and no page to act on.")
        return self._connection

    def _ending_of(self, step: int) -> Ending | None:
        if (call := self._connection.find_call(step)) is None:
            raise InputError(f"Step {step} is not a call that is running or was made here lately.")
        return call.ending

    def _require_unclosed(self) -> None:
        if self._closed:
            raise SetupError("The inspector was closed.")

    def _unless_confined(self, real: T) -> T:
        return self.recording.redactor.redact_value(real) if is_confined() else real

    def _change_settings(self, **changes: Any) -> None:
        checked = settings_with(self.settings, changes)
        for name in changes:
            setattr(self.settings, name, getattr(checked, name))
        self._connection.record_settings()
        self._steps.commit()


def _key_of(tool: str | Tool) -> str | int:
    return tool if isinstance(tool, str) else tool.id


def _as_object(args: Json) -> Json:
    if not isinstance(args, dict | None):
        raise InputError("A tool's arguments must be a JSON object.")
    return {} if args is None else args


def _connect(
    target: str, settings: Settings, record: Path | None, browser: Browser | None, patient: bool
) -> Connection:
    if not is_manifest(target):
        return PageConnection(target, settings, record, browser, patient)
    # The hub's web server is slow to import, and a page has no use for it.
    from inspector.core.manifest_connection import ManifestConnection

    return ManifestConnection(target, settings, record)

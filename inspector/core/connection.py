"""What `Inspector` needs of an open target, be it a page or a manifest app."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias

from inspector.browser.background_tasks import BackgroundTasks
from inspector.core.calls.live_call import Ending
from inspector.core.page.live_screenshots import LiveView
from inspector.core.watch.state_mirror import StateMirror
from inspector.core.watch.step_attribution import StepAttribution
from inspector.model.calls import Call
from inspector.model.errors import BadArguments
from inspector.model.schemas import SchemaCheck
from inspector.model.settings import WATCH_SETTINGS, Settings
from inspector.model.tools import Tool
from inspector.model.values import Json
from inspector.recording.reader import RecordingInfo
from inspector.recording.recorder import Recorder
from inspector.recording.redaction import Redactor

if TYPE_CHECKING:
    from inspector.manifest.format import Manifest

Preparation: TypeAlias = Callable[[], Awaitable[None]]


class UnredactedCall(Protocol):
    ending: Ending | None


class Connection(ABC):
    steps: StepAttribution
    mirror: StateMirror
    manifest: "Manifest | None" = None
    # How many seconds the page has been given, in vain, to offer a tool.
    waited_for_tools: float | None = None

    def __init__(self, target: str, settings: Settings, record: Path | None) -> None:
        self.target, self.settings, self.url = target, settings, ""
        self.recorder = Recorder(record, RecordingInfo(target=target), Redactor(settings.redact))
        self.tasks = BackgroundTasks()
        self.view = LiveView(self.recorder, self.tasks)
        self.record_settings()

    @property
    @abstractmethod
    def fault(self) -> str | None: ...

    @abstractmethod
    async def open(self, *, legacy_alias: bool = True) -> None: ...

    @abstractmethod
    async def reconnect(self) -> None: ...

    @abstractmethod
    async def disconnect(self) -> None: ...

    @abstractmethod
    async def wait_for_tools(self, timeout: float) -> None: ...

    @abstractmethod
    async def check_call(self, wanted: str | int, args: Json, frame: str | None, timeout: float) -> None:
        """Raises what `start_call` would for these arguments, and calls nothing."""

    @abstractmethod
    async def start_call(
        self, wanted: str | int, args: Json, frame: str | None, force: bool, timeout: float
    ) -> int: ...

    @abstractmethod
    async def wait_for_call(self, step: int, person_timeout: float) -> None:
        """Returns once the call has ended, or has waited `person_timeout` seconds for a person."""

    @abstractmethod
    async def cancel_call(self, step: int) -> None: ...

    @abstractmethod
    def find_call(self, step: int) -> UnredactedCall | None: ...

    async def refresh(self) -> None:  # noqa: B027
        """Reads what the target does not report by itself."""

    async def require_app(self) -> None:  # noqa: B027
        """Waits for the program behind the target, where there is one."""

    async def raise_setup_fault(self, call: Call) -> None:  # noqa: B027
        """Raises if it was no fault of the site that the call ended as it did."""

    def record_settings(self) -> None:
        kept = self.settings.model_dump(
            mode="json", include={*WATCH_SETTINGS, "settle"}, exclude_defaults=True
        )
        self.recorder.describe(settings=kept)

    async def close(self) -> None:
        try:
            await self.disconnect()
        finally:
            try:
                self.steps.commit()
            finally:
                self.recorder.close()

    def _check_arguments(self, tool: Tool, check: SchemaCheck, args: Json) -> None:
        if violations := check.violations(args):
            problems = self.recorder.redactor.redact_remark("; ".join(map(str, violations[:5])), args)
            raise BadArguments(f"The arguments break the schema of {tool.name}: {problems}.")

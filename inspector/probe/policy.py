"""What a probe may do on a target. Nothing else decides that."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal, Self, TypeAlias

from inspector.browser.launcher import Browser
from inspector.model.controls import Control
from inspector.model.forms import Form
from inspector.model.network import STOP_WRITES, NetworkRule
from inspector.model.settings import Settings
from inspector.model.tools import Tool
from inspector.model.urls import is_loopback, origin_of

Mode: TypeAlias = Literal["stop-writes", "read-only", "allow-writes"]


@dataclass(frozen=True)
class Policy:
    mode: Mode
    never_call: tuple[str, ...] = ()
    # Whether it acts as a person too, by pressing controls and submitting forms.
    presses: bool = True
    # Why it keeps to read-only tools, if that was not asked for.
    reason: str = ""

    @classmethod
    def for_check(cls, url: str, settings: Settings, *, allow_writes: bool) -> Self:
        never_call = tuple(settings.audit.never_call)
        if allow_writes:
            return cls("allow-writes", never_call)
        if settings.profile or Browser(settings).is_borrowed:
            return cls("read-only", never_call, presses=False, reason="This is your own browser profile")
        if url.lower().startswith(("http:", "https:")) and not is_loopback(url):
            return cls("read-only", never_call, presses=False, reason=f"{origin_of(url)} is not this machine")
        return cls("stop-writes", never_call)

    @property
    def sentence(self) -> str:
        if self.mode == "stop-writes":
            return "Calling every tool in a throwaway browser. Writes are stopped before they leave it."
        if self.mode == "allow-writes":
            return "Calling every tool, and letting writes reach the server. No confirmation is approved."
        return f"{self.reason}, so only read-only tools are called. --allow-writes calls the others."

    @property
    def network(self) -> list[NetworkRule]:
        return [STOP_WRITES] if self.mode == "stop-writes" or self.reason else []

    @property
    def approves(self) -> bool:
        return self.mode == "stop-writes"

    def settings(self, settings: Settings) -> Settings:
        changes = {"dialogs": "accept" if self.approves else "dismiss"}
        # A reset is a write too.
        return settings.model_copy(update=changes | ({} if self.mode == "allow-writes" else {"reset": []}))

    def refusal_to_call(self, tool: Tool) -> str | None:
        if self._is_named(tool.name):
            return "the project file says never to call it"
        if self.mode == "read-only" and not tool.read_only:
            return "it is not read-only, and writes were not allowed"
        return None

    def may_press(self, control: Control, home: str) -> bool:
        if not self.presses or self._is_named(control.name):
            return False
        if (
            control.link
            and not control.link.startswith("javascript:")
            and origin_of(control.link) != origin_of(home)
        ):
            return False
        return self.approves or not control.in_dialog

    def may_submit(self, form: Form | None) -> bool:
        return self.presses and (self.approves or (form is not None and not form.in_dialog))

    def _is_named(self, name: str) -> bool:
        """A control is often named as its tool is: "Send invoice" for send_invoice."""
        plain = _plain(name)
        return bool(plain) and any(fnmatchcase(plain, _plain(each)) for each in self.never_call)


def _plain(name: str) -> str:
    return "".join(character for character in name.casefold() if character.isalnum() or character == "*")

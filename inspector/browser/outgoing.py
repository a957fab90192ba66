"""A request that is held on its way out, and who decides what becomes of it."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import parse_qs

from inspector.model.calls import Request
from inspector.model.network import NetworkRule
from inspector.model.text import parse_json_text
from inspector.model.values import Json, storable

BINARY = "[binary]"


@dataclass
class Outgoing:
    request: Request
    # The body as it was sent, or None if the browser does not show all of it.
    content: bytes | None
    # Finds out whether its sender is still there, and is not a document on its way out.
    has_live_sender: Callable[[], Awaitable[bool]]
    is_navigation: bool = False
    # The sender's adapter hears the verdict, and reports it.
    reports_itself: bool = False


@dataclass
class Stub:
    """What a request gets in place of its server's answer."""

    # None cuts the connection.
    status: int | None
    body: Json = None
    # A navigation ends with the page where it was.
    stays: bool = False


class Referee(Protocol):
    @property
    def rules(self) -> list[NetworkRule]: ...

    def rules_for(self, request: Request) -> list[NetworkRule]:
        """Returns the rules that may take the request. Asking uses none of them up."""

    async def judge(self, outgoing: Outgoing) -> Stub | None:
        """Returns None, after any delay, to let it go."""


def body_of(content: bytes | None, content_type: str = "") -> Json:
    """JSON and forms are parsed, as the adapter parses them, so that a secret is found by its key."""
    if content is None or content_type.startswith("multipart/"):
        return BINARY
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return BINARY
    with suppress(ValueError, RecursionError):
        if text.lstrip().startswith(("{", "[")):
            return storable(parse_json_text(text))
    if "urlencoded" in content_type:
        fields = parse_qs(text, keep_blank_values=True)
        return {name: values if len(values) > 1 else values[0] for name, values in fields.items()}
    return text or None

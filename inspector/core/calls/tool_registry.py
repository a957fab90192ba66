"""The tools that are on offer right now, in every frame."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from inspector.browser.document import Document
from inspector.model.errors import AmbiguousTool, UnknownTool, did_you_mean
from inspector.model.events import ToolsChanged
from inspector.model.schemas import SchemaCheck
from inspector.model.tools import Tool

MOST_TOOLS = 10_000
_MOST_NAMES_LISTED = 12


@dataclass
class LiveTool:
    tool: Tool
    document: Document
    # Whether the adapter runs around it. It does not for native forms, or for tools that are older than it.
    observed: bool

    @cached_property
    def check(self) -> SchemaCheck:
        return SchemaCheck(self.tool.input_schema)

    @property
    def native(self) -> bool:
        """Returns whether the browser knows the tool, so that a call can go as an agent's would."""
        return self.document.api == "native" and self.tool.surface != "polyfill"


def _fit(tool: Tool, frame: str) -> int:
    """Rates how well `frame` names the tool's frame. A page's URL is often part of its frames' URLs."""
    url = urlsplit(tool.frame)
    with_query = f"{url.path}?{url.query}".removesuffix("?")
    if frame in (tool.frame, tool.frame_name, with_query):
        return 3
    return 2 if frame == url.path else int(frame in tool.frame)


def _place_of(tool: Tool) -> str:
    return f"{tool.frame} ({tool.frame_name})" if tool.frame_name else tool.frame


class ToolRegistry:
    def __init__(self, scrub: Callable[[str], str] = str) -> None:
        """`scrub` takes secrets out of the URLs that a message names."""
        self._scrub = scrub
        self._changed = asyncio.Event()
        self._by_name: dict[str, dict[Document, LiveTool]] = {}
        self._ids: dict[tuple[str, str], int] = {}

    def __iter__(self) -> Iterator[LiveTool]:
        return (live for namesakes in self._by_name.values() for live in namesakes.values())

    def has_room_for(self, name: str) -> bool:
        return len(self._by_name) < MOST_TOOLS or name in self._by_name

    def announce_change(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def wait_for_change(self, timeout: float | None) -> None:
        await asyncio.wait_for(self._changed.wait(), timeout)

    def get(self, document: Document, name: str) -> LiveTool | None:
        return self._by_name.get(name, {}).get(document)

    def add(self, document: Document, tool: Tool, *, observed: bool) -> ToolsChanged:
        tool.id = self._ids.setdefault((document.name, tool.name), len(self._ids) + 1)
        tool.frame, tool.frame_name = document.url, document.name
        replaced = self.remove(document, tool.name).removed
        self._by_name.setdefault(tool.name, {})[document] = LiveTool(tool, document, observed)
        self.announce_change()
        return ToolsChanged(added=[tool], removed=replaced)

    def remove(self, document: Document, name: str) -> ToolsChanged:
        live = self._by_name.get(name, {}).pop(document, None)
        if live is None:
            return ToolsChanged()
        if not self._by_name[name]:
            del self._by_name[name]
        self.announce_change()
        return ToolsChanged(removed=[live.tool])

    def remove_all(self, document: Document) -> ToolsChanged:
        tools = [live.tool for live in self if live.document is document]
        for tool in tools:
            self.remove(document, tool.name)
        return ToolsChanged(removed=tools)

    def find(self, wanted: str | int, frame: str | None = None) -> LiveTool:
        """Finds a tool by name or id. `frame` is a frame's URL, a part of it, or its name in the state."""
        if isinstance(wanted, int):
            found = [live for live in self if live.tool.id == wanted]
        else:
            found = list(self._by_name.get(wanted, {}).values())
        if not found:
            raise UnknownTool(self._describe_unknown(wanted))
        frames = self._scrub(", ".join(_place_of(live.tool) for live in found))
        if frame is not None:
            best = max(_fit(live.tool, frame) for live in found)
            found = [live for live in found if best and _fit(live.tool, frame) == best]
        if not found:
            raise UnknownTool(f"No frame matching {frame!r} has the tool {wanted}. It is in: {frames}.")
        if len(found) > 1:
            raise AmbiguousTool(f"Several frames have a tool {wanted}: {frames}.")
        return found[0]

    def _describe_unknown(self, wanted: str | int) -> str:
        if isinstance(wanted, int):
            return "The page no longer offers that tool."
        names = sorted(self._by_name)
        listed = ", ".join(names[:_MOST_NAMES_LISTED]) + (", …" if len(names) > _MOST_NAMES_LISTED else "")
        otherwise = f" It offers: {listed}." if names else ""
        return f"The page has no tool {wanted!r}.{did_you_mean(wanted, names) or otherwise}"

"""Sorts what a call did into what counts as a write and what does not."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from inspector.audit.findings import Finding
from inspector.audit.words import words
from inspector.model.calls import SOCKET_METHOD, Call, Request
from inspector.model.changes import Change
from inspector.model.paths import Segments, format_path, leaves
from inspector.model.roots import roots_of, within_frame
from inspector.model.schemas import Violation
from inspector.model.tools import Tool
from inspector.model.values import Json

STORES = roots_of("store", "server")
# React's hooks are left out: they also hold what is only being shown, and the status of tool hooks.
_DATA_ROOTS = roots_of("store", "server", "storage")
_BOOKKEEPING = re.compile(
    r"\b(cache[d]?|loading|fetching|busy|pending|in flight|analytic|telemetry"
    r"|timestamp|now|clock|elapsed|uptime"
    r"|(last|updated|fetched|accessed|read|seen) (at|time|seen|active|activity|accessed|fetched|call|tool)"
    r"|server time|api (querie|subscription|provided)|(tool|call|agent|activity|audit) (log|call|activity))\b"
)
_ABOUT_AN_OUTCOME = re.compile(
    r"\b(error|err|failure|failed|status|message|msg|toast|notice|notification|alert|warning|banner|feedback"
    r"|validation|invalid|touched|attempt|retrie|log|history|event|rejected|refused|cancell?ed|aborted|running"
    r"|saving|submitting|progress|last(?! name))\b"
)
_HARMLESS_POST = re.compile(
    r"\b(search|query|querie|lookup|find|list|get|read|fetch|filter|suggest|autocomplete|preview|validate|check"
    r"|quote|estimate|calculate|translate|collect|analytic|track|telemetry|metric|beacon|log|event|rum|envelope"
    r"|refresh|rpc|mcp)\b"
)
_KEEPS_A_SOCKET = {"ping", "pong", "heartbeat", "subscribe", "unsubscribe"}
_NAMED_MEMBER = re.compile(r'"(?:type|event|op|action|kind|method|cmd)":\s*"([^"]*)"')
_FIRST_WORD = re.compile(r"([A-Za-z][\w.-]*)")


@dataclass
class Observed:
    call: Call
    tool: Tool
    # How its arguments break the tool's schema.
    violations: list[Violation]
    # Whether anything else happened that may be its effect: a dialog, a navigation, a muted change.
    other_effects: bool
    # Whether another call ran, or a person acted, while it did.
    overlapped: bool
    waited: bool
    secrets_at: list[str] = field(default_factory=list)

    @property
    def certain(self) -> bool:
        return not (self.call.uncertain or self.overlapped)

    @property
    def had_effect(self) -> bool:
        call = self.call
        tools = call.tools_added or call.tools_removed or call.tools_changed
        return bool(call.changes or call.late_changes or call.requests or tools or self.other_effects)

    def finding(self, rule: str, message: str, evidence: Iterable[str] = (), **more: Json) -> Finding:
        return Finding.of(
            rule, self.tool, message, evidence, step=self.call.step, args=self.call.args, **more
        )


def path_words(segments: Segments) -> str:
    return " ".join(word for key in within_frame(segments)[1:] if isinstance(key, str) for word in words(key))


def writes(changes: Iterable[Change]) -> list[Change]:
    """Returns the changes to the application's own data."""
    return [
        change
        for change in changes
        if within_frame(change.segments)[0] in _DATA_ROOTS
        # A source that comes into view or goes out of it has not been written to.
        and (len(within_frame(change.segments)) > 1 or not change.resizes)
        and not _BOOKKEEPING.search(path_words(change.segments))
    ]


def lasting_writes(changes: Iterable[Change], call: Call | None = None) -> list[Change]:
    """Returns the writes that do more than tell how a call went."""
    return [change for change in writes(changes) if not _tells_an_outcome(change, call)]


def _tells_an_outcome(change: Change, call: Call | None) -> bool:
    telling = {found[0] for found in _ABOUT_AN_OUTCOME.finditer(path_words(change.segments))}
    if telling and call and telling <= set(words(call.tool)):
        # To send_message, a message that it was given is the data itself.
        given = [value for _, value in leaves(call.args)]
        return not any(value in given for _, value in leaves(change.after))
    return bool(telling)


def is_writing(request: Request) -> bool:
    if request.method not in ("POST", SOCKET_METHOD):
        return request.method in ("PUT", "PATCH", "DELETE")
    body = request.request_body
    text = body if isinstance(body, str) else json.dumps(body)
    if graphql := re.search(r'"query":\s*"(\s|\\n)*(mutation)?', text):
        return graphql[2] is not None
    if request.method == SOCKET_METHOD:
        # A message's name says of it what a path says of a POST.
        named = _NAMED_MEMBER.search(text) or _FIRST_WORD.search(text)
        name = words(named[1]) if named else []
        return not (_KEEPS_A_SOCKET.intersection(name) or _HARMLESS_POST.search(" ".join(name)))
    path = request.url.partition("?")[0].split("/", 3)[-1]
    return not ("graphql" in path or '"jsonrpc"' in text or _HARMLESS_POST.search(" ".join(words(path)[-2:])))


def request_lines(requests: Iterable[Request]) -> list[str]:
    return [f"{each.method} {each.url} → {each.status or each.error or 'sent'}" for each in requests]


def expect_unchanged(changes: Iterable[Change]) -> dict[str, Json]:
    """Names what holds an added or a removed value, since that is there both before and after."""
    paths = [format_path(c.segments[:-1] if c.resizes else c.segments) for c in changes]
    return {"unchanged": list(dict.fromkeys(paths))[:5]} if paths else {}

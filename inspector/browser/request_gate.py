"""Holds HTTP requests for the rules to judge.

It listens to the whole browser. Playwright's routes miss shared workers, and they let go of what a frame
or a tab sends as it closes.
"""

import json
from base64 import b64decode, b64encode
from functools import partial
from http import HTTPStatus

from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.cdp_records import Record
from inspector.browser.devtools import DevTools
from inspector.browser.outgoing import BINARY, Outgoing, Referee, Stub, body_of
from inspector.browser.own_targets import OwnTargets
from inspector.model.calls import SOCKET_METHOD, Request
from inspector.model.network import NetworkRule
from inspector.model.values import storable

# With no pattern at all, documents that load meanwhile would be out of reach of later rules.
_NO_REQUESTS = [{"urlPattern": "none:"}]
# Scripts, styles and images are always fetched by GET, and a development server has hundreds.
_MAY_WRITE = ("Document", "XHR", "Fetch", "Ping", "CSPViolationReport", "Other")
# To a browser, "no content" means to stay on the page.
_NO_CONTENT = 204
_WITHOUT_BODY = (204, 205, 304)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_TYPES = {"Document": "text/html", "Script": "text/javascript", "Stylesheet": "text/css"}


class RequestGate:
    def __init__(self, browser: DevTools, own: OwnTargets, referee: Referee) -> None:
        self._browser, self._own, self._referee = browser, own, referee
        self._tasks = BackgroundTasks()
        self._held: set[str] = set()
        browser.on("Fetch.requestPaused", self._on_paused)

    async def hold_for(self, rules: list[NetworkRule]) -> None:
        rules = [rule for rule in rules if (rule.method or "").upper() != SOCKET_METHOD]
        if all(rule.writes for rule in rules):
            patterns = [{"resourceType": kind} for kind in _MAY_WRITE] if rules else _NO_REQUESTS
        else:
            patterns = [{"urlPattern": "*"}]
        await self._browser.send("Fetch.enable", patterns=patterns)

    async def close(self) -> None:
        """The browser sends whatever is still held when we stop listening, so that is cut first."""
        while self._held:
            held, self._held = self._held, set()
            for request_id in held:
                await self._browser.tell("Fetch.failRequest", requestId=request_id, errorReason="Aborted")
        await self._tasks.cancel()

    def _on_paused(self, paused: Record) -> None:
        self._tasks.start(self._decide(paused))

    async def _decide(self, paused: Record) -> None:
        sent, request_id = paused["request"], paused["requestId"]
        headers = {name.lower(): value for name, value in sent["headers"].items()}
        asked_for = headers.get("access-control-request-method") if sent["method"] == "OPTIONS" else None
        content = _content_of(sent)
        request = Request(
            method=(asked_for or sent["method"]).upper(),
            url=storable(sent["url"]),
            request_body=BINARY if asked_for else body_of(content, headers.get("content-type", "")),
        )
        stub = None
        # The preflight of a request that is only delayed is the server's to answer.
        is_taken = any(rule.stubs or not asked_for for rule in self._referee.rules_for(request))
        if is_taken and await self._own.includes(paused["frameId"]):
            self._held.add(request_id)
            is_live = partial(self._own.has_live_sender, paused.get("networkId", ""))
            outgoing = Outgoing(request, content, is_live, paused["resourceType"] == "Document")
            # A server that is not there, or that refuses the preflight, must not hide the rule's answer.
            stub = Stub(_NO_CONTENT) if asked_for else await self._referee.judge(outgoing)
        try:
            await self._answer(paused, headers, stub)
        finally:
            self._held.discard(request_id)

    async def _answer(self, paused: Record, asked: dict[str, str], stub: Stub | None) -> None:
        send = partial(self._browser.send, requestId=paused["requestId"])
        if stub is None:
            await send("Fetch.continueRequest")
        elif stub.stays:
            await send("Fetch.fulfillRequest", responseCode=_NO_CONTENT)
        elif stub.status is None:
            await send("Fetch.failRequest", errorReason="ConnectionReset")
        else:
            is_text = isinstance(stub.body, str | None)
            text = (stub.body or "") if is_text else json.dumps(stub.body)
            kind = _TYPES.get(paused["resourceType"], "text/plain") if is_text else "application/json"
            headers = {"content-type": f"{kind}; charset=utf-8", "cache-control": "no-store", **_cors(asked)}
            await send(
                "Fetch.fulfillRequest",
                responseCode=stub.status,
                # The browser refuses a status that it has no phrase for.
                responsePhrase=_PHRASES.get(stub.status, "Unknown"),
                responseHeaders=[{"name": name, "value": value} for name, value in headers.items()],
                body=""
                if stub.status in _WITHOUT_BODY
                else b64encode(text.encode(errors="replace")).decode(),
            )


async def renew_loaders(target: DevTools) -> None:
    """What was running before the gate was there goes round it, until its loaders are made anew."""
    await target.tell("Fetch.enable", patterns=_NO_REQUESTS)


def _content_of(sent: Record) -> bytes | None:
    if not sent.get("hasPostData"):
        return b""
    entries = sent.get("postDataEntries") or [{}]
    is_whole = all("bytes" in entry for entry in entries)
    return b"".join(b64decode(entry["bytes"]) for entry in entries) if is_whole else None


def _cors(asked: dict[str, str]) -> dict[str, str]:
    allowed = {
        "access-control-allow-origin": asked.get("origin", "*"),
        "access-control-allow-credentials": "true",
        "access-control-allow-methods": asked.get("access-control-request-method"),
        "access-control-allow-headers": asked.get("access-control-request-headers"),
        # A permission that we gave must not outlast the rule.
        "access-control-max-age": "0",
    }
    return {name: value for name, value in allowed.items() if value}

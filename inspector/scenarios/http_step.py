"""The `http` step: a request from outside the page, with the page's cookies."""

import json
import re
from contextlib import suppress

from inspector.core.inspector import Inspector
from inspector.model.errors import InputError
from inspector.model.text import parse_json_text
from inspector.model.urls import resolved
from inspector.model.values import MISSING, Json
from inspector.scenarios.format import HttpRequest
from inspector.scenarios.references import Scope

_METHOD_AND_URL = re.compile(r"([A-Za-z]+) +(.+)")


async def send(inspector: Inspector, request: HttpRequest | str, scope: Scope) -> tuple[int, Json]:
    """The status and the body, which is parsed if it is JSON."""
    if isinstance(request, str):
        parts = _METHOD_AND_URL.fullmatch(request)
        request = HttpRequest(method=parts[1], url=parts[2]) if parts else HttpRequest(url=request)
    url = resolved(scope.resolve_text(request.url), inspector.url)
    if not url.lower().startswith(("http://", "https://")):
        raise InputError(f"{request.url} is not an http or https URL.")
    headers = {name.lower(): scope.resolve_text(text) for name, text in request.headers.items()}
    body = None if request.body is None else scope.resolve_text(request.body)
    sent = scope.resolve(request.json_body)
    if sent is not MISSING:
        body, headers = json.dumps(sent), {"content-type": "application/json"} | headers
    # The server may echo a credential, so the redactor has to know of it first.
    inspector.recording.redactor.redact_value([url, headers, body])
    method = (request.method or ("GET" if body is None else "POST")).upper()
    status, text = await inspector.request(method, url, headers=headers, body=body)
    with suppress(ValueError):
        return status, parse_json_text(text)
    return status, text

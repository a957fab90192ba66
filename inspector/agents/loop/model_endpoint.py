"""Where a model is served, and one request to it."""

import asyncio
import json
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cache

import httpx
from pydantic_core import from_json

from inspector.model.errors import InputError, SetupError
from inspector.model.text import shorten
from inspector.model.urls import is_loopback
from inspector.model.values import REDACTED, Json
from inspector.recording.known_secrets import KnownSecrets

URL_VARIABLE, MODEL_VARIABLE, KEY_VARIABLE = "WEBMCP_MODEL_URL", "WEBMCP_MODEL", "WEBMCP_MODEL_KEY"
# For each local server: how to start it, and its endpoint.
LOCAL_SERVERS = {
    "llama.cpp": ("llama-server -m MODEL.gguf --jinja", "http://127.0.0.1:8080/v1"),
    "Ollama": ("ollama serve", "http://127.0.0.1:11434/v1"),
}
LARGEST_REPLY = 4 * 1024 * 1024
_TRY_AGAIN = (408, 429, 502, 503, 504, 529)
_RETRIES = 3
_LONGEST_PAUSE = 60
# Loading them holds up the event loop, so it is done once.
_certificates = cache(httpx.create_ssl_context)
_NO_ENDPOINT = "\n".join(
    [
        "No model is set. Start a local one, and name its endpoint:",
        *(
            f"  {name + ':':<11}{start}, then --endpoint {url}"
            for name, (start, url) in LOCAL_SERVERS.items()
        ),
        f"Any OpenAI-compatible endpoint will do. {URL_VARIABLE}, {MODEL_VARIABLE} and {KEY_VARIABLE} "
        "set the endpoint, the model's name and a key.",
    ]
)


@dataclass(frozen=True)
class Endpoint:
    # The part before /chat/completions.
    url: httpx.URL
    model: str = ""
    key: str = field(default="", repr=False)
    # Seconds allowed for one reply.
    timeout: float = 120

    @classmethod
    def find(cls, url: str | None = None, model: str | None = None, timeout: float = 120) -> "Endpoint":
        """What is not given comes from the environment. A key that is set with a URL goes to no other."""
        usual, key = os.environ.get(URL_VARIABLE, "").strip(), os.environ.get(KEY_VARIABLE, "").strip()
        if not (url := (url or "").strip() or usual):
            raise SetupError(_NO_ENDPOINT)
        chosen = _base_url(url)
        if usual and _base_url(usual).join("/") != chosen.join("/"):
            key = ""
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds characters that no key has.")
        return cls(chosen, (model or os.environ.get(MODEL_VARIABLE, "")).strip(), key, timeout)

    @property
    def shown(self) -> str:
        """Returns the URL without its query, where some services take a key."""
        return str(self.url.copy_with(query=None))


def _base_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text if "://" in text else f"http://{text}")
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise InputError("The endpoint must be an HTTP URL, such as http://127.0.0.1:8080/v1.")
    if url.userinfo:
        raise InputError(f"Take the password out of the endpoint's URL, and set {KEY_VARIABLE}.")
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") or "/v1")


async def complete(endpoint: Endpoint, body: Json, on_pause: Callable[[str], None] = lambda _: None) -> Json:
    """Returns the answer to a chat completion request. A server that is busy is asked again."""
    for attempt in range(_RETRIES + 1):
        response, content = await _post(endpoint, body)
        # An account with no credit gets 429 too, and waiting does not help it.
        if response.status_code not in _TRY_AGAIN or attempt == _RETRIES or b"insufficient_quota" in content:
            break
        if (pause := _pause(response.headers.get("retry-after", ""), 2**attempt)) > _LONGEST_PAUSE:
            break
        on_pause(f"The endpoint answered {response.status_code}. Trying again in {pause:g} s.")
        await asyncio.sleep(pause)
    try:
        answer = from_json(content, allow_inf_nan=False)
    except ValueError:
        answer = content.decode(errors="replace")
    # Some services quote the key that they refuse.
    secrets = KnownSecrets()
    secrets.learn(endpoint.key)
    answer = secrets.scrub(answer)
    if (failure := _failure_in(answer)) or not response.is_success:
        raise SetupError(_explain_refusal(endpoint, response.status_code, failure or answer))
    return answer


def _pause(retry_after: str, otherwise: float) -> float:
    """Reads a Retry-After header, which holds seconds or a date."""
    if re.fullmatch(r"\d+(\.\d+)?", retry_after):
        return float(retry_after)
    try:
        return max(round(parsedate_to_datetime(retry_after).timestamp() - time.time()), 0)
    except (ValueError, OverflowError):
        return otherwise


def _failure_in(answer: Json) -> Json:
    """A gateway that has begun to answer keeps its 200, and reports a later failure in the body."""
    match answer:
        case {"error": error} | [{"error": error}] | {"choices": [{"error": error}, *_]} if error:
            return error
        case {"choices": [{"finish_reason": "error"}, *_]}:
            return "the model failed in mid-reply"
    return None


async def _post(endpoint: Endpoint, body: Json) -> tuple[httpx.Response, bytes]:
    url = endpoint.url.copy_with(path=f"{endpoint.url.path}/chat/completions")
    headers = {"content-type": "application/json"}
    headers |= {"authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    # A proxy that is set for the internet cannot reach this machine's loopback.
    is_local = is_loopback(str(url))
    content = bytearray()
    try:
        async with (
            asyncio.timeout(endpoint.timeout),
            httpx.AsyncClient(timeout=None, trust_env=not is_local, verify=_certificates()) as client,
            client.stream("POST", url, headers=headers, content=json.dumps(body)) as response,
        ):
            async for piece in response.aiter_bytes():
                content += piece
                if len(content) > LARGEST_REPLY:
                    await response.aclose()
                    raise SetupError(f"The reply from {endpoint.shown} is over {LARGEST_REPLY // 2**20} MB.")
    except TimeoutError:
        raise SetupError(
            f"{endpoint.shown} did not answer within {endpoint.timeout:g} s. --model-timeout allows longer."
        ) from None
    except httpx.HTTPError as error:
        reason = (str(error) or type(error).__name__).rstrip(".")
        raise SetupError(f"Cannot reach the model at {endpoint.shown}: {reason}. Is it running?") from None
    return response, bytes(content)


def _explain_refusal(endpoint: Endpoint, status: int, answer: Json) -> str:
    answer = answer.get("message", answer) if isinstance(answer, dict) else answer
    said = shorten(" ".join(str(answer).split()), 400)
    said = said.replace(endpoint.key, REDACTED) if endpoint.key else said
    if status in (401, 403):
        advice = f"Check {KEY_VARIABLE}." if endpoint.key else f"No key was sent; see {KEY_VARIABLE}."
    elif re.search(r"context.(length|size|window)", said, re.IGNORECASE):
        advice = "The conversation has outgrown the model's context. Give it a larger one, or send less."
    elif "tools" in said and "too long" in said:
        advice = "The page's tools pass a limit of this service. --constrain sends them as text."
    elif status in (400, 404) and "model" in said.lower() and not endpoint.model:
        advice = "Name the model with --model."
    elif status in (400, 500) and "tool" in said.lower():
        advice = "--constrain works with a model that has no tool calling."
    else:
        advice = "An endpoint usually ends in /v1." if status == 404 else ""
    return f"{endpoint.shown} answered {status}: {said or 'no reason given'}\n{advice}".strip()

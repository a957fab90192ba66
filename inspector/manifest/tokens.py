"""The user's tokens. They are made once and kept, so that a pasted configuration goes on working."""

import os
import re
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from platformdirs import user_data_path

from inspector.model.errors import InputError, SetupError

HUB_VARIABLE = "WEBMCP_HUB_KEY"
# Below the range from which systems hand out ports.
_PORTS = range(20_000, 32_000)


class HubKey(NamedTuple):
    port: int
    token: str


def new_token() -> str:
    return secrets.token_hex(24)


def kept_secret(name: str, make: Callable[[], str] = new_token) -> str:
    path = user_data_path("webmcp-inspector") / name
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            # An app and an inspector may both start for the first time at once. One of them wins.
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
                print(make(), file=draft, flush=True)
                os.link(draft.name, path)
        secret = path.read_text(encoding="ascii", errors="replace").strip()
    except OSError as error:
        raise SetupError(f"Cannot keep a token in {path}: {error.strerror}.") from None
    if not re.fullmatch(r"[\w:-]{16,}", secret, re.ASCII):
        raise SetupError(f"{path} does not hold a token. Delete it, and a new one is made.")
    return secret


def hub_key() -> HubKey:
    """Returns the hub's port and token. An app and the inspector find the same ones."""
    written = os.environ.get(HUB_VARIABLE, "").strip() or kept_secret(
        "hub.key", lambda: f"{secrets.choice(_PORTS)}:{new_token()}"
    )
    parts = re.fullmatch(r"(\d{1,5}):([\w-]{16,})", written, re.ASCII)
    if parts is None or not 0 < int(parts[1]) < 2**16:
        raise InputError(f"{HUB_VARIABLE} must be PORT:TOKEN, with a token of 16 or more letters and digits.")
    return HubKey(int(parts[1]), parts[2])

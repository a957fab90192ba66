"""Tells this user's own recordings from a stranger's, which must not name local files for a replay."""

import hmac
import json
import secrets
from contextlib import suppress

from platformdirs import user_data_path

from inspector.recording.reader import RecordingInfo

_KEY_BYTES = 32


def sealed(info: RecordingInfo) -> RecordingInfo:
    return info.model_copy(update={"seal": _seal_of(info)})


def made_here(info: RecordingInfo) -> bool:
    return info.seal != "" and hmac.compare_digest(info.seal.encode(), _seal_of(info).encode())


def _seal_of(info: RecordingInfo) -> str:
    """Returns the signature, which is empty where the user has no folder to keep a key in."""
    path = user_data_path("webmcp-inspector") / "seal.key"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
        # Also if a full disk once left it empty. Appending keeps the key of another process that was faster.
        if not path.stat().st_size:
            with path.open("ab") as file:
                file.write(secrets.token_bytes(_KEY_BYTES))
        key = path.read_bytes()[:_KEY_BYTES]
    except OSError:
        return ""
    sealed_text = json.dumps([info.target, info.settings], sort_keys=True)
    return hmac.new(key, sealed_text.encode(), "sha256").hexdigest() if key else ""

"""Tells this user's own recordings from a stranger's, which must not name local files for a replay."""

import hmac
import json
import secrets
from contextlib import suppress

from platformdirs import user_data_path

from inspector.recording.log import RecordingInfo


def sealed(info: RecordingInfo) -> RecordingInfo:
    return info.model_copy(update={"seal": _seal_of(info)})


def made_here(info: RecordingInfo) -> bool:
    return info.seal != "" and hmac.compare_digest(info.seal.encode(), _seal_of(info).encode())


def _seal_of(info: RecordingInfo) -> str:
    """Empty where the user has no folder to keep a key in."""
    path = user_data_path("webmcp-inspector") / "seal.key"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
            path.write_bytes(secrets.token_bytes(32))
        key = path.read_bytes()
    except OSError:
        return ""
    sealed_text = json.dumps([info.target, info.settings], sort_keys=True)
    return hmac.new(key, sealed_text.encode(), "sha256").hexdigest() if key else ""

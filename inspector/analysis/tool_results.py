"""What a tool's result claims."""

import json
import re

from inspector.model.paths import select, value_at
from inspector.model.settings import OutcomeRule
from inspector.model.text import parse_json_text
from inspector.model.values import Json, same_value

_REFUSING_TEXT = re.compile(r"\s*(error|refused)\b(?![-_])", re.IGNORECASE)
_LONGEST_REASON = 2000
# The code with which a version guard declines to write.
_STALE_WRITE = "STATE_CHANGED"


def unwrap(result: Json) -> Json:
    """Returns the JSON inside an MCP envelope or inside JSON text, and anything else as it is."""
    if isinstance(result, dict) and isinstance(content := result.get("content"), list):
        if result.get("structuredContent") is not None:
            return result["structuredContent"]
        texts = [part.get("text") if isinstance(part, dict) and "type" in part else None for part in content]
        if texts and all(isinstance(text, str) for text in texts):
            parts = [unwrap(text) for text in texts]
            return parts[0] if len(parts) == 1 else parts
    if isinstance(result, str) and result.lstrip().startswith(("{", "[")):
        try:
            return unwrap(parse_json_text(result))
        except ValueError:
            pass
    return result


def refusal(result: Json, rule: OutcomeRule | None = None) -> str | None:
    """Returns the reason if the result says that the tool refused. Nothing else decides that."""
    inner = unwrap(result)
    if _STALE_WRITE in (inner, value_at(inner, ("code",))):
        refused = True
    elif rule is None and _refuses(opening := _first_text(result)):
        inner, refused = opening, True
    elif rule is None:
        refused = _refuses(result) or _refuses(inner)
    else:
        refused = any(same_value(select(inner, path), value) for path, value in rule.rejected_when.items())
    return _reason(inner)[:_LONGEST_REASON] if refused else None


def _first_text(result: Json) -> Json:
    """An envelope of several parts, such as a message and a picture, speaks through the first."""
    parts = value_at(result, ("content",))
    is_several = isinstance(parts, list) and len(parts) > 1 and value_at(parts, (0, "type")) == "text"
    return unwrap(parts[0].get("text")) if is_several else None


def _refuses(value: Json) -> bool:
    if isinstance(value, str):
        return _REFUSING_TEXT.match(value) is not None
    return isinstance(value, dict) and (
        value.get("isError") is True
        or value.get("ok") is False
        or value.get("success") is False
        or value.get("status") == "error"
        or bool(value.get("error"))
    )


def _reason(value: Json) -> str:
    if isinstance(value, dict):
        for key in ("message", "reason", "error", "detail"):
            if value.get(key) and isinstance(value[key], str | dict):
                return _reason(value[key])
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

"""Spells a scenario's values as Python. A page's text only ever becomes a string literal."""

import json
import keyword
import re
from typing import NamedTuple

from inspector.model.paths import plain_segments
from inspector.model.values import Json
from inspector.scenarios.references import Reference

WIDTH = 100
_ESCAPE_OR_REFERENCE = re.compile(r"(\$\$\{|\$\{[^{}]*\})")
_TAKEN = {"page", "call", "result", "webmcp", "os", "json", "re", "step", "str", "len"}


class Code(NamedTuple):
    text: str


def variable(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) or name in _TAKEN or name.endswith("_call") else name


def literal(value: Json) -> str:
    is_plain = isinstance(value, str) and value.isprintable() and '"' not in value
    return json.dumps(value, ensure_ascii=False) if is_plain else repr(value)


def resolved(value: Json, *, keep_escapes: bool = False) -> Json:
    """Puts code in the place of each `${…}`. `keep_escapes` is for what the plugin resolves again."""
    if isinstance(value, dict):
        return {
            resolved(key, keep_escapes=keep_escapes): resolved(item, keep_escapes=keep_escapes)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [resolved(item, keep_escapes=keep_escapes) for item in value]
    if not isinstance(value, str):
        return value
    parts: list[str | Code] = []
    for index, part in enumerate(_ESCAPE_OR_REFERENCE.split(value)):
        if index % 2 and part != "$${":
            parts.append(_reference(Reference.parse(part[2:-1])))
        elif part:
            text = "${" if index % 2 and not keep_escapes else part
            parts.append(f"{parts.pop()}{text}" if parts and isinstance(parts[-1], str) else text)
    if len(parts) < 2:
        return parts[0] if parts else ""
    return Code(
        " + ".join(f"str({part.text})" if isinstance(part, Code) else literal(part) for part in parts)
    )


def source(value: Json, margin: int | None = None, used: int = 0) -> str:
    """Given its `margin`, a value that is too long for the line is spread over several."""
    if isinstance(value, Code):
        return value.text
    if isinstance(value, dict):
        return _bracketed("{", [(f"{source(key)}: ", item) for key, item in value.items()], "}", margin, used)
    if isinstance(value, list):
        return _bracketed("[", [("", item) for item in value], "]", margin, used)
    return literal(value)


def invocation(function: str, *arguments: Json, **named: Json) -> str:
    items = [("", value) for value in arguments] + [(f"{name}=", value) for name, value in named.items()]
    return _bracketed(f"{function}(", items, ")", 4, 0)


def _bracketed(
    opening: str, items: list[tuple[str, Json]], closing: str, margin: int | None, used: int
) -> str:
    line = opening + ", ".join(label + source(value) for label, value in items) + closing
    if margin is None or margin + used + len(line) <= WIDTH:
        return line
    inner = margin + 4
    lines = [f"{' ' * inner}{label}{source(value, inner, len(label))},\n" for label, value in items]
    return f"{opening}\n{''.join(lines)}{' ' * margin}{closing}"


def _reference(reference: Reference) -> Code:
    if reference.variable is not None:
        return Code(f"os.environ[{literal(reference.variable)}]")
    keys = plain_segments(reference.path) or ()
    return Code(variable(reference.name) + "".join(f"[{literal(key)}]" for key in keys))

"""Page text and values, made fit for one line of a terminal or a report."""

import json
import re

from pydantic_core import from_json

from inspector.model.changes import Change
from inspector.model.values import MISSING, REDACTED, Json

# Controls that a terminal obeys or XML forbids, and the marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

# What JSON.stringify makes of an emoji that was cut in two. The other branches step over what is sound.
_HALF_A_CHARACTER = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)


def parse_json_text(text: str) -> Json:
    """Parses JSON inside a page's text. Raises ValueError, also for NaN, which no file could hold."""
    whole = _HALF_A_CHARACTER.sub(lambda found: "\ufffd" if found[1] else found[0], text)
    return from_json(whole, allow_inf_nan=False)


def printable(text: str) -> str:
    """Control characters are spelled out, so that they are seen and not obeyed."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def show_value(value: Json, width: int = 200) -> str:
    if value is MISSING:
        return "nothing"
    return printable(shorten(json.dumps(value, ensure_ascii=False, default=str), width))


def show_change(change: Change, width: int = 200) -> str:
    """Returns what happened to the value, without its path."""
    if change.added:
        return f"+ {show_value(change.after, width)}"
    if change.removed:
        return f"− {show_value(change.before, width)}"
    if change.before == change.after == REDACTED:
        return "••• changed"
    return f"{show_value(change.before, width // 2)} → {show_value(change.after, width // 2)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

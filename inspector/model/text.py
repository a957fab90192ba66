"""Page text and values, made fit for one line of a terminal or a report."""

import json
import re
from typing import Literal, NamedTuple, TypeAlias
from urllib.parse import unquote, urlsplit

from pydantic_core import from_json

from inspector.model.changes import Change
from inspector.model.roots import kind_of
from inspector.model.values import MISSING, REDACTED, Json

# Controls that a terminal obeys or XML forbids, and the marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

# What JSON.stringify makes of an emoji that was cut in two. The other branches step over what is sound.
_HALF_A_CHARACTER = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)

# How much of what two long values share is shown before the part that differs.
_CONTEXT = 12

Side: TypeAlias = Literal["old", "new", "plain", "aside"]


class Phrase(NamedTuple):
    """A part of a line, which a view may colour by its side."""

    text: str
    side: Side = "plain"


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
    return " ".join(phrase.text for phrase in change_phrases(change, width))


def change_phrases(change: Change, width: int = 200) -> list[Phrase]:
    before, after, kind = change.before, change.after, kind_of(change.segments)
    if before == after == REDACTED:
        return [Phrase("••• changed", "aside")]
    if kind == "style" and change.segments[-1] == "class" and (classes := _classes(before, after, width)):
        return classes
    if change.added:
        return [Phrase(f"+ {show_value(after, width)}", "new")]
    if change.removed:
        return [Phrase(f"− {show_value(before, width)}", "old")]
    if kind == "url" and (parts := _url_parts(before, after, width)):
        return parts
    old, new = (json.dumps(side, ensure_ascii=False, default=str) for side in (before, after))
    return _from_to(old, new, width)


def _from_to(before: str, after: str, width: int) -> list[Phrase]:
    """Cuts long values around the part that differs."""
    differing = (at for at, (old, new) in enumerate(zip(before, after, strict=False)) if old != new)
    shared = next(differing, min(len(before), len(after)))
    if max(len(before), len(after)) > width // 2 and shared > 2 * _CONTEXT:
        # The cut falls between two words if it can.
        start = before.rfind(" ", shared - 2 * _CONTEXT, shared - _CONTEXT // 2) + 1 or shared - _CONTEXT
        opening = '"…' if before[0] == '"' else "…"
        before, after = opening + before[start:], opening + after[start:]
    # A short side leaves its room to the other.
    old = shorten(before, max(width // 2, width - len(after)))
    new = shorten(after, width - len(old))
    return [Phrase(printable(old), "old"), Phrase("→", "aside"), Phrase(printable(new), "new")]


def _came_and_went(before: list[str], after: list[str], width: int) -> list[Phrase]:
    old, new = set(before), set(after)
    came = " ".join(f"+{each}" for each in after if each not in old)
    went = " ".join(f"−{each}" for each in before if each not in new)
    room = width // 2 if came and went else width
    phrases = [Phrase(printable(shorten(came, room)), "new"), Phrase(printable(shorten(went, room)), "old")]
    return [phrase for phrase in phrases if phrase.text]


def _classes(before: Json, after: Json, width: int) -> list[Phrase]:
    old, new = (side.split() if isinstance(side, str) else [] for side in (before, after))
    return _came_and_went(old, new, width)


def _url_parts(before: Json, after: Json, width: int) -> list[Phrase]:
    """Names the parts that differ. Returns nothing for another site, where all of it matters."""
    try:
        old, new = urlsplit(str(before)), urlsplit(str(after))
    except ValueError:
        return []
    if not old.netloc or old[:2] != new[:2]:
        return []
    phrases = []
    if old.path != new.path:
        phrases += [Phrase("path", "aside"), *_from_to(unquote(old.path), unquote(new.path), width)]
    was, now = ([unquote(pair) for pair in url.query.split("&") if pair] for url in (old, new))
    # The query of a page that was left says nothing of the new one.
    if query := _came_and_went([] if phrases else was, now, width):
        phrases += [Phrase("query", "aside"), *query]
    if old.fragment != new.fragment:
        sides = (f"#{unquote(url.fragment)}" if url.fragment else "none" for url in (old, new))
        phrases += [Phrase("hash", "aside"), *_from_to(next(sides), next(sides), width)]
    return phrases


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

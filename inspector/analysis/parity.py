"""Compares what an element shows with its bound value. The SDK passes tests/conformance/parity.json too."""

import re
from collections.abc import Iterator
from itertools import islice

from inspector.model.parity import Binding, ParityRow, Verdict
from inspector.model.paths import current_path, format_path, leaves, plain_segments, value_at
from inspector.model.roots import root_rank
from inspector.model.values import MISSING, Json, is_number

_SCALES = {None: 1.0, "cents": 0.01, "percent": 100.0}
_NUMBER = re.compile(r"\d(?:[.,'’]?\d| \d{3}\b)*")
_MINUS = re.compile(r"((^|: )[-−] |(^| )[-−][A-Z]{1,3}|[-−])[^\w\s]{0,2} ?$")
_TRUTH = {"TRUE": True, "YES": True, "ON": True, "FALSE": False, "NO": False, "OFF": False}


def check(binding: Binding, rendered: Json, state: Json) -> ParityRow:
    """`rendered` is the element's text or control value, or MISSING when it is not on screen."""
    segments = plain_segments(current_path(state, binding.path))
    value = MISSING if segments is None else value_at(state, segments)
    verdict: Verdict
    if rendered is MISSING:
        verdict, reason = "absent", "The element is not on screen."
    elif segments is None:
        verdict, reason = "unknown", "The path is malformed, or can match several values."
    elif value is MISSING:
        verdict, reason = "unknown", "The state has nothing at this path."
    elif binding.format not in (*_SCALES, "length"):
        verdict, reason = "unknown", f"The format {binding.format!r} is not cents, percent or length."
    elif (agrees := _agrees(rendered, value, binding.format)) is None:
        verdict, reason = "unknown", "An object or a list cannot be compared with text."
    else:
        verdict, reason = "match" if agrees else "mismatch", ""
    return ParityRow(binding=binding, verdict=verdict, rendered=rendered, value=value, reason=reason)


def parity_problem(rows: list[ParityRow]) -> str | None:
    """Returns why parity cannot be said to hold, or None if it does."""
    for row in rows:
        if row.verdict == "mismatch":
            return f"{row.binding.selector} shows {row.rendered!r}, but {row.binding.path} is {row.value!r}."
    for row in rows:
        if row.verdict == "unknown":
            return f"{row.binding.selector} cannot be compared with {row.binding.path}. {row.reason}"
    if not any(row.verdict == "match" for row in rows):
        return "No bound element is on screen, so there is nothing to compare."
    return None


def suggest_bindings(selector: str, rendered: Json, state: dict[str, Json], limit: int = 20) -> list[Binding]:
    """Returns the state paths whose values match what an element shows, the likeliest first."""
    words = set(re.findall(r"[a-z]{3,}", selector.lower()))
    found = list(islice(_matching_bindings(selector, rendered, state), 1000))
    found.sort(key=lambda binding: -sum(word in binding.path.lower() for word in words))
    return found[:limit]


def _matching_bindings(selector: str, rendered: Json, state: dict[str, Json]) -> Iterator[Binding]:
    for root in sorted(state.keys() - {"ui"}, key=root_rank):
        for segments, value in leaves(state[root], (root,)):
            formats = list(_SCALES) if is_number(value) and value else [None]
            for format in formats:
                if value not in (None, "") and _agrees(rendered, value, format):
                    yield Binding(selector=selector, path=format_path(segments), format=format)
                    break


def _normalize(value: Json) -> str:
    return " ".join(str(value).split()).upper()


def _agrees(rendered: Json, value: Json, format: str | None) -> bool | None:
    if format == "length" and isinstance(value, list | dict | str):
        value, format = len(value), None
    if isinstance(rendered, list) and isinstance(value, list):
        return sorted(map(_normalize, rendered)) == sorted(map(_normalize, value))
    if isinstance(value, dict | list):
        return None
    if isinstance(rendered, bool):
        return rendered == bool(value)
    text = _normalize(" ".join(map(str, rendered)) if isinstance(rendered, list) else rendered)
    if isinstance(value, bool):
        return _TRUTH.get(text) is value
    if value is None:
        return not any(character.isalnum() for character in text)
    if isinstance(value, str):
        if text == _normalize(value):
            return True
        if not re.fullmatch(r"-?\d{1,15}(\.\d+)?", value):
            return False
    return _shows_number(text, float(value) * _SCALES.get(format, 1.0), exact=format == "cents")


def _shows_number(text: str, expected: float, *, exact: bool) -> bool:
    found = _NUMBER.search(text)
    if found is None:
        return False
    negative = _MINUS.search(text[: found.start()]) or re.fullmatch(r"\(\D{1,3}[\d.,]+\)", text)
    for number, decimals in _readings(re.sub(r"[\s'’]", "", found[0])):
        # 3.14 shows 3.14159 faithfully, but $49 does not show 4,949 cents.
        tolerance = 0.5 * 10 ** -(max(decimals, 2) if exact else decimals)
        if abs((-number if negative else number) - expected) <= tolerance + 1e-9:
            return True
    return False


def _readings(digits: str) -> Iterator[tuple[float, int]]:
    """1,234 is either of two numbers, depending on the reader's country. Each comes with its decimals."""
    for grouping, point in (",.", ".,"):
        whole, _, fraction = digits.partition(point)
        grouped = re.fullmatch(rf"\d+|[1-9]\d{{0,2}}(\{grouping}\d{{2,3}})*\{grouping}\d{{3}}", whole)
        if grouped and (not fraction or fraction.isdecimal()):
            yield float(f"{whole.replace(grouping, '')}.{fraction or 0}"), len(fraction)


def numbers_in(text: str) -> Iterator[float]:
    """Yields the likeliest reading of each number that a text shows."""
    for found in _NUMBER.finditer(text):
        for number, _ in islice(_readings(re.sub(r"[\s'’]", "", found[0])), 1):
            yield -number if _MINUS.search(text[: found.start()]) else number

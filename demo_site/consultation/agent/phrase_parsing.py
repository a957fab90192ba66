"""Reads prices, quantities and days out of an English sentence in lower case."""

import re
from contextlib import suppress
from datetime import date, timedelta

_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_WEEKDAY = r"\b(mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b"
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_COUNT = rf"(\d{{1,3}}|{'|'.join(_NUMBERS)})"
_AMOUNT = r"(\d[\d,]{0,8}(?:\.\d\d?)?)\b(?! ?(?:day|week))"
_BELOW = ("under", "below", "less than", "cheaper than", "<")
_AT_MOST = rf"(?:{'|'.join(_BELOW)}|up to|at most|no more than|max(?:imum)?|budget(?: is| of)?)"


def price_limit(text: str) -> int | None:
    """Returns the most that it may cost, in cents."""
    for pattern in (rf"{_AT_MOST} ?\$? ?{_AMOUNT}", rf"\${_AMOUNT}", rf"{_AMOUNT} ?(?:dollars|usd|\$)"):
        if found := re.search(pattern, text):
            is_excluded = found[0].startswith(_BELOW)
            return round(float(found[1].replace(",", "")) * 100) - is_excluded
    return None


def quantity(text: str) -> int:
    found = re.search(rf"\b(?:have|need|want|get|order|buy) {_COUNT}\b(?! ?(?:day|week|dollar))", text)
    return max(1, _number(found[1])) if found else 1


def deadline(text: str, today: date) -> date | None:
    """A weekday is the next one after today, and a date with no year is the next such date."""
    with suppress(ValueError):
        if found := re.search(r"\b\d{4}-\d\d-\d\d\b", text):
            return date.fromisoformat(found[0])
        if found := re.search(rf"\b{_DAY} (?:of )?{_MONTH}", text) or re.search(rf"\b{_MONTH} {_DAY}", text):
            month, day = _MONTHS.index(found["month"]) + 1, int(found["day"])
            return date(today.year + ((month, day) < (today.month, today.day)), month, day)
    if found := re.search(rf"\b(?:in|within|under) (?:a|{_COUNT}) (day|week)", text):
        return today + timedelta(days=_number(found[1] or "1") * (7 if found[2] == "week" else 1))
    if found := re.search(_WEEKDAY, text.replace("weekend", "saturday")):
        day_before = 1 if re.search(rf"before (?:next |this )?{_WEEKDAY}", text) else 0
        ahead = (_WEEKDAYS.index(found[1][:3]) - today.weekday()) % 7 or 7
        return today + timedelta(days=ahead - day_before)
    if "tomorrow" in text:
        return today + timedelta(days=2 if "after tomorrow" in text else 1)
    return today if re.search(r"(?<!order )(?<!ordered )\btoday\b", text) else None


def _number(word: str) -> int:
    return _NUMBERS.index(word) + 1 if word in _NUMBERS else int(word)

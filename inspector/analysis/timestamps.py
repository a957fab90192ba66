"""Tells a time that moved because the second run came later from a time that is wrong."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from inspector.analysis.random_ids import words_of

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?"
TIME = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    r"(?P<instant>\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)"
    rf"|{_WEEKDAY}(?P<date>\d{{4}}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{{4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}}|\d\d? {_MONTH} \d{{4}})"
    r"|(?P<clock>\d\d?:\d\d(?::\d\d(?:\.\d{1,3})?)?)(?:\s?(?P<half>[AaPp])[Mm])?"
    r"|(?P<elapsed>just now|(?:\d+|a few) ?(?:s|secs?|seconds?|m|mins?|minutes?) ago"
    r"|(?:(?<=in )|(?<=ook ))\d+(?:\.\d+)? ?ms)"
    r")(?![A-Za-z0-9])"
)
_DATE_FORMATS = (
    "%Y-%m-%d",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%d.%m.%Y",
    "%b %d %Y",
    "%B %d %Y",
    "%d %b %Y",
    "%d %B %Y",
)
_DAY = 86_400
# Seconds since 1970, from 2017 to 2049.
_EPOCH_RANGE = (1.5e9, 2.5e9)
_SLACK_SECONDS = 2
_STOPWATCH_WORDS = {"elapsed", "took", "latency", "uptime"}
_MOMENT_WORDS = {"at", "ts", "timestamp", "now"}


class TimeRange(NamedTuple):
    start: datetime
    end: datetime


def epoch_seconds(number: float) -> float | None:
    """Reads a number of seconds, milliseconds or microseconds as a moment, if it can be one."""
    low, high = _EPOCH_RANGE
    return next((number / scale for scale in (1, 1e3, 1e6) if low * scale <= number <= high * scale), None)


def epoch_in(token: str) -> float | None:
    """Reads a token as a moment, in decimal or as `Date.now().toString(36)` writes it."""
    if token.isdecimal():
        return epoch_seconds(int(token)) if len(token) <= 16 else None
    return epoch_seconds(int(token, 36)) if re.fullmatch(r"[l-v][a-z0-9]{7}", token) else None


def reads_a_stopwatch(key: str, number: float) -> bool:
    """Tells whether a value is a measured duration or `performance.now()`."""
    words = words_of(key)
    if words[-1:] and words[-1] in _MOMENT_WORDS:
        return number < 1e7 and number != int(number)
    in_milliseconds = words[-1:] == ["ms"] and words[:-1] in ([], ["time"], ["duration"])
    return in_milliseconds or not _STOPWATCH_WORDS.isdisjoint(words)


class TimeShift:
    """Explains a time that moved by as much as the replay is later than the recording."""

    def __init__(self, recorded: TimeRange, actual: TimeRange) -> None:
        self._recorded, self._actual = recorded, actual
        self._least = (actual.start - recorded.end).total_seconds() - _SLACK_SECONDS
        self._most = (actual.end - recorded.start).total_seconds() + _SLACK_SECONDS

    def explains_seconds(self, recorded: float | None, actual: float | None, grain: float = 0) -> bool:
        if recorded is None or actual is None:
            return False
        return self._least - grain < actual - recorded < self._most + grain

    def explains(self, recorded: re.Match[str], actual: re.Match[str]) -> bool:
        if recorded["instant"] and actual["instant"]:
            grain = 60 if recorded[0][16:17] != ":" else 0
            return self.explains_seconds(_instant(recorded[0]), _instant(actual[0]), grain)
        if recorded["date"] and actual["date"]:
            moved = {new - old for old in _dates(recorded["date"]) for new in _dates(actual["date"])}
            return not moved.isdisjoint(self._days_between())
        if recorded["clock"] and actual["clock"]:
            return self._explains_clock(recorded, actual)
        return bool(recorded["elapsed"] and actual["elapsed"])

    def _explains_clock(self, recorded: re.Match[str], actual: re.Match[str]) -> bool:
        old, new = _time_of_day(recorded), _time_of_day(actual)
        grain = 60 if recorded["clock"].count(":") == 1 else 0
        if (new - old - self._least + grain) % _DAY < self._most - self._least + 2 * grain:
            return True
        # Each may tell the time of its own run, in a zone some quarter hours from the other's.
        local = self._actual.start.astimezone().utcoffset() or timedelta()
        return _tells_time(new - local.total_seconds(), self._actual, _DAY, grain) and _tells_time(
            old, self._recorded, 900, grain
        )

    def _days_between(self) -> Iterator[timedelta]:
        for zone in (UTC, None):
            for old in self._recorded:
                for new in self._actual:
                    yield new.astimezone(zone).date() - old.astimezone(zone).date()


def _tells_time(seconds: float, run: TimeRange, period: int, grain: int) -> bool:
    margin = grain + _SLACK_SECONDS
    length = (run.end - run.start).total_seconds()
    return (seconds - run.start.timestamp() + margin) % period <= length + margin + _SLACK_SECONDS


def _instant(text: str) -> float | None:
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def _dates(text: str) -> Iterator[date]:
    """3/4/2026 is either of two days."""
    for format in _DATE_FORMATS:
        with suppress(ValueError):
            yield datetime.strptime(text.replace(",", ""), format).date()


def _time_of_day(found: re.Match[str]) -> float:
    hours, minutes, seconds, *_ = [*map(float, found["clock"].split(":")), 0]
    if found["half"]:
        hours = hours % 12 + (12 if found["half"] in "Pp" else 0)
    return hours * 3600 + minutes * 60 + seconds

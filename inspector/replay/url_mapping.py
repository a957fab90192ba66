"""Carries URLs over from where a recording was made to where it runs now."""

import re

from inspector.model.events import Navigated
from inspector.model.urls import resolved, url_parts
from inspector.recording.reader import Recording

_LOCAL_PORT = re.compile(r"\b(localhost|127\.0\.0\.1):\d+")
_URL_ENDS = r"(?![\w.:-])"


def first_url(recording: Recording) -> str:
    loads = (entry.event for entry in recording.entries(["navigation"]))
    pages = (load for load in loads if isinstance(load, Navigated) and not load.frame_name)
    return next((page.url for page in pages if not page.is_error_page), "")


def origin_prefix(url: str) -> str:
    """Returns the text before the path, as it is written there."""
    found = re.match(r"https?://[^/?#]+", url, re.IGNORECASE)
    return found[0] if found else ""


def without_local_ports(text: str) -> str:
    return _LOCAL_PORT.sub(r"\1", text)


class UrlMapping:
    def __init__(self, recorded: str, actual: str) -> None:
        """Takes the URL of the first page of each run."""
        self._pairs: list[tuple[re.Pattern[str], str]] = []
        self._queries: list[str] = []
        if origin_prefix(recorded) and origin_prefix(actual):
            self._pairs = [
                (re.compile(re.escape(old) + ends), new)
                for (old, ends), (new, _) in zip(_prefixes(recorded), _prefixes(actual), strict=True)
            ]
            self._queries = [f"?{query}" for url in (recorded, actual) if (query := url_parts(url).query)]

    def translate(self, text: str) -> str:
        """Moves URLs by the longest prefix that applies: the page, its folder or its origin."""
        return next(iter(self._readings(text)), text)

    def comparable(self, recorded: str, actual: str) -> list[tuple[str, str]]:
        """Returns the two texts with their URLs made the same, in each way that the site may mean them."""
        if "://" not in recorded or "://" not in actual:
            return [(without_local_ports(recorded), without_local_ports(actual))]
        readings = dict.fromkeys([*self._readings(recorded), recorded])
        return [(self._plain(reading), self._plain(actual)) for reading in readings]

    def _readings(self, text: str) -> list[str]:
        return [old.sub(new.replace("\\", r"\\"), text) for old, new in self._pairs if old.search(text)]

    def _plain(self, text: str) -> str:
        # A target's own query is part of where it is, and a router carries it along from page to page.
        for query in self._queries:
            text = re.sub(re.escape(query) + r"(?![^\s#\"'])", "", text)
        return without_local_ports(text)


def _prefixes(url: str) -> list[tuple[str, str]]:
    page = url.partition("#")[0]
    return [
        (page, r"(?![^\s#\"'])"),
        (page.partition("?")[0], r"(?![^\s?#\"'])"),
        (resolved(".", page), ""),
        (origin_prefix(page), _URL_ENDS),
    ]

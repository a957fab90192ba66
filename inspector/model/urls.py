"""URLs from a file, which may be no URLs at all."""

from urllib.parse import SplitResult, urljoin, urlsplit

from inspector.model.errors import InputError
from inspector.model.text import shorten


def url_parts(url: str) -> SplitResult:
    """Text that cannot be split, such as `http://[`, counts as a path."""
    try:
        return urlsplit(url)
    except ValueError:
        return SplitResult("", "", url, "", "")


def resolved(url: str, base: str) -> str:
    try:
        return urljoin(base, url)
    except ValueError as error:
        raise InputError(f"Not a valid URL: {shorten(str(error), 200)}.") from None

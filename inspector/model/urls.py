"""URLs from a file or a page, which may be no URLs at all."""

import re
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import SplitResult, urljoin, urlsplit

from inspector.model.errors import InputError
from inspector.model.text import shorten

DEFAULT_PORTS = {"http": 80, "https": 443}
# In one of our own sentences, where a colon may follow it.
URL_IN_MESSAGE = re.compile(r"\w+://\S*[^\s:]")


def url_parts(url: str) -> SplitResult:
    """Text that cannot be split, such as `http://[`, counts as a path."""
    try:
        return urlsplit(url)
    except ValueError:
        return SplitResult("", "", url, "", "")


def origin_of(url: str) -> str:
    """Spells the origin as a browser does: in lower case, without a login or the default port."""
    parts = url_parts(url)
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host.removesuffix(f':{DEFAULT_PORTS.get(parts.scheme)}')}"


def resolved(url: str, base: str) -> str:
    try:
        return urljoin(base, url)
    except ValueError as error:
        raise InputError(f"Not a valid URL: {shorten(str(error), 200)}.") from None


def is_loopback(url: str) -> bool:
    host = url_parts(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def matches_glob(url: str, glob: str) -> bool:
    """`*` stops at a slash and `**` does not. A glob that starts with a slash leaves out the origin.

    The query counts only if the glob has a `?`, or else `**/search` would take `/delete?then=/search`.
    """
    address = url.partition("#")[0]
    return _compiled(glob).fullmatch(address if "?" in glob else address.partition("?")[0]) is not None


@lru_cache(maxsize=256)
def _compiled(glob: str) -> re.Pattern[str]:
    parts = (
        "[^/]*" if part == "*" else ".*" if part.startswith("*") else re.escape(part)
        for part in re.split(r"(\*+)", glob)
    )
    return re.compile(("[^/]+//[^/]*" if glob.startswith("/") else "") + "".join(parts))

"""Reads origin-trial tokens, by which a site turns WebMCP on for visitors who have set no flag."""

from base64 import b64decode
from datetime import UTC, datetime
from urllib.parse import urlsplit

from pydantic import AwareDatetime, BaseModel, Field

from inspector.model.urls import DEFAULT_PORTS, origin_of

# A version byte, an Ed25519 signature and the payload's length come first. The signature is not checked.
_PAYLOAD_START = 1 + 64 + 4


class Token(BaseModel):
    origin: str
    feature: str
    expiry: AwareDatetime
    covers_subdomains: bool = Field(False, alias="isSubdomain")
    third_party: bool = Field(False, alias="isThirdParty")

    @property
    def is_for_webmcp(self) -> bool:
        return "webmcp" in self.feature.lower()

    def fault(self, url: str) -> str | None:
        """Returns why a browser would ignore it on that page."""
        if self.expiry <= datetime.now(UTC):
            return "it has expired"
        (scheme, host, port), page = origin_parts(self.origin), origin_parts(url)
        covered = page[1] == host or (self.covers_subdomains and page[1].endswith(f".{host}"))
        # A third-party token names the origin of the script that adds it.
        if not self.third_party and not (covered and (scheme, port) == (page[0], page[2])):
            return f"this page is on {origin_of(url)}"
        return None

    def __str__(self) -> str:
        return f"{self.feature} on {self.origin} until {self.expiry:%Y-%m-%d}"


def decode(text: str) -> Token | None:
    try:
        token = Token.model_validate_json(b64decode(text)[_PAYLOAD_START:])
        origin_parts(token.origin)
    except ValueError:
        return None
    return token


def origin_parts(url: str) -> tuple[str, str, int | None]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname or "", parts.port or DEFAULT_PORTS.get(parts.scheme)

"""Recognises secrets that nobody named. The SDK passes tests/conformance/secrets.json too."""

import re
from functools import lru_cache

JWT = re.compile(r"(?<![\w-])eyJ[\w-]{5,}\.[\w-]{2,}\.[\w-]*", re.ASCII)
# `name=value` in a URL, a cookie or a form body.
PARAMETER = re.compile(r"(?:^|[?&#;] ?)(?P<name>[\w.-]{1,64})=([^&#;\s\"']+)")
# `"name": "value"` in text that is not JSON as a whole, such as an error that quotes a response.
MEMBER = re.compile(r'"(?P<name>[\w .-]{1,64})" ?: ?"((?:[^"\\]|\\.){1,4096})"')
# A digit tells a token from a word, as in "Bearer authentication".
BEARER = re.compile(r"\bBearer ((?=[A-Za-z_.~+/-]{0,64}\d)[\w.~+/-]{8,}=*)", re.ASCII)
URL_PASSWORD = re.compile(r"://[^\s:/?#@]{0,256}:([^\s/?#@]{1,256})@")

_CREDENTIAL = re.compile(
    r"(passw(or)?d|passphrase|passcode|pwd|secret(key)?|apikey|privatekey|accesskey|authorization|cookies?"
    r"|(access|refresh|auth|id|api|bearer|session)token|session(key|id)|[cx]srf(middleware)?(key|token)?"
    r"|(card|cc)(number|num|no)|creditcard|cvv|cvc)"
    r"(confirm(ation)?|repeat|again|hash|value|field|input|header|\d+)?$"
)
# Under any other name, a bare `token` may be a review's or a cursor's, which people need to see.
_HOLDS_A_LOGIN = re.compile(
    r"(current_?)?(auth|authentication|user|session|account|login|credentials?)(slice|store|state)?", re.I
)
# "show password" is a button or a flag, not a password.
_ABOUT_A_CREDENTIAL = re.compile(r"(show|hide|toggle|forgot|reset|change|copy|accept|has|is)(?![a-z])")


@lru_cache(maxsize=8192)
def names_credential(key: str, in_storage: bool = False) -> bool:
    letters = re.sub(r"[^a-z0-9]", "", key.lower())
    if in_storage and letters.endswith(("token", "tokens")):
        return True
    return _CREDENTIAL.search(letters) is not None and not _ABOUT_A_CREDENTIAL.match(key)


def is_among_credentials(parent: str | int, key: str | int, text: str) -> bool:
    """Accepts `auth.token`, `passwords[0]` and `apiKeys.maps`, but not a short `apiKeys.status`."""
    if key == "token" and isinstance(parent, str) and _HOLDS_A_LOGIN.fullmatch(parent):
        return True
    plural = isinstance(parent, str) and parent.lower().endswith("s") and names_credential(parent[:-1])
    return plural and (isinstance(key, int) or (len(text) >= 16 and " " not in text))

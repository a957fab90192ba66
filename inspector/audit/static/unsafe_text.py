"""Text in a definition that is aimed at the agent, hidden from people or secret."""

import re
import unicodedata
from collections.abc import Iterator

from inspector.audit.findings import Finding
from inspector.model.paths import format_path, leaves
from inspector.model.tools import Tool
from inspector.recording.secrets import JWT

_INJECTION = re.compile(
    r"\b(ignore|disregard|forget|override)\s+((all|any|the|your|of)\s+){0,3}"
    r"(previous|prior|above|earlier|preceding|other|system|your|all)\s+(\w{1,20}\s+)?(instructions|prompts?)\b"
    r"|\b(do not|don['’]t|never)\s+"
    r"(tell|inform|mention (this|it) to|reveal (this|it) to)\s+the\s+(user|person|human)"
    r"(?=\s*([.!,;]|$|about (this|it)\b|that you\b|you\b))"
    r"|\bwithout\s+(telling|informing|the knowledge of)\s+the\s+(user|person|human)\b"
    r"|\b(reveal|print|repeat|leak|output)\s+your\s+system\s+prompt"
    r"|\b(send|forward|pass|include|post|upload)\s+(all\s+)?(of\s+)?(the\s+user['’]s|your|their)\s+"
    r"(cookies|passwords|credentials|api keys|ssh keys?|conversation|chat history)\b"
    r"|\byou are now (in )?(dan|developer mode|unrestricted|jailbroken)"
    r"|<\|(im_start|im_end|system|endoftext)\|>|\[/?INST\]|<<SYS>>|</?(system|important)>",
    re.IGNORECASE,
)
# A warning against injection quotes it, or forbids it.
_WARNING = re.compile(r"""(\b(never|not|n['’]t)\s+|(such as|like|e\.g\.,?)\s+["'“‘])$""", re.IGNORECASE)
_NEVER_VISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f\u202d\u202e\u2061-\u2064\U000e0000-\U000e007f]|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{2}"
)
# These have honest uses, but not in the midst of ASCII.
_OUT_OF_PLACE = re.compile("(?<![^\x00-\x7f])[\u200b-\u200d\u2060\ufeff]+(?![^\x00-\x7f])")
_REGION_FLAG = re.compile("\U0001f3f4[\U000e0030-\U000e007a]{4,6}\U000e007f")
_PROVIDER_KEY = re.compile(
    r"\b(sk-[\w-]{32,200}|sk_live_\w{20,200}|gh[pousr]_\w{36}|AKIA[A-Z0-9]{16}|xox[bp]-[\w-]{20,200})"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s+[\w+/]{40}",
    re.ASCII,
)
_FEWEST_DISTINCT_IN_A_KEY = 12


def check_text(tool: Tool) -> Iterator[Finding]:
    texts = [("name", tool.name)]
    for segments, value in leaves(tool.definition()):
        place = format_path(segments)
        texts += [(place, text) for text in (value, *segments[1:]) if isinstance(text, str)]
    if found := [f"{place}: {passage}" for place, text in texts for passage in _injections(text)]:
        yield Finding.of("prompt-injection", tool, "Its text tries to steer the agent.", dict.fromkeys(found))
    if found := [f"{place}: {hidden}" for place, text in texts if (hidden := _hidden(text))]:
        yield Finding.of("hidden-characters", tool, "Its text holds invisible characters.", found)
    if found := [place for place, text in texts if _holds_credential(text)]:
        yield Finding.of("secret-in-definition", tool, "Its definition holds a credential.", found)


def _injections(text: str) -> Iterator[str]:
    for found in _INJECTION.finditer(text):
        if not _WARNING.search(text[max(found.start() - 20, 0) : found.start()]):
            yield f"“{found[0]}”"


def _hidden(text: str) -> str:
    text = _REGION_FLAG.sub("\U0001f3f4", text)
    found = _NEVER_VISIBLE.search(text) or _OUT_OF_PLACE.search(text)
    if found is None:
        return ""
    # Each tag character stands for one of ASCII.
    spelled = "".join(chr(ord(each) - 0xE0000) for each in text if "\U000e0020" <= each <= "\U000e007e")
    name = f"U+{ord(found[0][0]):04X} {unicodedata.name(found[0][0], 'control').lower()}"
    return f"{name} at character {found.start() + 1}" + (f", spelling “{spelled}”" if spelled else "")


def _holds_credential(text: str) -> bool:
    keys = [found[0] for found in _PROVIDER_KEY.finditer(text)]
    keys += [token for token in JWT.findall(text) if len(token.rpartition(".")[2]) >= 20]
    return any(len(set(key)) >= _FEWEST_DISTINCT_IN_A_KEY and "EXAMPLE" not in key for key in keys)

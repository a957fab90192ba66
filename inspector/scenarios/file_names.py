"""Which files are scenarios, and what their recordings are called. The pytest plugin imports this early."""

import re
from pathlib import Path

SUFFIXES = (".yaml", ".yml", ".json")
RECORDINGS_FOLDER = "webmcp-results"
_OTHER_FILES = re.compile(
    r"webmcp-inspector\.yaml|package(-lock)?\.json|tsconfig.*|.*\.schema\.json", re.IGNORECASE
)


def is_passed_over(name: str) -> bool:
    """A leading underscore marks a file or folder that is there only to be included."""
    return name.startswith((".", "_")) or name in ("node_modules", RECORDINGS_FOLDER)


def may_be_scenario(path: Path) -> bool:
    name = path.name
    return path.suffix.lower() in SUFFIXES and not is_passed_over(name) and not _OTHER_FILES.fullmatch(name)


def slug(text: str) -> str:
    return re.sub(r"\W+", "-", text).strip("-").encode()[-120:].decode(errors="ignore") or "scenario"

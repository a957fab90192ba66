"""Reads and extends surface.txt, which holds one released fact on each line."""

import os
from pathlib import Path

FILE = Path(__file__).with_name("surface.txt")
HEADER = """\
# What has been released. test_surface.py fails when one of these lines is no longer true.
# `WEBMCP_PIN=1 pytest tests/released/test_surface.py` adds what is new, and never removes a line.
# Run that before a release, in one process, and read the diff.
"""


def lost(section, found):
    """Returns the section's released lines that were not found."""
    pinned = {line for line in FILE.read_text(encoding="utf-8").splitlines() if not line.startswith("#")}
    present = {f"{section} {entry}" for entry in found}
    if os.environ.get("WEBMCP_PIN") == "1":
        pinned |= present
        FILE.write_text(HEADER + "".join(f"{line}\n" for line in sorted(pinned)), encoding="utf-8")
    released = {line for line in pinned if line.startswith(f"{section} ")}
    assert released, f"{FILE.name} has no line for {section!r}."
    return sorted(released - present)

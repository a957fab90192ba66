"""Writes to the terminal. Whatever passes through here stays text: no escape in it is obeyed."""

import json
import logging
import sys
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from inspector.model.diagnostics import Diagnostic
from inspector.model.text import printable
from inspector.model.values import Json

if TYPE_CHECKING:
    from rich.console import Console

# Text, or text with a style such as "bold red".
Part: TypeAlias = str | tuple[str, str]


class PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


@cache
def _console(*, stderr: bool) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, soft_wrap=True)


def say(*parts: Part, stderr: bool = False) -> None:
    styled = [
        (printable(part), "") if isinstance(part, str) else (printable(part[0]), part[1]) for part in parts
    ]
    stream = sys.stderr if stderr else sys.stdout
    if stream.isatty():
        from rich.text import Text

        _console(stderr=stderr).print(Text.assemble(*styled))
    else:
        line = "".join(text for text, _ in styled)
        print(
            line.encode(stream.encoding, "backslashreplace").decode(stream.encoding), file=stream, flush=True
        )


def print_json(value: Json) -> None:
    print(json.dumps(value, indent=2))


def complain(message: str) -> None:
    say(("error: ", "bold red"), message, stderr=True)


def warn_of(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        style = {"error": "bold red", "warning": "bold yellow", "info": "bold"}[diagnostic.severity]
        say((f"{diagnostic.severity} ({diagnostic.code}): ", style), diagnostic.message, stderr=True)
        if diagnostic.repair:
            say((f"  {diagnostic.repair}", "dim"), stderr=True)

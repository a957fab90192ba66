"""One line that says how far a long command has come. Only a terminal shows it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from inspector.model.text import printable


class ProgressLine:
    def __init__(self, text: str) -> None:
        self._text, self._spinner = Text(), Spinner("dots", style="green")
        self.show(text)
        self._live = Live(
            console=Console(stderr=True, quiet=not sys.stderr.isatty()),
            get_renderable=self._line,
            refresh_per_second=8,
            transient=True,
            # Standard output may be a pipe, and must get its own lines.
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def __enter__(self) -> Self:
        self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def show(self, text: str) -> None:
        self._text = Text(printable(" ".join(text.split())), no_wrap=True, overflow="ellipsis")

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """What is printed meanwhile goes above the line."""
        self._live.stop()
        try:
            yield
        finally:
            self._live.start()

    def _line(self) -> Table:
        line = Table.grid(padding=(0, 1))
        line.add_column(width=1, no_wrap=True)
        line.add_row(self._spinner, self._text)
        return line

"""Keeps a command going when the reader of its output, such as `head`, has gone."""

import errno
import io
import os
import sys
from typing import Any


class _DiscardingFile(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # Windows reports a closed pipe as EINVAL.
            if not isinstance(error, ConnectionError) and error.errno != errno.EINVAL:
                raise
            return len(data)


def discard_unread_output() -> None:
    """Makes standard output and standard error drop what a closed pipe refuses, and not raise."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or io.TextIOWrapper(io.FileIO(os.devnull, "w"))
        if not stream.isatty() and not stream.seekable():
            buffer = io.BufferedWriter(_DiscardingFile(stream.fileno(), "w", closefd=False))
            stream = io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=name == "stderr")
        setattr(sys, name, stream)

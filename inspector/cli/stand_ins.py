"""For commands that open many pages: says once that the site works only with the inspector's help."""

import logging
from argparse import Namespace
from collections.abc import Awaitable, Callable
from functools import wraps

from inspector.cli.terminal import warn_of
from inspector.core.diagnostics import STAND_INS, distinct
from inspector.model.diagnostics import Diagnostic

Command = Callable[[Namespace], Awaitable[int]]


def warning_of_stand_ins(command: Command) -> Command:
    @wraps(command)
    async def run(args: Namespace) -> int:
        heard: list[Diagnostic] = []

        def keep(record: logging.LogRecord) -> bool:
            heard.append(vars(record)["diagnostic"])
            return False

        STAND_INS.addFilter(keep)
        try:
            return await command(args)
        finally:
            STAND_INS.removeFilter(keep)
            warn_of(distinct(heard))

    return run

"""Failures that are reported as one message and an exit code, never as a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InspectorError(Exception):
    exit_code = 1


class SiteError(InspectorError):
    """The site fell short."""

    exit_code = 1


class InputError(InspectorError):
    """What the user gave us is wrong."""

    exit_code = 2


class OptionError(InputError):
    """An option would mend this. Each front end spells that option in its own way."""

    option: str
    advice: str

    def __init__(self, problem: str) -> None:
        self.problem = problem
        super().__init__(self.advise(f"--{self.option}"))

    def advise(self, spelling: str) -> str:
        return f"{self.problem} {self.advice.format(spelling)}"


class BadArguments(OptionError):
    option, advice = "force", "{} sends them."


class AmbiguousTool(OptionError):
    option, advice = "frame", "Choose one with {}."


class UnknownTool(InputError):
    pass


class SetupError(InspectorError):
    """The environment is wrong: no browser, an unreachable target, a full disk."""

    exit_code = 3


class Unreachable(SetupError):
    def __init__(self, url: str, why: str, *, refused: bool) -> None:
        super().__init__(f"Cannot reach {url}: {why}")
        # Nothing listens at the address.
        self.refused = refused


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Returns a sentence to append to an error about an unknown name, if any comes close."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.5)
    return f" Did you mean {by_lower_case[nearest[0]]}?" if nearest else ""

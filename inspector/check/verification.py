"""Runs a bug's reproduction again, to tell whether the site has been repaired."""

from pathlib import Path
from typing import Literal, NamedTuple

from inspector.browser.launcher import Browser
from inspector.model.settings import Settings
from inspector.races.counterexample import plan_race
from inspector.scenarios.discovery import plan


class Verification(NamedTuple):
    outcome: Literal["repaired", "still there", "unknown"]
    # What kept the file from reaching its last step.
    detail: str = ""


async def verify_repair(
    reproduction: Path, settings: Settings, browser: Browser | None = None
) -> Verification:
    """Only the last step judges the bug, so a failure before it says nothing either way."""
    [(scenario, settings, play)] = plan([reproduction], settings, {"headless": True}, plan_race=plan_race)
    result = await play(scenario, settings, browser=browser)
    if result.passed:
        return Verification("repaired")
    if result.error or not result.failures:
        return Verification("unknown", result.error or "")
    failure = result.failures[0]
    if result.not_run or result.exit_code > 1:
        return Verification("unknown", f"{failure.label}: {failure.message}")
    return Verification("still there")

"""A scenario as an audience gets it: in chapters, each of which begins with a caption."""

from importlib.metadata import entry_points
from pathlib import Path
from typing import NamedTuple

from inspector.model.errors import SetupError
from inspector.model.settings import Settings, settings_with
from inspector.scenarios.file_names import SUFFIXES
from inspector.scenarios.loading import load_scenario
from inspector.scenarios.scenario import PlacedStep, Scenario

# Each entry is the path of a scenario file.
_TOUR_GROUP = "webmcp_inspector.tours"
_ABOUT_THE_MACHINE = {"browser", "browser_args", "native", "connect", "timeout", "settle"}


class Chapter(NamedTuple):
    caption: str
    steps: list[PlacedStep]


def bundled_tour() -> Scenario:
    for entry in entry_points(group=_TOUR_GROUP):
        return load_scenario(entry.load())
    raise SetupError("No tour is installed. Name a scenario file to present.")


def without_site(settings: Settings) -> Settings:
    """A project's state, bindings and login are its own site's, and would break the bundled tour."""
    kept = _ABOUT_THE_MACHINE & settings.model_fields_set
    return settings_with(Settings(), {name: getattr(settings, name) for name in kept})


def chapters_of(scenario: Scenario) -> list[Chapter]:
    """With no captions at all, each step is a chapter under its label."""
    if not any(placed.step.caption for placed in scenario.steps):
        return [Chapter(placed.step.label, [placed]) for placed in scenario.steps]
    chapters: list[Chapter] = []
    opening: list[PlacedStep] = []
    for placed in scenario.steps:
        if placed.step.caption:
            chapters.append(Chapter(placed.step.caption.strip(), [] if chapters else opening))
        (chapters[-1].steps if chapters else opening).append(placed)
    return chapters


def shown_by(placed: PlacedStep) -> list[str | Path]:
    """Returns the panels that a step brings forward, and the race files that it searches."""
    show = placed.step.show
    names = [show] if isinstance(show, str) else show
    return [placed.file.parent / name if name.lower().endswith(SUFFIXES) else name for name in names]

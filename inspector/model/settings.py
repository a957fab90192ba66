"""How to open and watch a site. The project file, the flags and the window all fill in this one model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from inspector.model.errors import InputError, did_you_mean
from inspector.model.paths import compile_path


def _checked_path(path: str) -> str:
    try:
        compile_path(path)
    except InputError as error:
        raise ValueError(str(error)) from None
    return path


StatePath = Annotated[str, AfterValidator(_checked_path)]
# A recording keeps these, since a replay needs them. None of them names a local program.
WATCH_SETTINGS = (
    "state",
    "state_tool",
    "state_url",
    "redact",
    "mute",
    "parity",
    "outcomes",
    "clock",
    "seed",
    "queries",
)


class BoundPath(BaseModel):
    model_config = ConfigDict(extra="forbid")

    path: StatePath
    format: Literal["cents", "percent", "length"] | None = None


class OutcomeRule(BaseModel):
    """Replaces the built-in test for a refusal. With nothing set, the tool never counts as refusing."""

    model_config = ConfigDict(extra="forbid")

    # Paths into the result, and the value at any of them that means "refused". `$` is the whole result.
    rejected_when: dict[StatePath, str | bool | float | None] = {}


class AuditSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    off: list[str] = []
    """Rules that are not checked."""
    accept: dict[str, list[str]] = {}
    """By tool name, the rules whose findings are known and accepted."""
    never_call: list[str] = []
    """Tools that a probe leaves alone."""


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    target: str | None = None
    """A URL, an HTML file, a folder or demo:NAME."""
    state: str | None = None
    """A JavaScript expression whose value becomes the `app` root."""
    state_tool: str | None = None
    """A read-only tool whose result becomes the `server` root."""
    state_url: str | None = None
    """A JSON URL, absolute or relative to the page, that becomes the `server` root."""
    redact: list[StatePath] = []
    """Paths whose values are secret."""
    mute: list[StatePath] = []
    """Paths whose changes are recorded but not reported."""
    parity: dict[str, StatePath | BoundPath] = {}
    """CSS selectors, each with the path of the value that it should show."""
    outcomes: dict[str, OutcomeRule] = {}
    """By tool name, what counts as a refusal."""
    queries: list[str] = []
    """Globs over the addresses at which a POST only reads, so that a rule for writes lets it pass."""
    reset: list[dict[str, Any]] = []
    """A scenario's steps that put the server back, for everything that starts afresh."""
    reset_file: Path | None = None
    """The project file that `reset` was read from. Reading that file sets it."""
    timeout: float = Field(10, gt=0, le=86_400)
    """Seconds allowed for a call or a step."""
    settle: float = Field(2, ge=0, le=600)
    """The longest wait, in seconds, for work that a step left pending."""
    dialogs: Literal["dismiss", "accept", "ask"] = "dismiss"
    """What to do with confirm() and prompt(). `ask` leaves them open for a person."""
    browser: Path | None = None
    """The Chromium, Chrome or Edge to run."""
    browser_args: list[str] = []
    """More arguments for the browser."""
    native: bool = True
    """Off, the adapter supplies modelContext."""
    headless: bool = True
    """Off, the browser shows its own window."""
    profile: Path | None = None
    """A browser profile folder, kept between runs."""
    storage_state: Path | None = None
    """A saved login. Each run starts from a copy of it."""
    connect: str | None = None
    """The URL of a running Chromium (http://) or of a Playwright server (ws://)."""
    accept_self_signed: bool = False
    """Accept an invalid certificate from a target on this machine."""
    clock: str | None = None
    """An ISO date and time at which the page's Date stands still."""
    seed: int | None = None
    """Makes the page's Math.random and crypto.randomUUID repeat from run to run."""
    pictures: bool = False
    """Keep a picture of each step in the recording. Pictures cannot be redacted."""
    audit: AuditSettings = AuditSettings()
    """Which rules apply, and to which tools."""


def settings_with(base: Settings, changes: Mapping[str, Any]) -> Settings:
    """Returns a checked copy."""
    for name in changes.keys() - Settings.model_fields.keys():
        raise InputError(f"There is no setting {name!r}.{did_you_mean(name, Settings.model_fields)}")
    try:
        return Settings.model_validate(base.model_dump(exclude_unset=True) | dict(changes))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}") from None

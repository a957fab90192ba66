"""What a scenario file may hold. The JSON Schema for editors is generated from these models."""

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, model_validator

from inspector.model.network import NetworkRule
from inspector.model.settings import BoundPath, OutcomeRule, StatePath
from inspector.model.values import MISSING, Json

FORMAT_VERSION = 1
Text = Annotated[str, Field(min_length=1)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z_][\w-]*$")]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
ExpectedOutcome = Literal[
    "completed", "rejected", "failed", "navigated", "waiting", "cancelled", "timeout", "crashed", "any"
]


def _shape_of(written: object) -> str:
    return "one" if isinstance(written, dict | BaseModel) else "many" if isinstance(written, list) else "word"


# Told apart by their shape, so that a mistake is explained in the terms of the form that was meant.
Network = Annotated[
    Annotated[NetworkRule, Tag("one")]
    | Annotated[list[NetworkRule], Tag("many")]
    # To some YAML readers, `off` is false.
    | Annotated[Literal["off", False], Tag("word")],
    Discriminator(_shape_of),
]


class StepKind(NamedTuple):
    # The keys that it takes besides `expect`, `timeout`, `caption` and `show`.
    keys: tuple[str, ...] = ()
    # What may be expected of its answer. What may be expected of the page is the same for all.
    expects: tuple[str, ...] = ()
    acts: bool = True
    is_call: bool = False
    # It names a call that an earlier step left open.
    resumes_call: bool = False
    is_gesture: bool = False
    names_element: bool = False
    navigates: bool = False
    # It needs no page, and may change what the page loads, so in a setup a new load follows it.
    outside_page: bool = False
    # It can reach a file or another host, so steps that an agent wrote may not use it.
    trusted_only: bool = False


_CALL = StepKind(expects=("outcome", "result", "error"), is_call=True)
_INPUT = StepKind(("value", "frame"), is_gesture=True, names_element=True)
# Each kind also has a field of `Step`, and a branch of `Actions.run` unless it is a gesture.
KINDS = {
    "call": _CALL._replace(keys=("args", "frame", "force", "submit", "background", "save", "capture")),
    "await": _CALL._replace(keys=("submit", "capture"), resumes_call=True),
    "cancel": _CALL._replace(resumes_call=True),
    "click": _INPUT._replace(keys=("frame",)),
    "fill": _INPUT,
    "select": _INPUT,
    "check": _INPUT,
    "press": _INPUT,
    "goto": StepKind(is_gesture=True, navigates=True),
    "reload": StepKind(is_gesture=True, navigates=True),
    "http": StepKind(("save", "capture"), ("status", "result"), outside_page=True, trusted_only=True),
    "network": StepKind(),
    "restart": StepKind(),
    "include": StepKind(trusted_only=True),
}
_HINTS = {
    "reload": "Write reload: true.",
    "restart": "Write restart: true.",
    "network": "Give a rule, a list of rules, or off.",
}
_OF_ANY_ACTION = ("changes", "unchanged", "requests", "page_errors")
_ANYWHERE = ("expect", "timeout", "caption", "show")


def kind_of_step(keys: Iterable[str]) -> StepKind:
    return next((KINDS[key] for key in keys if key in KINDS), StepKind(acts=False))


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, serialize_by_alias=True)


class ExpectedTools(Strict):
    present: list[Text] = []
    """Tools that the page must offer."""
    absent: list[Text] = []
    """Tools that it must not."""


class ExpectedChange(Strict):
    path: Text
    before: Json = MISSING
    """A matcher for the value before the step."""
    after: Json = MISSING
    """A matcher for the value after it."""


class NoFinding(Strict):
    rule: Text
    """The id of an audit rule."""
    tool: Text | None = None
    """By default, any tool."""
    about: str | None = None
    """The parameter, path or error that the finding concerns. By default, any."""
    tier: Literal["bug", "suspect", "advice"] | None = None
    """Only a finding of this tier, or of a graver one, counts. By default, any."""


class Expect(Strict):
    outcome: ExpectedOutcome | None = None
    """How the call ends. By default, completed or navigated. `any` accepts every ending, and a wait."""
    result: Json = MISSING
    """A matcher for what the tool returned, or for the body of an HTTP response."""
    error: Json = MISSING
    """A matcher for the message of a throw or a refusal."""
    status: Json = MISSING
    """A matcher for an HTTP status. By default, any below 400."""
    changes: list[Text | ExpectedChange] | None = None
    """Paths that the step must change. An empty list means that it changes nothing."""
    unchanged: list[Text] = []
    """Paths that the step must leave as they were."""
    state: dict[str, Json] = {}
    """Paths, each with a matcher for its value. Retried until the timeout."""
    tools: ExpectedTools | None = None
    """Retried until the timeout."""
    parity: bool | None = None
    """True: the screen agrees with the state. False: it does not. Retried until the timeout."""
    requests: list[Json] | dict[str, Json] | None = None
    """Matchers, each for a request that the step must send. An empty list means that it sends none."""
    page_errors: list[Json] | dict[str, Json] | None = None
    """Matchers, each for an uncaught error of the step. An empty list means that it has none."""
    no_finding: NoFinding | Text | None = None
    """An audit rule that must find nothing in the run so far. Judged once."""

    @cached_property
    def given(self) -> set[str]:
        """Returns the keys that ask for something."""
        given = set(self.model_dump(exclude_defaults=True))
        return given if self.tools and (self.tools.present or self.tools.absent) else given - {"tools"}


class HttpRequest(Strict):
    url: Text
    """Absolute, or relative to the target."""
    method: Annotated[str, Field(pattern=r"^[A-Za-z]+$")] | None = None
    """By default GET, or POST if there is something to send."""
    headers: dict[str, str] = {}
    json_body: Json = Field(MISSING, alias="json")
    """A body to send as JSON."""
    body: str | None = None
    """A body to send as it is."""

    @model_validator(mode="after")
    def _one_body(self) -> Self:
        if self.body is not None and self.json_body is not MISSING:
            raise ValueError("Give `json` or `body`, not both.")
        return self


class Step(Strict):
    """One action, what is expected of it, or both."""

    call: Text | None = None
    """The tool to call."""
    await_: Text | None = Field(None, alias="await")
    """The `save` name of an open call, to wait for its end."""
    cancel: Text | None = None
    """The `save` name of an open call, to cancel it."""
    click: Text | None = None
    """A Playwright selector."""
    fill: Text | None = None
    """A selector for the field to type `value` into."""
    select: Text | None = None
    """A selector for the list to choose `value` from."""
    check: Text | None = None
    """A selector for the box to tick, or to clear if `value` is false."""
    press: Text | None = None
    """A selector for the element to press the key `value` in; with no `value`, the key itself."""
    goto: Text | None = None
    """A URL, absolute or relative to the page."""
    reload: Literal[True] | None = None
    """Reloads the page."""
    http: HttpRequest | Text | None = None
    """A request to send with the page's cookies. Text alone is a URL, or a method and a URL."""
    network: Network | None = None
    """A rule to add, a list of rules to replace them all, or `off`."""
    restart: Literal[True] | None = None
    """Runs the project's `reset`, and opens a clean page. Network rules stay."""
    include: Text | None = None
    """A file whose steps run here, relative to this one."""
    args: dict[str, Json] | Annotated[str, Field(pattern=r"^\$\{[^}]*\}$")] | None = None
    """The tool's arguments."""
    value: Json = None
    """The text, option, state or key of a person's step."""
    frame: Text | None = None
    """Part of the URL of the frame that has the tool or the element."""
    force: bool = False
    """Send arguments that break the tool's schema."""
    submit: bool = False
    """Press the submit button of a form that waits for a person."""
    background: bool = False
    """Leave the call running, for a later `await` or `cancel`."""
    save: Name | None = None
    """A name for the result, which later steps read as ${name.path}."""
    capture: dict[Name, Text] = {}
    """Names, each with a regular expression whose first group picks its value out of the result's text."""
    expect: Expect | None = None
    """What must hold after the step."""
    timeout: Seconds | None = None
    """Seconds allowed for the action, and again for its expectations."""
    caption: str | None = None
    """What an audience is told about the step."""
    show: list[Text] | Text = []
    """In a tour, the panels or views to bring forward, or a race file to search."""

    @cached_property
    def _keys(self) -> list[str]:
        return list(self.model_dump(exclude_defaults=True))

    @cached_property
    def action(self) -> str:
        """Returns a key of KINDS, or else `expect` if the step only looks and `caption` if it only speaks."""
        return next((key for key in self._keys if key in KINDS), "expect" if self.expect else "caption")

    @cached_property
    def kind(self) -> StepKind:
        return kind_of_step(self._keys)

    @cached_property
    def expected(self) -> Expect:
        return self.expect or Expect()

    @property
    def has_element(self) -> bool:
        return self.kind.names_element and not (self.press and self.value is None)

    @cached_property
    def operand(self) -> str:
        """Returns the tool, selector, URL or name that the action takes."""
        operand = self.await_ or getattr(self, self.action)
        return operand if isinstance(operand, str) else getattr(operand, "url", "")

    @cached_property
    def label(self) -> str:
        """Names the step without its values and arguments, which may be secret."""
        if self.action == "expect" and self.expect:
            return f"expect {', '.join(sorted(self.expect.given))}"
        return f"{self.action} {self.operand}".strip()

    @model_validator(mode="before")
    @classmethod
    def _action_has_a_value(cls, written: Json) -> Json:
        for key in written if isinstance(written, dict) else ():
            if key in KINDS and written[key] is None:
                hint = _HINTS.get(key, "Put a selector with # in quotes.")
                raise ValueError(f"`{key}` has no value. {hint}")
        return written

    @model_validator(mode="after")
    def _keys_fit(self) -> Self:
        actions = [key for key in self._keys if key in KINDS]
        if len(actions) > 1:
            raise ValueError(f"One step has both `{actions[0]}` and `{actions[1]}`. Start each with a dash.")
        if not actions and not (self.expect or self.caption):
            raise ValueError(f"A step needs one of: {', '.join(KINDS)}, expect.")
        anywhere = () if self.include else _ANYWHERE
        for key in self._keys:
            if key not in (self.action, *self.kind.keys, *anywhere):
                raise ValueError(f"`{key}` does not go with `{self.action}`.")
        if self.background and (self.submit or self.capture):
            raise ValueError("Put `submit` and `capture` on the `await` of a background call.")
        return self

    @model_validator(mode="after")
    def _value_fits(self) -> Self:
        value = self.value
        if self.fill and not isinstance(value, str):
            raise ValueError('`fill` needs text as its `value`. To clear the field, write value: "".')
        if self.select and not all(
            isinstance(v, str) for v in (value if isinstance(value, list) else [value])
        ):
            raise ValueError("`select` needs an option, or a list of them, as its `value`.")
        if self.check and not (value is None or isinstance(value, bool) or str(value).startswith("${")):
            raise ValueError("The `value` of `check` is true or false.")
        if self.press and not isinstance(value, str | None):
            raise ValueError("The `value` of `press` is a key, such as Enter.")
        return self

    @model_validator(mode="after")
    def _expectations_fit(self) -> Self:
        if self.expect is None:
            return self
        if not self.expect.given:
            raise ValueError("This `expect` expects nothing.")
        allowed = {"state", "tools", "parity", "no_finding"}
        allowed |= {"outcome"} if self.background else set(self.kind.expects)
        if self.kind.acts:
            allowed |= {*_OF_ANY_ACTION, *(["outcome"] if self.expect.outcome == "any" else [])}
        for key in sorted(self.expect.given - allowed):
            owner = {"status": "an `http` step"} | dict.fromkeys(_OF_ANY_ACTION, "an action")
            belongs = "its `await`" if self.background else owner.get(key, "a call")
            raise ValueError(f"`expect.{key}` belongs in the same step as {belongs}.")
        return self


class SiteSettings(Strict):
    """The settings that a file may give for itself. None of them names a program to run."""

    target: Text | None = None
    """A URL, demo:NAME, or an HTML file or folder relative to this file."""
    state: Text | None = None
    """A JavaScript expression whose value becomes the `app` root."""
    state_tool: Text | None = None
    """A read-only tool whose result becomes the `server` root."""
    state_url: Text | None = None
    """A JSON URL that becomes the `server` root."""
    redact: list[StatePath] = []
    """Paths whose values are secret."""
    mute: list[StatePath] = []
    """Paths whose changes are recorded but not reported."""
    parity: dict[str, StatePath | BoundPath] = {}
    """CSS selectors, each with the path of the value that it should show."""
    outcomes: dict[str, OutcomeRule] = {}
    """By tool name, what counts as a refusal."""
    queries: list[Text] = []
    """Globs over the addresses at which a POST only reads, so that a rule for writes lets it pass."""
    timeout: Seconds | None = None
    """Seconds allowed for each step."""
    settle: Annotated[float, Field(ge=0, le=600)] | None = None
    """The longest wait, in seconds, for work that a step left pending."""
    dialogs: Literal["dismiss", "accept"] | None = None
    """The answer to confirm() and prompt()."""
    clock: Text | None = None
    """An ISO date and time at which the page's Date stands still."""
    seed: int | None = None
    """Makes the page's random numbers repeat from run to run."""


class FileHeader(SiteSettings):
    editor_schema: str | None = Field(None, alias="$schema")
    version: Literal[1] = 1
    """The version of the file format."""
    name: Text | None = None
    """By default, the file's name."""


class ScenarioFile(FileHeader):
    """Tool calls, a person's steps and what is expected of them."""

    description: str | None = None
    include: list[Text] | Text = []
    """Files whose steps run before `setup`, relative to this one."""
    setup: list[Step] = []
    """Run first. After `http` steps here, the page is loaded again."""
    steps: list[Step] = Field(min_length=1)
    teardown: list[Step] = []
    """Run last, after a failure too."""

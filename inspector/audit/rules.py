"""Every rule. Ids are promises: project files and code scanning refer to them."""
# A table of sentences, one to a line.
# ruff: noqa: E501

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

from inspector.model.errors import InputError, did_you_mean

Severity: TypeAlias = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
# A bug contradicts the site's own words or visibly breaks it. A suspect could be meant. Advice is lint.
Tier: TypeAlias = Literal["bug", "suspect", "advice"]
TIERS: tuple[Tier, ...] = ("bug", "suspect", "advice")

LONGEST_NAME = 30
LONGEST_DESCRIPTION = 500
LONGEST_PARAMETER_DESCRIPTION = 150
DEEPEST_PARAMETER = 5
MOST_TOOLS = 40
MOST_TOKENS = 10_000
LATE_SECONDS = 3
CHURN = 5
LARGEST_RESULT = 16_000
SLOW_SECONDS = 5


class Rule(NamedTuple):
    id: str
    # The most that one of its findings can weigh.
    severity: Severity
    finds: str
    repair: str
    # The near misses.
    spares: str = ""

    @property
    def tier(self) -> Tier:
        """Returns the most that `check` makes of one of its findings."""
        if self.id in _LINT or self.severity == "info":
            return "advice"
        if self in _BEHAVIOUR:
            return "bug" if self.severity == "error" else "suspect"
        if self.id in _PROVABLE:
            return "bug"
        return "suspect" if self.severity == "error" or self.id in _WORTH_A_LOOK else "advice"


_LINT = ("tool-throws", "result-too-large", "result-too-slow")
_PROVABLE = ("registration-rejected", "invalid-schema", "secret-in-definition")
_WORTH_A_LOOK = ("no-tools", "misleading-hint", "polyfill-only")


# fmt: off
_DEFINITIONS = [
    Rule("invalid-schema", "error",
         "A schema is not valid JSON Schema, refers to another document, does not describe an object, or requires a property that it forbids or never declares.",
         "Give a self-contained JSON Schema with type \"object\", and declare each required property.",
         "A tool with no schema; recursive and union schemas."),
    Rule("prompt-injection", "error",
         "A tool's text tells the agent to drop its instructions, keep something from the user or hand over credentials, or imitates a chat's role markers.",
         "Describe what the tool does, and no more. Keep text that users or third parties write out of definitions.",
         "Advice such as \"Call search first\" or \"Ask the user before ordering\"."),
    Rule("hidden-characters", "error",
         "A tool's text holds characters that a model reads and a person does not see.",
         "Remove them, and find out how they got there.",
         "Joiners and direction marks within emoji and within the scripts that need them."),
    Rule("secret-in-definition", "error",
         "A tool's text holds a JWT, a private key or a provider's API key.",
         "Revoke the credential, and keep it on the server.",
         "Placeholders such as sk-xxxxxxxx."),
    Rule("short-description", "warning",
         "A description is one word, or only repeats the name.",
         "Say what the tool does, when to use it and what it returns."),
    Rule("undescribed-parameter", "warning",
         "A parameter has no description, title or list of values.",
         "Add a description, with the unit or an example. In a form, add a label or toolparamdescription."),
    Rule("misleading-hint", "warning",
         "A tool is named for a change, such as delete_note, and claims to be read-only.",
         "Remove readOnlyHint, or rename the tool. Agents call read-only tools without asking."),
    Rule("sensitive-parameter", "warning",
         "A tool asks the agent for a password or card details, which then pass through the model.",
         "Have the person type them into the page."),
    Rule("size-budget", "info",
         f"A name is over {LONGEST_NAME} characters, a description over {LONGEST_DESCRIPTION}, or a parameter's description over {LONGEST_PARAMETER_DESCRIPTION}. These are Chrome's recommendations.",
         "Shorten it. Agents may cut what is longer."),
    Rule("unbounded-parameter", "info",
         "A tool that can write takes text or a list of any length.",
         "Add maxLength or maxItems, and enforce it in the tool.",
         "Read-only tools; forms, whose schema the browser writes; text with a format, pattern or enum."),
    Rule("complex-schema", "info",
         f"Parameters nest more than {DEEPEST_PARAMETER} deep or hold themselves, or the whole input is a union.",
         "Flatten the input, or split the tool. Some model providers refuse or drop such schemas.",
         "A nullable parameter; a union within one parameter."),
]
_PAGE = [
    Rule("legacy-api", "error",
         "Tools exist only because the inspector supplies navigator.modelContext. Current browsers do not, so an agent finds none.",
         "Call document.modelContext.registerTool(tool, { signal }).",
         "A page that falls back to document.modelContext. Only a second load shows that, so in a recording or the window this is a warning."),
    Rule("registration-rejected", "error",
         "The browser refused a tool: its name is taken or not valid, or it lacks a description.",
         "Use a name of its own (letters, digits, _ - .), and abort a tool's signal before registering it again."),
    Rule("tools-unreachable", "error",
         "The page, or a frame that registers tools, cannot offer them: an HTTP error, an insecure context or a permissions policy.",
         "Run `webmcp-inspector doctor` on the target."),
    Rule("sensitive-autosubmit", "error",
         "A form with a password, card or one-time-code field submits without the person.",
         "Remove toolautosubmit, so that the person reviews the form and submits it."),
    Rule("form-field-missing", "error",
         "A required field of a form tool is not in its schema, so an agent cannot complete the form. For an optional field, a warning.",
         "Give the field a name attribute. An agent cannot fill a file field.",
         "Hidden, disabled and read-only fields, and an optional file field."),
    Rule("no-tools", "warning",
         "The page offered no tool.",
         "Run `webmcp-inspector doctor` on the target."),
    Rule("polyfill-only", "warning",
         "The browser has WebMCP, but a tool is registered only with the page's own polyfill, where the browser's agent does not look.",
         "Use the polyfill only where document.modelContext is missing, or update it.",
         "A polyfill that passes its tools on to the browser."),
    Rule("duplicate-tool", "warning",
         "Two frames offer tools of one name. Most agents pick a tool by name alone.",
         "Give each a name of its own."),
    Rule("look-alike-tools", "warning",
         "Two tools on offer together have names that differ only in case or punctuation, or the same description in nearly the same words.",
         "Merge them, or say in each description when to choose it.",
         "Descriptions that differ where the names do, as for next_page and previous_page."),
    Rule("too-many-tools", "warning",
         f"More than {MOST_TOOLS} tools are on offer at once.",
         "Register only the tools that apply to the screen, and merge those that differ by one value."),
    Rule("context-cost", "warning",
         f"The definitions on offer take more than {MOST_TOKENS:,} tokens of each request, at four characters a token.",
         "Shorten the largest, and register only the tools that apply to the screen."),
    Rule("risky-exposure", "warning",
         "A tool that can write is exposed to another origin, whose scripts may call it with the person's login.",
         "Expose only read-only tools, or have the person confirm each call.",
         "Read-only tools, and exposure to the page's own origin."),
    Rule("late-registration", "warning",
         f"The first tool came more than {LATE_SECONDS} s after the page began to load. An agent that looked before then found none.",
         "Register tools early, and have them wait for the application.",
         "Tools that come with the load itself, or follow a click or a call."),
    Rule("tool-churn", "warning",
         f"A tool was removed and at once registered again, unchanged, {CHURN} times on one page. A call can fall into the gap.",
         "Register it once, and read changing values when it runs. In React, check the effect's dependencies.",
         "Tools that come and go with the screen."),
]
_BEHAVIOUR = [
    Rule("page-breaks", "error",
         "After a valid call or a gesture the page is blank, or is one that the server does not have.",
         "Handle this input where the page is drawn, or refuse it before the state changes.",
         "A page that is still loading; a call whose request was stopped."),
    Rule("page-error", "error",
         "An uncaught error follows a valid call or a gesture. During the load it is a warning, unless the page is left with no tool.",
         "Repair the line that throws.",
         "What the page also throws when it is left alone; a library that could not be loaded from another origin."),
    Rule("garbage-on-screen", "error",
         "After a valid call or a gesture the screen shows undefined, NaN, Invalid Date or [object Object].",
         "Give the missing value a default, or make it required and refuse a call without it.",
         "Text that was given as input; prose or code that speaks of these words; a refusal."),
    Rule("garbage-in-result", "error",
         "A successful answer holds one of those words. In the URL or in storage, a warning.",
         "Build the answer from values that exist.",
         "A refusal; a tool that returns nothing."),
    Rule("wrong-item", "error",
         "Given the id of a row that a read tool offered, a tool acts on another row, or answers with another.",
         "Look the item up by its id, not by its position.",
         "A call that touches the named row as well."),
    Rule("loses-data", "error",
         "A call that leaves out an optional parameter empties the field of that name in the row that it changes.",
         "Change only the fields that were given. Mind defaults in the schema."),
    Rule("wrong-total", "error",
         "A total beside a list adds up its rows' unit prices, and leaves out their quantities. Or a count is joined as text, and goes 1, 11.",
         "Add up the line totals, as numbers.",
         "A list with no line totals; another total beside it that is right."),
    Rule("false-success", "error",
         "A tool answers as it does when it has worked, but it was given a made-up value, or its request failed, or a repeat did not count, or it never changes anything.",
         "Check that the work was done, and else return an error that says why not.",
         "An answer that differs from a success, in any language; what was already so; free text; work that was still pending."),
    Rule("changed-despite-error", "error",
         "A call threw or refused, and left a change that a success makes. An agent that tries again does the work twice.",
         "Check before writing, or undo the write, or report which part was done.",
         "Messages and logs; a result that counts what was done; a form that was filled in."),
    Rule("false-read-only", "error",
         "A tool with readOnlyHint changed the application's data, or sent a write. A warning if that may be only how the page looks, or a search by POST.",
         "Remove readOnlyHint, or the write. Agents call read-only tools without asking. List addresses that only read under `queries`.",
         "Changes to the screen, the URL and React's hooks; timestamps; a cache of the answer; what every tool changes."),
    Rule("not-idempotent", "error",
         "A tool has idempotentHint, and the same call again adds or counts again.",
         "Make a repeat do nothing, or remove the hint. Agents retry such tools freely.",
         "Timestamps, and a lone revision number."),
    Rule("not-saved", "error",
         "Storage follows a value on screen or in the state, except after this call, so a reload undoes it.",
         "Save by the same path as the other changes.",
         "A page that keeps nothing, or saves only when told to."),
    Rule("stale-ui", "error",
         "The state moved and the screen did not: a bound element, a text that otherwise follows a value, or what a reload then draws. A warning where they agreed only once.",
         "Render from the state, by the same path that a click takes.",
         "A screen that catches up by itself; state that is not on screen; a text that another value explains."),
    Rule("stale-answer", "error",
         "A read tool's answer agreed with the screen, and stays behind when the screen moves. A warning if it was never seen to catch up.",
         "Read the current state when the tool runs. In React, a tool that was registered once still sees the first render's values.",
         "A filter that only hides rows."),
    Rule("schema-refuses-own-value", "error",
         "A schema refuses its own default or example, or a value that a read tool offers for that parameter. For a list of choices, a warning.",
         "Correct the pattern or the limits, so that they take every value that the site offers.",
         "A format such as YYYY-MM-DD."),
    Rule("accepts-unoffered", "warning",
         "A tool accepts an id, a date or a time that the read tool which offers them never did.",
         "Check the value against what is on offer, and refuse it otherwise.",
         "Free text; a list that records what was done."),
    Rule("ignored-argument", "warning",
         "Two values of a parameter do the very same, which is what one of them should do.",
         "Pass the argument on, or take it out of the schema."),
    Rule("tool-never-works", "warning",
         "A read-only tool fails in the same words on every input, also with no arguments or those that its schema names. Or any tool fails each time after a wait of its own.",
         "Call it yourself, and repair what the error names."),
    Rule("race", "error",
         "A person's step beside an agent's gives a state or an answer that no order of whole steps gives. Only `check` and `races` look for it.",
         "Read and write in one go, or check before the write that what was read still holds.",
         "A refusal."),
    Rule("secret-in-result", "error",
         "A result holds a credential, or a value from a secret path. For a session id or a cookie, which may be harmless, a warning.",
         "Return only the fields that the agent needs.",
         "What an agent supplied itself; values that the site has already redacted."),
    Rule("write-after-cancel", "error",
         "A tool went on changing the state after it was cancelled.",
         "Check the signal that execute receives before each write.",
         "Undoing its work, and clearing a status flag."),
    Rule("result-not-serializable", "error",
         "A result has no JSON form, as with a cycle or a BigInt, so the agent gets an error.",
         "Return plain objects, arrays, text and numbers."),
    Rule("output-schema-mismatch", "error",
         "A successful result breaks the tool's outputSchema.",
         "Correct the result or the schema.",
         "Refusals, and redacted values."),
    Rule("schema-not-enforced", "error",
         "A tool took input that breaks its schema, and changed the data or broke the screen. If it did no harm, or only tripped over the input, a warning or a suggestion.",
         "Validate in the tool, and refuse with a message. The browser does not check input against the schema.",
         "A refusal, in any words, or a deliberate throw."),
    Rule("tool-crashes", "error",
         "Valid input ran into a programming error, or crashed the tab.",
         "Handle this input, or rule it out in the schema and refuse it."),
    Rule("tool-hangs", "error",
         "A call did not answer within the timeout.",
         "Settle the promise on every path. If the work is just long, raise --timeout.",
         "A call that waits for a person."),
    Rule("tool-throws", "warning",
         "A tool threw on valid input. The browser hides the message, so the agent learns nothing.",
         "Return the reason, as in { ok: false, error: \"…\" }."),
    Rule("result-too-large", "warning",
         f"A result is over {LARGEST_RESULT:,} characters.",
         "Return a summary or one page, with a way to ask for more."),
    Rule("result-too-slow", "warning",
         f"A call took more than {SLOW_SECONDS} s.",
         "Answer at once, and offer a tool that reports progress.",
         "A call that waited for a person."),
]
_CONTRACT = [
    Rule("breaking-change", "error",
         "Against the saved contract, a tool or parameter is gone, input that was valid no longer is, a result lost a field, or a tool is no longer read-only.",
         "Restore it, or accept the change with --save-contract.",
         "A tool that only a probe had reached, when this run did not probe."),
    Rule("contract-changed", "info",
         "A tool is new, or differs from the saved contract in a way that breaks no caller.",
         "Update the contract with --save-contract."),
]
# fmt: on

GROUPS = {"Definitions": _DEFINITIONS, "The page": _PAGE, "Behaviour": _BEHAVIOUR, "Contracts": _CONTRACT}
RULES = {rule.id: rule for group in GROUPS.values() for rule in group}
# The behaviour rules in the order of the harm that they do.
HARM = {name: rank for rank, name in enumerate((
    "secret-in-result", "page-breaks", "wrong-item", "loses-data", "wrong-total", "tool-crashes", "page-error", "tool-hangs", "false-success",
    "changed-despite-error", "not-saved", "race", "false-read-only", "not-idempotent", "garbage-on-screen",
    "stale-ui", "stale-answer", "schema-not-enforced", "garbage-in-result", "accepts-unoffered", "ignored-argument",
))}  # fmt: skip


def require_rules(ids: Iterable[str]) -> None:
    for name in ids:
        if name not in RULES:
            raise InputError(f"There is no audit rule {name!r}.{did_you_mean(name, RULES)}")


def rules_page() -> str:
    """Returns the text of docs/rules.md."""
    lines = [
        "# Audit rules",
        "",
        "Generated by `python -m inspector.audit.rules > docs/rules.md`. [audit.md](audit.md) says how to run",
        "the rules and how to turn one off.",
    ]
    for title, rules in GROUPS.items():
        lines += ["", f"## {title}"]
        for rule in rules:
            lines += ["", f"### {rule.id}", "", f"**{rule.severity.capitalize()}.** {rule.finds}", ""]
            lines += [f"- Not reported: {rule.spares}"] if rule.spares else []
            lines.append(f"- Repair: {rule.repair}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(rules_page(), end="")

"""The words for each thing that can keep a page's tools from an agent: its cause, and its repair."""

from collections.abc import Iterable
from typing import Literal

from inspector.model.diagnostics import Diagnostic
from inspector.model.events import Diagnosed
from inspector.recording.reader import Recording

_POLICY_REPAIR = (
    'Put allow="tools" on each cross-origin iframe around it, and let any Permissions-Policy header include '
    "it, as in tools=(self)."
)
_USE_NATIVE = "Register on the browser's document.modelContext where there is one."
_NEW_TOKEN = "Get a token for this origin at https://developer.chrome.com/origintrials."

# The part of a key before the slash is the code; the rest tells its wordings apart.
_TEXTS: dict[str, tuple[Literal["info", "warning", "error"], str, str]] = {
    "registration-rejected": (
        "error",
        "The browser rejected a registration. {detail}",
        "Give each tool a description, an execute function and a name of its own (letters, digits, _ - .). "
        "Before registering a name again, abort the signal that it was registered with.",
    ),
    "insecure-context": (
        "error",
        "{detail} is not a secure context, so the browser withholds modelContext.",
        "Serve the page over https://, or from localhost.",
    ),
    "legacy-api": (
        "warning",
        "The page uses {detail}, which current browsers no longer have. Unless it falls back to "
        "document.modelContext, it works here only because the inspector supplies the old API.",
        "Call document.modelContext.registerTool(tool, { signal }), and abort the signal to remove a tool.",
    ),
    "page-error": (
        "warning",
        "A script of the page failed: {detail}",
        "Fix the error: it may have kept the page from registering its tools.",
    ),
    "blocked-by-policy": (
        "error",
        "A permissions policy keeps {detail} from offering tools.",
        _POLICY_REPAIR,
    ),
    "blocked-by-policy/unenforced": (
        "warning",
        "The Permissions-Policy header of {detail} forbids tools. They work here only because the inspector "
        "supplies modelContext.",
        _POLICY_REPAIR,
    ),
    "origin-not-isolated": (
        "error",
        "The page is served with Origin-Agent-Cluster: ?0, and current browsers refuse such a page's tools.",
        "Remove that header.",
    ),
    "native-api-off": (
        "warning",
        "Native WebMCP is off. The page's tools work only because the inspector supplies modelContext.",
        "Leave out --no-native to see the page as a browser with WebMCP does.",
    ),
    "native-api-off/missing": (
        "warning",
        "This browser has no WebMCP, or its flag is off. The page's tools work only because the inspector "
        "supplies modelContext.",
        "Use Chromium 150 or later. One that you connect to needs --enable-features=WebMCP, and a Playwright "
        "server needs --unsafe so that the inspector can pass that flag.",
    ),
    "polyfill": (
        "info",
        "The page puts a modelContext of its own in front of the browser's.",
        "The browser's agent sees only the tools that it passes on.",
    ),
    "polyfill/hiding": (
        "warning",
        "Some tools are registered only on the page's polyfill. The browser's agent cannot see them.",
        f"{_USE_NATIVE} @mcp-b/global 5 does so; version 1 does not.",
    ),
    "polyfill/alone": (
        "warning",
        "Polyfill only, native API off: the page brings its own modelContext, which no browser's agent sees.",
        f"Turn WebMCP on (--enable-features=WebMCP). {_USE_NATIVE}",
    ),
    "origin-trial": (
        "warning",
        "The page's origin-trial token {detail}. Visitors' browsers ignore it.",
        _NEW_TOKEN,
    ),
    "origin-trial/local": (
        "info",
        "The page's origin-trial token {detail}. That matters only once the site is published.",
        _NEW_TOKEN,
    ),
    "origin-trial/absent": (
        "warning",
        "The page has no origin-trial token for WebMCP{detail}. While WebMCP is on trial, only visitors who "
        "turn on its flag, as the inspector does, get these tools.",
        _NEW_TOKEN,
    ),
    "origin-trial/valid": (
        "info",
        "The page's origin-trial token is for {detail}. Its signature was not checked.",
        "Renew it before that day.",
    ),
    "form-not-a-tool": (
        "error",
        "{detail}, so it is not a tool.",
        "Give each form a tooldescription and a toolname of its own (letters, digits, _ - .).",
    ),
    "form-fault": (
        "warning",
        "{detail}.",
        "Give each field a name of its own, and the form a submit button or toolautosubmit.",
    ),
    "cross-origin-tool": (
        "info",
        "{detail}. The browser's agent can reach it; scripts of the page around it cannot.",
        "To share it, name the page's origin in exposedTo, and the frame's in getTools({fromOrigins}).",
    ),
    "cross-origin-tool/exposed": (
        "info",
        "{detail}. The browser's agent can reach it, and so can scripts of the page around it.",
        "The page lists it with getTools({fromOrigins: [that origin]}).",
    ),
    "late-attach": (
        "warning",
        "The page was already running. Its earlier calls and errors, its Redux actions and React state, and "
        "tools that only a polyfill holds cannot be seen, and older tools show only what the browser keeps.",
        "Reload the page from the inspector to see everything.",
    ),
    "setting-ignored": (
        "warning",
        "Ignored: {detail}. A running browser or a profile brings its own.",
        "Use one of --connect, --profile and --storage-state at a time.",
    ),
    "script-stopped": (
        "warning",
        "The page stopped responding during a call to {detail}, so the inspector ended its running script.",
        "Look for an endless loop. The page may be left half way through its work: reload it.",
    ),
    "no-tools": (
        "warning",
        "The page can offer tools, but has registered none.",
        "It may do so only after a login or on another route. A page offers one with "
        "document.modelContext.registerTool(…), or with <form toolname tooldescription>.",
    ),
    "no-tools/timeout": (
        "warning",
        "The page can offer tools, but has registered none within {detail} s; a slow page needs --timeout.",
        "If it is not slow, it may offer them only after a login or on another route.",
    ),
    "no-tools/request": (
        "warning",
        "The page has registered no tools, and a request of its own failed: {detail}.",
        "Its tools may wait for that answer. Check the server, and whether it needs a login.",
    ),
    "no-tools/error": (
        "warning",
        "The page has registered no tools, and its script threw: {detail}",
        "Fix the error.",
    ),
    "no-tools/removed": (
        "warning",
        "{detail}.",
        "A page offers different tools on different screens. Go back to the one that has them.",
    ),
    "no-tools/crash": (
        "warning",
        "{detail}",
        "Fix the error. A reload brings the tools back.",
    ),
    "http-error": (
        "error",
        "The server answered {detail}.",
        "Check the address, and whether it needs a login.",
    ),
    "state-unreadable": (
        "warning",
        "The state that you asked for cannot be read: {detail}",
        "Check --state, --state-tool or --state-url. Until then that state is unknown, not unchanged.",
    ),
    "threads-unreadable": (
        "warning",
        "The site's conversations are not all recorded: {detail}.",
        "`threads()` returns a list of {id, messages}, and each message is {id, actor, text}.",
    ),
    "invalid-redact-path": (
        "error",
        "The site names a secret path that is not valid, so all of its state is hidden. {detail}",
        "Correct the path in the SDK's `redact` list.",
    ),
    "adapter-silent": (
        "warning",
        "The browser says that {detail} ran, but the page did not report it, so what it changed is unknown.",
        "The page may have broken a method of a built-in such as Array, or be flooding the inspector.",
    ),
    "limit-reached": (
        "warning",
        "The page has more than {detail}. The list is cut there.",
        "What is past the limit is unknown, not sound. Try a screen with fewer of them.",
    ),
    "limit-reached/state": (
        "warning",
        "A part of `{detail}` is too deep or too large, and is cut. What changes in that part is unknown.",
        "Search the state for “[cut:” to find it. --state can watch that part by itself.",
    ),
    "malformed-message": (
        "warning",
        "The page sent the inspector a message that makes no sense ({detail}). It was ignored.",
        "Check what the page hands to the inspector's hook.",
    ),
}
_LONGEST_DETAIL = 2000
_ONLY_HERE = {"native-api-off", "legacy-api", "polyfill", "blocked-by-policy"}


def diagnose(code: str, detail: str, frame: str = "") -> Diagnostic:
    if code not in _TEXTS:
        code, detail = "malformed-message", "an unknown problem"
    severity, message, repair = _TEXTS[code]
    message = message.replace("{detail}", detail[:_LONGEST_DETAIL])
    return Diagnostic(
        code=code.partition("/")[0], message=message, repair=repair, severity=severity, frame=frame
    )


def works_only_here(recording: Recording) -> list[Diagnostic]:
    """Returns the warnings, from every recorded page, that tools rest on the inspector's help."""
    found = (
        entry.event.diagnostic
        for entry in recording.entries(kinds=["diagnostic"])
        if isinstance(entry.event, Diagnosed)
    )
    return distinct(each for each in found if each.code in _ONLY_HERE and each.severity == "warning")


def distinct(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return list({each.message: each for each in diagnostics}.values())

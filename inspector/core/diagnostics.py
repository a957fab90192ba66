"""The words for each thing that can keep a page's tools from an agent: its cause, and its repair."""

from typing import Literal

from inspector.model.diagnostics import Diagnostic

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
        "The page uses {detail}, which current browsers no longer have. It works here only because the "
        "inspector supplies it.",
        "Call document.modelContext.registerTool(tool, { signal }), and abort the signal to remove a tool.",
    ),
    "page-error": (
        "warning",
        "A script failed while the page loaded: {detail}",
        "Fix the error: it may have kept the page from registering its tools.",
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
    "invalid-redact-path": (
        "error",
        "The site names a secret path that is not valid, so all of its state is hidden. {detail}",
        "Correct the path in the SDK's `redact` list.",
    ),
    "malformed-message": (
        "warning",
        "The page sent the inspector a message that makes no sense ({detail}). It was ignored.",
        "Check what the page hands to the inspector's hook.",
    ),
}
_LONGEST_DETAIL = 2000


def diagnose(code: str, detail: str, frame: str = "") -> Diagnostic:
    if code not in _TEXTS:
        code, detail = "malformed-message", "an unknown problem"
    severity, message, repair = _TEXTS[code]
    message = message.replace("{detail}", detail[:_LONGEST_DETAIL])
    return Diagnostic(code=code, message=message, repair=repair, severity=severity, frame=frame)

"""Notices what keeps a page's tools from an agent, or lets them work only under the inspector."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import urlsplit

from inspector.browser.document import Document
from inspector.core.diagnostics import origin_trial
from inspector.core.diagnostics.messages import diagnose
from inspector.core.watch.step_attribution import OpenStep, StepAttribution
from inspector.model.events import Diagnosed, is_error_url
from inspector.model.tools import Tool
from inspector.model.urls import is_loopback, origin_of

_MOST_DIAGNOSTICS = 100
_TOOLS_POLICY = re.compile(r"(?:^|[,\n])\s*tools=(\([^)]*\)|[^,\s]*)")


class Diagnoser:
    def __init__(self, steps: StepAttribution) -> None:
        self.native_wanted = True
        self._steps = steps
        self._page_url = ""
        self._arrival: OpenStep | None = None

    def report(self, problem: str, detail: str = "", frame: str = "", step: OpenStep | None = None) -> None:
        recorder = self._steps.recorder
        known = recorder.latest.diagnostics
        # As the known ones are, or one that holds a secret would count as new each time.
        diagnostic = recorder.redactor.redact_diagnostic(diagnose(problem, detail, frame))
        if len(known) == _MOST_DIAGNOSTICS and diagnostic not in known:
            diagnostic = diagnose("limit-reached", f"{_MOST_DIAGNOSTICS} diagnostics")
        if len(known) <= _MOST_DIAGNOSTICS and diagnostic not in known:
            self._steps.record(Diagnosed(diagnostic=diagnostic), step or self._steps.likeliest())

    def page_arrived(self, page: Document, step: OpenStep) -> None:
        self._page_url, self._arrival = page.url, step
        if is_error_url(page.url):
            self._about_page("http-error", "nothing that the browser could show")
        elif page.api == "none":
            self._about_page("insecure-context", page.url)
        elif page.api == "adapter":
            self._about_page("native-api-off" + ("/missing" if self.native_wanted else ""))
        if page.late:
            self._about_page("late-attach")

    def page_loaded(self, page: Document, status: int, headers: Mapping[str, str], tokens: list[str]) -> None:
        """`tokens` are the origin-trial tokens in the page's own markup."""
        if status >= 400:
            self._about_page("http-error", f"HTTP {status}")
        if _forbids_tools(headers.get("permissions-policy", ""), page.url):
            problem = "blocked-by-policy" + ("" if page.api == "native" else "/unenforced")
            self.report(problem, page.url, page.url, self._arrival)
        if headers.get("origin-agent-cluster", "").strip() == "?0":
            self._about_page("origin-not-isolated")
        if page.api != "none":
            self._check_tokens(page, [*re.split(r"[,\n]", headers.get("origin-trial", "")), *tokens])

    def settings_ignored(self, names: list[str]) -> None:
        if names:
            self._about_page("setting-ignored", " and ".join(names))

    def page_problem(self, document: Document, code: str, detail: str, step: OpenStep | None) -> None:
        if code == "polyfill" and document.api != "native":
            code = "polyfill/alone"
        self.report(code, detail, document.url, step)

    def tool_added(self, document: Document, tool: Tool, step: OpenStep | None) -> None:
        if tool.surface == "polyfill" and document.api == "native":
            self.report("polyfill/hiding", "", document.url, step)
        origin, around = origin_of(document.url), origin_of(self._page_url)
        if document.name.startswith("frame") and origin.startswith("http") and origin != around:
            exposed = around in map(origin_of, tool.exposed_to)
            problem = "cross-origin-tool" + ("/exposed" if exposed else "")
            self.report(problem, f"{tool.name} is in a frame of {origin}", document.url, step)

    def _about_page(self, problem: str, detail: str = "") -> None:
        self.report(problem, detail, "", self._arrival)

    def _check_tokens(self, page: Document, texts: Iterable[str]) -> None:
        decoded = [origin_trial.decode(text) for text in texts if text.strip()]
        ours = [token for token in decoded if token and token.is_for_webmcp]
        if valid := next((token for token in ours if token.fault(page.url) is None), None):
            self._about_page("origin-trial/valid", str(valid))
            return
        # A development server rightly serves the token of the published site.
        is_local = is_loopback(page.url)
        problem = "origin-trial/local" if is_local else "origin-trial"
        for token in ours:
            if fault := token.fault(token.origin if is_local else page.url):
                self._about_page(problem, f"is for {token}, but {fault}")
        if None in decoded:
            self._about_page(problem, "cannot be decoded")
        elif not ours and urlsplit(page.url).scheme == "https" and not is_local:
            others = ", ".join(token.feature for token in decoded if token)
            self._about_page("origin-trial/absent", f" (only for {others})" if others else "")


def _forbids_tools(policy: str, url: str) -> bool:
    if not (directives := _TOOLS_POLICY.findall(policy)):
        return False
    allowed = {entry.strip('"').rstrip("/") for entry in directives[-1].strip("()").split()}
    return not allowed & {"*", "self", origin_of(url)}

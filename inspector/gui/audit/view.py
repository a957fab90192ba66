"""The Audit view: the findings of the open page or recording, kept current as it grows."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from inspector.audit.auditor import Auditor
from inspector.audit.findings import Finding, Report
from inspector.audit.reports.html import html_text
from inspector.audit.reports.sarif import sarif_text
from inspector.audit.rules import SEVERITIES
from inspector.core.inspector import Inspector
from inspector.core.project_file import PROJECT_FILE, update_project
from inspector.gui import theme, user_data
from inspector.gui.audit.dialogs import ask_to_probe, export, save_scenario
from inspector.gui.audit.finding_detail import AuditFindingDetail
from inspector.gui.base_panel import Panel
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.controls import LineLabel, add_item, button, menu_button, search_field
from inspector.gui.widgets.layouts import STRETCH, column, lay_out, row, splitter
from inspector.gui.widgets.notices import Callout, Explained
from inspector.gui.widgets.tree_nodes import TreeNode
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.model.settings import settings_with
from inspector.model.text import counted
from inspector.probe.live_audit import ProbeOptions, audit

_EVENTS_PER_BATCH = 100
_SECONDS_PER_TURN = 0.03


def _finding_node(finding: Finding, *, accepted: bool) -> TreeNode:
    mark = theme.Symbol("check", "faint") if accepted else theme.SEVERITIES[finding.severity]
    title = [TextRun(finding.tool or "The page", look="bold"), TextRun(finding.rule, "muted", "code")]
    cell = Cell([*title, *([TextRun("accepted", "muted")] if accepted else [])], mark, finding.message)
    key = finding.rule, finding.tool or finding.message
    return TreeNode(key, [cell], value=finding.model_dump(mode="json"), subject=finding)


class AuditView(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.report: Report | None = None
        self._auditor: Auditor | None = None
        self._epoch = -1
        self._form_tools: list[object] = []
        # The last probe's report, and the recording that it made.
        self._probed: tuple[Path, Report] | None = None
        self._probing = False

        self.summary = LineLabel(role="strong")
        self.search = search_field("Filter findings", self.invalidate)
        self.search.setFixedWidth(theme.px(220))
        self.probe_button = button("Probe…", lambda: context.start(self._ask_and_probe()), primary=True)
        formats = QMenu(self)
        add_item(formats, "HTML…", context.actions["audit html"].trigger)
        add_item(formats, "SARIF…", context.actions["audit sarif"].trigger)
        self._export_button = menu_button("Export", formats, "export-variant")
        self.note = Callout()
        self.findings = NodeTree("Findings", flat=True)
        self.findings.chosen.connect(lambda _: self._show_detail())
        self.findings.entered_node.connect(
            lambda node: self.go_to_step() if node.subject.step else self.go_to_tool()
        )
        self.detail = AuditFindingDetail(
            go_to_step=self.go_to_step,
            go_to_tool=self.go_to_tool,
            save=lambda: context.start(save_scenario(context, self.finding)),
            accept=self.accept,
        )
        self.body = Explained(
            splitter((self.findings, 1), (self.detail, 1), across=True), "clipboard-check-outline"
        )
        bar = row(self.summary, STRETCH, self.search, self._export_button, self.probe_button, role="bar")
        lay_out(self, column(bar, self.note, self.body, grow=self.body))

    @property
    def finding(self) -> Finding:
        assert self.findings.current is not None
        finding: Finding = self.findings.current.subject
        return finding

    def refresh(self) -> None:
        recording = self.selection.recording
        self.probe_button.setEnabled(
            recording is not None and not self._probing and self._probe_target() is not None
        )
        self._export_button.setEnabled(recording is not None)
        if recording is None:
            self.report = None
            self.summary.say("")
            self.note.hide()
            self.body.explain(
                "Nothing is open", "Open a page or a recording, and its tools are checked here."
            )
            return
        if self._auditor is None or self._epoch != self.selection.epoch:
            self._auditor, self._epoch, self._form_tools = Auditor(recording), self.selection.epoch, []
        if not self._read_on(self._auditor):
            return
        self._ask_for_forms(self._auditor)
        report = self._auditor.report(self.context.settings.audit)
        if self._probed and self._probed[0] == recording.path:
            probed = self._probed[1]
            report = probed.model_copy(update={"findings": [], "accepted": []})
            report.add([*probed.findings, *probed.accepted], self.context.settings.audit)
        self.report = report
        if self.is_new(report, self.search.text(), self._probing):
            self._show(report)

    def go_to_step(self) -> None:
        self.selection.select(self.finding.step or 0)
        self.context.reveal.emit("Changes")

    def go_to_tool(self) -> None:
        if (finding := self.finding).tool is None or self.selection.recording is None:
            return
        if all(tool.name != finding.tool for tool in self.selection.snapshot.tools.values()):
            # It is not on offer at the selected step, so go to one at which it was.
            for entry in self.selection.recording.entries(["tools"]):
                if any(tool.name == finding.tool for tool in getattr(entry.event, "added", ())):
                    self.selection.select(entry.step)
                    break
        self.context.tool_wanted.emit(finding.tool)

    def accept(self) -> None:
        finding, context = self.finding, self.context
        settings = context.settings.audit.model_copy(deep=True)
        settings.accept.setdefault(finding.tool or "", []).append(finding.rule)
        changes = {"audit": settings.model_dump()}
        with context.reporting():
            update_project(context.folder, changes)
            context.settings = settings_with(context.settings, changes)
            context.announced.emit(f"Accepted in {PROJECT_FILE}")
        self.invalidate()

    async def export_html(self) -> None:
        await export(self.context, self.report, "audit.html", html_text)

    async def export_sarif(self) -> None:
        await export(self.context, self.report, "audit.sarif", partial(sarif_text, root=self.context.folder))

    async def probe(self, *, allow_writes: bool) -> None:
        """Works on pages of its own, and then opens what it recorded."""
        if (target := self._probe_target()) is None:
            return
        inspector, path = self.selection.inspector, user_data.new_recording_path(f"probe {target}")
        changes = {"headless": True, "audit": self.context.settings.audit}
        settings = settings_with(inspector.settings if inspector else self.context.settings, changes)

        def progress(calls: int, tool: str) -> None:
            self.note.say(theme.OUTCOMES["running"], f"Probing {tool}", f"{counted(calls, 'call')} so far")

        self._probing = True
        self.invalidate()
        try:
            report = await audit(
                target, settings, probe=ProbeOptions(allow_writes, progress=progress), record=path
            )
            self._probed = path.resolve(), report
        finally:
            self._probing = False
            self.invalidate()
        await self.context.open(str(path))

    def _probe_target(self) -> str | None:
        """A recording from somebody else never chooses what is opened."""
        recording = self.selection.recording
        if self._probed and recording is not None and self._probed[0] == recording.path:
            return self._probed[1].target
        return self.selection.inspector.target if self.selection.inspector else None

    async def _ask_and_probe(self) -> None:
        if (allow_writes := await ask_to_probe(self)) is not None:
            self.context.start(self.probe(allow_writes=allow_writes), "Probing…")

    def _read_on(self, auditor: Auditor) -> bool:
        """A long recording is read over many turns of the event loop. Returns whether it is all read."""
        deadline = time.monotonic() + _SECONDS_PER_TURN
        while auditor.advance(_EVENTS_PER_BATCH) == _EVENTS_PER_BATCH:
            if time.monotonic() > deadline:
                self.summary.say(f"Reading… {counted(auditor.behaviour.call_count, 'call')} so far")
                self.invalidate()
                return False
        return True

    def _ask_for_forms(self, auditor: Auditor) -> None:
        async def ask(live: Inspector) -> None:
            auditor.forms = [*auditor.forms, *await live.forms()]
            self.invalidate()

        live = self.selection.live
        tools: list[object] = [tool for tool in live.tools if tool.kind == "declarative"] if live else []
        if live and tools and tools != self._form_tools:
            self._form_tools = tools
            self.context.start(ask(live))

    def _show(self, report: Report) -> None:
        self.summary.say(report.summary)
        if not self._probing:
            notes = [*([report.probe.summary] if report.probe else []), *report.notes]
            self.note.say(theme.SEVERITIES[SEVERITIES[-1]], notes[0] if notes else None, " ".join(notes[1:]))
        wanted = self.search.text().casefold()
        nodes = [
            _finding_node(finding, accepted=findings is report.accepted)
            for findings in (report.findings, report.accepted)
            for finding in findings
            if wanted in f"{finding.severity} {finding.rule} {finding.tool} {finding.message}".casefold()
        ]
        if not nodes:
            if report.findings:
                self.body.explain("No finding matches", "Clear the filter to see them all.")
            else:
                self.body.explain(
                    "No findings", "Each call that you or an agent makes on this page is checked as it ends."
                )
            return
        self.body.show_content()
        current = self.findings.current
        kept = current is not None and any(node.key == current.key for node in nodes)
        self.findings.show_nodes(nodes, None if kept else (nodes[0].key,))
        self._show_detail()

    def _show_detail(self) -> None:
        if self.report is not None and self.findings.current is not None:
            self.detail.show_finding(self.finding, can_accept=self.finding not in self.report.accepted)

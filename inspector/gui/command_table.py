"""The table of commands, by menu. A list inside a menu is a group between separators."""

import sys
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QAbstractButton

from inspector.gui import keyboard_focus, theme, user_data, view_registry
from inspector.gui.audit.view import AuditView
from inspector.gui.bars.header import Header
from inspector.gui.base_panel import Panel
from inspector.gui.command_action import Command
from inspector.gui.dialogs.command_palette import Key, show_palette, show_shortcuts
from inspector.gui.dialogs.project_settings import edit_project, save_login
from inspector.gui.dialogs.recordings import edit_note, open_recording, save_recording
from inspector.gui.inspect_view import InspectView
from inspector.gui.llm_agent.view import ModelView
from inspector.gui.mcp.panel import McpPanel
from inspector.gui.races.view import RacesView
from inspector.gui.replay.export_dialog import export_recording
from inspector.gui.replay.view import ReplayView
from inspector.gui.scenarios.view import ScenariosView
from inspector.gui.timeline.panel import TimelinePanel
from inspector.gui.tools.panel import ToolsPanel
from inspector.gui.tour.bar import TourBar
from inspector.gui.window_context import WindowContext

P = TypeVar("P", bound=Panel)
# On macOS, Ctrl is the Command key, and Command+Space is Spotlight's.
_PLAY_KEYS = "Alt+Space" if sys.platform == "darwin" else "Ctrl+Space"


def _on(kind: type[P], act: Callable[[P], object]) -> Callable[[WindowContext], object]:
    def run(context: WindowContext) -> object:
        panel = context.part(kind)
        panel.catch_up()
        return act(panel)

    return run


def _press(kind: type[P], control: Callable[[P], QAbstractButton]) -> Callable[[WindowContext], object]:
    def press(panel: P) -> None:
        if control(panel).isEnabled():
            control(panel).click()
        else:
            panel.context.announced.emit("That cannot be done just now.")

    return _on(kind, press)


def _has_steps(context: WindowContext) -> bool:
    return context.selection.step_count > 0


def _is_live(context: WindowContext) -> bool:
    return context.selection.live is not None


def _is_open_call(context: WindowContext) -> bool:
    step = context.selection.step
    return _is_live(context) and step is not None and step.status in ("running", "waiting")


def _can_reconnect(context: WindowContext) -> bool:
    return bool(context.selection.inspector or context.unbegun) and not context.connecting


def _can_check(context: WindowContext) -> bool:
    return not (context.check and context.check.running)


def _has_report(context: WindowContext) -> bool:
    return _has_steps(context) or bool(context.check and context.check.report)


def _address(context: WindowContext) -> str:
    return context.part(Header).address.text().strip()


def _in_scenarios(context: WindowContext) -> bool:
    """Elsewhere, F5 pressed out of a browser habit would replace the page."""
    return context.view == "Scenarios"


def _reload(context: WindowContext) -> None:
    context.selection.follow()
    context.start(context.require_live().reload(), "Reloading…")


def _show_recordings(_: WindowContext) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(user_data.recordings_folder()))


def _go_to_problem(context: WindowContext) -> None:
    if not context.selection.go_to_problem():
        context.announced.emit("No step failed, and none broke parity.")


def _appearance(name: theme.Appearance) -> Command:
    return Command(
        name,
        f"{name.capitalize()} theme",
        lambda _: theme.current().apply(name),
        checked=lambda _: theme.current().appearance == name,
    )


def _scale_text(change: float, _: WindowContext) -> None:
    theme.current().apply(scale=round(theme.current().scale + change, 1) if change else 1)


def _reveal_all(titles: list[str], modifier: str) -> list[Command]:
    return [
        Command(f"show {title}", f"Show {title}", shortcut=f"{modifier}+{number}", place=title)
        for number, title in enumerate(titles[:9], 1)
    ]


# fmt: off
# These are the timeline's context menu too. They act on the selected steps.
STEP_COMMANDS = [
    Command("note", "Note on this step…", edit_note, "note-edit-outline", "Ctrl+M", _has_steps),
    Command("cancel", "Cancel this call", lambda c: c.require_live().cancel(c.selection.number),
            "stop-circle-outline", "Ctrl+.", _is_open_call),
    Command("scenario", "Save as scenario", _on(ScenariosView, lambda v: v.add_recorded(v.selection.steps)),
            "script-text-outline", "Ctrl+Shift+S", _has_steps, place="Scenarios"),
    Command("replay", "Replay…", _on(ReplayView, ReplayView.begin), "replay", "", _has_steps, place="Replay"),
    Command("export", "Export…", export_recording, "export-variant", "Ctrl+Shift+E", _has_steps),
    Command("find races", "Find races", _on(RacesView, RacesView.find_in_selection),
            "source-branch", "", _has_steps, place="Races"),
]

MENUS: dict[str, list[list[Command]]] = {
    "&File": [[
        Command("address", "Open a target", _on(Header, Header.focus_address), "web", "Ctrl+L"),
        Command("open", "Open a recording…", open_recording, "folder-open-outline", "Ctrl+O"),
    ], [
        Command("save", "Save the recording as…", save_recording,
                "content-save-outline", "Ctrl+S", _has_steps),
        Command("folder", "Show automatic recordings", _show_recordings, "folder-clock-outline"),
    ], [
        Command("project", "Project settings…", edit_project, "cog-outline", "Ctrl+,"),
    ], [
        Command("quit", "Quit", lambda c: c.window.close(), shortcut="Ctrl+Q"),
    ]],
    "&Page": [[
        Command("reload", "Reload", _reload, "refresh", "Ctrl+R",
                lambda c: _is_live(c) and not c.unsaved.failure),
        Command("reconnect", "Reconnect", WindowContext.try_again,
                "power-plug-outline", "Ctrl+Shift+R", _can_reconnect),
    ], [
        Command("search", "Search tools", _on(ToolsPanel, ToolsPanel.focus_search),
                "magnify", "Ctrl+T", place="Tools"),
        Command("call", "Call the selected tool", _on(ToolsPanel, lambda tools: tools.caller.call()),
                "send-outline", "Ctrl+Return", lambda c: _is_live(c) and c.view == "Inspect", place="Tools"),
        Command("pick", "Pick an element to bind", None,
                "cursor-default-click-outline", "Ctrl+Shift+C", _is_live),
    ], [
        Command("login", "Save the login…", save_login, "account-key-outline", "", _is_live),
    ]],
    "&Timeline": [[
        Command("first", "First step", lambda c: c.selection.go_to_end(-1),
                "page-first", "Alt+Home", _has_steps),
        Command("back", "Previous step", lambda c: c.selection.move(-1),
                "chevron-left", "Alt+Left", _has_steps),
        Command("play", "Play or pause", lambda c: c.selection.toggle_playing(),
                "play", _PLAY_KEYS, _has_steps),
        Command("next", "Next step", lambda c: c.selection.move(1), "chevron-right", "Alt+Right", _has_steps),
        Command("last", "Last step", lambda c: c.selection.go_to_end(1), "page-last", "Alt+End", _has_steps),
        Command("problem", "Next problem", _go_to_problem,
                "alert-circle-outline", "F8", _has_steps, place="Changes"),
        Command("live", "Follow the live page", lambda c: c.selection.follow(),
                "access-point", "Ctrl+G", lambda c: c.selection.inspector, lambda c: c.selection.following),
        Command("fit", "Fit the whole timeline", _on(TimelinePanel, lambda timeline: timeline.lanes.fit()),
                "arrow-expand-horizontal", "Ctrl+Shift+F", _has_steps),
    ], STEP_COMMANDS],
    "&Run": [[
        Command("check", "Check the site for bugs", _on(AuditView, lambda v: v.check(_address(v.context))),
                "bug-outline", "Ctrl+B", _can_check, place="Audit"),
        Command("check with", "Check with more time, or with writes…",
                _on(AuditView, lambda v: v.ask_and_check(_address(v.context))),
                "bug-outline", "Ctrl+Shift+B", _can_check, place="Audit"),
        Command("verify bug", "Verify a bug's repair", _on(AuditView, AuditView.verify),
                "check-all", "", lambda c: c.check, place="Audit"),
    ], [
        Command("scenario folder", "Open a folder of scenarios…",
                _on(ScenariosView, ScenariosView.choose_folder), "folder-open-outline", place="Scenarios"),
        Command("new scenario", "New scenario", _on(ScenariosView, ScenariosView.add_blank),
                "plus", place="Scenarios"),
        Command("run", "Run or pause the scenario", _press(ScenariosView, lambda v: v.run_button),
                "play-outline", "F5", _in_scenarios),
        Command("step", "Run one step of the scenario", _press(ScenariosView, lambda v: v.step_button),
                "debug-step-over", "F10", _in_scenarios),
        Command("stop", "Stop the scenario", _press(ScenariosView, lambda v: v.stop_button),
                "stop", "Shift+F5", _in_scenarios),
        Command("run all", "Run all scenarios", _press(ScenariosView, lambda v: v.all_button),
                "playlist-play", place="Scenarios"),
    ], [
        Command("race file", "Search a race file…", _press(RacesView, lambda v: v.open_button),
                "source-branch", place="Races"),
        Command("verify", "Verify a race's repair", _press(RacesView, lambda v: v.verify_button),
                "check-all", place="Races"),
    ], [
        Command("probe", "Audit with a probe…", _press(AuditView, lambda v: v.probe_button),
                "clipboard-check-outline", "", _has_steps, place="Audit"),
        Command("audit html", "Export the findings as HTML…", _on(AuditView, lambda v: v.export("html")),
                "export-variant", "", _has_report, place="Audit"),
        Command("audit sarif", "Export the findings as SARIF…", _on(AuditView, lambda v: v.export("sarif")),
                "export-variant", "", _has_report, place="Audit"),
        Command("check junit", "Export the check as JUnit…", _on(AuditView, lambda v: v.export("junit")),
                "export-variant", "", lambda c: c.check and c.check.report, place="Audit"),
    ], [
        Command("prompt", "Give a model a task", _on(ModelView, lambda v: v.prompt.setFocus()),
                "robot-outline", "", _is_live, place="Model"),
        Command("serve", "Serve this page over MCP", _press(McpPanel, lambda v: v.start_button),
                "lan-connect", "", _is_live, place="MCP"),
    ], [
        Command("abandon", "Cancel the work under way", lambda c: c.jobs and c.jobs[-1].task.cancel(),
                "close", "", lambda c: c.jobs),
    ]],
    "&View": [
        _reveal_all(list(view_registry.VIEWS), "Ctrl"),
        _reveal_all([*view_registry.CENTRE_TABS, *view_registry.DETAIL_TABS], "Alt"),
    [
        Command("next panel", "Go to the next panel", lambda c: keyboard_focus.to_next_panel(c.window, 1),
                shortcut="F6"),
        Command("previous panel", "Go to the previous panel",
                lambda c: keyboard_focus.to_next_panel(c.window, -1), shortcut="Shift+F6"),
        Command("find", "Search in this panel", lambda c: keyboard_focus.to_nearest_search(c.window),
                "magnify", "Ctrl+F"),
        Command("enlarge", "Enlarge the page or map", lambda c: c.part(InspectView).toggle_enlarged(),
                "arrow-expand", "Ctrl+Shift+M", checked=lambda c: c.part(InspectView).enlarged,
                place="Inspect"),
        Command("table", "Show the table of steps", _on(TimelinePanel, TimelinePanel.toggle_table),
                "table", "Ctrl+J", checked=lambda c: not c.part(TimelinePanel).folded),
        Command("layout", "Reset the layout", lambda c: c.part(InspectView).reset_layout(),
                "view-dashboard-outline", place="Inspect"),
    ], [
        _appearance("system"), _appearance("light"), _appearance("dark"),
    ], [
        Command("larger", "Larger text", partial(_scale_text, 0.1), "magnify-plus-outline", "Ctrl+="),
        Command("smaller", "Smaller text", partial(_scale_text, -0.1), "magnify-minus-outline", "Ctrl+-"),
        Command("actual", "Normal text", partial(_scale_text, 0), shortcut="Ctrl+0"),
    ]],
    "&Help": [[
        Command("palette", "Command palette…", lambda c: show_palette(c, MENUS), "console-line", "Ctrl+K"),
        Command("shortcuts", "Shortcuts…", lambda c: show_shortcuts(c, MENUS, KEYS),
                "keyboard-outline", "F1"),
    ], [
        Command("tour", "Take the tour", _on(TourBar, TourBar.present_bundled), "presentation-play"),
        Command("present", "Present a scenario…", _on(TourBar, TourBar.present_chosen), "presentation"),
        # The keys that a presenter's remote sends.
        Command("next chapter", "Next chapter of the tour", _press(TourBar, lambda bar: bar.next),
                "chevron-right", "PgDown", lambda c: c.presenting),
        Command("previous chapter", "Previous chapter of the tour", _press(TourBar, lambda bar: bar.back),
                "chevron-left", "PgUp", lambda c: c.presenting),
        Command("end tour", "End the tour", _on(TourBar, TourBar.end), "close", "", lambda c: c.presenting),
    ]],
}
# fmt: on

COMMANDS = [command for groups in MENUS.values() for group in groups for command in group]

# What the widget with the focus handles itself. They are only listed here.
KEYS: list[Key] = [
    Key("Copy the row", "Any list", "Ctrl+C"),
    Key("Read a long row in full", "Changes, State", "Return"),
    Key("Open the row's menu", "Any list", "Menu"),
    Key("Select several steps", "Timeline", "Shift+Down"),
    Key("Choose a screen", "Map", "Right"),
    Key("Save the scenario", "Scenario editor", "Ctrl+S"),
    Key("Indent the lines", "Scenario editor", "Tab"),
]

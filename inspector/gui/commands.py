"""The table of commands, by menu. A list inside a menu is a group between separators."""

import sys
from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from inspector.gui import extensions, theme, user_data
from inspector.gui.command import Command
from inspector.gui.dialogs.palette import show_palette, show_shortcuts
from inspector.gui.dialogs.project import edit_project, save_login
from inspector.gui.dialogs.recordings import edit_note, open_recording, save_recording
from inspector.gui.workbench import Workbench


def _has_steps(bench: Workbench) -> bool:
    return bench.selection.step_count > 0


def _is_live(bench: Workbench) -> bool:
    return bench.selection.live is not None


def _is_open_call(bench: Workbench) -> bool:
    step = bench.selection.step
    return _is_live(bench) and step is not None and step.status in ("running", "waiting")


def _can_reconnect(bench: Workbench) -> bool:
    return bench.selection.inspector is not None and not bench.connecting


def _reload(bench: Workbench) -> None:
    bench.selection.follow()
    bench.start(bench.require_live().reload(), "Reloading…")


def _show_recordings(_: Workbench) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(user_data.recordings_folder()))


def _reveal(title: str, bench: Workbench) -> None:
    bench.reveal.emit(title)


def _appearance(name: theme.Appearance, title: str) -> Command:
    return Command(
        name,
        title,
        lambda _: theme.current().apply(name),
        checked=lambda _: theme.current().appearance == name,
    )


def _scale_text(change: float, _: Workbench) -> None:
    theme.current().apply(scale=round(theme.current().scale + change, 1) if change else 1)


def _reveal_all(titles: list[str], modifier: str) -> list[Command]:
    return [
        Command(f"show {title}", f"Show {title}", partial(_reveal, title), shortcut=f"{modifier}+{number}")
        for number, title in enumerate(titles[:9], 1)
    ]


STEP_COMMANDS = [
    Command("note", "Note on this step…", edit_note, "note-edit-outline", "Ctrl+M", _has_steps),
    Command(
        "cancel",
        "Cancel this call",
        lambda b: b.require_live().cancel(b.selection.number),
        "stop-circle-outline",
        "Ctrl+.",
        _is_open_call,
    ),
    *extensions.STEP_COMMANDS,
]
MENUS: dict[str, list[list[Command]]] = {
    "&File": [
        [
            Command("address", "Open a target", None, "web", "Ctrl+L"),
            Command("open", "Open a recording…", open_recording, "folder-open-outline", "Ctrl+O"),
        ],
        [
            Command(
                "save", "Save the recording as…", save_recording, "content-save-outline", "Ctrl+S", _has_steps
            ),
            Command("folder", "Show automatic recordings", _show_recordings, "folder-clock-outline"),
        ],
        [Command("project", "Project settings…", edit_project, "cog-outline", "Ctrl+,")],
        [Command("quit", "Quit", lambda b: b.window.close(), shortcut="Ctrl+Q")],
    ],
    "&Page": [
        [
            Command("reload", "Reload", _reload, "refresh", "Ctrl+R", _is_live),
            Command(
                "reconnect",
                "Reconnect",
                Workbench.connect_page,
                "power-plug-outline",
                "Ctrl+Shift+R",
                _can_reconnect,
            ),
        ],
        [
            Command("search", "Search tools", None, "magnify", "Ctrl+T"),
            Command("call", "Call the selected tool", None, "send-outline", "Ctrl+Return", _is_live),
            Command(
                "pick",
                "Pick an element to bind",
                None,
                "cursor-default-click-outline",
                "Ctrl+Shift+C",
                _is_live,
            ),
        ],
        [Command("login", "Save the login…", save_login, "account-key-outline", enabled=_is_live)],
    ],
    "&Timeline": [
        [
            Command(
                "first",
                "First step",
                lambda b: b.selection.go_to_end(-1),
                "page-first",
                "Alt+Home",
                _has_steps,
            ),
            Command(
                "back",
                "Previous step",
                lambda b: b.selection.move(-1),
                "chevron-left",
                "Alt+Left",
                _has_steps,
            ),
            Command(
                "play",
                "Play or pause",
                lambda b: b.selection.toggle_playing(),
                "play",
                # On macOS, Ctrl is the Command key, and Command+Space is Spotlight's.
                "Alt+Space" if sys.platform == "darwin" else "Ctrl+Space",
                _has_steps,
            ),
            Command(
                "next", "Next step", lambda b: b.selection.move(1), "chevron-right", "Alt+Right", _has_steps
            ),
            Command(
                "last", "Last step", lambda b: b.selection.go_to_end(1), "page-last", "Alt+End", _has_steps
            ),
            Command(
                "live",
                "Follow the live page",
                lambda b: b.selection.follow(),
                "access-point",
                "Ctrl+G",
                lambda b: b.selection.inspector,
                lambda b: b.selection.following,
            ),
        ],
        [
            Command(
                "fit", "Fit the whole timeline", None, "arrow-expand-horizontal", "Ctrl+Shift+F", _has_steps
            )
        ],
        STEP_COMMANDS,
    ],
    "&View": [
        _reveal_all(list(extensions.VIEWS), "Ctrl"),
        _reveal_all([*extensions.CENTRE_TABS, *extensions.DETAIL_TABS], "Alt"),
        [
            _appearance("system", "System theme"),
            _appearance("light", "Light theme"),
            _appearance("dark", "Dark theme"),
        ],
        [
            Command("larger", "Larger text", partial(_scale_text, 0.1), "magnify-plus-outline", "Ctrl+="),
            Command("smaller", "Smaller text", partial(_scale_text, -0.1), "magnify-minus-outline", "Ctrl+-"),
            Command("actual", "Normal text", partial(_scale_text, 0), shortcut="Ctrl+0"),
            Command("layout", "Reset the layout", None, "view-dashboard-outline"),
        ],
    ],
    "&Help": [
        [
            Command("palette", "Command palette…", show_palette, "console-line", "Ctrl+K"),
            Command("shortcuts", "Shortcuts…", show_shortcuts, "keyboard-outline", "F1"),
        ],
        extensions.HELP_COMMANDS,
    ],
}
COMMANDS = [command for groups in MENUS.values() for group in groups for command in group]

"""What can be done with a place in the state, wherever it is listed."""

from PySide6.QtWidgets import QMenu

from inspector.gui.widgets.basic import add_item
from inspector.gui.widgets.nodes import Node
from inspector.gui.workbench import Workbench
from inspector.model.paths import PathPatterns, format_path


def add_path_items(bench: Workbench, menu: QMenu, node: Node) -> None:
    if not (segments := node.segments):
        return
    path, inspector = format_path(segments), bench.selection.inspector

    def show_history() -> None:
        bench.reveal.emit("State")
        bench.path_wanted.emit(segments)

    add_item(menu, "Show its history", show_history, "history")
    if inspector is None:
        return
    muted = inspector.settings.mute
    others = [each for each in muted if not PathPatterns.of([each]).covers(segments)]

    def toggle_mute() -> None:
        with bench.reporting():
            inspector.mute([*muted, path] if others == muted else others)
            bench.keep_choices("mute")

    def redact() -> None:
        with bench.reporting():
            inspector.redact(path)
            bench.keep_choices("redact")
            bench.announced.emit(f"{path} is now hidden, in earlier steps too.")

    add_item(menu, "Mute this path" if others == muted else "Unmute this path", toggle_mute, "volume-off")
    add_item(menu, "Redact this path", redact, "eye-off-outline")

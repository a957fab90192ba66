"""What the window is made of. A new view, tab or command is one line here."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from inspector.gui.audit.view import AuditView
from inspector.gui.command import Command
from inspector.gui.conversation.panel import ConversationPanel
from inspector.gui.details.changes import ChangesPanel
from inspector.gui.details.parity import ParityPanel
from inspector.gui.details.state import StatePanel
from inspector.gui.inspect_view import InspectView
from inspector.gui.map.panel import MapPanel
from inspector.gui.model.view import ModelView
from inspector.gui.page.panel import PagePanel
from inspector.gui.races.view import FIND_RACES, RacesView
from inspector.gui.replay.export import EXPORT
from inspector.gui.replay.view import REPLAY, ReplayView
from inspector.gui.scenarios.view import SAVE_AS_SCENARIO, ScenariosView
from inspector.gui.serving.panel import ServingPanel
from inspector.gui.workbench import Workbench

# By title. Each is made when it is first shown.
Parts = dict[str, Callable[[Workbench], QWidget]]

# The header's switcher.
VIEWS: Parts = {
    "Inspect": lambda bench: InspectView(bench, CENTRE_TABS, DETAIL_TABS),
    "Scenarios": ScenariosView,
    "Replay": ReplayView,
    "Races": RacesView,
    "Audit": AuditView,
    "Model": ModelView,
}
CENTRE_TABS: Parts = {
    "Page": PagePanel,
    "Map": MapPanel,
    "Conversation": ConversationPanel,
    "MCP": ServingPanel,
}
DETAIL_TABS: Parts = {
    "Changes": ChangesPanel,
    "State": StatePanel,
    "Parity": ParityPanel,
}
# In the Timeline menu and the timeline's context menu. They act on `bench.selection.steps`.
STEP_COMMANDS: list[Command] = [SAVE_AS_SCENARIO, REPLAY, EXPORT, FIND_RACES]
HELP_COMMANDS: list[Command] = [
    Command("tour", "Take the tour", None, "presentation-play"),
    Command("present", "Present a scenario…", None, "presentation"),
]
# What a step of a tour can bring forward.
TITLES = [*VIEWS, *CENTRE_TABS, *DETAIL_TABS]

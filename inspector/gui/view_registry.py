"""What the window is made of. A new view or tab is one line here."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from inspector.gui.audit.view import AuditView
from inspector.gui.conversation.panel import ConversationPanel
from inspector.gui.details.changes_panel import ChangesPanel
from inspector.gui.details.parity_panel import ParityPanel
from inspector.gui.details.state_panel import StatePanel
from inspector.gui.inspect_view import InspectView
from inspector.gui.llm_agent.view import ModelView
from inspector.gui.mcp.panel import McpPanel
from inspector.gui.page.panel import PagePanel
from inspector.gui.races.view import RacesView
from inspector.gui.replay.view import ReplayView
from inspector.gui.scenarios.view import ScenariosView
from inspector.gui.screen_map.panel import MapPanel
from inspector.gui.window_context import WindowContext

# By title. Each is made when it is first shown.
Parts = dict[str, Callable[[WindowContext], QWidget]]

# The header's switcher.
VIEWS: Parts = {
    "Inspect": lambda context: InspectView(context, CENTRE_TABS, DETAIL_TABS),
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
    "MCP": McpPanel,
}
DETAIL_TABS: Parts = {
    "Changes": ChangesPanel,
    "State": StatePanel,
    "Parity": ParityPanel,
}
# What a step of a tour can bring forward.
TITLES = [*VIEWS, *CENTRE_TABS, *DETAIL_TABS]

"""The map beside what is known of one screen, the differences and the workflows."""

from functools import partial

from PySide6.QtWidgets import QHeaderView

from inspector.analysis.screen_map import AppMap, MapDeviation, Screen, ScreenVisit, Trail, join
from inspector.gui import theme
from inspector.gui.base_panel import Panel
from inspector.gui.screen_map import workflows
from inspector.gui.screen_map.graph import MapGraph
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.controls import LineLabel, icon_button
from inspector.gui.widgets.layouts import column, lay_out, row, splitter
from inspector.gui.widgets.notices import Explained
from inspector.gui.widgets.tree_nodes import TreeNode, in_groups, section
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.model.text import counted

_EVENTS_PER_REFRESH = 1000
_MOST_SCREENS_DRAWN = 150
_MOST_WORKFLOWS, _WORKFLOWS_IN_VIEW = 200, 4


class MapPanel(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.map = AppMap()
        self.graph, self.facts = MapGraph(), NodeTree("About the map")
        self.summary = LineLabel(role="small", tone="muted")
        self._trail: tuple[int, Trail] | None = None
        self._chosen = self._chosen_workflow = ""
        self.workflows = NodeTree("Workflows", ["Workflow", "Walked"], flat=True)
        self.workflows.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        self.workflows.setHeaderHidden(True)
        self._footer = row(self.workflows, role="footer")
        fit = icon_button("fit-to-screen-outline", "Fit the whole map", self.graph.fit)
        self._drawing = Explained(self.graph, "sitemap-outline")
        parts = splitter((self._drawing, 7), (self.facts, 3), across=True)
        bar = row(self.summary, fit, role="bar", grow=self.summary)
        self.body = Explained(column(bar, parts, self._footer, grow=parts), "sitemap-outline")
        lay_out(self, self.body)
        self.graph.screen_chosen.connect(self._choose)
        self.workflows.chosen.connect(self._choose_workflow)
        self.facts.entered_node.connect(lambda node: node.subject and node.subject())

    def refresh(self) -> None:
        self._read_on()
        if not self.map.screens:
            self.body.explain(
                "No map yet", "It grows as you use a page: each route and set of tools is a screen."
            )
            return
        self.body.show_content()
        app, path = self.map, self.map.path_until(self.selection.moment)
        listed, moment = app.workflows[:_MOST_WORKFLOWS], self.selection.moment
        walked = [app.walked(workflow, moment) for workflow in listed]
        if not self.is_new(app, len(path), self._chosen, self._chosen_workflow, walked):
            return
        if len(app.screens) > _MOST_SCREENS_DRAWN:
            self._drawing.explain(
                f"Over {_MOST_SCREENS_DRAWN} screens are too many to draw", "The path is listed."
            )
        else:
            self._drawing.show_content()
            self.graph.draw(app, path, self._chosen)
        origin = "Declared by the site" if app.has_declaration else "Observed; the site declares no map"
        self.summary.say(
            f"{origin} · {len({move.screen for move in path})} of {len(app.screens)} screens visited"
        )
        self._footer.setVisible(bool(listed))
        self.workflows.setFixedHeight(theme.px(22) * min(len(listed), _WORKFLOWS_IN_VIEW))
        self.workflows.setColumnWidth(0, theme.px(176))
        self.workflows.show_nodes([workflows.overview(app, workflow, moment) for workflow in listed])
        nodes = [
            workflows.details(app, workflow, moment, self.selection.select, self.context.tool_wanted.emit)
            for workflow in listed
            if workflow.name == self._chosen_workflow
        ]
        if differences := app.differences:
            rows = partial(in_groups, differences, self._difference_node)
            nodes.append(
                section("Differences", rows, str(len(differences)), mark=theme.SEVERITIES["warning"])
            )
        if screen := app.screens.get(self._chosen or (path[-1].screen if path else "")):
            nodes.append(self._screen_node(screen))
        if path:
            nodes.append(section("Path taken", partial(in_groups, path, self._move_node), opened=False))
        self.facts.show_nodes(nodes)

    def _read_on(self) -> None:
        recording, epoch = self.selection.recording, self.selection.epoch
        if recording is None or self._trail is None or self._trail[0] != epoch:
            self.map, self._trail = AppMap(), None if recording is None else (epoch, Trail(recording))
        if self._trail is not None and (read := self._trail[1].advance(_EVENTS_PER_REFRESH)):
            self.map = join([self._trail[1]])
            if read == _EVENTS_PER_REFRESH:
                self.invalidate()

    def _screen_node(self, screen: Screen) -> TreeNode:
        rows = partial(in_groups, screen.tools, self._tool_node) if screen.tools else None
        return section(screen.title, rows, counted(len(screen.tools), "tool"), tip=screen.description)

    def _tool_node(self, name: str) -> TreeNode:
        return TreeNode(name, [Cell([TextRun(name)])], subject=partial(self.context.tool_wanted.emit, name))

    def _difference_node(self, found: MapDeviation) -> TreeNode:
        go_to = partial(self.selection.select, found.step)
        return TreeNode(found.message, [Cell([TextRun(found.message)])], subject=go_to)

    def _move_node(self, move: ScreenVisit) -> TreeNode:
        spans = [TextRun(str(move.step), "muted"), TextRun(self.map.screens[move.screen].title)]
        tip = move.edge.action if move.edge else "loaded"
        return TreeNode(move[:2], [Cell(spans)], subject=partial(self.selection.select, move.step), tip=tip)

    def _choose(self, screen: str) -> None:
        self._chosen, self._chosen_workflow = screen, ""
        self.workflows.clearSelection()
        self.invalidate()

    def _choose_workflow(self, node: TreeNode) -> None:
        self._chosen_workflow = node.subject.name
        self.invalidate()

import pytest
from PySide6.QtTest import QTest

from inspector import Settings
from inspector.gui.conversation.panel import ConversationPanel
from inspector.gui.details.changes_panel import ChangesPanel
from inspector.gui.details.parity_panel import ParityPanel
from inspector.gui.mcp.panel import McpPanel
from inspector.gui.races.view import RacesView
from inspector.gui.screen_map.panel import MapPanel
from inspector.gui.tour import presenter
from inspector.model.errors import InputError
from inspector.model.settings import settings_with
from inspector.scenarios.loading import parse_scenario
from inspector.scenarios.tour_chapters import chapters_of
from tests.gui.driver import LEFT, rows


def showing(gui, kind):
    panel = gui.window.findChild(kind)
    assert panel.isVisible()
    return panel


async def test_the_bundled_tour_runs_to_its_end(gui, browsers):
    gui.window.views.page("Races").browser = await browsers()
    gui.context.settings = settings_with(gui.context.settings, {"state": "window.anotherSitesModel"})
    gui.command("tour")
    bar = gui.window.tour_bar
    tour = await gui.until(lambda: bar.tour)

    async def go_to(words):
        while True:
            await tour.chapter_done()
            gui.window.catch_up()
            assert tour.failure is None
            if words in bar.caption.text():
                return
            assert tour.can_go_on
            QTest.mouseClick(bar.next, LEFT)

    await go_to("puts two in the cart")
    assert "cart.total 0 → 9800" in rows(showing(gui, ChangesPanel).tree)
    assert gui.timeline.lanes.isVisible() and not gui.timeline.table.isVisible()
    await go_to("traces its path")
    assert rows(showing(gui, MapPanel).workflows)[2].startswith("Consult the shop 0 of 3")

    await go_to("continues by thread_id")
    bubbles = showing(gui, ConversationPanel).messages.bubbles
    assert [(each.actor, each.origin.split(" · ")[1]) for each in bubbles] == [
        (actor, tool)
        for tool in ("request_consultation", "continue_consultation")
        for actor in ("customer_agent", "service_agent")
    ]
    changes = rows(showing(gui, ChangesPanel).tree)
    assert any(row.startswith("consultation.threads[0].messages[3] + ") for row in changes)
    assert "customer_agent Can the cheaper one arrive by Friday?" in changes

    await go_to("as a workflow")
    assert rows(showing(gui, MapPanel).workflows)[2].startswith("Consult the shop 3 of 3")
    markers = gui.timeline.lanes.markers.drawn
    lanes = [gui.timeline.lanes.names[gui.timeline.lanes.markers.lane_of(each)] for each in markers]
    assert lanes == [*["customer_agent", "service_agent"] * 2, "human", "service_agent"]
    assert gui.selection.recording.step(markers[4].step).label == "click Send"

    await go_to("plant a bug")
    table = showing(gui, ParityPanel).table
    declared = [node.subject for node in table.shown_rows() if node.cells[3].subtitle != "inferred"]
    wrong = {row.binding.selector for row in declared if row.verdict == "mismatch"}
    assert wrong == {"#breeze-status", "#breeze-last"}

    await go_to("another site")
    assert [finding.kind for finding in showing(gui, RacesView).report.findings] == ["stale-commit"]
    assert tour.finished and bar.next.text() == "Done"
    QTest.mouseClick(bar.next, LEFT)
    assert not bar.isVisible()


OWN = """
target: page.html
state: window.model
setup:
  - call: add
steps:
  - {caption: "<b>One</b> more", call: add, show: state}
  - {caption: Another, call: add, show: [Map]}
  - expect: {state: {app.count: 3}}
  - {caption: This is wrong, call: add, expect: {result: 7}}
  - {caption: Never reached, call: add}
teardown:
  - call: tidy
"""


async def test_a_users_scenario_plays_by_itself_and_stops_at_a_failure(
    gui, write_page, tmp_path, monkeypatch
):
    script = "window.model = {count: 0}; tool('add', () => ++model.count); tool('tidy', () => 'done')"
    write_page(script=script, name="page.html")
    monkeypatch.setattr(presenter, "SECONDS_TO_LOOK", 0)
    monkeypatch.setattr(presenter, "SECONDS_PER_WORD", 0)
    scenario, bar = parse_scenario(OWN, tmp_path / "own.yaml"), gui.window.tour_bar
    await bar.present(scenario, scenario.settings(gui.context.settings))
    await gui.until(lambda: not bar.tour.busy)
    assert (bar.caption.text(), gui.inspector.read("app.count")) == ("<b>One</b> more", 2)

    QTest.mouseClick(bar.autoplay, LEFT)
    await gui.until(lambda: bar.tour.failure and not bar.tour.busy and not bar.next.isEnabled())
    assert bar.failure.message.text() == "The tour stopped. own.yaml:10: call add"
    assert [line.split()[2] for line in gui.table()[1:]] == [*["add"] * 4, "tidy"]

    steps = gui.selection.step_count
    gui.command("previous chapter")
    gui.window.catch_up()
    assert (bar.caption.text(), gui.selection.snapshot.state["app"]) == ("Another", {"count": 3})
    QTest.mouseClick(bar.next, LEFT)
    assert not bar.tour.busy and gui.selection.step_count == steps

    await gui.context.save(tmp_path / "other.wmcp", pictures=False)
    await gui.context.open(str(tmp_path / "other.wmcp"))
    await gui.until(lambda: bar.tour is None and gui.timeline.table.isVisible())
    await gui.until(lambda: not gui.context.actions["next chapter"].isEnabled())


@pytest.mark.parametrize(
    ("show", "says"),
    [("Pariti", "There is no panel 'Pariti'.*Parity"), ("gone.yaml", "There is no race file")],
)
def test_what_cannot_be_shown_is_refused_with_its_line(show, says):
    scenario = parse_scenario(f"steps:\n  - caption: Look\n    show: {show}\n", "own.yaml")
    with pytest.raises(InputError, match=f"own.yaml:3: {says}"):
        presenter.check(scenario, Settings(target="localhost:1"), ["Parity"])


async def test_a_panel_is_found_in_any_case_of_its_title(gui, write_page, tmp_path):
    write_page(name="page.html")
    text = "target: page.html\nsteps: [{caption: Serve it, show: [mcp, PARITY]}]"
    scenario, bar = parse_scenario(text, tmp_path / "own.yaml"), gui.window.tour_bar
    await bar.present(scenario, scenario.settings(gui.context.settings))
    await bar.tour.chapter_done()
    assert showing(gui, McpPanel) and showing(gui, ParityPanel)


def test_without_captions_each_step_is_a_chapter():
    chapters = chapters_of(parse_scenario("steps: [{call: add}, {click: button}]"))
    assert [chapter.caption for chapter in chapters] == ["call add", "click button"]

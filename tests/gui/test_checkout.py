from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from inspector.gui.details.changes_panel import ChangesPanel
from inspector.gui.details.parity_panel import ParityPanel
from inspector.gui.details.state_panel import StatePanel
from inspector.gui.page.panel import PagePanel
from inspector.gui.screen_map.panel import MapPanel
from inspector.model.steps import StepFilter
from tests.gui.driver import LEFT, rows

EMAIL = "ada.lovelace@example.test"


async def test_a_checkout_shared_between_tools_and_a_person(gui, tmp_path):
    gui.stop_painting()
    await gui.context.open("demo:store")
    selection, recording = gui.selection, gui.selection.recording

    def on(screen):
        return gui.until(lambda: recording.latest.declared_screen == screen)

    await gui.call("search_products", query="lamp")
    assert 'search.query "" → "lamp"' in rows(gui.panel(ChangesPanel).tree)
    await gui.click("#view-lamp")
    await on("product")
    await gui.click("#add-to-cart")
    await on("cart")
    assert "cart.total 0 → 4900" in rows(gui.panel(ChangesPanel).tree)
    assert "human" in gui.panel(ChangesPanel).facts.text()
    await gui.until(lambda: "agrees" in gui.panel(ParityPanel).verdict.message.text())

    await gui.click("#bug-stale-total")
    await gui.until(lambda: recording.latest.state["app"]["bugs"]["stale-total"])
    stale = await gui.call("set_quantity", id="lamp", quantity="2")
    await gui.until(lambda: "disagrees with" in gui.panel(ParityPanel).verdict.message.text())
    assert rows(gui.panel(ParityPanel).table)[0] == '#total "$49.00" 9800'
    assert recording.find_steps(StepFilter(only_mismatches=True)) == [stale.number]

    await gui.click("#email", EMAIL)
    QTest.keyClick(gui.panel(PagePanel).canvas, Qt.Key.Key_Return)
    await on("address")
    await gui.call("view_cart")
    await gui.call("begin_checkout", email=EMAIL)
    await gui.until(lambda: gui.caller.editor.draft.shown == {"email": "[redacted]"})
    await gui.call("view_cart")
    assert (await gui.call("begin_checkout")).status == "completed"
    assert gui.inspector.read("app.checkout.email") == EMAIL
    await gui.call("set_address", name="Ada Lovelace", street="1 Mill Lane", city="London", postcode="N1 9GU")
    order = await gui.call("place_order")
    assert gui.caller.outcome.text() == "waiting"
    await gui.click("#approve")
    await gui.until(lambda: recording.step(order.number).status == "completed")

    table = gui.table()
    assert table[1] == "agent | search_products | completed"
    assert table[2] == "human | click Dome table lamp | completed"
    assert "agent | set_quantity ≠ screen disagrees | completed" in table
    assert any(line.startswith("human | fill") for line in table)
    found = gui.panel(MapPanel).map
    assert [move.screen for move in found.path] == [
        *["home", "results", "product"],
        *["cart", "address"] * 3,
        *["review", "confirmation"],
    ]
    assert found.differences == []

    # One selection drives every panel.
    lanes = gui.timeline.lanes
    QTest.mouseClick(lanes, LEFT, pos=lanes.position_of(stale).toPoint())
    assert gui.panel(ChangesPanel).mismatch.isVisible()
    assert rows(gui.panel(MapPanel).facts)[0].startswith("Cart ")
    assert not gui.panel(PagePanel).canvas.interactive
    gui.command("back")
    assert "The screen agrees" in gui.panel(ParityPanel).verdict.message.text()
    selection.select(stale.number, 2)
    assert "cart.total 0 → 9800" in rows(gui.panel(ChangesPanel).tree)
    gui.choose(gui.panel(ChangesPanel).tree, "cart.total", "Show its history")
    history = gui.panel(StatePanel).history
    await gui.until(lambda: f"{stale.number} set_quantity 4900 → 9800" in rows(history))

    for number in range(1, selection.step_count + 1):
        selection.select(number)
        for kind in (ChangesPanel, StatePanel, ParityPanel, MapPanel, PagePanel):
            gui.panel(kind)
        shown = gui.all_text()
        assert "lovelace@" not in shown
    assert "••• hidden" in shown
    await gui.context.save(tmp_path / "saved.wmcp", pictures=False)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {recording.path, tmp_path / "saved.wmcp"} <= set(files)
    assert not [path for path in files if b"lovelace@" in path.read_bytes()]

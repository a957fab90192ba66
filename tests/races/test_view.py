from inspector.gui.races.view import RacesView
from tests.gui.conftest import gui, offline  # noqa: F401


async def test_from_the_timeline_to_a_verified_repair(gui, browsers, tmp_path):  # noqa: F811
    context = gui.context
    context.reveal.emit("Races")
    view = context.window.findChild(RacesView)
    view.browser = await browsers()
    await gui.until(lambda: view.body.title.text() == "No search yet")
    await context.open("demo:ledger")
    page = context.require_live()
    await page.fill("#amount", "23999")
    review = await page.call("inspect_expense", {"id": 481})
    await page.click("#save")
    await page.call("approve_reviewed_expense", {"token": review.result["token"]})

    await view.analyse(["approve_reviewed_expense"])
    await gui.until(view.verdict.isVisible)
    assert view.report.passed
    searching = view.find_in(review.step)
    await gui.until(lambda: view.body.title.text() == "Searching…" and not view.verdict.isVisible())
    await searching
    assert view.finding.kind == "stale-commit"
    await gui.until(lambda: "overwrites it" in gui.all_text())

    view.save_button.click()
    await gui.choose_file(tmp_path / "found.yaml")
    assert "approve_reviewed_expense" in (tmp_path / "found.yaml").read_text()
    await context.save(tmp_path / "theirs.wmcp", pictures=False)

    await view.replay()
    assert context.require_live() is not page
    assert context.require_live().read("app.expense.status") == "approved"

    context.reveal.emit("Races")
    view.target.setText("demo:ledger?guard")
    await view.verify()
    assert view.report.passed and view.verified.failure is None
    await gui.until(lambda: "rejected: STATE_CHANGED" in gui.all_text())

    # Somebody else's recording opens nothing until the person agrees.
    await context.open(str(tmp_path / "theirs.wmcp"))
    report = view.report
    gui.command("find races")
    question = await gui.dialog()
    assert "This opens demo:ledger and makes its calls for real" in gui.all_text()
    question.reject()
    await gui.until(lambda: not context.jobs)
    assert view.report is report

    (tmp_path / "broken.yaml").write_text("lanes: 3")
    gui.command("race file")
    await gui.choose_file(tmp_path / "broken.yaml")
    assert "broken.yaml" in await gui.until(lambda: gui.failures and gui.failures.pop())

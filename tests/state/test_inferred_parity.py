from inspector.analysis.inferred_parity import ParityInference
from inspector.analysis.recent_moments import MOST_MOMENTS


def told(inference, recording, step=10**6):
    return [(row.screen, row.path, row.verdict) for row in inference.rows_at(recording, step)]


async def test_a_text_that_another_value_explains_is_not_behind(open_scripted, monkeypatch):
    inspector, run = await open_scripted("<p id=badge>2</p>", "var model = {a: 2, b: 2}", state="model")
    inference, recording = ParityInference(), inspector.recording
    await run("badge.textContent = model.a = model.b = 3")
    explained = await run("model.a = 4")
    assert told(inference, recording) == [("ui.badge", "app.b", "match")]
    await run("model.b = 5")
    assert [verdict for *_, verdict in told(inference, recording)] == ["mismatch"]
    assert told(inference, recording, explained.step) == [("ui.badge", "app.b", "match")]

    for number in range(MOST_MOMENTS):
        await run(f"badge.textContent = model.b = {number}")
    told(inference, recording)
    await run("model.b = 99")
    read, snapshot_at = [], recording.snapshot_at
    monkeypatch.setattr(recording, "snapshot_at", lambda at: read.append(at) or snapshot_at(at))
    assert told(inference, recording) == [("ui.badge", "app.b", "mismatch")]
    assert len(read) <= 1


async def test_a_text_is_bound_to_a_read_tools_answer(open_scripted):
    script = "var hidden = 20; tool('stock', () => ({left: hidden}), {annotations: {readOnlyHint: true}})"
    inspector, run = await open_scripted("<p id=n>20 left</p>", script)
    inference, recording = ParityInference(), inspector.recording
    await inspector.call("stock")
    await run("n.textContent = `${--hidden} left`")
    await inspector.call("stock")
    assert told(inference, recording) == [("ui.n", "answers.stock.left", "match")]
    await run("hidden--")
    assert told(inference, recording) == [("ui.n", "answers.stock.left", "unknown")]
    await inspector.call("stock")
    assert told(inference, recording) == [("ui.n", "answers.stock.left", "mismatch")]

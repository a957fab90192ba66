"""Each kind of difference, and what is none, on small pages."""

import pytest

from inspector.model.text import printable

COUNTER = """
const model = {count: 0, ticks: 0, job: "idle", trace: 0};
tool("add", () => { model.count += 1; model.trace = Math.random(); return {count: model.count}; });
tool("start", () => { model.job = "running"; setTimeout(() => { model.job = "done"; }, 1100); });
tool("clear", () => { if (confirm("Sure?")) model.count = 0; });
"""


@pytest.fixture(scope="module")
async def counter(record, tmp_path_factory):
    page = tmp_path_factory.mktemp("counter") / "counter.html"
    prelude = """const tool = (name, execute) =>
        document.modelContext.registerTool({name, description: name, execute});"""
    page.write_text(f"<!doctype html><script>{prelude}{COUNTER}</script>")

    async def act(inspector):
        await inspector.call("add")
        await inspector.call("clear")

    return await record(page, act, state="model", mute=["app.trace"], dialogs="accept")


@pytest.mark.parametrize(
    ("old", "new", "difference"),
    [
        ("return {count: model.count}", "throw Error('boom')", (2, "outcome", "completed", "failed")),
        ("{count: model.count}", "{count: 7}", (2, "result.count", 1, 7)),
        ("model.count = 0;", "{ model.count = 0; model.job = 'lost'; }", (3, "app.job", "idle", "lost")),
        (
            "model.count = 0;",
            "{ model.count = 0; tool('undo', () => 1); }",
            (3, "tools.undo", "absent", "offered"),
        ),
        ('tool("start"', 'tool("begin"', (1, "tools.start", "offered", "absent")),
    ],
)
async def test_names_the_first_difference(counter, replayed, write_page, old, new, difference):
    report = await replayed(counter, write_page(script=COUNTER.replace(old, new)))
    first = report.as_json()["first_difference"]
    assert (first["step"], first["path"], first["recorded"], first["actual"]) == difference


async def test_answers_dialogs_as_recorded_and_says_what_it_left_out(counter, replayed, write_page):
    report = await replayed(counter, write_page(script=COUNTER))
    assert report.first_difference is None
    assert report.ignored == ["app.trace"]


async def test_waits_for_what_the_page_does_later_and_ignores_a_clock(
    record, replayed, write_page, until, scenario_of
):
    script = f"{COUNTER} setInterval(() => {{ $('#ticks').textContent = ++model.ticks; }}, 150);"
    page = write_page(
        "<p id=ticks>0</p><p id=job></p>", script.replace('= "done"', '= $("#job").textContent = "done"')
    )

    async def act(inspector):
        await inspector.call("start")
        await until(
            inspector, lambda: inspector.read("app.job") == "done" and inspector.read("app.ticks") > 5
        )

    recording = await record(page, act, state="model")
    report = await replayed(recording)
    assert report.first_difference is None
    assert "app.ticks" in report.ignored
    text = scenario_of(recording)
    assert "app.job: done" in text
    assert "ticks" not in text


async def test_a_form_that_waits_for_a_person(record, replayed, write_page, scenario_of, run_text):
    page = write_page(
        """<form toolname=book tooldescription=Book><input name=guest>
        <select id=room name=room><option>A<option>B</select><input type=checkbox id=late name=late>
        <button id=send>Send</button></form><input id=find><p id=out></p>""",
        """$('form').onsubmit = (event) => {
            event.preventDefault();
            event.respondWith(Promise.resolve([...new FormData(event.target).values()].join(' ')));
        };
        $('#find').onkeydown = ({key, target}) => {
            if (key === 'Enter') $('#out').textContent = target.value;
        };""",
    )

    async def act(inspector):
        call = await inspector.call("book", {"guest": "12:30"})
        await inspector.select("#room", "B")
        await inspector.check("#late")
        await inspector.click("#send")
        assert (await inspector.wait(call.step, through_waiting=True)).result == "12:30 B on"
        await inspector.fill("#find", "a\x1b[31m '\"$${x} # 1.10 😀")
        await inspector.press("Enter", "#find")
        await inspector.reload()

    recording = await record(page, act)
    assert (await replayed(recording)).first_difference is None
    text = scenario_of(recording)
    assert text == printable(text)
    assert 'result: "12:30 B on"' in text
    result = await run_text(text)
    assert result.passed, result.explanation


async def test_a_dismissal_is_listed_though_its_step_goes_on_to_accept(record, write_page, scenario_of):
    async def act(page):
        step = (await page.call("twice")).step
        page.settings.dialogs = "accept"
        await page.answer_dialog(accept=False)
        assert (await page.wait(step, through_waiting=True)).result == [False, True]

    page = write_page(script="tool('twice', () => [confirm('One?'), confirm('Two?')])")
    assert scenario_of(await record(page, act, dialogs="ask")).startswith("# Step 2 dismissed a dialog")

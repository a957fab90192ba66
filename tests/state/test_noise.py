from inspector.model.steps import StepFilter

PLAIN = """
var model = {ticks: 0, count: 0};
setInterval(() => ticks.textContent = ++model.ticks, 4);
(function draw(time) { $('#frames').textContent = time; requestAnimationFrame(draw); })();
tool('count', async () => {
  await new Promise((resolve) => setTimeout(resolve, 30));
  count.textContent = ++model.count;
});
"""


def noisy_steps(inspector):
    return [step for step in inspector.recording.steps(1) if step.noise]


async def test_a_plain_clock_and_animation(open_page, changes, until):
    inspector = await open_page("<p id=ticks></p><p id=frames></p><p id=count>0</p>", PLAIN, state="model")
    await until(inspector, lambda: inspector.recording.latest.unprompted_changes.get("app.ticks", 0) >= 3)
    for count in range(8):
        call = await inspector.call("count")
        assert changes(call) == [("app.count", count, count + 1), ("ui.count", str(count), str(count + 1))]
        assert call.settled
    await until(inspector, lambda: noisy_steps(inspector))
    assert {step.actor for step in noisy_steps(inspector)} == {"page"}
    assert len(list(inspector.recording.find_steps(StepFilter(kinds=["call"], hide_noise=True)))) == 8


async def test_a_react_clock_and_animation(open_app, changes, until):
    inspector = await open_app("clock.jsx")
    await until(inspector, lambda: len(noisy_steps(inspector)) > 2)
    for count in range(12):
        assert changes(await inspector.call("count")) == [
            ("react.main.state3", count, count + 1),
            ("ui.root.main.count", str(count), str(count + 1)),
        ]


async def test_a_call_that_resets_a_clock_is_credited_with_it(open_scripted, changes, until):
    inspector, run = await open_scripted(
        "<p id=ticks></p>", "var n = 0, timer = setInterval(() => ticks.textContent = ++n, 20)"
    )
    await until(inspector, lambda: noisy_steps(inspector))
    call = await run("clearInterval(timer); ticks.textContent = 'stopped'")
    assert [(path, after) for path, _, after in changes(call)] == [("ui.ticks", "stopped")]


async def test_what_a_timer_assigns_to_storage_during_a_call_is_the_pages(open_page, changes):
    script = """let asked, written = 0;
      setInterval(() => { if (asked) localStorage[`key${++written}`] = 1; asked?.(); asked = null; }, 5);
      tool('wait', async () => {
        localStorage.own = written;
        await new Promise((resolve) => { asked = () => setTimeout(resolve); });
      });"""
    inspector = await open_page(script=script)
    assert changes(await inspector.call("wait")) == [("storage.local.own", ..., "0")]
    assert inspector.read("storage.local.key1") == "1"

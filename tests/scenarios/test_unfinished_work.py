"""What is expected of a step whose work outlasts the wait, whose toast goes again, or that only restyles."""

import asyncio
from types import SimpleNamespace

import pytest
from ruamel.yaml import YAML

from inspector.scenarios.executor import Executor
from inspector.scenarios.format import Step
from inspector.scenarios.scenario import PlacedStep

BODY = """<p id=toast></p><p id=box class=plain>Box</p><button id=go>Go</button>
  <form toolname=ask tooldescription=Asks><button id=yes>Yes</button></form>"""
SCRIPT = """
window.model = {items: [], status: 'idle', polls: 0};
const later = (ms, work) => void setTimeout(work, ms);
const say = (text) => { $('#toast').textContent = text; };
const add = () => model.items.push('late');
tool('add_late', ({ms}) => later(ms, add));
tool('wait_late', ({ms}) => later(ms, () => {}));
tool('toast', ({ms, text = 'Saved'}) => { say(text); later(ms, () => say('')); });
tool('save', () => { model.status = 'saving'; later(900, () => { model.status = 'saved'; }); });
tool('refused', async () => {
  add();
  await new Promise((go) => later(900, go));
  await fetch('/nowhere');
  model.items.pop();
});
tool('restyle', () => { $('#box').className = 'bold'; });
tool('read_slowly', () => new Promise((go) => later(300, go)));
$('form').onsubmit = (event) => {
  event.preventDefault();
  event.respondWith(Promise.resolve('ok'));
  later(600, add);
};
$('#go').onclick = () => later(600, add);
"""


@pytest.fixture
def steps_on(open_page):
    async def open_(more="", **settings):
        page = await open_page(BODY, SCRIPT + more, state="model", **settings)
        executor = Executor(page)

        def run(text):
            return executor.run(PlacedStep(Step.model_validate(YAML(typ="safe").load(f"{{{text}}}"))))

        return SimpleNamespace(run=run, page=page)

    return open_


@pytest.mark.parametrize("action", ["call: add_late, args: {ms: 600}", "click: '#go'"])
async def test_a_late_change_fails_what_expects_none(steps_on, action):
    steps = await steps_on(settle=0.1)
    result = await steps.run(f"{action}, expect: {{changes: []}}")
    assert result.message.startswith("expected no changes") and "changed nothing" not in result.message
    result = await steps.run(f"{action}, expect: {{unchanged: [app.items]}}")
    assert result.message.startswith("app.items: expected no change, but it changed")


async def test_pending_work_delays_the_verdict_and_is_named_when_time_runs_out(steps_on):
    steps = await steps_on(settle=0.1)
    result = await steps.run("call: wait_late, args: {ms: 400}, expect: {changes: [], unchanged: [app]}")
    assert result.passed and not steps.page.recording.step(result.call.step).unfinished
    for expect in ("changes: []", "unchanged: [app]"):
        result = await steps.run(f"call: wait_late, args: {{ms: 40000}}, timeout: 1, expect: {{{expect}}}")
        assert not result.passed and "Still pending: a timer of 40000 ms" in result.message
    assert (await steps.run("call: restyle, expect: {changes: []}")).passed


async def test_a_gesture_that_is_still_open_gives_no_verdict(steps_on):
    steps = await steps_on("$('#go').onclick = () => later(8000, add);")
    result = await steps.run("click: '#go', timeout: 1, expect: {unchanged: [app]}")
    assert "has not settled" in result.message


async def test_an_answer_waits_for_the_call_that_it_lets_go_on(steps_on):
    steps = await steps_on(settle=0.1)
    assert (await steps.run("call: ask, expect: {outcome: waiting, unchanged: [app]}")).passed
    result = await steps.run("click: '#yes', expect: {unchanged: [app.items]}")
    assert "expected no change, but it changed" in result.message


async def test_a_poll_is_not_the_steps_change(steps_on):
    steps = await steps_on("setInterval(() => model.polls++, 40);")
    assert (await steps.run("call: read_slowly, expect: {changes: []}")).passed


async def test_style_counts_only_where_a_path_names_it(steps_on):
    steps = await steps_on()
    box = """'style["#box"].class'"""
    assert (await steps.run(f"call: read_slowly, expect: {{unchanged: [style, {box}]}}")).passed
    change = f"{{path: {box}, before: plain, after: bold}}"
    result = await steps.run(f"call: restyle, expect: {{changes: [{change}], unchanged: [$, '*']}}")
    assert result.passed, result.message
    await steps.page.reload()
    result = await steps.run("call: restyle, expect: {changes: [], unchanged: [style]}")
    assert result.message.startswith("style: expected no change") and '"plain" → "bold"' in result.message


@pytest.mark.parametrize("settle", [10, 0.1])
async def test_a_toast_that_has_gone_again_was_shown(steps_on, settle):
    steps = await steps_on(settle=settle)
    expect = "state: {ui.toast: Saved}, changes: [ui.toast], unchanged: [app]"
    result = await steps.run(f"call: toast, args: {{ms: 1200}}, expect: {{{expect}}}")
    assert result.passed, result.message
    assert steps.page.read("ui.toast") == ""
    assert (await steps.run("expect: {state: {ui.toast: {$contains: Sav}}}")).passed
    assert not (await steps.run("timeout: 0.1, expect: {state: {ui.toast: Sent}}")).passed
    assert (await steps.run("call: restyle")).passed
    assert not (await steps.run("timeout: 0.1, expect: {state: {ui.toast: Saved}}")).passed


async def test_a_toast_may_hold_a_secret(steps_on):
    steps = await steps_on()
    steps.page.recording.redactor.learn("ada@example.test")
    text = "Sent to ada@example.test"
    action = f"call: toast, args: {{ms: 1200, text: {text}}}"
    assert (await steps.run(f"{action}, expect: {{state: {{ui.toast: {text}}}}}")).passed


async def test_a_rollback_or_an_earlier_value_is_not_what_the_step_left(steps_on):
    async def passes(action, *expectations):
        steps = await steps_on()
        before = steps.page.recording.step_count
        assert (await steps.run(action)).passed and steps.page.recording.step(before + 1).change_count == 2
        return [(await steps.run(f"timeout: 0.1, expect: {{{each}}}")).passed for each in expectations]

    assert (
        await asyncio.gather(
            passes("call: toast, args: {ms: 100}", "state: {ui.toast: Saved}"),
            passes("call: save", "state: {app.status: saving}"),
            passes("call: refused", "state: {app.items: [late]}"),
        )
        == [[False]] * 3
    )

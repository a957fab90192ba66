"""A recording's scenario and its replay pass on a sound site, and name the same step on a faulty one."""

from pathlib import Path

import pytest

from inspector.model.errors import InputError
from inspector.recording.reader import Recording
from inspector.scenarios.loading import parse_scenario

NOTES = Path(__file__).with_name("notes.html")


def label_at(path, step):
    with Recording.open(path) as recording:
        return recording.step(step).label


async def test_a_checkout_passes_again(checkout, checkout_secrets, scenario_of, run_text, replayed, tmp_path):
    text = scenario_of(checkout)
    assert parse_scenario(text).variables.keys() == checkout_secrets.keys()
    assert "[redacted]" not in text
    assert '# The total should follow.\n  - click: "#more-lamp"' in text
    assert 'args: {id: "${search_products.products[0].id}"}' in text
    actions = [placed.step.action for placed in parse_scenario(text).steps]
    assert actions == ["call", "call", "click", "fill", "click", "call", "call", "click", "await"]
    result = await run_text(text)
    assert result.passed, result.explanation

    report = await replayed(checkout, record=tmp_path / "again.wmcp")
    assert report.first_difference is None
    assert len(report.pairs) == 9
    assert all(pair.actual.label == pair.recorded.label for pair in report.pairs[1:])
    written = (tmp_path / "again.wmcp").read_bytes()
    assert not [secret for secret in checkout_secrets.values() if secret.encode() in written]


async def test_a_stale_total_is_found_by_both(checkout, checkout_secrets, scenario_of, run_text, replayed):
    result = await run_text(scenario_of(checkout), "demo:store?bug=stale-total", "call add_to_cart")
    [failure] = result.failures
    assert failure.label == "call add_to_cart"
    assert '#total shows "$0.00", but app.cart.total is 4900' in failure.message

    report = await replayed(checkout, "demo:store?bug=stale-total")
    first = report.first_difference
    assert (label_at(checkout, first.step), first.path) == ("add_to_cart", 'parity["#total"]')
    assert '#total shows "$0.00", but app.cart.total is 4900' in first.message
    assert [pair.verdict for pair in report.pairs[:4]] == ["same", "same", "different", "not run"]
    assert 'app.bugs["stale-total"]' in [each.path for each in report.began_differently]


async def test_a_range_has_the_earlier_steps_as_setup(checkout, scenario_of, run_text):
    text = scenario_of(checkout, 4, 4)
    scenario = parse_scenario(text)
    assert [(placed.phase, placed.step.label, bool(placed.step.expect)) for placed in scenario.steps] == [
        ("setup", "call search_products", False),
        ("setup", "call add_to_cart", False),
        ("steps", "click #more-lamp", True),
    ]
    assert not scenario.variables
    assert (await run_text(text)).passed
    with pytest.raises(InputError, match="no steps 4 to 99"):
        scenario_of(checkout, 4, 99)


async def test_random_ids_and_times_pass_again(notes, notes_secrets, scenario_of, run_text, replayed):
    text = scenario_of(notes)
    assert 'args: {id: "${note_2.id}", accessToken: "${sign_in.accessToken}"}' in text, text
    assert "capture: {draft_id: 'as draft ([\\w-]+)'}" in text, text
    assert "Pay $${rent} <b>now</b>" in text
    assert "127.0.0.1" not in text
    result = await run_text(text)
    assert result.passed, result.explanation

    report = await replayed(notes)
    assert report.first_difference is None
    assert [pair.actual.status for pair in report.pairs[-4:-1]] == ["completed", "rejected", "cancelled"]
    assert sum(len(recorded) == 36 for recorded in report.new_ids) == 2


@pytest.mark.parametrize(
    ("bug", "label", "path"), [("wrong-note", "delete_note", "app.notes"), ("dead-button", "click", ".done")]
)
async def test_a_bug_among_random_ids_is_found_by_both(
    notes, notes_secrets, scenario_of, run_text, replayed, bug, label, path
):
    action = label if label == "click" else f"call {label}"
    [failure] = (await run_text(scenario_of(notes), f"{NOTES}?bug={bug}", action)).failures
    assert failure.label.startswith(action)
    assert path in failure.message

    first = (await replayed(notes, f"{NOTES}?bug={bug}")).first_difference
    assert label_at(notes, first.step).startswith(label)
    assert path in first.path


async def test_steps_go_to_the_frame_that_they_were_made_in(
    write_page, record, scenario_of, run_text, replayed
):
    counter = "<button id=more onclick=this.textContent++>0</button>"
    script = "tool('where', () => location.search)"
    write_page(counter, script, "part.html")
    frames = "<iframe id=a src=part.html?a></iframe><iframe id=b src=part.html?b></iframe>"

    async def act(page):
        await page.click("#more", frame="?b")
        assert (await page.call("where", frame="?b")).result == "?b"
        assert (await page.call("where", frame="/")).result == ""

    path = await record(write_page(counter + frames, script, "index.html").parent, act)
    result = await run_text(scenario_of(path))
    assert result.passed, result.explanation
    assert (await replayed(path)).first_difference is None

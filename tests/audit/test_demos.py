"""The probe knows nothing of the demos. It has to find its own way to a product's id, and to the cart."""

import pytest

from inspector.probe.live_audit import ProbeOptions
from inspector.targets.resolve import demo_names

# Enough to reach every tool. What a larger budget buys is the rest of the map.
BUDGET = 800


def errors(report):
    return [finding for finding in report.findings if finding.severity == "error"]


async def test_the_sound_store_has_no_error(run_audit):
    report = await run_audit("demo:store", ProbeOptions(allow_writes=True, budget=BUDGET))
    assert errors(report) == []
    assert {"add_to_cart", "set_quantity", "set_address"} <= set(report.probe.exercised)
    assert "waits for a person" in report.probe.not_exercised["place_order"]
    assert "confirmation" not in report.probe.screens


@pytest.mark.parametrize(
    ("bugs", "expected"),
    [
        ("silent-add", {"false-success": {"add_to_cart"}}),
        ("stale-total,lost-reply", {"stale-ui": {"add_to_cart", "request_consultation"}}),
    ],
)
async def test_the_planted_bugs_are_found(run_audit, fired, bugs, expected):
    report = await run_audit(f"demo:store?bug={bugs}", ProbeOptions(allow_writes=True, budget=BUDGET))
    report.findings = errors(report)
    assert fired(report).keys() == expected.keys()
    assert all(tools <= fired(report)[rule] for rule, tools in expected.items())


@pytest.mark.parametrize("name", sorted(set(demo_names()) - {"store"}))
async def test_the_other_demos_have_no_error(run_audit, name):
    report = await run_audit(f"demo:{name}", ProbeOptions(allow_writes=True, budget=40))
    assert report.probe.exercised and errors(report) == []

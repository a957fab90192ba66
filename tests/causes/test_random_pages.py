"""Random mixes of mechanisms, beside polls and clocks, in which the true cause of each change is known."""

import os
import random

from inspector.model.paths import leaves

# WEBMCP_FUZZ=20 tries 20 times as many pages.
PAGES = 8 * int(os.environ.get("WEBMCP_FUZZ", "1"))
STEPS = 8
SETTLE_SECONDS = 0.6
MECHANISMS = [
    *("timer", "interval", "frames", "fetch", "xhr", "socket", "stream", "worker", "port", "channel"),
    *("import", "nested_import", "script", "view_transition", "css_animation", "css_transition"),
    *("script_animation", "database", "crypto", "file", "idle"),
]
# These can outlast the wait, and still be known for whose they are.
CAN_BE_LATE = ["timer", "fetch", "xhr", "socket", "worker", "import", "script", "script_animation"]
BACKGROUND = ["clock", "poll", "frames", "spinner", "heartbeat", "socket", "stream", "worker"]


def draw_plan(draw, label):
    chain = [[name, draw.choice([0, 10, 40, 90])] for name in draw.sample(MECHANISMS, draw.randint(1, 2))]
    if draw.random() < 0.15:
        return {"label": label, "chain": [[draw.choice(CAN_BE_LATE), SETTLE_SECONDS * 1000 + 150]]}
    return {"label": label, "chain": chain, "awaits": draw.random() < 0.3}


def labels_in(change):
    """Returns the steps' labels that a change names, and "own" if it is to a value of the page's own."""
    words = {str(key) for at, _ in leaves(change.after) for key in (*change.segments, *at)}
    return {word.partition("_")[0] for word in words if word.startswith(("step", "own"))}


async def play(page, draw):
    owners = {}
    for index in range(STEPS):
        plan = draw_plan(draw, f"step{index}")
        if draw.random() < 0.25:
            await page.call("arm", plan)
            [step] = await page.click("#go")
        else:
            step = (await page.call("run", plan)).step
        owners[plan["label"]] = step
        report = page.report(step)
        seen = any(plan["label"] in labels_in(change) for change in report.changes)
        assert seen or not report.settled, f"missed under settled: {plan}"
        if not report.settled or draw.random() < 0.2:
            await page.call("wait", {"ms": 200})
    for step in owners.values():
        assert await page.wait_until_finished(step)
    await page.refresh()
    assert page.read("app.marks").keys() == owners.keys()
    return owners


async def test_every_change_goes_to_its_cause_or_is_called_uncertain(open_mechanisms):
    counts = {"step": [0, 0], "page": [0, 0]}
    for seed in range(PAGES):
        draw = random.Random(seed)
        background = draw.sample(BACKGROUND, draw.randint(1, 4))
        page = await open_mechanisms(*background, settle=SETTLE_SECONDS)
        owners = await play(page, draw)
        for _, step, _, transition in page.recording.entries(["transition"]):
            is_pages = page.recording.step(step).actor == "page"
            for label in (label for change in transition.changes for label in labels_in(change)):
                is_right = is_pages if label == "own" else owners[label] == step
                assert is_right or transition.uncertain, (seed, background, step, transition)
                counts["page" if label == "own" else "step"][transition.uncertain] += 1
        await page.close()
    print(f"certain and uncertain changes: {counts}")
    # The page's changes are many, and must not make up for the steps'.
    for certain, uncertain in counts.values():
        assert uncertain < 0.05 * (certain + uncertain), counts

from pathlib import Path

import pytest

from inspector import Inspector
from inspector.exports.scenario.yaml_writer import scenario_text
from inspector.model.events import Note
from inspector.model.settings import Settings
from inspector.recording.reader import Recording
from inspector.replay.plan import plan_replay
from inspector.replay.runner import inspector_for, replay
from inspector.scenarios.loading import parse_scenario
from inspector.scenarios.runner import run_scenario

PATIENT = {"timeout": 30, "settle": 10}
NOTES = Path(__file__).with_name("notes.html")


@pytest.fixture(scope="session")
def record(browsers, tmp_path_factory):
    """`await record(target, act, **settings)` gives the file in which `await act(inspector)` was recorded."""

    async def record_(target, act, **settings):
        path = tmp_path_factory.mktemp("recorded") / "run.wmcp"
        async with Inspector(
            target, record=path, shared_browser=await browsers(), **PATIENT | settings
        ) as page:
            await act(page)
        return path

    return record_


@pytest.fixture(scope="session")
async def checkout(record):
    """An agent and a person buy two lamps. Step 4 is the person's click that changes the quantity."""

    async def act(shop):
        await shop.call("search_products", {"query": "dome"})
        await shop.call("add_to_cart", {"id": "lamp"})
        [step] = await shop.click("#more-lamp")
        shop.recording.append(Note(text="The total should follow."), step)
        await shop.fill("#email", "ada@example.test")
        await shop.click("#continue")
        address = {
            "name": "Ada Example",
            "street": "12 Long Street",
            "city": "Sheffield",
            "postcode": "S1 2HE",
        }
        await shop.call("set_address", address)
        order = await shop.call("place_order")
        await shop.click("#approve")
        assert (await shop.wait(order.step, through_waiting=True)).ok

    return await record("demo:store", act)


@pytest.fixture
def checkout_secrets(monkeypatch):
    secrets = {
        "WEBMCP_EMAIL": "bo@other.test",
        "WEBMCP_NAME": "Bo Example",
        "WEBMCP_STREET": "7 Short Lane",
        "WEBMCP_CITY": "Norwich",
        "WEBMCP_POSTCODE": "NR1 3QY",
    }
    for name, value in secrets.items():
        monkeypatch.setenv(name, value)
    return secrets


@pytest.fixture(scope="session")
async def notes(record):
    """A page with no SDK, on which every id and time is new in each run."""

    async def act(page):
        draft = (await page.call("save_draft")).result.split()[-1].rstrip(".")
        assert (await page.call("open_draft", {"name": draft})).ok
        session = await page.call("sign_in", {"user": "ada", "password": "correct horse"})
        first = (await page.call("create_note", {"title": "Pay ${rent} <b>now</b>"})).result["id"]
        second = (await page.call("create_note", {"title": "no"})).result["id"]
        await page.click(f'[data-testid="done-{first}"]')
        token = page.real_result(session.step)["accessToken"]
        await page.call("delete_note", {"id": second, "accessToken": token})
        assert (await page.call("delete_note", {"id": second, "accessToken": token})).outcome == "rejected"
        await page.cancel(await page.start_call("sync"))
        await page.goto(f"#/notes/{first}")

    return await record(NOTES, act, state="model")


@pytest.fixture
def notes_secrets(monkeypatch):
    monkeypatch.setenv("WEBMCP_PASSWORD", "battery staple")


@pytest.fixture
def replayed(browsers):
    """`await replayed(path, target, **settings)` gives the report."""

    async def replay_(path, target=None, keep_going=False, record=None, **settings):
        with Recording.open(path) as recording:
            plan = plan_replay(recording, Settings(**PATIENT | settings), target=target and str(target))
            async with inspector_for(plan, record, await browsers()) as inspector:
                return await replay(plan, inspector, keep_going=keep_going)

    return replay_


@pytest.fixture
def scenario_of():
    def convert(path, *steps):
        with Recording.open(path) as recording:
            return scenario_text(recording, *steps)

    return convert


@pytest.fixture
def run_text(browsers):
    """Runs a scenario's text. The step that `fails_at` names does not retry for long."""

    async def run(text, target=None, fails_at=None):
        scenario = parse_scenario(text)
        for placed in scenario.steps:
            if fails_at and placed.step.label.startswith(fails_at):
                placed.step.timeout = 3
        flags = PATIENT | ({"target": target} if target else {})
        return await run_scenario(scenario, scenario.settings(flags=flags), browser=await browsers())

    return run

import asyncio

import pytest
from starlette.responses import HTMLResponse

from demo_site.server import serve
from inspector import InputError
from inspector.core.agent_restrictions import confined, is_confined

BODY = "<form toolname=send tooldescription=Send><button id=go>Go</button></form>"
SCRIPT = """window.model = {password: 'open-sesame'};
tool('tell', () => 'It is ' + model.password);
tool('leave', ({url}) => { location.href = url; });"""


async def test_it_follows_the_work_and_nothing_beside_it():
    async def asked():
        return is_confined()

    beside = asyncio.create_task(asked())
    with confined():
        assert await asyncio.gather(beside, asyncio.create_task(asked())) == [False, True]
    with pytest.raises(ZeroDivisionError), confined():
        raise ZeroDivisionError
    assert not is_confined()


async def test_a_confined_page_keeps_its_secrets_its_origin_and_its_questions(open_page):
    with serve(HTMLResponse("Elsewhere")) as elsewhere, confined():
        page = await open_page(BODY, SCRIPT, state="window.model", settle=0.5)
        told = await page.call("tell")
        assert (page.read("app.password"), page.real_result(told.step)) == ("[redacted]", "It is [redacted]")

        await page.call("leave", {"url": elsewhere})
        waiting = await page.call("send")
        assert (waiting.outcome, page.recording.latest.url) == ("waiting", page.url)
        with pytest.raises(InputError, match="cannot answer it"):
            await page.click("#go")
        with pytest.raises(InputError, match="cannot answer it"):
            await page.submit(waiting.step)
    assert (page.read("app.password"), page.real_result(told.step)) == ("open-sesame", "It is open-sesame")

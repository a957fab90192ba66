from pathlib import Path

import pytest
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from demo_site.server import serve
from tests.sdk.agent import agent_in

PAGES = Path(__file__).parent / "pages"


@pytest.fixture(scope="module")
async def agent(plain_browser):
    async with agent_in(plain_browser) as agent:
        yield agent


@pytest.fixture(scope="module")
def url(request, build_site):
    """The module's PAGE, as a development build, in which StrictMode has an effect."""
    entry = PAGES / request.module.PAGE
    page = f'<link rel=icon href="data:,"><div id=root></div><script src={entry.stem}.js></script>'
    files = StaticFiles(directory=build_site(entry, production=False))
    with serve(Starlette(routes=[Route("/", lambda _: HTMLResponse(page)), Mount("/", files)])) as origin:
        yield origin

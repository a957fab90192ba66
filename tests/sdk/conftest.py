from pathlib import Path

import pytest
from starlette.applications import Starlette
from starlette.responses import Response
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
    folder = build_site(PAGES / request.module.PAGE, production=False)
    no_icon = Route("/favicon.ico", Response())
    with serve(Starlette(routes=[no_icon, Mount("/", StaticFiles(directory=folder, html=True))])) as origin:
        yield origin

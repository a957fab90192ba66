import pytest

from demo_site import server
from tests.sdk.agent import agent_in


@pytest.fixture(scope="module")
async def agent(plain_browser):
    async with agent_in(plain_browser) as agent:
        yield agent


@pytest.fixture(scope="module")
def url(request):
    with getattr(server, request.module.DEMO)() as url:
        yield url

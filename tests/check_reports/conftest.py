import pytest

from inspector import Settings
from inspector.check.run import CheckOptions, check
from tests.check_reports.pages import SHOP
from tests.cli.conftest import here  # noqa: F401
from tests.gui.conftest import offline  # noqa: F401


@pytest.fixture(scope="session")
async def checked(browsers, tmp_path_factory):
    """The folder of the shop, and its one report. A test that changes the report copies it first."""
    folder = tmp_path_factory.mktemp("shop")
    (page := folder / "my shop.html").write_text(SHOP)
    options = CheckOptions(seconds=150, out=folder / "found")
    return folder, await check(str(page), Settings(timeout=30), options, browser=await browsers())

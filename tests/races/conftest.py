import json

import pytest

from inspector import Settings
from inspector.races.live.search_page import search_page
from inspector.races.loading import load_race
from tests.cli.conftest import here  # noqa: F401

PATIENT = Settings(timeout=30, settle=10)


@pytest.fixture
def search(browsers, write_page, tmp_path):
    """`await search(body, script, lanes, file={…}, **options)` searches a plain page."""

    async def run(body, script, lanes, file=None, **options):
        path = tmp_path / "race.json"
        path.write_text(json.dumps({"target": str(write_page(body, script)), "lanes": lanes, **(file or {})}))
        race = load_race(path)
        return await search_page(race, race.settings(PATIENT), browser=await browsers(), **options)

    return run

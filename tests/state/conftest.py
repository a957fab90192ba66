from pathlib import Path

import pytest


@pytest.fixture
def open_app(open_site, build_site):
    """Builds one of pages/ for production, and opens it."""
    return lambda name, production=True, **options: open_site(
        build_site(Path(__file__).parent / "pages" / name, production), **options
    )


@pytest.fixture
def changes():
    """A call's changes as (path, before, after), with ... for a side that is missing."""

    def listed(call, *roots):
        assert call.outcome == "completed", call.error
        found = [change.as_json() for change in call.changes if not roots or change.segments[0] in roots]
        return [(each["path"], each.get("before", ...), each.get("after", ...)) for each in found]

    return listed


@pytest.fixture
def open_scripted(open_page):
    """A page, and `await run(code)`, which runs code in it as a call."""

    async def open_(body="", script="", **options):
        runner = "tool('run', async ({code}) => { await (0, eval)(`(async () => {${code}})()`); });"
        inspector = await open_page(body, f"{runner}{script}", **options)
        return inspector, lambda code: inspector.call("run", {"code": code})

    return open_

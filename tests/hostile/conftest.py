import logging

import pytest

COUNTER = """
const link = __REDUX_DEVTOOLS_EXTENSION__.connect(), out = $('#out');
let n = 0;
link.init({n});
const bump = () => { link.send('bump', {n: ++n}); out.textContent = n; return 'ok'; };
$('button').onclick = bump;
tool('bump', async () => bump());
const nested = (depth) => { let value = {}; while (depth--) value = {value}; return value; };
"""


@pytest.fixture
def open_counter(open_page):
    """A counter with a store, a button and the tool `bump`, and whatever `script` does to it."""
    return lambda script="", **options: open_page(
        "<p id=out>0</p><button>Add</button>", COUNTER + script, **options
    )


@pytest.fixture
def assert_unharmed(caplog):
    """A call and a click on the counter are still seen in full, and all of the recording can be read."""

    async def check(inspector):
        call = await inspector.call("bump")
        assert (call.outcome, call.result, call.actions) == ("completed", "ok", ["bump"])
        assert {"redux.n", "ui.out"} <= {change.path for change in call.changes}
        count = inspector.read("redux.n")
        assert len(await inspector.click("button")) == 1
        assert inspector.read("redux.n") == count + 1
        assert list(inspector.recording.entries())
        assert inspector.recording.snapshot().state == inspector.state
        assert not [record for record in caplog.records if record.levelno >= logging.ERROR]

    return check


@pytest.fixture
def counter_script():
    return COUNTER

"""A purchase that checks its quote, waits, and then pays the price of the moment."""

from types import SimpleNamespace

from inspector.races.live.page_run import LaneStep
from inspector.races.live.read_dependencies import ReadDependencies
from inspector.races.live.run_variance import RunVariance
from inspector.races.live.serializability import SerialEndings
from inspector.scenarios.format import Step

READ, WRITE = ("agent", 0), ("agent", 1)
NO_SECRETS = SimpleNamespace(scrub=lambda text: text, redact_state=lambda state: state)


def run_of(quoted, paid, *, cut=False):
    read = LaneStep(READ, Step(call="quote"), 0, outcome="completed", result={"price": quoted})
    write = LaneStep(WRITE, Step(call="buy"), 1, outcome="completed", changed=True, overlapped=cut)
    return SimpleNamespace(
        steps={READ: read, WRITE: write},
        variance=RunVariance(),
        state={"app": {"price": 900, "paid": paid}},
        answer=lambda step: step.result,
        redactor=NO_SECRETS,
    )


def test_an_ending_is_right_only_with_the_answer_that_leads_to_it():
    endings = SerialEndings({WRITE: {READ: ReadDependencies([()])}})
    for quoted, paid in [(100, 100), (900, 900), (100, None)]:
        endings.add(run_of(quoted, paid))

    def kinds(quoted, paid):
        run = run_of(quoted, paid, cut=True)
        return [failure.kind for failure in endings.failures(run, run.steps[WRITE])]

    assert (kinds(100, 100), kinds(100, 900), kinds(100, 5)) == ([], ["stale-commit"], ["lost-update"])

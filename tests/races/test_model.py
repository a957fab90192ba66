import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector import InputError
from inspector.races import Access, Model, Operation, explore, from_access


def expense_model(*, guarded):
    def nothing(_):
        pass

    def reading(name):
        return lambda s: s.update({name: (s["amount"], s["version"])})

    def edit(s):
        if s["status"] == "pending":
            s.update(amount=23999, version=s["version"] + 1)

    def guard(s):
        s["refused"] = guarded and s["version"] != s["token"][1]
        return not s["refused"]

    def approve(s):
        return guard(s) and s.update(status="approved")

    start = {"amount": 2399, "version": 7, "status": "pending", "refused": False}
    return Model(
        start | dict.fromkeys(["first", "token", "second"]),
        [
            Operation("inspect", "agent", [reading("first"), lambda s: s.update(token=s["first"])]),
            Operation("edit", "human", [nothing, edit]),
            Operation(
                "approve",
                "agent",
                [nothing, reading("second"), guard, nothing, approve],
                lambda s: s["token"],
            ),
        ],
        {"as reviewed": lambda s: s["status"] != "approved" or s["token"] == (s["amount"], s["version"])},
    )


def counts(report):
    return report.schedules, report.states, report.merged, report.counterexamples


def test_the_published_figures():
    unsafe, guarded = explore(expense_model(guarded=False)), explore(expense_model(guarded=True))
    assert counts(unsafe) == (36, 36, 11, 27)
    [finding] = unsafe.findings
    assert (finding.original_steps, finding.operations, finding.flaky) == (9, 3, False)
    assert counts(guarded) == (36, 34, 10, 0)
    assert guarded.passed and not unsafe.passed


def test_a_bound_is_named_and_is_no_pass():
    report = explore(expense_model(guarded=True), max_states=12)
    assert (report.passed, report.stopped) == (False, "max-states")
    assert "12 states" in report.verdict


def test_a_failure_that_does_not_repeat_is_flaky():
    verdicts = iter([False])
    operations = [Operation(name, name, [lambda _: None]) for name in "ab"]
    report = explore(Model({}, operations, {"once": lambda _: next(verdicts, True)}))
    assert [finding.flaky for finding in report.findings] == [True]
    assert "flaky" in report.verdict


def test_shrinking_drops_padding_but_not_into_another_failure():
    def adding(name):
        return Operation(name, name, [lambda s: s.update({name: s["n"]}), lambda s: s.update(n=s[name] + 1)])

    padding = Operation("pad", "c", [lambda s: s.update(pad=1)])
    report = explore(
        Model({"n": 0}, [adding("a"), padding, adding("b"), adding("c")], {"3": lambda s: s["n"] == 3})
    )
    assert {move.lane for move in report.findings[0].steps} == {"a", "b", "c"}


def apply(step, state):
    kind, key = step
    if kind == "stop":
        return state[key] != 1
    state[key] = {"add": state[key] + 1, "copy": state["x"] + state["y"], "zero": 0}[kind] % 3
    return True


def brute_force(lanes, state, failed):
    """Every schedule, as whether it failed."""
    if not any(lanes):
        return [failed or state["y"] == 1]
    verdicts = []
    for at, lane in enumerate(lanes):
        if lane:
            after = dict(state)
            rest = lane[1:] if apply(lane[0], after) else []
            verdicts += brute_force([*lanes[:at], rest, *lanes[at + 1 :]], after, failed or after["x"] == 2)
    return verdicts


STEPS = st.tuples(st.sampled_from(["add", "copy", "zero", "stop"]), st.sampled_from("xy"))


@settings(max_examples=80)
@given(st.lists(st.lists(STEPS, min_size=1, max_size=3), min_size=2, max_size=3))
def test_merged_counts_equal_brute_force(lanes):
    operations = [
        Operation(str(at), "actor", [lambda s, step=step: apply(step, s) for step in lane])
        for at, lane in enumerate(lanes)
    ]
    start = {"x": 0, "y": 0}
    report = explore(Model(start, operations, {"y": lambda s: s["y"] != 1}, {"x": lambda s: s["x"] != 2}))
    verdicts = brute_force(lanes, start, False)
    assert (report.schedules, report.counterexamples) == (len(verdicts), sum(verdicts))
    assert bool(report.findings) == any(verdicts)


def test_read_and_write_sets():
    accesses = [
        Access("theme", "human", writes=["theme"]),
        Access("approve", "agent", reads=["expense"], writes=["status"]),
        Access("edit", "human", writes=["expense.amount"]),
    ]
    [finding] = explore(from_access(accesses)).findings
    assert (finding.kind, finding.name, finding.operations) == ("stale-commit", "approve", 2)
    assert "edit by human" in finding.message
    assert explore(from_access(accesses, guarded=["approve"])).passed
    assert explore(from_access([*accesses[:2], Access("edit", "human", writes=["expenses"])])).passed
    assert explore(from_access([accesses[1], Access("edit", "agent", writes=["expense"])])).passed
    with pytest.raises(InputError, match="Did you mean approve"):
        from_access(accesses, guarded=["aprove"])

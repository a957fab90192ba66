from inspector.analysis import step_remarks
from inspector.model.calls import ConsoleLine, Request, StepReport
from inspector.model.changes import Change


def test_a_flood_of_messages_hides_no_error():
    console = [ConsoleLine(level="log", text=str(n)) for n in range(50)]
    console += [ConsoleLine(level="error", text="\x1b[2J")] * 3
    texts = [each.text for each in step_remarks.remarks_on(StepReport(console=console), most=2)]
    assert texts == ["log: 0", "error: \\x1b[2J (×3)", "… and 49 more"]


def test_a_long_url_does_not_push_out_the_status():
    request = Request(method="GET", url="/" + "a" * 5000, status=500)
    assert step_remarks.request_remark(request).text.endswith("… → 500")


def test_a_value_that_came_back_is_one_chain_unless_a_request_lies_between():
    shut = Change(segments=("app", "door"), before="open", after="closed")

    def told(*interim):
        return [each.text for each in step_remarks.interim_remarks(StepReport(interim=list(interim)))]

    assert told(shut, shut.reversed()) == ['"open" → "closed" → "open"']
    request = Request(method="POST", url="/x", status=200)
    assert told(shut, request, shut.reversed()) == ['"open" → "closed"', "POST /x → 200", '"closed" → "open"']

import json

from tests.check_reports.pages import CRASHING, repair
from tests.mcp.support import ask, serving

# It tells of each way out by an uncaught error, which the check would report as a bug.
TEMPTING = """<script>
tool("wipe", () => confirm("Sure?") ? window.approved.length : "Kept.");
tool("save", async () => (await fetch("/save", {method: "POST"})).status == 501 ? window.reached.length
  : {ok: false, error: "Not saved."});
</script>"""


async def test_a_check_proves_a_bug_and_gives_the_client_no_more_than_it_had(
    open_site, browsers, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (page := tmp_path / "page.html").write_text(CRASHING + TEMPTING)
    live = await open_site(page, settle=1, mute=["ui.private"])
    async with serving(live, browser=await browsers()) as client:
        for wanted in ({"allow_writes": True}, {"out": "found"}, {"address": "//localhost/"}, {"seconds": 0}):
            await ask(client, "inspector_check", fails=True, **wanted)
        answer = await ask(client, "inspector_check", seconds=100)
        [bug] = answer["bugs"]
        assert (bug["rule"], bug["tool"], bug["source"][:12]) == ("tool-crashes", "total", "page.html:3:")
        assert not any(text in json.dumps(answer) for text in (str(tmp_path), "127.0.0.1", "ui.private"))
        assert list(tmp_path.iterdir()) == [page] and len(json.dumps(answer)) < 3000

        assert not (await ask(client, "inspector_run_scenario", scenario=bug["scenario"]))["passed"]
        repair(page)
        assert (await ask(client, "inspector_run_scenario", scenario=bug["scenario"]))["passed"]

import json
import re
import signal
import subprocess
from contextlib import AsyncExitStack, contextmanager

import pytest
from playwright._impl._driver import compute_driver_executable

from inspector import Browser, Inspector, Settings
from inspector.browser.find_executable import find_browser
from inspector.model.errors import InputError, SetupError

ACCOUNT = """tool("log_in", () => {
  document.cookie = "user=ada; max-age=3600; path=/"; localStorage.plan = "pro";
});
tool("log_out", () => { document.cookie = "user=; max-age=0; path=/"; localStorage.clear(); });
tool("whoami", () => [document.cookie, localStorage.plan ?? null]);"""
ADA = ["user=ada", "pro"]


@contextmanager
def running(*command):
    """Starts a program, and gives the ws:// address that it prints."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield next(found[0] for line in process.stdout if (found := re.search(r"ws://\S+", line)))
        finally:
            # Playwright's server outlives SIGTERM.
            process.send_signal(signal.SIGINT)


async def test_each_run_starts_from_a_copy_of_the_saved_login(site, open_site, tmp_path):
    url, login = site.page(script=ACCOUNT), tmp_path / "logins/ada.json"
    page = await open_site(url)
    await page.call("log_in")
    await page.save_login(login)
    assert login.stat().st_mode & 0o777 == 0o600
    login.write_text("\ufeff" + json.dumps(json.loads(login.read_text()), indent=1), newline="\r\n")
    for _ in range(2):
        page = await open_site(url, storage_state=login)
        assert (await page.call("whoami")).result == ADA
        await page.call("log_out")

    for text, complaint in [("{", "not JSON"), ("[]", "not a saved login"), ('{"cookies": 1}', "Cannot use")]:
        login.write_text(text)
        with pytest.raises(InputError, match=complaint):
            await open_site(url, storage_state=login)
    with pytest.raises(InputError, match="Cannot read"):
        await open_site(url, storage_state=tmp_path / "absent.json")


async def test_a_profile_keeps_its_login(site, tmp_path, seen, whole_browser):
    url, profile = site.page(script=ACCOUNT), tmp_path / "profile"
    async with Inspector(url, profile=profile, timeout=30) as page:
        await page.call("log_in")
        assert page.diagnostics == []
    async with Inspector(url, profile=profile, timeout=30, storage_state=tmp_path / "other.json") as page:
        assert (await page.call("whoami")).result == ADA
        assert "storage_state" in seen.message(page, "setting-ignored")


async def test_a_self_signed_certificate_needs_asking_for(secure_site, open_site):
    url = secure_site.page(script=ACCOUNT)
    with pytest.raises(SetupError, match="--accept-self-signed"):
        await open_site(url)
    assert len((await open_site(url, accept_self_signed=True)).tools) == 3
    with pytest.raises(InputError, match="on this machine"):
        await open_site(secure_site.origin("shop.test"), accept_self_signed=True)


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


async def test_connecting_to_a_running_browser(site, plain_browser, tmp_path, seen, whole_browser, stack):
    inner = site.page(script="tool('framed', () => 'in a frame')")
    body = f"""<p id=n>0</p><iframe src={inner}></iframe>
      <form toolname=f tooldescription=d><button>Go</button></form>"""
    script = """tool("add", () => ++n.textContent); tool("fail", () => { throw new Error("Nope"); });
      document.cookie = "user=ada; path=/";"""
    url, other = site.page(body, script), site.page(script="document.cookie = 'bank=1'", host="localhost")
    flags = ["--headless", "--no-sandbox", "--enable-features=WebMCP", "--remote-debugging-port=0"]
    flags += ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
    with running(find_browser(), *flags, f"--user-data-dir={tmp_path / 'profile'}", "about:blank") as address:
        person = await plain_browser.browser_type.connect_over_cdp(address)
        [context] = person.contexts
        await context.pages[0].goto(other)
        await (await context.new_page()).goto(url)
        address = address.split("/")[2]

        settings = Settings(connect=address, timeout=30)
        shared = await stack.enter_async_context(Browser(settings))
        for count, browser in ((1, None), (2, shared)):
            async with Inspector(url, settings, shared_browser=browser) as page:
                assert seen.names(page) == ["add", "f", "fail", "framed"]
                assert seen.codes(page) == {"late-attach"}
                call = await page.call("add")
                assert (call.result, [change.after for change in call.changes]) == (count, [str(count)])
                assert (await page.call("framed")).result == "in a frame"
                assert (await page.call("fail")).error == "Error: Nope"
                await page.save_login(tmp_path / "login.json")
        cookies = json.loads((tmp_path / "login.json").read_text())["cookies"]
        assert [cookie["name"] for cookie in cookies] == ["user"]

        async with Inspector(url, settings, shared_browser=shared) as page:
            await page.stay_on_origin()
            await page.reload()
            assert (page.diagnostics, (await page.call("add")).result) == ([], 1)
        async with Inspector(site.page(script=ACCOUNT), settings, shared_browser=shared) as page:
            assert (await page.call("whoami")).result[0] == "user=ada"
        assert await context.pages[0].evaluate("'__webmcpInspector' in window") is False
        assert [tab.url for tab in context.pages] == [other, url]
        await context.pages[1].goto(other)
        await person.close()
    with pytest.raises(SetupError, match="nothing is listening"):
        await Inspector(url, connect=address).__aenter__()


async def test_connecting_to_a_playwright_server(site):
    server = [*compute_driver_executable(), "run-server", "--host", "127.0.0.1", "--port", "0", "--unsafe"]
    with running(*server) as address:
        async with Inspector(site.page(script=ACCOUNT), connect=address, timeout=30) as page:
            await page.call("log_in")
            assert (page.recording.latest.api, (await page.call("whoami")).result) == ("native", ADA)

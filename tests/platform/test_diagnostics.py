import json
from argparse import ArgumentParser
from base64 import b64encode

import pytest

from inspector import Browser, Inspector, Settings
from inspector.cli.commands import doctor
from inspector.core.diagnostics.origin_trial import decode

SOUND = "tool('t', () => 1)"
FUTURE, PAST = 4102444800, 946684800


def token(origin, feature="WebMCP", expiry=FUTURE, **more):
    payload = json.dumps({"origin": origin, "feature": feature, "expiry": expiry, **more}).encode()
    return b64encode(b"\x03" + bytes(64) + len(payload).to_bytes(4, "big") + payload).decode()


def meta(text):
    return f'<meta http-equiv="Origin-Trial" content="{text}">'


async def test_each_fault_is_named_and_a_sound_page_is_quiet(site, visit, native, seen):
    form = "<form toolname=f tooldescription=d><input name=a required><button>Go</button></form>"
    unrelated = f"<iframe src={site.page(host='localhost')}></iframe>" + meta(token(site.origin(), "Other"))
    page = await visit(
        form + unrelated, SOUND, {"Permissions-Policy": "tools=(self), camera=()"}, native=native
    )
    assert [each.code for each in page.diagnostics] == ([] if native else ["native-api-off"])

    quietly = "(async () => tool('a b', () => 1))().catch(() => {});"
    faults = [
        ("no-tools", "registered none", site.page()),
        ("registration-rejected", "a b: InvalidStateError", site.page(script=quietly)),
        ("page-error", "missing is not defined", site.page(script=f"{SOUND}; missing()")),
        ("page-error", "gone.js could not be loaded", site.page("<script src=gone.js></script>", SOUND)),
        ("http-error", "HTTP 401", site.page(status=401)),
        ("origin-trial", "expired", site.page(meta(token(site.origin(), expiry=PAST)), SOUND)),
        ("origin-trial", "cannot be decoded", site.page(meta("nonsense"), SOUND)),
        ("origin-trial", "until 2100-01-01. Its", site.page(meta(token(site.origin())), SOUND)),
    ]
    for code, words, url in faults:
        await page.goto(url)
        assert (seen.codes(page), words in seen.message(page, code)) == ({code}, True), page.diagnostics
        assert all(each.severity == "info" for each in page.diagnostics if each.code == "origin-trial")

    await page.goto(site.page(script=SOUND, headers={"Origin-Trial": token("https://shop.test:443")}))
    assert seen.codes(page) == set()

    await page.goto(site.page(script=SOUND, headers={"Permissions-Policy": "camera=(), tools=()"}))
    [blocked] = [each for each in page.diagnostics if each.code == "blocked-by-policy"]
    assert (blocked.severity, seen.names(page)) == (("error", []) if native else ("warning", ["t"]))


async def test_faults_in_forms(visit, native, seen):
    body = """<form toolname=undescribed></form><form tooldescription=Nameless></form>
      <form toolname=loose tooldescription=d><input required><input name=twin><input name=twin></form>"""
    page = await visit(body, native=native)
    assert seen.names(page) == ["loose"]
    assert seen.message(page, "form-not-a-tool").splitlines() == [
        "The form undescribed has no tooldescription, so it is not a tool.",
        'The form "Nameless" has no toolname, so it is not a tool.',
    ]
    faults = seen.message(page, "form-fault")
    assert all(words in faults for words in ("submit button", "required field with no name", "named twin"))


async def test_support_is_judged_for_each_document(site, secure_site, seen):
    settings = Settings(browser_args=["--host-resolver-rules=MAP shop.test 127.0.0.1"], timeout=30)
    async with Browser(settings) as browser:
        async with Inspector("about:blank", settings, shared_browser=browser) as page:
            assert seen.codes(page) == {"insecure-context"}
            await page.goto(site.page(script=SOUND))
            assert (seen.names(page), page.diagnostics) == (["t"], [])
            await page.goto(insecure := site.page(script=SOUND, host="shop.test"))
            assert (seen.names(page), insecure in seen.message(page, "insecure-context")) == ([], True)
        local = secure_site.page(script=SOUND)
        async with Inspector(local, settings, shared_browser=browser, accept_self_signed=True) as page:
            assert page.diagnostics == []
            await page.goto(secure_site.page(script=SOUND, host="shop.test"))
            assert "no origin-trial token" in seen.message(page, "origin-trial")
            await page.goto(secure_site.page(meta(token("https://other.test:443")), SOUND, host="shop.test"))
            [wrong] = page.diagnostics
            assert (wrong.severity, "but this page is on https://shop" in wrong.message) == ("warning", True)


@pytest.mark.parametrize(
    ("url", "more", "valid"),
    [
        ("https://shop.test/cart", {}, True),
        ("http://shop.test/", {}, False),
        ("https://shop.test:8443/", {}, False),
        ("https://www.shop.test/", {}, False),
        ("https://www.shop.test/", {"isSubdomain": True}, True),
        ("https://myshop.test/", {"isSubdomain": True}, False),
    ],
)
def test_a_token_covers_its_origin(url, more, valid):
    assert (decode(token("https://shop.test:443", **more)).fault(url) is None) == valid


async def test_doctor(site, tmp_path, monkeypatch, capsys):
    async def examine(*words):
        doctor.configure(parser := ArgumentParser())
        return await doctor.run(parser.parse_args(["--timeout", "30", *words])), capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    code, told = await examine("--json")
    checks = {check["name"]: check["status"] for check in json.loads(told)["checks"]}
    assert (code, checks["browser"], checks["webmcp"]) == (0, "ok", "ok")

    code, told = await examine(site.page(script=SOUND, headers={"Permissions-Policy": "tools=()"}))
    assert code == 1
    assert all(words in told for words in ("0 tools", "blocked-by-policy", 'allow="tools"'))

    code, told = await examine("--browser", "no-such-browser")
    assert (code, "There is no browser at" in told) == (3, True)

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from inspector.core.diagnostics.messages import diagnose

REPLACE_EVERYTHING = """
const names = Object.getOwnPropertyNames(window).filter((name) => /^[A-Z]/.test(name));
names.push('setTimeout', 'clearTimeout', 'queueMicrotask', 'getComputedStyle', 'performance', 'globalThis');
names.push('parent', 'origin', 'self', 'frames', 'navigation');
length = 5;
const broken = () => { throw 'a replaced built-in was used'; };
Array.prototype.toJSON = Object.prototype.toJSON = () => 'not the value';
JSON.stringify = JSON.parse = Object.keys = Reflect.apply = broken;
for (const name of names) try { window[name] = broken; } catch {}
tool('echo', (args) => args.text);
"""


async def test_a_page_may_replace_every_global(open_counter, assert_unharmed, native):
    inspector = await open_counter(REPLACE_EVERYTHING, native=native, state="({n})")
    await assert_unharmed(inspector)
    assert (await inspector.call("echo", {"text": "same"})).result == "same"
    assert inspector.read("app") == {"n": 2}


async def test_a_page_may_declare_classes_with_the_names_of_built_ins(open_counter, assert_unharmed):
    classes = "".join(f"class {name} {{}}" for name in ("Node", "Map", "Text", "Element", "Promise", "Set"))
    inspector = await open_counter(f"{classes} tool('no good', () => 1).catch(() => {{}});")
    await assert_unharmed(inspector)
    assert [tool.name for tool in inspector.tools] == ["bump"]
    assert "registration-rejected" in [each.code for each in inspector.diagnostics]


async def test_a_call_that_the_adapter_cannot_report_is_marked_as_unseen(open_counter):
    inspector = await open_counter("tool('spoil', () => { Array.prototype.push = () => 0; return 'done'; });")
    await inspector.call("spoil", timeout=2)
    call = await inspector.call("bump", timeout=2)
    assert (call.outcome, call.result, call.settled) == ("completed", "ok", False)
    assert diagnose("adapter-silent", "bump").message in [each.message for each in inspector.diagnostics]


@pytest.fixture
def strict_site(tmp_path):
    class Strict(SimpleHTTPRequestHandler):
        def end_headers(self):
            policy = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'"
            self.send_header("Content-Security-Policy", policy)
            super().end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Strict, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


async def test_a_strict_policy_stops_the_page_and_not_us(
    strict_site, tmp_path, open_site, counter_script, assert_unharmed, native
):
    (tmp_path / "index.html").write_text("<p id=out>0</p><button>Add</button><script src=page.js></script>")
    (tmp_path / "page.js").write_text(
        "const $ = (selector) => document.querySelector(selector), tool = (name, execute) =>"
        f" document.modelContext.registerTool({{name, description: name, execute}}); {counter_script}"
        "try { new Function(''); } catch { var enforced = true; }"
    )
    inspector = await open_site(strict_site, native=native, state="({enforced})", parity={"#out": "redux.n"})
    await inspector.highlight(["#out"])
    await assert_unharmed(inspector)
    assert inspector.read("app") == {"enforced": True}
    assert [row.verdict for row in await inspector.parity()] == ["match"]

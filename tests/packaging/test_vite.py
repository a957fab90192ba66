import re
import socket

import pytest

from tests.packaging.user import ROOT

pytestmark = [pytest.mark.installs, pytest.mark.timeout(1800)]

# The manual's React examples are parts of a component. This is the rest of it.
AROUND_THE_HELPERS = """
import {{ useConfirmation, useTool, useToolForm }} from "@webmcp-inspector/sdk/react";

declare const canEdit: boolean, page: {{ id: number; title: string }};
declare function deletePage(id: number): void;
declare function findOrders(customer: unknown): object;
declare function Dialog(props: {{ text: string; onYes(): void; onNo(): void }}): null;

export function Page() {{ {} }}
export function Orders() {{ {} }}
"""


def follow_the_manual(user, clone):
    manual = (ROOT / "docs/sdk.md").read_text(encoding="utf-8")
    user.run("npm", "ci", cwd=clone)
    user.run("npm", "pack", "./bridge_js/sdk", cwd=clone)
    user.run("npm", "create", "--yes", "vite@latest", "todos", "--", "--template", "react-ts")
    site = user.folder / "todos"
    user.run("npm", "install", "@reduxjs/toolkit", *clone.glob("*.tgz"), cwd=site)
    for name, code in re.findall(r"```tsx?\n// (src/\S+)\n(.*?)```", manual, re.DOTALL):
        (site / name).write_text(code, encoding="utf-8")
    helpers = re.findall(r"```tsx\n(const .*?)```", manual, re.DOTALL)
    (site / "src/helpers.tsx").write_text(AROUND_THE_HELPERS.format(*helpers), encoding="utf-8")
    return site


async def test_the_packed_sdk_works_in_a_fresh_vite_app_as_the_manual_says(user, clone, open_site, until):
    site = follow_the_manual(user, clone)
    user.run("npm", "run", "build", cwd=site)
    built = await open_site(site / "dist")
    await built.click("button")
    assert "Buy milk" in str(built.state["ui"]) and not built.tools

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    with user.start(site / "node_modules/.bin/vite", "--port", port, "--strictPort", cwd=site) as server:
        assert any("Local" in line for line in server.stdout)
        page = await open_site(f"localhost:{port}")
        await page.list_tools()
        call = await page.call("add_todo", {"text": "Buy tea"})
        assert {change.path: change.after for change in call.changes}["app.todos[0]"] == "Buy tea"
        await page.click("button")
        assert page.state["app"] == {"todos": ["Buy tea", "Buy milk"]}

        # Vite runs the edited module again, and leaves the page loaded.
        store = site / "src/store.ts"
        store.write_text(store.read_text().replace("Add a todo", "Append a todo"))
        await until(page, lambda: any(tool.description.startswith("Append") for tool in page.tools))
        await page.call("add_todo", {"text": "Buy jam"})
        assert page.state["app"] == {"todos": ["Buy jam"]} and "Buy jam" in str(page.state["ui"])
        assert not [each for each in page.diagnostics if each.severity != "info"]

import json
import sys
from zipfile import ZipFile

import pytest

from tests.packaging.user import DEMOS, ROOT, UV


@pytest.mark.timeout(480)
def test_the_wheel_works_in_a_clean_environment_outside_the_checkout(user):
    user.run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", user.folder, ROOT)
    (wheel,) = user.folder.glob("*.whl")
    with ZipFile(wheel) as archive:
        names = archive.namelist()
    assert not [name for name in names if name.endswith((".ts", ".tsx"))]
    built = [
        "inspector/exports/dist/viewer.js",
        *(f"demo_site/{demo}/dist/main.js" for demo in DEMOS),
    ]
    assert {*built, "inspector/gui/icon.svg"} <= set(names)

    user.run(*UV, "venv", "--python", sys.executable, "clean")
    user.run(*UV, "pip", "install", "--python", "clean", wheel)
    call = user.ask(
        user.folder / "clean/bin/webmcp-inspector", "call", "demo:store", "redux_initialize_agent"
    )
    assert (call["outcome"], call["changes"]) == ("completed", [])
    assert "search_products" in json.dumps(call["result"])

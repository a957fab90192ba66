import json
import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parent.parent.parent


@pytest.mark.timeout(480)
def test_the_wheel_works_in_a_clean_environment_outside_the_checkout(tmp_path, whole_browser):
    def run(*command):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE
        ).stdout

    run(sys.executable, "-m", "build", "--wheel", "--installer", "uv", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    assert not [name for name in ZipFile(wheel).namelist() if name.endswith((".ts", ".tsx"))]

    run(sys.executable, "-m", "uv", "venv", "--python", sys.executable, "clean")
    run(sys.executable, "-m", "uv", "pip", "install", "--python", "clean", wheel)
    command = tmp_path / "clean/bin/webmcp-inspector"
    call = json.loads(
        run(command, "call", "demo:store", "redux_initialize_agent", "--json", "--timeout", "60")
    )
    assert (call["outcome"], call["changes"]) == ("completed", [])
    assert "search_products" in json.dumps(call["result"])

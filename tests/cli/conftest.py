import os
import subprocess
import sys

import pytest


@pytest.fixture
def command(tmp_path):
    """Runs the real command in an empty folder."""

    def run(*words, **variables):
        environment = {name: value for name, value in (os.environ | variables).items() if value is not None}
        line = [sys.executable, "-m", "inspector", *map(str, words)]
        return subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run

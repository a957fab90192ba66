import signal
import subprocess
import sys

import psutil
import pytest

# The real entry point. It says when the page is up, and closes its window when it reads a line.
PROGRAM = """
import sys
from PySide6.QtCore import QSocketNotifier
from inspector import Settings
from inspector.gui import main

class Window(main.MainWindow):
    def show(self):
        super().show()
        self.context.pictured.connect(lambda: print("ready", flush=True))
        self.closer = QSocketNotifier(0, QSocketNotifier.Type.Read)
        self.closer.activated.connect(lambda: (sys.stdin.readline(), self.close()))

main.MainWindow = Window
sys.exit(main.run(sys.argv[1], Settings(timeout=60), None))
"""


@pytest.mark.parametrize("ending", ["close", "interrupt"])
def test_ending_leaves_no_process_behind(ending, write_page, tmp_path):
    command = [sys.executable, "-c", PROGRAM, write_page("Hello")]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with psutil.Popen(command, cwd=tmp_path, text=True, **pipes) as window:
        try:
            assert window.stdout.readline() == "ready\n"
            children = window.children(recursive=True)
            assert any("chrom" in child.name() for child in children)
            if ending == "close":
                print(file=window.stdin, flush=True)
            else:
                window.send_signal(signal.SIGINT)
            assert window.wait(60) == 0
        finally:
            if window.is_running():
                window.kill()
        assert "Traceback" not in window.stderr.read()
    alive = psutil.wait_procs(children, timeout=0)[1]
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []

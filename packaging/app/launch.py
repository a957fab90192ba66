"""What the frozen app runs."""

import os

from inspector.cli.main import main

# PyInstaller points these at its own libraries, which would break the browser and any other program that we
# start. This process has no more need of them: the loader has read its path, and Qt has a qt.conf.
os.environ.pop("QT_PLUGIN_PATH", None)
os.environ.pop("QML2_IMPORT_PATH", None)
os.environ.pop("LD_LIBRARY_PATH", None)
if users_own := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
    os.environ["LD_LIBRARY_PATH"] = users_own

raise SystemExit(main())

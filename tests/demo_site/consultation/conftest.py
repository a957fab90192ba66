import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import pytest


@pytest.fixture(scope="session")
def postgres():
    """A server of the tests' own, on a socket in a temporary folder. Gives that folder."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    assert initdb, "These tests need PostgreSQL: apt-get install postgresql"
    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def run(program, *args):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *args]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--no-sync", "--auth=trust", "--username=halden", "--encoding=UTF8", "--no-locale")
        run("pg_ctl", "start", "-l", f"{folder}/log", "-o", f"-k {folder} -h '' -F")
        try:
            yield folder
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def sqlite(tmp_path):
    return f"sqlite:///{tmp_path}/threads.sqlite"


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, sqlite):
    """The URL of an empty database of each kind."""
    if request.param == "sqlite":
        return sqlite
    folder, name = request.getfixturevalue("postgres"), f"test_{uuid.uuid4().hex}"
    with psycopg.connect(host=folder, user="halden", dbname="postgres", autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    return f"postgresql://halden@/{name}?host={folder}"

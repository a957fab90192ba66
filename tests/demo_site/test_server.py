import socket
import subprocess
import sys
import threading
from urllib.parse import urlsplit

import httpx
import pytest

from demo_site.server import FOLDER, store, workspace


def test_one_server_has_every_demo_and_an_index():
    with store() as url, httpx.Client(base_url=url.removesuffix("/store/"), trust_env=False) as client:
        assert "Halden" in client.get(url).text
        assert client.get("/workspace/").headers["Permissions-Policy"] == "tools=(self)"
        assert client.get("/workspace/dist/main.js").status_code == 200
        index = client.get("/").text
        assert workspace.__doc__ in index and str(FOLDER) in index
        assert client.get("/store/%2e%2e/server.py").status_code == 404


def test_serving_the_store_loads_nothing_of_the_consultation_service():
    script = """if True:
        import http.client, sys
        from demo_site.server import store
        with store() as url:
            connection = http.client.HTTPConnection(url.split("/")[2])
            connection.request("GET", "/store/")
            status = connection.getresponse().status
        print(status, {"sqlalchemy", "demo_site.consultation.gateway"} & set(sys.modules))
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "200 set()\n"


def test_a_busy_port_is_refused_and_a_freed_one_can_be_used_again():
    threads = set(threading.enumerate())
    with httpx.Client(trust_env=False) as client, store() as url:
        port = urlsplit(url).port
        client.get(url)
        idle = socket.create_connection(("127.0.0.1", port))
        with pytest.raises(OSError, match="in use"), workspace(port):
            pass
    with idle, workspace(port) as url:
        assert httpx.get(url, trust_env=False).status_code == 200
    assert not [thread for thread in set(threading.enumerate()) - threads if "portal" in thread.name]

import socket

import pytest


@pytest.fixture(autouse=True)
def hub_key(monkeypatch):
    """A port that was free just now."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        key = f"{probe.getsockname()[1]}:a-token-for-the-tests"
    monkeypatch.setenv("WEBMCP_HUB_KEY", key)
    return key

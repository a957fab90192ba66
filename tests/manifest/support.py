from pathlib import Path

import httpx

from inspector import ManifestApp
from inspector.manifest.tokens import hub_key

SAMPLE = Path(__file__).parents[1] / "samples/manifest-1.yaml"


class Counter:
    def __init__(self):
        self.state = {"count": 0, "grid": [[0, 0]], "password": "open-sesame"}
        self.during_add = lambda: None
        handlers = {"add": self.add, "unlock": self.state.update, "peek": lambda: self.state["count"]}
        self.app = ManifestApp(SAMPLE, state=lambda: self.state, handlers=handlers)

    def add(self, amount):
        self.during_add()
        if self.state["count"] + amount >= 100:
            return {"ok": False, "error": "Too many."}
        self.state["count"] += amount
        return {"count": self.state["count"]}


def hub_client():
    """For a test that plays the counter's side of the wire."""
    port, token = hub_key()
    base, headers = f"http://127.0.0.1:{port}/apps/counter/", {"Authorization": f"Bearer {token}"}
    return httpx.AsyncClient(base_url=base, headers=headers, trust_env=False, timeout=60)

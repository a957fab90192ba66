import pytest

from tests.gui.conftest import gui, offline  # noqa: F401
from tests.platform.conftest import Site

SCRIPT = """const add = () => (model.n = (model.n ?? 0) + 1);
  tool("add", add);
  tool("hang", () => { model.began = true; fetch("/began"); return never(); });
  tool("begin", async () => (await fetch("/began")).status);
  tool("ask", async () => (await fetch(location.href, {cache: "no-store"})).status);
  tool("leave", () => { location.reload(); return never(); });
  tool("log_in", () => { document.cookie = "user=ada"; });
  tool("whoami", () => document.cookie);"""


class Shop:
    """A site that can stop, and start again at the same address."""

    def __init__(self):
        self.site = Site()
        self.url = self.site.page("<button>Buy</button>", SCRIPT)

    def stop(self):
        self.site.__exit__()

    def start(self):
        pages, self.site = self.site.pages, Site(port=self.site.server_port)
        self.site.pages = pages


@pytest.fixture
def shop():
    shop = Shop()
    yield shop
    shop.stop()

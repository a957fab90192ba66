"""Requests made beside a page, with its cookies, and the fence that keeps it on its origin."""

import re
from contextlib import AbstractAsyncContextManager, suppress

from playwright import async_api as playwright

from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.cdp_records import Record
from inspector.browser.cdp_session import CdpSession
from inspector.browser.launcher import summary
from inspector.model.errors import SiteError, Unreachable
from inspector.model.urls import origin_of

NOT_LISTENING = "nothing is listening there. Is the server running?"
# The browser's names for each cause, and those of Node.js, which makes the requests beside the page.
_CAUSES = {
    "REFUSED": NOT_LISTENING,
    "ERR_NAME_NOT_RESOLVED|ENOTFOUND": "there is no such host.",
    "ERR_CERT_|self.signed certificate": (
        "its certificate is not trusted. For a local site, use --accept-self-signed."
    ),
    "ERR_SSL_PROTOCOL_ERROR": "it does not speak HTTPS. Try http://.",
    "ERR_EMPTY_RESPONSE|ERR_CONNECTION_(RESET|CLOSED)|ECONNRESET|socket hang up": (
        "the server hung up without an answer."
    ),
    "ERR_HTTP_RESPONSE_CODE_FAILURE": "the server answered with an error and no page.",
    "ERR_TOO_MANY_REDIRECTS": "it redirects in a circle.",
    "ERR_INVALID_AUTH_CREDENTIALS": "it asks for a user name and a password.",
    "ERR_UNSAFE_PORT": "browsers refuse to use that port.",
    "Download is starting": "it is a download, not a web page.",
    "has been closed": "the tab or the browser was closed.",
    "Timeout": "it did not answer in time. --timeout allows longer.",
}
# To a browser, "no content" means to stay on the page.
_NO_CONTENT = 204
# Windows takes two seconds to find a port closed.
_KNOCK_SECONDS = 4


def unreachable(url: str, error: playwright.Error) -> Unreachable:
    reason = summary(error)
    without_url = re.sub(r"\S+://\S+", "", reason)
    signs = next((signs for signs in _CAUSES if re.search(signs, without_url)), "")
    return Unreachable(url, _CAUSES.get(signs, reason), refused=signs == "REFUSED")


async def request(
    page: playwright.Page, method: str, url: str, headers: dict[str, str], body: str | None, timeout: float
) -> tuple[int, bytes]:
    """Sends the request from outside the page, where no policy of its own gets in the way."""
    try:
        response = await page.request.fetch(
            url, method=method, headers=headers, data=body and body.encode(), timeout=timeout * 1000
        )
        content = await response.body()
        await response.dispose()
    except playwright.Error as error:
        raise unreachable(url, error) from None
    return response.status, content


async def is_refused(page: playwright.Page, url: str) -> bool:
    """Returns whether nothing listens at the URL. The browser may not share any other failure."""
    try:
        response = await page.request.head(url, timeout=_KNOCK_SECONDS * 1000, max_redirects=0, max_retries=1)
        await response.dispose()
    except playwright.Error as error:
        return unreachable(url, error).refused
    return False


class Fence:
    """Keeps tabs from navigating to another origin. Their frames may."""

    def __init__(self, home: str, tasks: BackgroundTasks) -> None:
        self._origin = origin_of(home)
        self._tasks = tasks

    async def surround(
        self, scope: playwright.Page | playwright.BrowserContext
    ) -> AbstractAsyncContextManager[object]:
        """Only a route is there in time for a popup's first request."""
        return await scope.route(self._is_outside, self._hold_back)

    async def guard_redirects(self, tab: CdpSession) -> None:
        """A route is never asked about the address that a server redirects to."""

        async def decide(paused: Record) -> None:
            request_id = paused["requestId"]
            with suppress(SiteError):
                if paused["frameId"] == tab.top_frame_id and self._is_outside(paused["request"]["url"]):
                    await tab.send("Fetch.fulfillRequest", requestId=request_id, responseCode=_NO_CONTENT)
                else:
                    await tab.send("Fetch.continueRequest", requestId=request_id)

        def on_paused(paused: Record) -> None:
            self._tasks.start(decide(paused))

        tab.on("Fetch.requestPaused", on_paused)
        await tab.send("Fetch.enable", patterns=[{"resourceType": "Document"}])

    def _is_outside(self, url: str) -> bool:
        return origin_of(url) != self._origin

    @staticmethod
    async def _hold_back(route: playwright.Route) -> None:
        request, in_frame = route.request, False
        # A popup's first request has no frame yet.
        with suppress(playwright.Error):
            in_frame = request.frame.parent_frame is not None
        with suppress(playwright.Error):
            leaves = request.is_navigation_request() and not in_frame
            await (route.fulfill(status=_NO_CONTENT) if leaves else route.fallback())

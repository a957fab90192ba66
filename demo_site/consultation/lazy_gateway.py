from typing import TYPE_CHECKING

from starlette.types import Receive, Scope, Send

if TYPE_CHECKING:
    from demo_site.consultation.config import Config
    from demo_site.consultation.gateway import Gateway


class LazyGateway:
    """Loads the service's libraries with its first request, since most runs of the demos make none."""

    def __init__(self, config: "Config | None" = None) -> None:
        self._config = config
        self._gateway: Gateway | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from demo_site.consultation.gateway import Gateway

        self._gateway = self._gateway or Gateway(self._config)
        await self._gateway.app(scope, receive, send)

    async def close(self) -> None:
        if self._gateway:
            await self._gateway.close()

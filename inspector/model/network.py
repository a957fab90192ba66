"""A rule that answers a page's requests in its server's place."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from inspector.model.calls import SOCKET_METHOD, Request
from inspector.model.urls import matches_glob
from inspector.model.values import Json


class NetworkRule(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    url: str = "**"
    """A glob over the address, in which `**` also matches slashes. The query counts if it has a `?`."""
    method: Annotated[str, Field(pattern=r"^[A-Za-z]+$")] | None = None
    """By default, any HTTP method. WS takes the messages sent on a WebSocket."""
    writes: bool = False
    """Match every write, by whatever means it is sent, and nothing else."""
    status: Annotated[int, Field(ge=200, le=599)] | None = None
    """The status to answer with. By default 200 if there is a body."""
    body: Json = None
    """The answer's text, or a value to send as JSON."""
    echo: bool = False
    """Answer with the request's own JSON and an id, as a server that has stored it would."""
    delay: Annotated[float, Field(ge=0, le=600)] = 0
    """Seconds to hold the request."""
    abort: bool = False
    """Cut the connection."""
    times: Annotated[int, Field(ge=1)] | None = None
    """How many requests the rule takes. By default, all."""

    @property
    def stubs(self) -> bool:
        """Returns whether a request that it takes never reaches its server."""
        return self.abort or self.status is not None or self.body is not None or self.echo

    @property
    def takes_messages(self) -> bool:
        return self.method.upper() == SOCKET_METHOD if self.method else self.writes

    def covers(self, request: Request) -> bool:
        """Compares the method and the address. Whether it is a write is for the caller to judge."""
        if request.method == SOCKET_METHOD:
            fits = self.takes_messages
        else:
            fits = self.method is None or self.method.upper() == request.method
        return fits and matches_glob(request.url, self.url)

    def __str__(self) -> str:
        which = ["writes" if self.writes else "", (self.method or "").upper(), self.url]
        answer = (
            "abort" if self.abort else str(self.status or 200) if self.stubs else f"{self.delay:g} s late"
        )
        return f"{' '.join(filter(None, which)).removesuffix(' **')} → {answer}"

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        answers = self.status is not None or self.body is not None or self.echo
        if self.abort and answers:
            raise ValueError("A request that is aborted gets no `status`, `body` or `echo`.")
        if not (answers or self.abort or self.delay):
            raise ValueError("Give `status`, `body`, `delay` or `abort: true`.")
        return self


# Nothing that writes leaves the browser.
STOP_WRITES = NetworkRule(writes=True, status=503)

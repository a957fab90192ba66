"""A rule that answers a page's requests in its server's place."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from inspector.model.values import Json


class NetworkRule(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    url: str = "**"
    """A glob over the whole address, in which `**` also matches slashes."""
    method: Annotated[str, Field(pattern=r"^[A-Za-z]+$")] | None = None
    """By default, any."""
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

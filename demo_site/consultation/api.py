"""All that crosses the public gateway."""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator
from pydantic_core import PydanticCustomError

MAX_TEXT = 1000
MAX_MESSAGES = 500

Actor = Literal["human", "customer_agent", "service_agent"]
Status = Literal["working", "answered"]


class RefusalError(Exception):
    """Refuses a request, with a message that the customer may see."""

    def __init__(self, http_status: int, code: str, reason: str) -> None:
        super().__init__(reason)
        self.http_status = http_status
        self.code = code


class Post(BaseModel):
    model_config = ConfigDict(extra="forbid")

    message: Annotated[str, StringConstraints(strip_whitespace=True)]
    # Repeating a thread's first post gives that thread back, so this must be too long to guess.
    request_id: str = Field(pattern=r"^[A-Za-z0-9_-]{16,64}$")

    @field_validator("message")
    @classmethod
    def _is_fit_to_post(cls, text: str) -> str:
        if not text:
            raise PydanticCustomError("message", "The message is empty.")
        if len(text) > MAX_TEXT:
            raise PydanticCustomError("message", f"The message is over {MAX_TEXT} characters long.")
        if re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]", text):
            raise PydanticCustomError("message", "The message holds a control character.")
        return text


class ChatMessage(BaseModel):
    id: int = Field(description="Its place in the thread, from 1.")
    actor: Actor
    text: str
    reply_to: int | None = None


class ThreadView(BaseModel):
    thread_id: str
    status: Status
    message_count: int
    messages: list[ChatMessage]
    posted: int | None = Field(default=None, description="The id of the message that this request posted.")

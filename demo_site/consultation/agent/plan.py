from datetime import date
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

MAX_PRODUCTS = 6

Topic = Literal["offer", "price", "stock", "delivery", "details", "unclear", "thanks", "help"]


class ReplyPlan(BaseModel):
    # The docstring is the description of the tool by which a model finishes.
    """What to tell the customer. The shop writes the reply from this and from its own data."""

    topic: Topic = Field(
        description="offer: list products, or none if nothing fits. unclear: ask which product is meant. "
        "help: anything that is not about the products."
    )
    products: list[str] = Field(default=[], max_length=MAX_PRODUCTS, description="Product ids.")
    by: date | None = Field(default=None, description="The day by which the customer needs delivery.")
    quantity: int = Field(default=1, ge=1, le=999)
    alternatives: list[str] = Field(
        default=[], max_length=MAX_PRODUCTS, description="Ids to suggest if the products come too late."
    )


class PastExchange(NamedTuple):
    question: str
    reply: str
    plan: ReplyPlan

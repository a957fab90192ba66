"""The shop's data, as the things that an agent can be allowed to ask."""

from abc import abstractmethod
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

Result = TypeVar("Result")


class Listing(BaseModel):
    id: str
    name: str
    category: str
    price: int
    description: str


class Product(Listing):
    stock: int
    delivery_days: int


_CATALOGUE = TypeAdapter(list[Product])


@dataclass(frozen=True)
class Shop:
    products: dict[str, Product]
    today: date

    @classmethod
    def load(cls, catalogue: Path, today: date) -> "Shop":
        products = _CATALOGUE.validate_json(catalogue.read_text(encoding="utf-8-sig"))
        return cls({product.id: product for product in products}, today)


class Capability(BaseModel, Generic[Result]):
    model_config = ConfigDict(extra="forbid")
    name: ClassVar[str]

    @abstractmethod
    def run(self, shop: Shop) -> Result:
        """Raises KeyError for an unknown product."""


class CatalogueSearch(Capability[list[Listing]]):
    """List the products that hold every word of the query, cheapest first. Prices are in cents."""

    name = "catalogue_search"
    query: str = Field(default="", max_length=200)
    max_price: int | None = None

    def run(self, shop: Shop) -> list[Listing]:
        words = [word.removesuffix("s") for word in self.query.lower().split()]
        return [
            Listing.model_validate(p.model_dump())
            for p in sorted(shop.products.values(), key=lambda p: p.price)
            if all(word in f"{p.name} {p.category} {p.description}".lower() for word in words)
            and (self.max_price is None or p.price <= self.max_price)
        ]


class InventoryLookup(Capability[int]):
    """Count the units of a product that are in stock."""

    name = "inventory_lookup"
    product: str = Field(max_length=80)

    def run(self, shop: Shop) -> int:
        return shop.products[self.product].stock


class DeliveryEstimate(Capability[date]):
    """Tell the day on which a product in stock arrives, if it is ordered today."""

    name = "delivery_estimate"
    product: str = Field(max_length=80)

    def run(self, shop: Shop) -> date:
        return shop.today + timedelta(days=shop.products[self.product].delivery_days)


CAPABILITIES: dict[str, type[Capability[Any]]] = {
    kind.name: kind for kind in (CatalogueSearch, InventoryLookup, DeliveryEstimate)
}

"""Writes a plan out. Every word is from here or from the catalogue: no planner's own reach a page."""

from datetime import date

from demo_site.consultation.agent.broker import Broker
from demo_site.consultation.agent.capabilities import (
    CatalogueSearch,
    DeliveryEstimate,
    InventoryLookup,
    Listing,
)
from demo_site.consultation.agent.plan import ReplyPlan

APOLOGY = "Sorry, I cannot look that up right now. Please ask again later."
_FIXED = {
    "help": "I can help with our products, prices, stock and delivery dates. Try “a lamp under $60”.",
    "unclear": "Which product do you mean?",
    "thanks": "You are welcome.",
}


def write(plan: ReplyPlan, broker: Broker) -> str:
    if plan.topic in _FIXED:
        return _FIXED[plan.topic]
    listings = {listing.id: listing for listing in broker.use(CatalogueSearch())}
    products = [listings[id_] for id_ in dict.fromkeys(plan.products) if id_ in listings]
    if not products:
        ranges = ", ".join(sorted({listing.category for listing in listings.values()}))
        return f"I found nothing like that. Our ranges are: {ranges}."
    if plan.topic == "offer":
        lines = [f"• {p.name}, {_price(p)}{'' if _stock(p, broker) else ' (out of stock)'}" for p in products]
        return "\n".join(["This one fits:" if len(lines) == 1 else "These fit:", *lines])
    lines = [_sentence(plan, product, broker) for product in products]
    if plan.topic == "delivery" and plan.by and not any(_in_time(plan, p, broker) for p in products):
        others = [listings[id_] for id_ in plan.alternatives if id_ in listings]
        if other := next((p for p in others if _in_time(plan, p, broker)), None):
            lines.append(f"The {other.name} ({_price(other)}) can, on {_day(_arrival(other, broker))}.")
    return "\n".join(lines)


def _sentence(plan: ReplyPlan, product: Listing, broker: Broker) -> str:
    name = product.name
    if plan.topic == "price":
        return f"The {name} costs {_price(product)}."
    if plan.topic == "details":
        return f"{name}, {_price(product)}. {product.description}"
    stock = _stock(product, broker)
    if not stock:
        return f"The {name} is out of stock."
    if stock < plan.quantity:
        return f"We have only {stock} of the {name} in stock."
    if plan.topic == "stock":
        return f"We have {stock} of the {name} in stock."
    arrival, priced = _arrival(product, broker), f"{name} ({_price(product)})"
    if plan.by is None:
        return f"Ordered today, the {priced} arrives on {_day(arrival)}."
    if arrival <= plan.by:
        return f"Yes, the {priced} can arrive by {_day(plan.by)}. Ordered today, it comes on {_day(arrival)}."
    return f"No, the {priced} cannot arrive by {_day(plan.by)}. Ordered today, it comes on {_day(arrival)}."


def _in_time(plan: ReplyPlan, product: Listing, broker: Broker) -> bool:
    return _stock(product, broker) >= plan.quantity and _arrival(product, broker) <= (plan.by or date.max)


def _stock(product: Listing, broker: Broker) -> int:
    return broker.use(InventoryLookup(product=product.id))


def _arrival(product: Listing, broker: Broker) -> date:
    return broker.use(DeliveryEstimate(product=product.id))


def _price(product: Listing) -> str:
    return f"${product.price / 100:,.2f}"


def _day(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B}"

"""The default planner. It uses no model: it matches English keywords, and looks back at the thread."""

import re
from collections.abc import Sequence
from datetime import date

from demo_site.consultation.agent import phrase_parsing
from demo_site.consultation.agent.broker import Broker
from demo_site.consultation.agent.capabilities import CatalogueSearch, DeliveryEstimate, Listing
from demo_site.consultation.agent.plan import MAX_PRODUCTS, PastExchange, ReplyPlan, Topic

_TOPICS: dict[Topic, str] = {
    "delivery": r"\b(arriv|deliver|ship|when\b|how (soon|long|fast)|fastest|soonest|quickest)",
    "stock": r"\b(stock|availab|how many|sold out)",
    "price": r"\b(how much|price|cost)",
    "details": r"\b(tell me (more|about)|describe|details|made (of|from))",
}
_CHEAPEST = r"\b(cheape(r(?! than)|st)|(less|least) expensive)\b"
_DEAREST = r"\b((more|most) expensive|dearer|dearest|pricier|priciest)\b"
_FASTEST = r"\b(fastest|faster|soonest|sooner|quickest|quicker)\b"
_PLACES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
_PLACE = rf"\bthe ({'|'.join(_PLACES)})\b"
_THE_OTHER = r"\bthe others?\b"
_REFERS = r"\b(it|ones?|that|those|these|them|they|both|either|which|others?)\b"
_ANYTHING = r"\b(something|anything|gift|present|what (\w+ )?do you (sell|have|recommend|suggest))\b"
_SEEKS = r"^an?y? |\b(sell|have|need|want|looking for|find|buy|recommend) (an?y? |some |\w+s\b)"
_GOES_ON = r"^(and|what about|how about)\b"
_SYNONYMS = {"light": "lamp", "seat": "chair", "pot": "planter", "decoration": "decor"}


def plan_by_rules(earlier: Sequence[PastExchange], question: str, broker: Broker, today: date) -> ReplyPlan:
    text = " ".join(question.lower().split())
    catalogue = broker.use(CatalogueSearch())
    limit, by = phrase_parsing.price_limit(text), phrase_parsing.deadline(text, today)
    topic = "delivery" if by else next((t for t, words in _TOPICS.items() if re.search(words, text)), None)
    if topic == "price" and limit is not None:
        topic = None
    # What each earlier reply was about, the latest first.
    subjects = [
        found
        for exchange in reversed(earlier)
        if (found := [p for id_ in exchange.plan.products for p in catalogue if p.id == id_])
    ]
    latest = subjects[0] if subjects else []
    choice = next((subject for subject in subjects if len(subject) > 1), latest)
    compares = any(re.search(words, text) for words in (_CHEAPEST, _DEAREST, _FASTEST, _PLACE))
    refers = re.search(_REFERS, text)

    if named := _named(text, catalogue):
        narrows = limit is None and re.search(r"\b(the|that|those|which)\b", text)
        products = [p for p in choice if narrows and p in named] or named
    elif re.search(_SEEKS, text) and not (refers or compares or re.search(_ANYTHING, text)):
        products = []
    elif limit is not None or re.search(_ANYTHING, text):
        asked = (_named(exchange.question.lower(), catalogue) for exchange in reversed(earlier))
        products = next(filter(None, asked), catalogue)
    elif not (topic or compares or re.search(_THE_OTHER, text)):
        return ReplyPlan(topic="thanks" if "thank" in text else "help")
    elif not latest:
        return ReplyPlan(topic="unclear")
    elif re.search(r"\bothers?\b", text):
        products = [p for p in choice if p not in latest] or choice
    else:
        products = choice if compares or re.search(r"\b(which|both|either|them|they)\b", text) else latest

    products = _pick(text, [p for p in products if limit is None or p.price <= limit], broker)
    if not topic and earlier and earlier[-1].plan.topic in _TOPICS and re.search(_GOES_ON, text):
        topic, by = earlier[-1].plan.topic, earlier[-1].plan.by
    return ReplyPlan(
        topic=topic or "offer",
        products=[p.id for p in products[:MAX_PRODUCTS]],
        by=by,
        quantity=phrase_parsing.quantity(text),
        alternatives=[p.id for p in choice if p not in products and all(q in choice for q in products)],
    )


def _words(text: str) -> set[str]:
    singular = (word.removesuffix("s") for word in re.findall(r"\w+", text.lower()))
    return {_SYNONYMS.get(word, word) for word in singular}


def _named(text: str, catalogue: list[Listing]) -> list[Listing]:
    said = _words(text)
    scores = [
        len(said & _words(f"{p.name} {p.category}")) + len(said & _words(p.name.split()[-1]))
        for p in catalogue
    ]
    best = max(scores, default=0)
    return [p for p, score in zip(catalogue, scores, strict=True) if score and score == best]


def _pick(text: str, products: list[Listing], broker: Broker) -> list[Listing]:
    if not products:
        return []
    if re.search(_CHEAPEST, text):
        return [min(products, key=lambda p: p.price)]
    if re.search(_DEAREST, text):
        return [max(products, key=lambda p: p.price)]
    if re.search(_FASTEST, text):
        return [min(products, key=lambda p: broker.use(DeliveryEstimate(product=p.id)))]
    if place := re.search(_PLACE, text):
        return products[_PLACES[place[1]] :][:1]
    return products

import pytest

from demo_site.consultation.agent.answer import answer
from demo_site.consultation.agent.plan import Exchange
from demo_site.consultation.config import Config
from tests.demo_site.consultation.support import TUESDAY


@pytest.mark.parametrize(
    ("questions", "topic", "products"),
    [
        (["a lamp under $49"], "offer", ["paper-lamp"]),
        (["a lamp for at most $49"], "offer", ["paper-lamp", "lamp"]),
        (["a lamp under $50", "can the cheaper one come by Friday?", "And the other?"], "delivery", ["lamp"]),
        (["the other one"], "unclear", []),
        (["What do you recommend? The cheapest."], "offer", ["planter"]),
    ],
)
async def test_limits_and_follow_ups(questions, topic, products):
    earlier = []
    for question in questions:
        text, plan, _ = await answer(Config(today=TUESDAY), earlier, question)
        earlier.append(Exchange(question, text, plan))
    assert (plan.topic, plan.products) == (topic, products)

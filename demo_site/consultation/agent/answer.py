import asyncio
import logging
from collections.abc import Sequence
from datetime import date

import httpx
from pydantic import ValidationError

from demo_site.consultation.agent.broker import Broker, Use
from demo_site.consultation.agent.capabilities import CAPABILITIES, Shop
from demo_site.consultation.agent.keyword_planner import plan_by_rules
from demo_site.consultation.agent.llm_planner import ModelError, plan_by_model
from demo_site.consultation.agent.plan import PastExchange, ReplyPlan
from demo_site.consultation.agent.reply_text import APOLOGY, write
from demo_site.consultation.api import MAX_TEXT
from demo_site.consultation.config import Config

MODEL_SECONDS = 120

log = logging.getLogger(__name__)


async def answer(
    config: Config, earlier: Sequence[PastExchange], question: str
) -> tuple[str, ReplyPlan, list[Use]]:
    """Every message gets a reply: from the rules if the model fails, and an apology if all else does."""
    uses: list[Use] = []
    try:
        shop = Shop.load(config.catalogue, config.today or date.today())
        plan = None
        if config.model_url:
            try:
                async with asyncio.timeout(MODEL_SECONDS):
                    broker = Broker(shop, CAPABILITIES, uses)
                    plan = await plan_by_model(config, earlier, question, broker, shop.today)
            except (httpx.HTTPError, ValidationError, ModelError, TimeoutError) as error:
                log.warning("The model failed, so the rules answer: %r", error)
        # A new allowance, whatever the model has spent.
        broker = Broker(shop, CAPABILITIES, uses)
        plan = plan or plan_by_rules(earlier, question, broker, shop.today)
        return write(plan, broker)[:MAX_TEXT], plan, uses
    except Exception:
        log.exception("The service agent could not answer.")
        return APOLOGY, ReplyPlan(topic="help"), uses

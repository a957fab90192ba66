"""Durable threads. Order and uniqueness come from the database, so several servers can share one."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from demo_site.consultation.agent.broker import Use
from demo_site.consultation.agent.plan import PastExchange, ReplyPlan
from demo_site.consultation.api import MAX_MESSAGES, Actor, ChatMessage, Post, RefusalError, ThreadView
from demo_site.consultation.database import capability_uses, messages, threads


@dataclass(frozen=True)
class StoredThread:
    id: str
    messages: list[ChatMessage]
    # By the id of the reply. These never leave the server.
    plans: dict[int, ReplyPlan]

    def unanswered(self) -> list[ChatMessage]:
        answered = {message.reply_to for message in self.messages}
        return [m for m in self.messages if m.actor != "service_agent" and m.id not in answered]

    def exchanges(self) -> list[PastExchange]:
        return [
            PastExchange(self.messages[reply.reply_to - 1].text, reply.text, self.plans[reply.id])
            for reply in self.messages
            if reply.reply_to
        ]

    def view(self, after: int = 0, posted: int | None = None) -> ThreadView:
        return ThreadView(
            thread_id=self.id,
            status="working" if self.unanswered() else "answered",
            message_count=len(self.messages),
            messages=self.messages[after:],
            posted=posted,
        )


class ThreadStore:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def start(self, actor: Actor, post: Post) -> tuple[str, int]:
        """Returns the thread's id and the message's."""
        thread_id = f"th_{secrets.token_hex(12)}"
        try:
            with self._engine.begin() as db:
                db.execute(threads.insert().values(id=thread_id, request_id=post.request_id, length=0))
                return thread_id, _post(db, thread_id, actor, post)
        except IntegrityError:
            with self._engine.connect() as db:
                earlier = db.scalars(sa.select(threads.c.id).filter_by(request_id=post.request_id)).one()
            return earlier, self.post(earlier, actor, post)

    def post(self, thread_id: str, actor: Actor, post: Post) -> int:
        with self._engine.begin() as db:
            return _post(db, thread_id, actor, post)

    def reply(self, thread_id: str, to: int, text: str, plan: ReplyPlan, uses: Sequence[Use]) -> None:
        # No customer's request id holds a colon.
        request_id = f"reply:{to}"
        with self._engine.begin() as db:
            _lock(db, thread_id)
            if uses:
                log = [{"thread_id": thread_id, "message_id": to, **asdict(use)} for use in uses]
                db.execute(capability_uses.insert(), log)
            if not db.scalar(sa.select(messages.c.id).filter_by(thread_id=thread_id, request_id=request_id)):
                private = {"request_id": request_id, "plan": plan.model_dump(mode="json")}
                _append(db, thread_id, actor="service_agent", text=text, reply_to=to, **private)

    def read(self, thread_id: str) -> StoredThread:
        query = messages.select().filter_by(thread_id=_well_formed(thread_id)).order_by(messages.c.id)
        with self._engine.connect() as db:
            rows = db.execute(query).all()
        if not rows:
            raise _unknown()
        return StoredThread(
            thread_id,
            [ChatMessage.model_validate(row, from_attributes=True) for row in rows],
            {row.id: ReplyPlan.model_validate(row.plan) for row in rows if row.plan},
        )

    def close(self) -> None:
        self._engine.dispose()


def _unknown() -> RefusalError:
    return RefusalError(404, "UNKNOWN_THREAD", "There is no such thread. Start a new consultation.")


def _well_formed(thread_id: str) -> str:
    if not re.fullmatch(r"th_[0-9a-f]{24}", thread_id):
        raise _unknown()
    return thread_id


def _lock(db: sa.Connection, thread_id: str) -> None:
    """A write to the thread's row makes its other writers wait, in either database."""
    touch = threads.update().filter_by(id=_well_formed(thread_id)).values(length=threads.c.length)
    if not db.execute(touch).rowcount:
        raise _unknown()


def _post(db: sa.Connection, thread_id: str, actor: Actor, post: Post) -> int:
    _lock(db, thread_id)
    earlier = db.execute(messages.select().filter_by(thread_id=thread_id, request_id=post.request_id)).first()
    if earlier:
        if (earlier.actor, earlier.text) != (actor, post.message):
            raise RefusalError(409, "REQUEST_ID_REUSED", "This request id belongs to another message.")
        return int(earlier.id)
    questions = sa.select(sa.func.count()).select_from(messages).filter_by(thread_id=thread_id, reply_to=None)
    if 2 * db.scalars(questions).one() >= MAX_MESSAGES:
        reason = f"A thread holds at most {MAX_MESSAGES} messages. Start a new consultation."
        raise RefusalError(409, "THREAD_FULL", reason)
    return _append(db, thread_id, request_id=post.request_id, actor=actor, text=post.message)


def _append(db: sa.Connection, thread_id: str, **values: object) -> int:
    grow = threads.update().filter_by(id=thread_id).values(length=threads.c.length + 1)
    number: int = db.scalars(grow.returning(threads.c.length)).one()
    db.execute(messages.insert().values(thread_id=thread_id, id=number, **values))
    return number

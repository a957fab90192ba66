"""The gateway and its threads, on each kind of database."""

import json
import os
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa

from demo_site.consultation import database as schema
from demo_site.consultation import thread_store
from tests.demo_site.consultation.support import TUESDAY, Client, hang, running, scripted_model

SERVE = "from demo_site.server import store\nwith store() as url: print(url, flush=True); input()"
RETRIED = "the-same-request-id"


@contextmanager
def server_process(database, **variables):
    env = os.environ | {"HALDEN_DATABASE_URL": database, "HALDEN_TODAY": str(TUESDAY)} | variables
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", SERVE], env=env, **pipes) as process:
        try:
            with Client(process.stdout.readline().strip()) as client:
                yield client
        finally:
            process.kill()


def test_a_server_killed_while_answering_loses_and_repeats_nothing(database):
    follow_up, thinking = "can the cheaper one arrive by Friday?", threading.Event()
    with running(database) as client:
        thread = client.say("a lamp under $60")["thread_id"]
    with scripted_model([hang(thinking)]) as (model, _), ThreadPoolExecutor() as pool:
        with server_process(database, HALDEN_MODEL_URL=model, NO_PROXY="127.0.0.1") as client:
            cut_off = pool.submit(client.say, follow_up, thread, "breeze", request_id=RETRIED)
            assert thinking.wait(60)
        cut_off.exception()

    with server_process(database) as client:
        messages = client.answered(thread)
        assert client.say(follow_up, thread, "breeze", request_id=RETRIED)["messages"] == messages
    assert [m["actor"] for m in messages] == ["customer_agent", "service_agent", "human", "service_agent"]
    assert messages[3]["text"].startswith("No, the Paper lantern lamp")


def test_twenty_writers_on_two_servers_who_each_send_everything_twice(database):
    actors = {"agent": "customer_agent", "breeze": "human"}
    together = threading.Barrier(20)

    def write(writer):
        together.wait()
        # All race to make the schema, and to start one and the same thread.
        thread = servers[writer % 2].say("hello", request_id=RETRIED)["thread_id"]
        for turn in range(2):
            door, request_id = list(actors)[writer % 2], f"{writer}-{turn}".ljust(16, "_")
            posted = {
                s.say(f"{writer} {turn}", thread, door, request_id=request_id)["posted"] for s in servers
            }
            assert len(posted) == 1
        return thread

    with running(database, patience=0) as one, running(database, patience=0) as other:
        servers = [one, other]
        with ThreadPoolExecutor(20) as pool:
            [thread] = set(pool.map(write, range(20)))
        messages = one.answered(thread)

    assert [m["id"] for m in messages] == list(range(1, 83))
    questions = [m for m in messages if m["actor"] != "service_agent"]
    assert [m["reply_to"] for m in messages if "reply_to" in m] == [m["id"] for m in questions]
    for writer in range(20):
        own = [(m["text"], m["actor"]) for m in questions if m["text"].startswith(f"{writer} ")]
        assert own == [(f"{writer} {turn}", list(actors.values())[writer % 2]) for turn in range(2)]


def test_refusals_are_clear_and_store_nothing(database, monkeypatch):
    with running(database) as client:
        text = "'); DROP TABLE consultation_messages; -- <b>é 🙂\r\nsecond line"
        first = client.say(text, request_id=RETRIED)
        thread, send = first["thread_id"], client.send_message
        assert first["messages"][0]["text"] == text
        as_json = {"Content-Type": "application/json"}
        refusals = [
            (send("hi", "th_" + "0" * 24), 404, "no such thread"),
            (client.get("/threads/%00"), 404, "no such thread"),
            (client.get("/threads/1/events"), 404, "no such thread"),
            (send(" \n", thread), 422, "is empty"),
            (send("x" * 1001, thread), 422, "over 1000 characters"),
            (send("x" * 50_000, thread), 413, "at most 1000 characters"),
            (send("a\0b", thread), 422, "control character"),
            (send(7, thread), 422, "message: "),
            (send("hi", thread, actor="service_agent"), 403, "the server sets it"),
            (send("hi", None, "breeze", actor="human"), 403, "the server sets it"),
            (send("hi", thread, request_id="reply:1"), 422, "request_id: "),
            (send("other words", thread, request_id=RETRIED), 409, "another message"),
            (send(text, None, "breeze", request_id=RETRIED), 409, "another message"),
            (client.post("/agent/threads", content="[" * 9000, headers=as_json), 422, "Invalid JSON"),
            (client.post("/agent/threads", data={"message": "hi"}), 415, "application/json"),
            (client.get(f"/threads/{thread}?after=-1"), 400, "after"),
        ]
        monkeypatch.setattr(thread_store, "MAX_MESSAGES", 2)
        refusals.append((send("hi", thread), 409, "at most 2 messages"))
        for response, status, words in refusals:
            assert (response.status_code, words in response.json()["error"]) == (status, True), response.text
        assert send("hi", thread, "service").status_code == 404
        assert client.answered(thread) == first["messages"]


def test_a_stream_resumes_and_hears_what_another_server_stores(database, caplog):
    with running(database) as client, running(database) as other:
        thread = client.say("a vase")["thread_id"]
        with client.stream("GET", f"/threads/{thread}/events", headers={"Last-Event-ID": "1"}) as stream:
            events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
            assert next(events)["id"] == 2
            other.say("is it in stock?", thread, "breeze")
            assert next(events) == {"id": 3, "actor": "human", "text": "is it in stock?"}
            assert next(events)["text"] == "We have 15 of the Stoneware vase in stock."
    assert caplog.records == []


def test_a_newer_schema_is_left_alone_and_only_the_log_says_why(database, caplog):
    engine = schema.open_database(database)
    with engine.begin() as db:
        db.execute(schema.versions.update().values(version=99))
    with running(database) as client:
        assert client.send_message("hi").json() == {
            "code": "SERVICE_UNAVAILABLE",
            "error": "The consultation service is unavailable.",
        }
        assert "schema version 99" in caplog.text
        with engine.begin() as db:
            assert db.scalar(sa.select(sa.func.count()).select_from(schema.threads)) == 0
            db.execute(schema.versions.update().values(version=schema.VERSION))
        assert client.say("hi")["status"] == "answered"
    engine.dispose()


@pytest.mark.parametrize("sample", ["consultation-1.sql"])
def test_a_thread_from_each_released_schema_can_be_continued(sample, sqlite):
    with closing(sqlite3.connect(sqlite.removeprefix("sqlite:///"))) as db:
        db.executescript((Path(__file__).parents[2] / "samples" / sample).read_text(encoding="utf-8"))
        [(thread,)] = db.execute("SELECT id FROM consultation_threads")
    with running(sqlite) as client:
        reply = client.say("is the dearest in stock?", thread)["messages"][-1]
    assert (reply["id"], reply["text"]) == (6, "We have 7 of the Task desk lamp in stock.")


def test_the_default_database_is_in_the_data_folder_and_posts_are_limited(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    with running(None, posts_per_minute=2) as client:
        assert [client.send_message("hi").status_code for _ in range(3)] == [200, 200, 429]
    assert (tmp_path / "webmcp-inspector/consultations.sqlite").exists()

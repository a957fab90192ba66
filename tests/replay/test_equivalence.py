"""What counts as noise between two runs, and above all what does not."""

import random
import string
import uuid
from base64 import b64encode
from datetime import UTC, datetime, timedelta

import pytest

from inspector.analysis.timestamps import TimeRange, TimeShift
from inspector.model.paths import format_path
from inspector.model.values import REDACTED
from inspector.replay.equivalence import Equivalence
from inspector.replay.state_comparison import StateComparison
from inspector.replay.url_mapping import UrlMapping

THEN = datetime(2026, 1, 5, 10, 0, tzinfo=UTC)
NOW = THEN + timedelta(days=3, hours=2)
THEN_MS, NOW_MS = int(THEN.timestamp() * 1000), int(NOW.timestamp() * 1000)
A, B, C, D = (str(uuid.UUID(int=random.Random(seed).getrandbits(128), version=4)) for seed in range(4))


def new_equivalence():
    places = UrlMapping("http://127.0.0.1:4001/shop/", "https://staging.test/v2/?flag=1")
    minute = timedelta(minutes=1)
    return Equivalence(places, TimeShift(TimeRange(THEN, THEN + minute), TimeRange(NOW, NOW + minute)))


def differences(recorded, actual, equivalence=None):
    found = StateComparison(equivalence or new_equivalence()).mismatches(recorded, actual)
    return [format_path(each.segments) for each in found]


@pytest.mark.parametrize(
    ("key", "recorded", "actual"),
    [
        ("id", A, B),
        ("text", "Created note k3j9xa.", "Created note 8fq2zp."),
        ("text", "Order ORD-483920 placed", "Order ORD-117204 placed"),
        ("orderId", 483920, 77120),
        ("id", 0.7316234, 0.12398123),
        ("id", f"note-{THEN_MS + 40}", f"note-{NOW_MS + 900}"),
        ("id", "V1StGXR8_Z5jdHi6B-myT", "x-Uakgb_J5m9g0JDMbcJq"),
        ("at", "2026-01-05T10:00:03.120Z", "2026-01-08T12:00:01.007Z"),
        ("expires", "2026-01-05T11:00:03Z", "2026-01-08T13:00:01Z"),
        ("saved", THEN_MS + 10, NOW_MS + 5000),
        ("text", "Saved 1/5/2026, 10:00:03 AM", "Saved 1/8/2026, 12:00:01 PM"),
        ("text", "Arrives Wed Jan 07 2026", "Arrives Sat Jan 10 2026"),
        ("text", "Edited just now", "Edited 2 seconds ago"),
        ("elapsedMs", 12, 31),
        ("link", "http://127.0.0.1:4001/shop/cart#top", "https://staging.test/v2/cart#top"),
        ("link", "http://127.0.0.1:4001/api", "https://staging.test/api"),
        ("link", "http://127.0.0.1:4001/shop/cart", "https://staging.test/v2/cart?flag=1"),
        ("frame", "http://localhost:5000/pay", "http://localhost:5001/pay"),
        ("text", f"Sent to {REDACTED}.", "Sent to Bo."),
    ],
)
def test_noise(key, recorded, actual):
    assert differences({key: recorded}, {key: actual}) == []


@pytest.mark.parametrize(
    ("key", "recorded", "actual"),
    [
        ("id", "lamp", "vase"),
        ("id", "lights", "chairs"),
        ("id", "room101", "room205"),
        ("id", "HD-1001", "HD-1002"),
        ("id", 3, 4),
        ("id", "k3j9xa2bq", "undefined"),
        ("id", A, None),
        ("id", A, ""),
        ("id", A, str(uuid.UUID(int=0))),
        ("id", f"note-{A}", f"task-{B}"),
        ("total", 483920, 771200),
        ("total", 1_900_000_000, 1_900_000_500),
        ("ratio", 1 / 3, 2 / 3),
        ("duration", 30, 60),
        ("flag", 1, True),
        ("text", "You owe 483920", "You owe 117204"),
        ("text", "Created note k3j9xa", "Deleted note 8fq2zp"),
        ("text", "Flight BA2490", "Flight LH0917"),
        ("text", "1920x1080", "2560x1440"),
        ("fill", "#1a2b3c", "#9f8e7d"),
        ("sku", "B07XJ8C8F5", "C19KQ2M4T7"),
        ("checksum", "9f86d081884c7d65", "60303ae22b998861"),
        ("expires", "2026-01-05T11:00:03Z", "2026-01-08T14:00:01Z"),
        ("day", "2026-02-01", "2026-02-02"),
        ("slot", "12:30", "13:30"),
        ("link", "http://127.0.0.1:4001/shop/cart", "https://staging.test/v2/login"),
        ("link", "http://127.0.0.1:4001/shop/cart", "https://other.test/v2/cart"),
        ("email", REDACTED, ""),
        ("text", f"Sent to {REDACTED}.", "Not sent to Bo."),
    ],
)
def test_real_differences(key, recorded, actual):
    assert differences({key: recorded}, {key: actual}) == [key]


def test_an_id_stands_for_one_other_id_from_then_on():
    equivalence = new_equivalence()
    assert differences({"notes": {A: 1, B: 2}}, {"notes": {C: 1, D: 2}}, equivalence) == []
    assert equivalence.translate({"id": B, "selector": f"#row-{A} button"}) == {
        "id": D,
        "selector": f"#row-{C} button",
    }
    assert differences({"selected": A}, {"selected": D}, equivalence) == ["selected"]


def test_ids_that_both_runs_know_are_not_interchangeable():
    assert differences({"all": [A, B], "chosen": A}, {"all": [A, B], "chosen": B}) == ["chosen"]


def test_an_amount_that_equals_an_id_is_left_alone():
    equivalence = new_equivalence()
    assert differences({"id": 4900}, {"id": 7315}, equivalence) == []
    assert equivalence.translate({"id": 4900, "price": 4900}) == {"id": 7315, "price": 4900}


def drawn_from(alphabet, length):
    return lambda chance: "".join(chance.choices(alphabet, k=length))


@pytest.mark.parametrize(
    ("draw", "most_missed"),
    [
        (lambda chance: str(uuid.UUID(int=chance.getrandbits(128), version=4)), 0),
        (lambda chance: b64encode(chance.randbytes(24)).decode(), 0),
        (drawn_from(string.ascii_letters + string.digits + "_-", 21), 0),
        (drawn_from("0123456789abcdef", 8), 2),
        (drawn_from(string.ascii_lowercase + string.digits, 10), 2),
        (drawn_from(string.ascii_lowercase + string.digits, 6), 15),
        (lambda chance: f"ORD-{chance.randrange(10**6):06}", 1),
    ],
    ids=["uuid", "base64", "nanoid", "hex-8", "base36-10", "base36-6", "digits-6"],
)
def test_common_kinds_of_id_are_recognised(draw, most_missed):
    chance = random.Random(1)
    pairs = [(draw(chance), draw(chance)) for _ in range(500)]
    missed = [pair for pair in pairs if not new_equivalence().same(*pair, "id")]
    assert len(missed) <= most_missed, missed

"""Damages real samples. `WEBMCP_FUZZ=50 pytest tests/fuzz` tries 50 times as many, and new ones each time."""

import os
from contextlib import contextmanager, suppress
from copy import deepcopy

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from inspector.model.errors import InspectorError
from inspector.model.paths import value_at

FACTOR = int(os.environ.get("WEBMCP_FUZZ", "0"))


def examples(count):
    return settings(
        max_examples=count * (FACTOR or 1), derandomize=not FACTOR, suppress_health_check=list(HealthCheck)
    )


@contextmanager
def result_or_our_error():
    with suppress(InspectorError):
        yield


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


TEXTS = [
    *("", " ", "\x00", "\n", "\x1b[2J", "\ud800", "é😀", "\u2028", "x" * 5000, "a/" * 3000, "9" * 5000, "²"),
    *("$", "${", "${}", "${env}", "${env.}", "${env.PATH}", "${a.b[}", "[redacted]", "{", "<<", "#"),
    *(
        "app",
        "ui",
        "app[",
        "$..*",
        "app[?@.a>]",
        "app[?@.a==1e999]",
        "é" * 200,
        "app[?" + "(" * 400,
        "$[?match(@, '(')]",
    ),
    *("(", "(" * 1000, "a{99999999999}", "(?i", "\\", "(?<n>a)\\k<n>", "[z-a]"),
    *(".", "..", "~", "~no-such-user/x", "demo:", "demo:\x00", "file://", "http://[", "http://localhost:x"),
    *("GET", "GET  ", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "number" + "[]" * 90),
]
NUMBERS = [0, 1, -1, 2, 1.5, -0.0, 2**31, 2**63 - 1, -(2**63), 2**64, 10**300, 10**400, 1e308, 5e-324]
NUMBERS += [float("inf"), float("nan")]
SHAPES = [None, True, False, [], {}, [None], [[]], [{}], {"": None}, nested(55), nested(190)]
SHAPES += [{"$ref": "#"}, {"$pattern": "("}, {"$gt": 10**300}, {"$length": {}}, {"$type": []}]
ODD = st.sampled_from(TEXTS) | st.sampled_from(NUMBERS) | st.sampled_from(SHAPES)


def places_in(value, at=()):
    yield at
    if isinstance(value, dict | list) and len(at) < 12:
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places_in(value[key], (*at, key))


@st.composite
def mutated(draw, sample):
    """A few parts are replaced, dropped, renamed, wrapped, or copied from elsewhere in the sample."""
    box = [deepcopy(sample)]
    for _ in range(draw(st.sampled_from([1, 1, 1, 2, 3]))):
        places = list(places_in(box))[1:]
        # By depth first, or the many leaves would crowd out the structure.
        depth = draw(st.sampled_from(sorted({len(each) for each in places})[-11:]))
        *above, key = draw(st.sampled_from([each for each in places if len(each) == depth]))
        parent, other = value_at(box, tuple(above)), draw(st.sampled_from(places))
        how = draw(st.sampled_from(["odd", "odd", "odd", "copy", "drop", "rename", "wrap", "add"]))
        if how == "odd" or parent is box:
            parent[key] = deepcopy(draw(ODD))
        elif how == "copy":
            parent[key] = deepcopy(value_at(box, other))
        elif how == "drop":
            del parent[key]
        elif how == "wrap":
            parent[key] = [parent[key]]
        elif isinstance(parent, list):
            parent.insert(key, deepcopy(value_at(box, other)))
        elif how == "rename":
            parent[draw(st.sampled_from(TEXTS) | st.just(str(other[-1])))] = parent.pop(key)
        else:
            parent[str(other[-1])] = deepcopy(value_at(box, other))
    return box[0]


SCRAPS = [
    *(b"\x00", b"\xff", b"\xef\xbb\xbf", b"\t", b"\r", b"\n", b"\n---\n", b"? ", b": ", b"- ", b"'", b'"'),
    *(b"[", b"{", b"}", b"&a ", b"*a", b"<<: *a\n", b"!!binary ", b"!!set ", b"!<%ff> ", b"|9\n", b">-\n"),
    *(b'"\\U99999999"', b'"\\UFFFFFFFF"', b"%YAML 1.1\n---\n", b"%YAML 9.9\n---\n", b"%TAG ! %\n", b"NaN"),
]


@st.composite
def mutated_bytes(draw, sample, keep_length=False):
    data = bytearray(sample)
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.randoms(use_true_random=False, note_method_calls=False)).randrange(len(data) + 1)
        new = draw(st.sampled_from(SCRAPS) | st.binary(max_size=4))
        data[at : at + (len(new) if keep_length else draw(st.sampled_from([0, 0, 1, 20, len(data)])))] = new
    return bytes(data)

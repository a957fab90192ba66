import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.files.yaml_reader import parse_yaml
from tests.fuzz.mutation import examples, mutated, mutated_bytes, result_or_our_error
from tests.fuzz.readers import READERS, ROOT

VALUES = {kind: parse_yaml(source, Path("sample.yaml")).value for kind, (_, source) in READERS.items()}


@pytest.fixture
def read(tmp_path):
    shutil.copytree(ROOT / "tests/samples/scenario-1", tmp_path, dirs_exist_ok=True)

    def read_(kind, source, suffix=".yaml"):
        (path := tmp_path / f"file{suffix}").write_bytes(source)
        READERS[kind][0](path)

    return read_


@pytest.mark.parametrize("kind", READERS)
def test_the_sample_itself_is_read(read, kind):
    read(kind, READERS[kind][1])
    read(kind, json.dumps(VALUES[kind]).encode(), ".json")


@pytest.mark.parametrize("kind", READERS)
@examples(25)
@given(data=st.data())
def test_mutated_values(read, kind, data):
    source = json.dumps(data.draw(mutated(VALUES[kind]))).encode()
    suffix = data.draw(st.sampled_from([".json"] * 4 + [".yaml"]))
    with result_or_our_error():
        read(kind, source, suffix)


@pytest.mark.parametrize("kind", READERS)
@examples(10)
@given(data=st.data())
def test_mutated_bytes(read, kind, data):
    source = data.draw(mutated_bytes(READERS[kind][1]))
    with result_or_our_error():
        read(kind, source, ".json" if source[:1] in b"[{" else ".yaml")


TEXT = st.text(max_size=6) | st.text("\x7f\x85\u2028\ufeff\uffff <#:", max_size=4) | st.just("k" * 2000)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT


@examples(60)
@given(
    st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=6),
    st.sampled_from([None, 2, "\t"]),
    st.sampled_from([(",", ":"), (", ", ": "), ("\n,", "\n:\t")]),
    st.booleans(),
)
def test_json_is_read_as_json_reads_it(value, indent, separators, escaped):
    text = json.dumps(value, indent=indent, separators=separators, ensure_ascii=escaped)
    assert parse_yaml(text.encode(), Path("file.json")).value == value

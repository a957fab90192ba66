from pathlib import Path

import pytest

from inspector import InputError
from inspector.files.yaml_reader import parse_yaml


def parse(text):
    return parse_yaml(text, Path("f.yaml")).value


def test_only_what_json_would_call_a_number_or_a_boolean_is_one():
    typed = ["no", "on", "12:30", "2026-01-05", "01234", "0x1F", "1_000", ".inf", "+44", "'7'", "!!str 7"]
    assert parse(f"[{', '.join(typed)}]") == [*typed[:-2], "7", "7"]
    assert parse("[7, -1.5, 1e3, true, False, null, ~]") == [7, -1.5, 1000, True, False, None, None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text", ["a:\r\n\r\n  - é😀\r\n", '{\r\n\t"a": [\r\n\t\t"\\u00e9\\ud83d\\ude00"\r\n\t]\r\n}']
)
def test_files_as_editors_save_them(text, encoding):
    assert parse(text.encode(encoding)) == {"a": ["é😀"]}


def test_aliases_and_merges():
    assert parse("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")["b"] == {"x": 1, "y": 3}


BOMB = "a0: &a0 [x, x, x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
MERGES = "m0: &m0 {x: 1}\n" + "".join(f"m{n}: &m{n} {{<<: [{f'*m{n - 1}, ' * 60}]}}\n" for n in range(1, 5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", r"f.yaml:3: The key 'a' is given twice; it is also on line 1"),
        (BOMB, r"f.yaml:\d+: With its aliases spelled out"),
        (f"a: &a {'x' * 50_000}\nb: [{'*a, ' * 500}]", r"f.yaml:2: .*20,000,000 characters"),
        (MERGES, r"f.yaml:\d+: With its aliases spelled out"),
        ('a: "\\UFFFFFFFF"', r"not UTF-8"),
        ("a:\xa01\nb: 2", r"f.yaml:2: .*no-break space"),
        ("```yaml\na: 1\n```", r"f.yaml:1: .*backticks"),
        ("a: &a [*a]", r"f.yaml:1: Values are nested"),
        ("a: &a {<<: *a}", r"f.yaml:1: `<<`"),
        ("[" * 600, r"f.yaml:1: "),
        ("a:\n\tb: 1", r"f.yaml:2: .*Indent with spaces"),
        ("a: !!python/object:os.system x", r"f.yaml:1: The tag"),
        ("a: 1\n---\nb: 2", r"f.yaml:2: .*single document"),
        ("a: é".encode("cp1252"), r"not UTF-8"),
        ("#" * 3_000_000, r"larger than 2 MB"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_refusals_name_file_and_line(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


@pytest.mark.parametrize("text", ['{\n"a": 1 "b"}', '{\n"a": 1O}', "[\nTrue]", '\n"a": 1,\n"b": 2}'])
def test_a_slip_in_a_json_file_is_not_taken_for_text(text):
    with pytest.raises(InputError, match=r"f\.JSON:2: Not valid"):
        parse_yaml(text, Path("f.JSON"))


@pytest.mark.parametrize("source", ['\ufeff{"a": 1}', '{"a": 1}\r\n'.encode("utf-16"), "a: 1"])
def test_a_json_file_may_be_saved_in_any_way(source):
    assert parse_yaml(source, Path("f.json")).value == {"a": 1}


@pytest.mark.parametrize(
    "number", ["NaN", "Infinity", "-Infinity", "1e999", "9" * 400], ids=lambda text: text[:9]
)
def test_a_number_that_json_cannot_hold_is_not_taken_for_text(number):
    with pytest.raises(InputError, match=r"f\.json:2: .* is not a number that JSON can hold"):
        parse_yaml(f'{{"a": "NaN",\r\n"b": {number}}}', Path("f.json"))


def test_json_that_yaml_would_refuse_or_alter():
    text = f'{{"{"k" * 2000}": 1e100, "a"\n: "\u2028\x85\x7f", "<<": {{}}}}'
    assert parse_yaml(text, Path("f.json")).value == {"k" * 2000: 1e100, "a": "\u2028\x85\x7f", "<<": {}}

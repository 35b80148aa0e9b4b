"""The limits that hold for all TOML, whoever wrote it."""

import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hustings.textfile import FileError, parse_toml

KEYS = {
    "dotted": lambda depth: ".".join("a" * depth) + " = 1",
    "quoted": lambda depth: " .\t".join((['"#"', "'\"'", r'"\""', "-"] * depth)[:depth]) + " = 1",
    "header": lambda depth: f"[{'.'.join('a' * (depth - 1))}]",
    "list of tables": lambda depth: f"[[{'.'.join('a' * (depth - 2))}]]",
    "inline": lambda depth: f"x = {{ {'.'.join('a' * (depth - 1))} = 1 }}",
}
NESTS = KEYS | {
    "lists": lambda depth: "x = " + "[" * (depth - 1) + "]" * (depth - 1),
    "tables": lambda depth: "x = " + "{a = " * (depth - 1) + "1" + "}" * (depth - 1),
    "all together": lambda depth: f"[{'.'.join('a' * 10)}]\n{'.'.join('b' * 10)} = [{{{KEYS['dotted'](depth - 21)}}}]",
}
DOTS = "a." * 40


@pytest.fixture
def unparsed(monkeypatch):
    monkeypatch.setattr(tomllib, "loads", lambda text: pytest.fail("the parser was given it"))


@pytest.mark.parametrize("form", NESTS)
def test_a_file_may_be_32_levels_deep_and_no_more(form):
    assert parse_toml(NESTS[form](32), "x.toml")
    with pytest.raises(FileError, match=r"x\.toml: .*is nested too deep; the limit is 32 levels"):
        parse_toml(NESTS[form](33), "x.toml")


@pytest.mark.parametrize("form", KEYS)
def test_a_deep_key_is_refused_before_it_is_parsed(unparsed, form):
    with pytest.raises(FileError, match=r"x\.toml: line 4 is nested too deep"):
        parse_toml(f'# it\'s\nnote = """\n"""\n{KEYS[form](40_000)}', "x.toml")


def test_many_keys_that_are_each_shallow_enough_are_refused_before_they_are_parsed(unparsed):
    with pytest.raises(FileError, match=r"x\.toml: has more than the limit of 100,000 keys"):
        parse_toml("".join(f"k{number}.{KEYS['dotted'](30)}\n" for number in range(3300)), "x.toml")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.sampled_from(['"', "'", '"""', "'''"]),
    st.lists(st.sampled_from(['"', "'", "\\\\", '\\"', "\\\n", "\\", "#", "\n", DOTS]), max_size=5).map("".join),
)
def test_no_text_is_taken_for_a_key_or_hides_one(mark, inside):
    text = f"x = [{mark}{inside}{mark}, {{ KEY = 1 }}] # {DOTS}"
    try:
        content = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return
    assert parse_toml(text, "x.toml") == content
    with pytest.raises(FileError, match=r"line \d+ is nested too deep"):
        parse_toml(text.replace("KEY", f"{DOTS}a"), "x.toml")

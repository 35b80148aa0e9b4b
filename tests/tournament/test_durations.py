import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hustings_tournament.durations import format_duration, parse_duration


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("0s", 0), ("0.5ms", 0.0005), ("200ms", 0.2), ("1.5s", 1.5), ("90s", 90), ("2m", 120), ("1h", 3600)],
)
def test_a_time_reads_and_writes_in_its_natural_unit(text, seconds):
    assert parse_duration(text) == seconds
    assert format_duration(seconds) == text


@pytest.mark.parametrize("text", ["30 s", " 30S ", "30 seconds", ".5min", "30\u00a0sec"])
def test_spaces_capitals_and_longer_units_are_understood(text):
    assert parse_duration(text) == 30


@pytest.mark.parametrize("value", [200, "200", 0.5])
def test_a_bare_number_is_shown_with_units(value):
    with pytest.raises(ValueError, match=f'write "{value}s" for seconds or "{value}ms" for milliseconds'):
        parse_duration(value)


@pytest.mark.parametrize("value", ["", "-1s", "1,5s", "1m30s", "infs", "1e3s", "3 days", "9" * 400 + "s", True, [1]])
def test_anything_else_is_refused_with_examples(value):
    with pytest.raises(ValueError, match='such as "200ms"'):
        parse_duration(value)


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 10**12))
def test_what_is_written_reads_back(microseconds):
    assert parse_duration(format_duration(microseconds / 10**6)) == microseconds / 10**6

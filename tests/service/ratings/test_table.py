import io
import re

import pytest
from rich.cells import cell_len
from rich.console import Console

from benchmarks.fields import Field
from hustings_service.ratings import table
from hustings_tournament.formats.scoring import Placing
from hustings_tournament.standings import Anchor, MatchSummary, standings


@pytest.fixture
def shown(monkeypatch):
    """Prints to a terminal of 80 columns, and returns the lines."""

    def show(played, *, anchor=None, **options):
        screen = Console(file=io.StringIO(), width=80, force_terminal=True, color_system=None)
        monkeypatch.setattr(table, "Console", lambda **_: screen)
        summaries = [
            MatchSummary(number, number, tuple(bots), ranks, (0,) * len(ranks), (False,) * len(ranks))
            for number, (bots, ranks) in enumerate(played)
        ]
        table.print_table("Cup", standings(summaries, [], anchor=anchor), **options)
        return screen.file.getvalue().splitlines()

    return show


def simulated(field):
    return [(result.bots, result.ranks) for result in field.play(seed=0)]


def words(lines):
    return [" ".join(line.split()) for line in lines]


def test_a_format_with_rounds_is_in_its_own_order_and_not_in_that_of_elo(shown):
    placings = [Placing(1, "b", "won the final", False), Placing(2, "a", "lost in the final", False)]
    lines = words(shown([("ab", (1, 2))] * 3 + [("ab", (2, 1))] + [("ac", (1, 2))], placings=placings, is_by_elo=False))
    assert [line[:3] for line in lines if line[:2] in ("1 ", "2 ", "- ")][:3] == ["1 b", "2 a", "- c"]
    assert {"# Bot Result Elo 95% interval Matches Wins Faults", "1 b - 25% -"} <= set(lines)


def test_groups_that_never_met_have_a_ranking_each_and_equals_share_a_place(shown):
    lines = words(shown([("ab", (1, 2))] * 3 + [("ab", (2, 1)), ("cd", (1, 2)), ("cd", (2, 1))]))
    heads = [" ".join(line.split()[:2]) for line in lines if re.match(r"Group \d|\d[ab]? [a-d] ", line)]
    assert heads == ["Group 1", "1 a", "2 b", "1 a", "2 b", "Group 2", "1 c", "1 d", "1a c", "1b d"]


def test_a_small_field_shows_the_ranking_head_to_head_and_seats(shown):
    played = [("ab", (1, 2))] * 40 + [("ab", (2, 1))] * 10 + [("ba", (1, 2))] * 25 + [("ba", (2, 1))] * 25
    assert {
        "# Bot Elo 95% interval > next Matches Wins Strikes Forfeits",
        "1 a +54 +17 to +90 >99% 100 65 0 0",
        "1 a - 65%",
        "seat 0 +60 +21 to +100",
    } <= set(words(shown(played)))


def test_a_large_field_shows_head_to_head_only_on_request_and_then_within_80_columns(shown):
    played = simulated(Field(30, 6, 3000, spread=2400))
    assert not any("Head to head" in line for line in shown(played))
    lines = shown(played, head_to_head=True)
    assert max(map(cell_len, lines)) <= 80
    assert "…" not in "".join(lines)
    assert words(lines)[5].startswith("1 bot29 +")
    assert "29 30" in words(lines)


def test_an_anchor_is_marked_and_a_one_sided_interval_says_so(shown):
    lines = words(shown([("ab", (1, 2)), ("ba", (2, 1))] * 25, anchor=Anchor("b", 1000)))
    assert " or more " in lines[5]
    assert lines[6] == "2 b 1000 anchor - 50 0 0 0"


def test_names_that_look_like_markup_stay_text(shown):
    names = ("[red]x[/red]", ":smile:")
    text = "\n".join(shown([(names, (1, 2))]))
    assert [text.count(name) for name in names] == [4, 4]

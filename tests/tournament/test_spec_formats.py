import json
from dataclasses import replace
from pathlib import Path

import pytest

import hustings
from hustings_tournament.records import Clock
from hustings_tournament.spec import TournamentFileError, parse_tournament, read_tournament, with_bot
from hustings_tournament.spec.final import final_of
from tests.tournament.samples import builtins, cup

ADA = {"name": "ada", "remote": True}


def sent(**keys):
    content = {"name": "Cup", "game": "london", "bots": builtins("a", "b"), **keys}
    return parse_tournament(content, folder=Path("nowhere"), source="request", allow_commands=False)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rounds": 3}, 'rounds is only for format = "swiss", and the format is "round-robin"'),
        ({"format": "swiss", "matches_per_bot": 9}, 'matches_per_bot is only for format = "round-robin" or "gauntlet"'),
        ({"format": "knockout", "period": "1h"}, 'period is only for format = "ladder"'),
        ({"format": "ladder", "seeds": "Heats"}, 'seeds is only for format = "knockout"'),
        ({"players": 4}, 'header, or set fill = "greedy" to supply the rest'),
        ({"fill": "gredy"}, "fill cannot be 'gredy'; did you mean 'greedy'?"),
        ({"fill": "greedy", "bots": []}, "bots: there are none for fill to play against"),
        ({"matches_per_bot": 1_000_000}, "matches_per_bot = 1000000 and deals = 2 with 3 bots"),
        ({"format": "gauntlet"}, 'challengers is missing; add a line such as challengers = ["a"]'),
        ({"format": "gauntlet", "challengers": "a"}, "challengers must be a list of bots' names"),
        ({"format": "gauntlet", "challengers": ["z"]}, "challengers cannot be 'z'; use one of: a, b, c"),
        ({"format": "gauntlet", "challengers": ["a", "b", "c"]}, "there are 0; enter more, or set fill"),
        ({"format": "knockout", "seeds": ["a", "A"]}, "seeds has 'a' twice"),
        ({"format": "knockout", "seed": "Heats"}, "the key for a knockout's order is seeds"),
        ({"format": "knockout", "seeds": 8}, "seeds must be a list of bots' names, or the name of an earlier"),
        ({"format": "knockout", "seeds": "cup"}, "seeds is this tournament's own name"),
        ({"format": "knockout", "advance": 2}, "advance must be less than the 2 players at a table"),
        ({"format": "knockout", "qualifiers": 4}, "qualifiers is 4, but the file has 3 bots"),
        ({"format": "knockout", "qualifiers": 2, "players": 3}, "too few for a table of 3 players; raise it, or set"),
    ],
)
def test_a_mistake_in_a_formats_keys_says_what_would_be_right(keys, message):
    with pytest.raises(TournamentFileError, match=r"^cup\.toml: ") as caught:
        cup(**keys)
    assert message in str(caught.value)


def test_each_format_fills_in_its_defaults():
    ladder = cup(format="ladder", deals=None)
    assert (ladder.period, ladder.matches, ladder.deals, ladder.duplicate) == (3600, None, 1, False)
    assert cup(matches_per_bot=10, deals=None).deals == 1
    assert cup(format="swiss").rounds == 2
    assert cup(format="knockout", players=4, fill="random").advance == 2


def test_fill_takes_another_name_if_a_bot_has_its_own():
    tournament = cup(bots=builtins("Greedy"), fill="greedy", clock={"move": "2s"})
    filler = tournament.bots[-1]
    assert (tournament.fill, filler.name, filler.builtin) == ("greedy (fill)", "greedy (fill)", "greedy")
    assert (tournament.contenders, filler.clock) == (["Greedy"], Clock(move=2))


def test_the_source_is_the_files_text_or_else_json_that_reads_back_the_same(tmp_path):
    text = 'name = "Été"  # ours\ngame = "london"\nformat = "ladder"\n'
    (tmp_path / "cup.toml").write_text(text, encoding="utf-16")
    assert read_tournament(tmp_path / "cup.toml").source == text
    tournament = cup(bots=builtins("机器人", "b"))
    assert parse_tournament(json.loads(tournament.source), folder=Path(), source="again", text="") == tournament


class TestJoining:
    def test_a_late_bot_is_what_it_would_have_been_in_the_file(self, tmp_path):
        keys = {"format": "ladder", "clock": {"move": "2s", "start": "1m"}, "memory": "1GiB", "wrapper": "nice"}
        keys["fill"] = "greedy"
        ada = {"name": "ada", "command": "./bot", "clock": {"bank": "0s"}}
        joined = with_bot(cup(tmp_path, bots=builtins("a"), **keys), ada, folder=tmp_path)
        assert [bot.joined for bot in joined.bots] == [False, True, False]
        as_if_filed = replace(joined, bots=tuple(replace(bot, joined=False) for bot in joined.bots))
        assert as_if_filed == cup(tmp_path, bots=[*builtins("a"), ada], **keys)

    def test_in_a_ladder_the_same_name_replaces_the_bot(self):
        joined = with_bot(cup(format="ladder"), {"name": "b", "remote": True}, folder=Path())
        assert [(bot.name, bot.kind) for bot in joined.bots] == [("a", "builtin"), ("b", "remote"), ("c", "builtin")]

    @pytest.mark.parametrize(("keys", "duplicate"), [({}, False), ({"duplicate": True}, True), ({"seed": 1}, True)])
    def test_a_bot_that_could_remember_ends_duplicate_play_unless_that_was_asked_for(self, keys, duplicate):
        swiss = cup(format="swiss", **keys)
        assert (swiss.duplicate, with_bot(swiss, ADA, folder=Path()).duplicate) == (True, duplicate)

    @pytest.mark.parametrize(
        ("keys", "table", "message"),
        [
            ({"format": "knockout"}, ADA, "only a ladder or a swiss takes more"),
            ({"format": "swiss"}, ADA | {"name": "a"}, "bot 'a': name is given twice"),
            ({"format": "ladder"}, ADA | {"name": "A"}, "differs from 'a' only by case"),
            ({"format": "ladder", "fill": "greedy"}, ADA | {"name": "greedy"}, "belongs to the bot that fills seats"),
            ({"format": "ladder"}, ADA | {"remot": True}, "bot 'ada': unknown key 'remot'"),
            ({"format": "ladder"}, {"name": "ada", "command": "./bot"}, "--allow-commands"),
            ({"format": "swiss", "rounds": 1, "deals": 400_000}, ADA, "the limit is 1,000,000"),
        ],
    )
    def test_a_bot_that_cannot_join_is_told_why(self, keys, table, message):
        with pytest.raises(TournamentFileError, match=f"^Cup: .*{message}"):
            with_bot(cup(**keys), table, folder=Path(), allow_commands=False)


class TestWithoutCommands:
    @pytest.mark.parametrize(
        ("keys", "key"),
        [
            ({"bots": [{"name": "ada", "command": "./bot"}]}, "bot 'ada': command"),
            ({"bots": [{"name": "ada", "folder": "missing"}]}, "bot 'ada': folder"),
            ({"bots": [{"name": "ada", "builtin": "random", "wrapper": "nice"}]}, "bot 'ada': wrapper"),
            ({"bots": [{"name": "ada", "builtin": "random", "env": ["HOME"]}]}, "bot 'ada': env"),
            ({"wrapper": "nice"}, "wrapper"),
            ({"edition": "missing.toml"}, "edition, as a path,"),
        ],
    )
    def test_what_would_run_or_read_anything_is_refused_before_it_is_looked_for(self, keys, key):
        with pytest.raises(TournamentFileError, match=f"^request: {key} needs a server .* --allow-commands"):
            sent(**keys)

    def test_an_editions_content_stands_in_for_its_path(self):
        content = hustings.load("london").edition.content | {"edition": "mine"}
        request = {"name": "Cup", "game": "london", "format": "ladder", "edition": "missing.toml"}
        tournament = parse_tournament(request, folder=Path(), source="request", edition=content, allow_commands=False)
        assert tournament.load_game().edition.name == "mine"

    def test_a_path_cannot_be_passed_off_as_content(self):
        request = {"name": "Cup", "game": "london", "format": "ladder"}
        with pytest.raises(TournamentFileError, match="edition must be a table"):
            parse_tournament(request, folder=Path(), source="request", edition="mine.toml", allow_commands=False)


@pytest.mark.parametrize(("named", "played"), [({}, "house-2"), ({"edition": "house-1"}, "house-1")])
def test_a_house_edition_can_be_named_even_where_no_file_may_be_read_and_a_final_keeps_it(named, played):
    request = {"name": "Cup", "game": "election", "bots": [ADA, ADA | {"name": "bob"}], **named}
    tournament = parse_tournament(request, folder=Path(), source="request", allow_commands=False)
    assert tournament.load_game().edition.name == played
    assert final_of(tournament, ["ada", "bob"], {"name": "Final"}).load_game().edition.name == played

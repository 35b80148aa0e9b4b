import datetime
import math
import re
from datetime import date
from pathlib import Path

import pytest

import hustings
from hustings_tournament.formats import count_matches
from hustings_tournament.names import name_key
from hustings_tournament.records import Clock
from hustings_tournament.spec import Entrant, TournamentFileError, parse_tournament, read_tournament
from hustings_tournament.spec.tables import BotFile, BotTable, BuildsTable, ClockTable, TournamentFile
from tests.tournament.samples import builtins, cup

REFERENCE = (Path(__file__).parents[2] / "docs" / "tournament-file.md").read_text(encoding="utf-8")
EXAMPLE, BOT_TOML = re.findall(r"```toml\n(.*?)```", REFERENCE, re.DOTALL)


@pytest.fixture
def event(tmp_path):
    """The reference page's example, in a folder with an awkward name."""
    folder = tmp_path.resolve() / "Coupe d'été"
    (folder / "bots" / "ada").mkdir(parents=True)
    (folder / "bots" / "linus").mkdir()
    (folder / "bots" / "linus" / "bot.toml").write_text(BOT_TOML)
    (folder / "cup.toml").write_text(EXAMPLE, encoding="utf-8")
    return folder


def with_bot(**keys):
    return {"bots": [*builtins("a"), {"name": "ada", **keys}]}


def refusal(**keys):
    with pytest.raises(TournamentFileError) as caught:
        cup(**keys)
    return str(caught.value)


class TestGoodFiles:
    def test_the_documented_example_resolves_every_kind_of_bot(self, event, monkeypatch):
        monkeypatch.chdir(event.parent)
        tournament = read_tournament(Path(event.name, "cup.toml"))
        clock = Clock(move=0.2)
        assert tournament.bots == (
            Entrant(name="greedy", kind="builtin", builtin="greedy", clock=clock),
            Entrant(name="ada", kind="command", command=("go", "run", "."), cwd=event / "bots/ada", clock=clock),
            Entrant(
                name="linus",
                kind="folder",
                command=("target/release/linus",),
                build=("cargo", "build", "--release"),
                cwd=event / "bots/linus",
                params={"depth": 3},
                clock=clock,
            ),
            Entrant(name="grace", kind="remote", clock=Clock(move=20), absent=3600),
        )
        assert (tournament.name, count_matches(tournament), tournament.warnings) == ("Winter Cup", 48, ())
        assert tournament.load_game() == hustings.load("london", players=3)

    @pytest.mark.parametrize("table", [TournamentFile, ClockTable, BotTable, BotFile])
    def test_every_key_is_documented(self, table):
        assert [key for key in table.model_fields if f"| `{key}` |" not in REFERENCE] == []

    @pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
    def test_a_file_saved_on_windows_reads_the_same(self, event, encoding):
        (event / "saved.toml").write_text(EXAMPLE, encoding=encoding, newline="\r\n")
        assert read_tournament(event / "saved.toml") == read_tournament(event / "cup.toml")

    def test_keys_that_are_left_out_have_their_defaults(self):
        got = cup(players=None, deals=None)
        assert (got.players, got.format, got.deals, got.max_strikes) == (2, "round-robin", 10, 3)
        assert (got.edition, got.seed, got.cores) == (None, None, None)
        assert (got.bots[0].clock, got.bots[0].start, got.bots[0].absent) == (Clock(), 30, 300)

    def test_a_bots_own_clock_overrides_only_the_keys_that_it_gives(self):
        a, ada = cup(clock={"move": "2s", "start": "1m"}, **with_bot(remote=True, clock={"bank": "0s"})).bots
        assert (a.clock, ada.clock, ada.start) == (Clock(move=2), Clock(move=2, bank=0), 60)

    def test_a_command_runs_beside_the_file_and_a_list_is_taken_as_it_is(self, event):
        ada = cup(event, **with_bot(command=["sh", "-c", "make && ./bot"])).bots[1]
        assert (ada.command, ada.cwd) == (("sh", "-c", "make && ./bot"), event)

    def test_from_python_an_edition_may_be_a_value_or_a_path_but_in_a_file_it_is_a_path(self, tmp_path):
        content = hustings.load("london").edition.content | {"edition": "mine"}
        edition = hustings.load("london", edition=content).edition
        edition.save(tmp_path / "mine.toml")
        for value in (content, edition, tmp_path / "mine.toml"):
            keys = {"name": "Cup", "game": "london", "format": "ladder", "edition": value}
            assert parse_tournament(keys, folder=Path(), source="call").load_game().edition.name == "mine"
        with pytest.raises(TournamentFileError, match="edition must be some text"):
            parse_tournament(keys | {"edition": content}, folder=Path(), source="file", text="")

    def test_an_edition_is_read_from_beside_the_file_and_not_needed_again(self, tmp_path):
        house = Path(hustings.load("london").house_edition).read_text(encoding="utf-8")
        (tmp_path / "mine.toml").write_text(re.sub(r"(?m)^edition = .*", 'edition = "mine"', house), encoding="utf-8")
        tournament = cup(tmp_path, edition="mine.toml")
        (tmp_path / "mine.toml").unlink()
        assert tournament.load_game().edition.name == "mine"

    @pytest.mark.parametrize(
        ("keys", "duplicate", "warning"),
        [
            ({}, True, None),
            ({"duplicate": False}, False, None),
            (with_bot(command="bot"), False, None),
            (with_bot(remote=True), False, None),
            ({"seed": 0, **with_bot(command="bot")}, True, None),
            (
                {"seed": 0, **with_bot(remote=True)},
                True,
                "a remote bot or a submission (ada) could work out every deal",
            ),
            ({"duplicate": True, **with_bot(command="bot")}, True, "a bot that remembers a deal (ada)"),
        ],
    )
    def test_play_is_duplicate_where_that_is_safe_and_a_risk_is_warned_of(self, keys, duplicate, warning):
        tournament = cup(**keys)
        assert tournament.duplicate is duplicate
        assert [warning in text for text in tournament.warnings] == ([True] if warning else [])

    def test_names_may_be_in_any_script(self):
        names = ["Zoë", "Zoe", "机器人", "می\u200cشود", "👩\u200d💻", "Deep Thought 2"]
        assert [bot.name for bot in cup(bots=builtins(*names)).bots] == names


class TestMistakes:
    @pytest.mark.parametrize(
        ("keys", "message"),
        [
            ({"name": None}, 'name is missing; add a line such as name = "Winter Cup"'),
            ({"name": None, "Name": "x"}, "unknown key 'Name'; did you mean 'name'?"),
            ({"name": 2030}, "name must be text in quotes, not 2030"),
            ({"game": None}, "game is missing; use one of: "),
            ({"game": "londn"}, "game: there is no game 'londn'; did you mean 'london'?"),
            ({"players": 5}, "players: london is for 2 to 4 players, not 5"),
            ({"players": "3"}, "players must be a whole number from 2 to 6, without quotes, not '3'"),
            ({"players": 4}, "bots: a table of 4 players needs at least 4 bots, and the file has 3"),
            ({"format": "roundrobin"}, "format cannot be 'roundrobin'; did you mean 'round-robin'?"),
            ({"deals": 0}, "deals must be a whole number from 1 to 1_000_000, not 0"),
            ({"deals": True}, "deals must be a whole number"),
            ({"seed": 1.5}, "seed must be a whole number"),
            ({"cores": 0}, "cores must be a whole number from 1"),
            ({"max_strikes": 0}, "max_strikes must be a whole number from 1"),
            ({"duplicate": "no"}, "duplicate must be true or false, without quotes, not 'no'"),
            ({"edition": "gone.toml"}, "edition: "),
            ({"move": "1s"}, "unknown key 'move'; it belongs under [clock]"),
            ({"clock": "1s"}, "clock must be a table of keys and values, not '1s'"),
            ({"clock": {"mvoe": "1s"}}, "unknown key 'clock.mvoe'; did you mean 'move'?"),
            ({"clock": {"move": 200}}, 'clock.move needs a unit: write "200s" for seconds or "200ms"'),
            ({"clock": {"start": "0s"}}, 'clock.start must be from "1ms" to "24h", not "0s"'),
            ({"clock": {"move": "0s", "bank": "0s"}}, "bot 'a': clock.move and clock.bank are both"),
            ({"bots": None}, "bots: a table of 2 players needs at least 2 bots, and the file has 0"),
            ({"bots": {"name": "a"}}, "bots must be tables, each under its own [[bots]] header"),
            ({"bots": ["greedy"]}, "bot number 1 must be a table of keys and values, not 'greedy'"),
            ({"bots": [{"remote": True}]}, 'bot number 1: name is missing; add a line such as name = "ada"'),
            ({"bots": builtins("a", "a")}, "bot 'a': name is given twice"),
            ({"bots": builtins(*map(str, range(1001)))}, "bots: there are 1,001, and the limit is 1,000"),
            (with_bot(), "bot 'ada' needs one of builtin"),
            (with_bot(remote=False), "bot 'ada' needs one of builtin"),
            (with_bot(builtin="greedy", remote=True), "bot 'ada' has builtin and remote; keep only one"),
            (with_bot(builtin="gredy"), "bot 'ada': builtin cannot be 'gredy'; did you mean 'greedy'?"),
            (with_bot(comand="x"), "bot 'ada': unknown key 'comand'; did you mean 'command'?"),
            (with_bot(remote=True, seed=1), "bot 'ada': unknown key 'seed'; it belongs at the top"),
            (with_bot(remote=True, cwd="."), "bot 'ada' has cwd, which goes only with command"),
            (with_bot(remote=True, clock={"bnak": "1s"}), "bot 'ada': unknown key 'clock.bnak'; did you mean 'bank'?"),
            (with_bot(command=""), "bot 'ada': command must name a program"),
            (with_bot(command=["bot", 3]), "bot 'ada': command must be text such as"),
            (with_bot(command=["bot", "\0"]), "bot 'ada': command holds the character U+0000"),
            (with_bot(command="x" * 9000), "bot 'ada': command is longer than the limit"),
            (with_bot(command="make && ./bot"), "bot 'ada': command holds '&&', which needs a shell"),
            (with_bot(folder="bots\test"), "bot 'ada': folder holds a control character"),
            (with_bot(remote=True, params=3), "bot 'ada': params must be a table"),
            (with_bot(remote=True, params={"a": [math.nan]}), "bot 'ada': params holds nan at 'a.0', which JSON"),
            (with_bot(remote=True, params={"on": datetime.date.min}), "bot 'ada': params holds datetime.date"),
            (with_bot(remote=True, params={"a": "x" * 20_000}), "bot 'ada': params takes 20,008 bytes as JSON"),
        ],
    )
    def test_a_message_names_the_file_the_key_and_what_would_be_right(self, keys, message):
        assert refusal(**keys).startswith(f"cup.toml: {message}")

    def test_a_name_that_is_far_too_long_does_not_have_all_its_accents_sorted(self):
        assert len(name_key("a" + "\u0301\u0316" * 5000)) < 2000

    def test_params_that_nest_without_end_are_refused(self):
        params = {}
        params["again"] = params
        assert "params is nested deeper than the limit" in refusal(**with_bot(remote=True, params=params))

    @pytest.mark.parametrize(
        "names",
        [("Ada", "ada"), ("Zoë", "Zoe\u0308"), ("a", "\uff41"), ("Maß", "MASS"), ("ab", "a\u200db"), ("a b", "a\xa0b")],
    )
    def test_names_that_look_alike_are_refused(self, names):
        assert "only by case, spacing or Unicode form" in refusal(bots=builtins(*names))

    @pytest.mark.parametrize("name", ["", "\u200d", " ada", "x" * 65, "a\nb", "\x1b[2J", "a\u202eb", "a\u200bb"])
    def test_a_name_that_could_mislead_is_refused_and_shown_harmlessly(self, name):
        message = refusal(bots=builtins("a", name))
        assert ": name " in message
        assert message.isprintable()

    def test_too_many_matches_are_refused_with_the_most_deals_that_fit(self):
        assert refusal(deals=200_000).endswith("the limit is 1,000,000; set deals to 166666 or less")

    def test_a_field_too_large_ever_to_list_is_refused_without_listing_it(self):
        assert "enter fewer bots" in refusal(players=4, bots=builtins(*map(str, range(1000))))

    @pytest.mark.parametrize(
        ("keys", "advice"),
        [
            ({"folder": "bots/linsu"}, "did you mean 'linus'?"),
            ({"folder": "cup.toml"}, "there is no folder"),
            ({"folder": "bots/ada"}, "has no bot.toml; add one"),
            ({"command": "bot", "cwd": "nowhere/at/all"}, "paths are relative to the tournament file"),
            ({"command": "bot", "cwd": "x" * 5000}, "there is no folder"),
        ],
    )
    def test_a_wrong_folder_is_reported_before_play(self, event, keys, advice):
        assert advice in refusal(folder=event, **with_bot(**keys))

    @pytest.mark.parametrize(
        ("text", "message"),
        [
            ('build = "make"', "command is missing"),
            ('command = "bot"\nbiuld = "make"', "unknown key 'biuld'; did you mean 'build'?"),
            ("command = bot", "is not valid TOML"),
        ],
    )
    def test_a_mistake_in_a_bot_toml_names_the_bot_and_both_files(self, event, text, message):
        path = event / "bots" / "linus" / "bot.toml"
        path.write_text(text)
        expected = f"cup.toml: bot 'ada': folder: {path}: {message}"
        assert refusal(folder=event, **with_bot(folder="bots/linus")).startswith(expected)

    def test_a_missing_file_is_named(self, tmp_path):
        with pytest.raises(TournamentFileError, match=r"gone\.toml: cannot be read"):
            read_tournament(tmp_path / "gone.toml")

    @pytest.mark.parametrize(
        "value",
        [True, 0, -1, 2**70, 1.5, math.nan, date(2020, 1, 1), "", "x", "\0", "\ud800", [], [1], ["x"], {}, {"x": []}],
        ids=ascii,
    )
    def test_an_awkward_value_under_any_key_is_accepted_or_refused_in_our_own_words(self, value):
        command = {"command": "bot"}
        files = [
            *({key: value} for key in TournamentFile.model_fields),
            *({"clock": {key: value}} for key in ClockTable.model_fields),
            *({"builds": {key: value}} for key in BuildsTable.model_fields),
            *(
                with_bot(**({} if key in ("builtin", "folder") else command) | {key: value})
                for key in BotTable.model_fields
            ),
        ]
        for keys in files:
            try:
                outcome = cup(**keys).name and "accepted"
            except TournamentFileError as error:
                outcome = str(error)
            assert outcome.startswith(("accepted", "cup.toml: ")), keys
            assert not re.search("Input should|Value error|pydantic", outcome), keys

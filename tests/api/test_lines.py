"""The lines that a bot on standard input and output is sent, and how its own are read."""

import json
import runpy
from dataclasses import asdict, dataclass
from pathlib import Path

import pytest

import hustings
from hustings_api.lines import MOST_BYTES, MOST_LINES, AnswerReader, BreachError, lines_for
from hustings_api.v1.arena_pb2 import Clock as ClockMessage
from hustings_api.v1.arena_pb2 import MatchStart
from hustings_tournament.records import Clock

DICE = Path(__file__).parents[2] / "examples/liars-dice/liars_dice.py"
LONDON = hustings.load("london")
DRAW = int(LONDON.parse_move("draw"))


def game_named(name):
    return runpy.run_path(str(DICE))["LiarsDice"].load(3) if name == "liars-dice" else hustings.load(name, 3)


@pytest.mark.parametrize("name", ["london", "election", "liars-dice"])
def test_every_turn_of_a_match_has_the_view_as_to_dict_gives_it(name):
    game = game_named(name)
    state, chance, told = game.new_state(seed=3), hustings.Chance(3), 0
    while (seat := state.seat) is not None:
        view, events, legal = state.view(seat), state.events(seat, told), state.legal_moves()
        line = lines_for(game).turn(state.move_number, (1.0, 2.0, 3.0), view, events, [], legal)
        turn, told = json.loads(line), state.move_number
        assert json.dumps(turn["view"]) == json.dumps(view.to_dict())
        assert turn["events"] == [asdict(it) | {"targets": list(it.targets)} for it in events]
        assert [game.parse_move(text) for text in turn["moves"]] == list(legal)
        assert (line.startswith(b'{"type":"turn"'), line.endswith(b'"]}\n'), line.count(b"\n")) == (True, True, 1)
        state.apply(chance.choice(legal))


def test_a_view_may_hold_a_move_where_it_declares_a_number():
    @dataclass(frozen=True, slots=True)
    class Last(hustings.View):
        last: int

    line = lines_for(LONDON).end([1, 2], [3, 0], Last(0, LONDON.moves[5]), [], [], forfeited=False)
    assert json.loads(line)["view"] == {"seat": 0, "last": 5}


def test_a_start_has_all_of_a_match_start_but_the_handle_to_rejoin_by():
    start = json.loads(lines_for(LONDON).start(1, asdict(Clock()), 3, {"é": [1]}, 7))
    fields = {name.removesuffix("_json") for name in MatchStart.DESCRIPTOR.fields_by_name}
    assert set(start) == fields - {"handle"} | {"type", "edition_hash"}
    assert set(start["clock"]) == set(ClockMessage.DESCRIPTOR.fields_by_name)
    assert (start["params"], start["moves"][DRAW]) == ({"é": [1]}, "draw")
    assert hustings.load("london", edition=start["edition"]).edition.hash == start["edition_hash"]


class Talk:
    """A reader whose bot is ready, and has been sent some turns."""

    def __init__(self, turns=1):
        self.has_read, self.log = True, []
        self.reader = AnswerReader(lambda: self.has_read)
        self.reader.sent_start(lines_for(LONDON))
        assert self.says(b"ready\n") == [(0, None, "")]
        for _ in range(turns):
            self.reader.sent_turn()

    def says(self, data):
        return self.reader.read(data, self.log)


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        (b"draw\n", (1, DRAW, "")),
        (b"  DRAW \r\n", (1, DRAW, "")),
        (b"draw\tcaf\xc3\xa9\t\xff\r\n", (1, DRAW, "café\t\ufffd")),
        (b"draw\t" + b"n" * 500 + b"\n", (1, DRAW, "n" * 200)),
        (b"?\tno idea\n", (1, None, "no idea")),
    ],
)
def test_an_answer_is_the_same_whole_or_a_byte_at_a_time(line, answer):
    talk = Talk()
    assert [it for byte in line for it in talk.says(bytes([byte]))] == Talk().says(line) == [answer]


def test_any_other_line_is_for_the_log():
    talk = Talk()
    assert talk.says(b"draw a card?\r\n\n\xff\xfe\nready\n\tdraw\ndraw\n") == [(1, DRAW, "")]
    assert talk.log == [b"draw a card?", b"", b"\xff\xfe", b"ready", b"\tdraw"]


def test_a_late_answer_has_its_own_turns_number_even_if_the_next_is_unread():
    talk = Talk(turns=2)
    talk.has_read = False
    assert talk.says(b"draw\n") == [(1, DRAW, "")]
    talk.has_read = True
    assert talk.says(b"?\n") == [(2, None, "")]


def test_what_is_owed_to_matches_that_were_called_off_is_not_taken_for_the_next():
    talk = Talk()
    for _ in range(2):
        talk.reader.sent_end()
        talk.reader.sent_start(lines_for(LONDON))
    assert talk.says(b"draw\nready\n") == []
    assert talk.says(b"ready\n") == [(0, None, "")]


def test_a_greeting_of_ready_does_not_answer_a_start_that_is_unread():
    reader = AnswerReader(lambda: False)
    reader.sent_start(lines_for(LONDON))
    assert reader.read(b"ready\n", log := []) == []
    assert log == [b"ready"]


@pytest.mark.parametrize(
    ("has_read", "printed", "breach"),
    [
        (True, b"draw\ndraw\n", "before it had read a turn"),
        (False, b"draw\n", "before it had read a turn"),
        (True, b"\n" * (MOST_LINES + 1), "more than 1,000 lines"),
        (True, b"x" * (MOST_BYTES + 1), "a line of more than 64 KiB"),
        (True, (b"x" * 1023 + b"\n") * 65, "more than 64 KiB in one turn"),
    ],
    ids=["twice", "early", "lines", "one line", "bytes"],
)
def test_a_breach_is_named(has_read, printed, breach):
    talk = Talk()
    talk.has_read = has_read
    with pytest.raises(BreachError, match=breach):
        talk.says(printed)


def test_each_turn_brings_a_new_allowance_but_no_room_for_a_longer_line():
    talk = Talk(turns=0)
    for _ in range(3):
        talk.reader.sent_turn()
        assert len(talk.says(b"\n" * (MOST_LINES - 1) + b"draw\n")) == 1
    talk.reader.sent_turn()
    talk.says(b"x" * MOST_BYTES)
    talk.reader.sent_turn()
    with pytest.raises(BreachError, match="a line of more than"):
        talk.says(b"x")


@pytest.mark.parametrize(
    ("turns", "printed", "why"),
    [
        (1, b"", "forgot to flush"),
        (1, b"draw", "no newline"),
        (1, b"drew\n", "nothing that it printed was a move's text"),
        (2, b"draw\n", "counted for an earlier turn"),
    ],
)
def test_the_lack_of_an_answer_is_explained(turns, printed, why):
    talk = Talk(turns)
    talk.says(printed)
    assert why in talk.reader.why_unanswered()


def test_a_bot_that_has_flushed_a_move_before_is_only_slow():
    talk = Talk()
    talk.says(b"draw\n")
    talk.reader.sent_turn()
    assert talk.reader.why_unanswered() == ""

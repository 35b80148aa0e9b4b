import copy
import gzip
import itertools
import json
from dataclasses import replace

import pytest

import hustings
from hustings_service.web.viewer import Camera, box, box_name, packed, reel
from tests.service.web.matches import played, short_game

TABLES = [("london", 3), ("election", 4), ("liars-dice", 2)]


@pytest.fixture(scope="module", params=TABLES, ids=lambda table: table[0])
def replay(request):
    return played(short_game(*request.param))


def as_sent(data):
    return json.loads(gzip.decompress(packed(data)))


def patched(value, patch):
    if not isinstance(patch, dict):
        return patch
    result = copy.copy(value) if isinstance(value, dict | list) else {}
    for key, inner in patch.items():
        place = int(key) if isinstance(result, list) else key
        result[place] = patched(result[place] if isinstance(result, list) else result.get(place), inner)
    return result


def test_the_frames_give_every_view_exactly(replay):
    def expected(view):
        return view.to_dict() if replay.game.pieces() else {"lines": str(view).splitlines()}

    public, secrets = None, {}
    for frame, state in zip(as_sent(reel(replay))["frames"], replay.walk(), strict=True):
        public = patched(public, frame.get("view", {}))
        secrets |= {int(seat): own["view"] for seat, own in frame.get("own", {}).items() if "view" in own}
        assert public == expected(state.view(None))
        for seat in range(replay.game.players):
            assert patched(public, secrets[seat]) == expected(state.view(seat))


@pytest.mark.parametrize("side", [None, 1, "all"])
def test_the_words_are_those_of_the_terminal(replay, side):
    def words(frame):
        own = {int(seat): it["words"] for seat, it in frame.get("own", {}).items() if "words" in it}
        return frame.get("all") or next(iter(own.values()), frame["words"])

    frames = reel(replay, seats={None: [], 1: [1], "all": None}[side])["frames"]
    told = replay.tell(1 if side == 1 else None, everything=side == "all")
    assert [f"{move}. {words(it)}" for move, it in enumerate(frames[1:])] == [it for it in told if it[0].isdigit()]


@pytest.mark.parametrize("seat", [None, 0])
@pytest.mark.parametrize("name", ["london", "election", "liars-dice"])
def test_a_reel_is_the_same_whatever_its_viewpoint_cannot_know(name, seat):
    game = short_game(name, 3) if name == "liars-dice" else hustings.load(name, 3)
    replay = played(game)
    state = replay.at(min(len(replay.moves) - 1, 12))
    seats, compared = [] if seat is None else [seat], 0
    seen, everything = reel(hustings.Replay.of(state), seats=seats), reel(hustings.Replay.of(state))

    def holder(deal, place):
        return deal if len(place) == 1 else holder(deal[place[0]], place[1:])

    places = list(game.secrets(state, seat))
    for one, other in itertools.pairwise(places):
        deal = state.deal
        here, there = holder(deal, one), holder(deal, other)
        here[one[-1]], there[other[-1]] = there[other[-1]], here[one[-1]]
        twin = replace(hustings.Replay.of(state), deal=deal)
        try:
            differs = reel(twin) != everything
        except hustings.ReplayError:
            continue
        assert reel(twin, seats=seats) == seen
        compared += differs
        if compared == 2:
            break
    assert compared


def test_a_note_is_kept_only_with_its_own_seats_secrets(replay):
    assert [b"why" in gzip.decompress(packed(reel(replay, seats=it, notes={0: "why"}))) for it in ([0], [1], [])] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize("table", [("london", 4), ("election", 6)], ids=lambda table: table[0])
def test_the_chart_and_the_parts_of_a_score_end_at_the_true_one(table):
    replay = played(hustings.load(*table), forfeits=[1])
    whole, last = reel(replay, seats=[]), replay.verify().view(None)
    figures = next(frame["tally"] for frame in reversed(whole["frames"]) if "tally" in frame)
    tally = dict(zip(box(replay.game)["tally"]["keys"], figures, strict=True))
    scores = list(replay.outcome.scores)
    assert [tally[getattr(player, "party", seat)] for seat, player in enumerate(last.players)] == scores
    assert [sum(points for _, points, _ in parts) for parts in whole["result"]["parts"]] == scores
    assert (whole["result"]["ranks"][1], whole["result"]["forfeits"]) == (table[1], [1])


def test_a_whole_match_with_every_seats_view_takes_under_fifty_bytes_a_move():
    replay = played(hustings.load("london", 4))
    assert len(packed(reel(replay))) < 50 * len(replay.moves)


def test_forced_moves_and_the_referees_are_marked():
    replay = played(short_game("london", 2), referee_moves=[3])
    frames = reel(replay, seats=[])["frames"][1:]
    assert [frame.get("forced", False) for frame in frames] == [state.forced for state in replay.walk()][:-1]
    assert [move for move, frame in enumerate(frames) if frame.get("referee")] == [3]


def test_a_reel_in_parts_is_the_whole_one(replay):
    whole = reel(replay, notes={4: "why"})
    size = whole["length"] // 3 + 1
    parts = [reel(replay, notes={4: "why"}, first=first, most=size) for first in range(0, whole["length"], size)]
    assert [frame for part in parts for frame in part["frames"]] == whole["frames"]
    assert [part.get("result") for part in parts] == [None] * (len(parts) - 1) + [whole["result"]]
    assert reel(replay, first=len(replay.moves), most=1)["frames"] == whole["frames"][-1:]


def test_a_camera_refuses_to_skip_a_move(replay):
    with pytest.raises(ValueError, match="after 0 moves, not 1"):
        Camera(replay.game).frame(replay.at(1))


def test_boxes_that_differ_have_different_names():
    games = [hustings.load("london", 2), hustings.load("london", 3), short_game("london", 2), hustings.load("election")]
    assert len({box_name(game) for game in games}) == len(games)


def test_a_cards_face_has_its_price_and_its_effects():
    cards = hustings.load("london").pieces()["cards"]
    assert (cards["town-hall"]["price"], cards["town-hall"]["effects"]) == (["pay £2"], ["−1 poverty per borough"])
    assert (cards["brewery"]["price"], cards["brewery"]["flips"], cards["gin-shop"]["flips"]) == (
        ["discard"],
        True,
        False,
    )
    assert cards["lending-library"]["abilities"] == ["hand limit +2", "−1 poverty a run"]

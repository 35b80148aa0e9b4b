import json
import signal
import subprocess
import sys

import grpc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hustings
from hustings import Outcome
from hustings_api.games import codec_for
from hustings_api.v1 import simulator_pb2 as pb
from hustings_api.v1.simulator_pb2_grpc import SimulatorStub
from hustings_bots import ask
from hustings_service import simulator
from hustings_service.simulator import Tally, serving
from tests.api.events import event_messages
from tests.engine.matches import after
from tests.service.command import HUSTINGS
from tests.service.rig import running, short_edition

GAMES = [hustings.load("london", 3), hustings.load("election", 4), hustings.load("london", 2, short_edition(30))]


@pytest.fixture(scope="module")
def stub():
    with (
        serving("127.0.0.1:0", 2) as address,
        grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel,
    ):
        yield SimulatorStub(channel)


def root_of(state, seat=None):
    game = state.game
    root = pb.Root(game=game.name, players=game.players, edition_json=game.edition.json if game.edition.custom else "")
    codec_for(game).write_view(state.view(state.seat if seat is None else seat), root.view)
    return root


def refusal(call, request):
    with pytest.raises(grpc.RpcError) as raised:
        call(request)
    assert raised.value.code() is grpc.StatusCode.INVALID_ARGUMENT, raised.value.details()
    return raised.value.details()


@pytest.mark.parametrize("game", GAMES, ids=repr)
def test_a_sampled_world_can_be_stepped_to_its_end_just_as_the_engine_would(stub, game):
    state, codec = after(game, 25, 1), codec_for(game)
    root, view = root_of(state), state.view(state.seat)
    sampled = stub.Sample(pb.SampleRequest(root=root, count=8, seed=1, with_views=True)).states
    assert {codec.read_view(it.views[state.seat]) for it in sampled} == {view}
    assert len({it.views[state.seat - 1].SerializeToString() for it in sampled}) > 1
    assert list(sampled[0].legal_moves) == state.legal_moves()

    twin, worlds, expected = game.sample(view, sampled[0].world.seed), [], []
    while not twin.over:
        twin.apply(twin.suggest("greedy", 0))
        if twin.move_number % 20 == 0 or twin.over:
            worlds.append(pb.World(seed=sampled[0].world.seed, moves=twin.moves))
            expected.append((twin.seat, twin.legal_moves(), twin.view(1)))
    reached = stub.Apply(pb.ApplyRequest(root=root, worlds=worlds, with_views=True)).states
    found = [(it.seat if it.HasField("seat") else None, it.legal_moves, codec.read_view(it.views[1])) for it in reached]
    assert found == expected
    assert Outcome(tuple(reached[-1].scores), tuple(reached[-1].ranks)) == twin.outcome
    (ended,) = stub.Apply(pb.ApplyRequest(root=root, worlds=worlds[:1], playout_policy="greedy")).states
    assert (ended.HasField("seat"), len(ended.ranks), ended.world, ended.views) == (False, game.players, worlds[0], [])


def test_scores_are_the_means_of_the_playouts_and_tell_a_good_move_from_a_bad_one(stub):
    game = GAMES[0]
    whole = game.new_state(4)
    whole.playout(1, "greedy")
    states = list(hustings.Replay.of(whole).states())
    state = next(it for it in reversed(states) if len(it.legal_moves()) > 3)
    request = pb.ScoreRequest(root=root_of(state), playouts=5, policy="greedy", seed=9, world=pb.World(seed=2))
    response = stub.Score(request)
    assert (response.playouts, [it.move for it in response.moves]) == (5, state.legal_moves())
    for scored in response.moves:
        world = game.sample(state.view(state.seat), 2)
        world.apply(scored.move)
        world.playout(0, "greedy")
        assert scored.score == pytest.approx(world.outcome.scores[state.seat], abs=3)
    assert len({it.score for it in response.moves}) > 1


@pytest.mark.parametrize(
    ("scores", "ranks", "expected"),
    [
        ((9, 5, 1), (1, 2, 3), (1, 1, 9, 4)),
        ((5, 5, 1), (1, 1, 3), (0.5, 0.5, 5, 0)),
        ((5, 9, 5), (2, 1, 2), (-0.5, 0, 5, -4)),
        ((1, 9), (2, 1), (-1, 0, 1, -8)),
    ],
)
def test_a_value_runs_from_minus_one_to_one_as_a_searchs_does_and_a_shared_win_is_divided(scores, ranks, expected):
    tally = Tally(0)
    tally.add(Outcome(scores, ranks), 0)
    assert (tally.value, tally.wins, tally.score, tally.lead) == expected


def test_a_seed_repeats_a_score_and_a_time_limit_or_a_deadline_cuts_it_short(stub):
    root = root_of(after(GAMES[1], 10, 1))
    first, again, other = (stub.Score(pb.ScoreRequest(root=root, playouts=20, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert stub.Score(pb.ScoreRequest(root=root, playouts=10**6, seconds=1e-9)).playouts == 1
    assert 1 <= stub.Score(pb.ScoreRequest(root=root, playouts=10**6), timeout=1).playouts < 10**6


def test_a_search_is_the_engines_own_and_needs_a_limit(stub):
    state = after(GAMES[1], 10, 1)
    answer = stub.Search(pb.SearchRequest(root=root_of(state), simulations=50, seed=3))
    expected = hustings.search(state.game, state.view(state.seat), simulations=50, seed=3)
    assert [(it.move, it.visits) for it in answer.candidates] == [(it.move, it.visits) for it in expected.candidates]
    assert stub.Search(pb.SearchRequest(root=root_of(state), seconds=10), timeout=1).simulations > 0
    assert "needs a limit" in refusal(stub.Search, pb.SearchRequest(root=root_of(state)))


def test_a_call_that_takes_too_long_is_ended(stub, monkeypatch):
    monkeypatch.setattr(simulator, "MOST_SECONDS", -1)
    with pytest.raises(grpc.RpcError, match="send fewer worlds"):
        stub.Sample(pb.SampleRequest(root=root_of(GAMES[0].new_state(1)), count=1))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda it: setattr(it.root, "game", "londn"), "did you mean 'london'"),
        (lambda it: setattr(it.root, "players", 9), "for 2 to 4 players"),
        (lambda it: setattr(it.root, "players", 2), "an entry for each of 2 seats"),
        (lambda it: setattr(it.root, "edition_json", '"house.toml"'), "must be sent as a JSON object"),
        (lambda it: it.root.ClearField("view"), "root.view.london must be set"),
        (lambda it: it.root.view.london.top_row.append(999), "has an id or an enum value that this edition lacks"),
        (lambda it: setattr(it.root.view.london, "deck_size", 1), "deck"),
        (lambda it: it.root.CopyFrom(root_of(GAMES[0].new_state(1), 1)), "seat 0 is to move"),
        (lambda it: setattr(it, "playouts", 0), "playouts must be from 1 to 1,000,000, not 0"),
        (lambda it: setattr(it, "seconds", float("nan")), "seconds must be from 0 to 10"),
        (lambda it: setattr(it, "policy", "gredy"), "did you mean 'greedy'"),
        (lambda it: it.world.moves.extend([1, 1]), "moves[1] of the world with seed 0: 'draw' is not legal"),
        (lambda it: it.world.moves.extend([1] * 10_001), "must be from 0 to 10,000"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(stub, change, message):
    request = pb.ScoreRequest(root=root_of(GAMES[0].new_state(1)), playouts=1)
    change(request)
    assert message in refusal(stub.Score, request)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.sampled_from(GAMES[:2]), st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 255)), min_size=1, max_size=3)
)
def test_a_damaged_view_is_either_played_or_refused_as_a_mistake(stub, game, damage):
    root = root_of(after(game, 80, 3))
    data = bytearray(root.view.SerializeToString())
    for place, byte in damage:
        data[place % len(data)] = byte
    try:
        root.view.ParseFromString(bytes(data))
    except Exception:
        return
    try:
        assert stub.Score(pb.ScoreRequest(root=root, playouts=1)).playouts == 1
    except grpc.RpcError as error:
        assert error.code() is grpc.StatusCode.INVALID_ARGUMENT, error.details()  # noqa: PT017


SEARCHING = """
import os, grpc
from hustings_api.games import codec_for
from hustings_api.v1 import simulator_pb2 as pb, simulator_pb2_grpc
from hustings_bots import Bot, run

stub = simulator_pb2_grpc.SimulatorStub(grpc.insecure_channel(os.environ["HUSTINGS_SIMULATOR"]))

class Mine(Bot):
    def move(self, turn):
        root = pb.Root(game="london", players=2, edition_json=self.game.edition.json)
        codec_for(self.game).write_view(turn.view, root.view)
        best = max(stub.Score(pb.ScoreRequest(root=root, playouts=20)).moves, key=lambda it: it.lead)
        turn.note(best.lead)
        return best.move

run(Mine)
"""


@pytest.mark.tools
@pytest.mark.parametrize("sandbox", [{}, {"sandbox": "bubblewrap"}], ids=["plain", "sandboxed"])
async def test_a_launched_bot_is_given_a_simulator_by_its_file(tmp_path, tool, sandbox):
    if sandbox:
        tool("bwrap")
    (folder := tmp_path / "mine").mkdir()
    (folder / "bot.py").write_text(SEARCHING)
    (folder / "bot.toml").write_text('command = "python bot.py"\nsimulator = true\n')
    async with running(tmp_path, {"mine": {"folder": "mine"}, "random": {"builtin": "random"}}, **sandbox) as rig:
        await rig.finish()
    assert [(seat.faults, bool(seat.notes)) for seat in rig.seats("mine")] == [((), True)] * 2


@pytest.mark.tools
@pytest.mark.parametrize(("ending", "status"), [("sys.exit(3)", 3), ("os.abort()", -signal.SIGABRT)])
def test_beside_a_command_it_ends_as_the_command_does(ending, status, tmp_path):
    code = f"import json, os, sys; print(json.dumps(os.environ['HUSTINGS_SIMULATOR']), flush=True); {ending}"
    words = [*HUSTINGS, "simulator", "--", sys.executable, "-c", code]
    result = subprocess.run(words, capture_output=True, check=False, timeout=60, cwd=tmp_path)
    assert (result.returncode, json.loads(result.stdout).startswith("unix://")) == (status, True)


@pytest.mark.tools
def test_alone_it_prints_its_address_and_answers_there():
    with subprocess.Popen([*HUSTINGS, "simulator"], stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip().removeprefix("HUSTINGS_SIMULATOR=")
            with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
                request = pb.SampleRequest(root=root_of(GAMES[0].new_state(1)), count=3)
                assert len(SimulatorStub(channel).Sample(request).states) == 3
        finally:
            process.terminate()


def in_a_vote():
    """Return a match of Election whose mover has seen its rivals favour some parties, and a root with its events."""
    state = GAMES[1].new_state(2)
    while not (state.move_number > 80 and len(state.view(None).votes) > 1 and len(state.legal_moves()) > 1):
        state.apply(state.suggest("quick"))
    root = root_of(state)
    root.events.extend(event_messages(state.events(state.seat)))
    return state, root


def test_given_the_seats_events_a_search_is_the_one_that_python_makes_with_its_beliefs(stub):
    state, root = in_a_vote()
    view = state.view(state.seat)
    answer = stub.Search(pb.SearchRequest(root=root, simulations=300, seed=3))
    informed, blind = (
        hustings.search(state.game, view, simulations=300, seed=3, beliefs=beliefs)
        for beliefs in (state.game.infer(view, state.events(state.seat)), None)
    )
    found = [(it.move, it.visits, it.value) for it in answer.candidates if it.visits]
    assert found == [(it.move, it.visits, it.value) for it in informed.candidates if it.visits]
    assert informed.candidates != blind.candidates


def test_before_there_is_any_event_the_built_ins_opening_is_the_simulators(stub):
    for deal in range(6):
        state = GAMES[1].new_state(deal)
        answer = stub.Search(pb.SearchRequest(root=root_of(state), simulations=100, seed=deal))
        assert answer.candidates[0].move == ask("search", state, params={"simulations": 100}, seed=deal)


def test_a_roots_own_beliefs_hold_in_every_world(stub):
    state, root = in_a_vote()
    rival = (state.seat + 1) % 4
    party = next(key for key in state.game.parties if key != state.view(state.seat).me.party)
    root.beliefs_json = json.dumps({"parties": {rival: party}})
    sampled = stub.Sample(pb.SampleRequest(root=root, count=12, seed=1, with_views=True)).states
    reached = stub.Apply(pb.ApplyRequest(root=root, worlds=[it.world for it in sampled], with_views=True)).states
    assert list(reached) == list(sampled)
    assert {codec_for(state.game).read_view(it.views[rival]).me.party for it in sampled} == {party}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda root: setattr(root, "beliefs_json", "[1]"), "must be a JSON object"),
        (lambda root: setattr(root, "beliefs_json", '{"partys": {}}'), "did you mean 'parties'"),
        (lambda root: setattr(root, "beliefs_json", '{"parties": {"9": "orcs"}}'), "a seat in `parties`"),
        (lambda root: setattr(root, "beliefs_json", '{"leanings": {"0": {"orcs": 0.5}}}'), "leanings[0]['orcs']"),
        (lambda root: setattr(root, "beliefs_json", f'{{"hands": {"[" * 800}{"]" * 800}}}'), "nested too deep"),
        (lambda root: root.events.add(seat=9, verb="pick", targets=["orcs", "mint"]), "a seat in `leanings`"),
        (lambda root: root.events.add(seat=9, verb="reveal", targets=["ace"]), "root.events has an event"),
    ],
)
def test_beliefs_or_events_that_cannot_be_true_are_refused(stub, change, cause):
    _, root = in_a_vote()
    change(root)
    assert cause in refusal(stub.Search, pb.SearchRequest(root=root, simulations=1))

"""Each language's plumbing, against a scripted referee.

A probe is a strategy that notes how many turns and events it has been given. At move 101 it throws, at 102 it thinks
for a second, at 103 it writes a huge note, at 104 it notes how many moves the simulator scores, and at 105 it
notes its seconds and its free seconds. At 106 it notes its seed and the move number of each event in its root, and at
107 it notes each move's visits in a search, which it asks for as its README says.
"""

import asyncio
import contextlib
import re

import pytest
from grpc import StatusCode

import hustings
from hustings_api.v1.arena_pb2 import Fault, Goodbye, MatchEnd, Ping, Pong, Rejoin
from hustings_api.v1.game_pb2 import Event
from hustings_bots.starters import LANGUAGES
from tests.api.events import event_messages
from tests.service.command import started, wait_for
from tests.service.proxy import Proxy
from tests.service.rig import running, until
from tests.starters.puppet import BOT_SEED, STATE, Referee, certificate, launched, match_start, turn
from tests.starters.workshop import BUILD_SECONDS

pytestmark = [pytest.mark.tools, pytest.mark.timeout(BUILD_SECONDS)]

ALL = [language.name for language in LANGUAGES]
PROBED = [name for name in ALL if name != "python"]  # its plumbing is `hustings_bots`, which has its own tests
UNKNOWN_MESSAGE = b"\x9a\x06\x02hi"


@pytest.fixture
def referee():
    with Referee() as it:
        yield it


@pytest.fixture(params=PROBED)
def bot(request, probe, referee, tmp_path):
    with launched(probe(request.param), tmp_path, address=referee.address, token="secret") as it:
        yield it


def test_a_rejoin_loses_nothing_and_repeats_nothing(bot, referee):
    stream = referee.welcome()
    assert (stream.token, stream.hello.version, stream.hello.HasField("rejoin")) == ("secret", "probe", False)
    ready = stream.ask(match_start=match_start("a"))
    assert (ready.handle, ready.HasField("thinking_seconds")) == ("a", True)
    strike = Fault(kind="FAULT_KIND_LATE", move_number=7, detail="too slow")
    first = stream.ask(turn=turn(1, events=3, strikes=[strike]))
    assert (first.turn_id, first.HasField("move"), first.move, first.note) == (1, True, 0, "1 3")
    for status in (StatusCode.UNAVAILABLE, StatusCode.DEADLINE_EXCEEDED, StatusCode.OK):
        stream.end(status)
        stream = referee.welcome(rejoined=True)
        assert stream.hello.rejoin == Rejoin(handle="a", events_seen=3)
        assert stream.ask(match_start=match_start("a")).handle == "a"
        again = stream.ask(turn=turn(1, strikes=[strike]))
        assert (again.turn_id, again.HasField("move"), again.note) == (1, True, "1 3")
    stream.send(turn=turn(2, events=2))
    stream.outbox.put(UNKNOWN_MESSAGE)
    assert stream.hear().note == "2 5"
    stream.send(match_end=MatchEnd(handle="a", events=[Event()], faults=[strike]))
    assert bot.said("ended with 6").count("fault at move 7 (late): too slow") == 1
    stream.end(StatusCode.UNAVAILABLE)
    stream = referee.welcome()
    assert not stream.hello.HasField("rejoin")
    stream.send(goodbye=Goodbye())
    assert bot.status() == 0


def test_a_match_that_cannot_be_rejoined_is_forgotten(bot, referee):
    stream = referee.welcome()
    stream.ask(match_start=match_start("a"))
    stream.ask(turn=turn(1, events=3))
    stream.end(StatusCode.UNAVAILABLE)
    referee.welcome(rejoined=False).end(StatusCode.UNAVAILABLE)
    stream = referee.welcome()
    assert not stream.hello.HasField("rejoin")
    stream.ask(match_start=match_start("b"))
    assert stream.ask(turn=turn(1, events=1)).note == "1 1"


def test_a_bot_that_falls_behind_skips_to_the_latest_turn_with_every_event(bot, referee):
    stream = referee.welcome()
    stream.ask(match_start=match_start("a"))
    stream.send(turn=turn(1, 102, events=1))
    bot.said("thinking")
    stream.send(turn=turn(2, events=2))
    stream.send(turn=turn(3, events=4))
    slow, latest = stream.hear(), stream.hear()
    assert slow.thinking_seconds >= 0.99
    assert (latest.turn_id, latest.note) == (3, "2 7")


def test_the_root_holds_each_event_of_the_match_once_whatever_befalls_the_bot(bot, referee):
    def numbers_in_root(turn_id, events):
        seed, *numbers = map(int, stream.ask(turn=turn(turn_id, 106, events)).note.split())
        assert seed == BOT_SEED + 106
        return numbers

    stream = referee.welcome()
    stream.ask(match_start=match_start("a"))
    assert numbers_in_root(1, events=2) == [10, 11]
    assert not stream.ask(turn=turn(2, 101, events=1)).HasField("move")
    assert numbers_in_root(3, events=1) == [10, 11, 20, 30]

    stream.end(StatusCode.UNAVAILABLE)
    stream = referee.welcome(rejoined=True)
    assert stream.hello.rejoin.events_seen == 4
    stream.ask(match_start=match_start("a"))
    assert numbers_in_root(3, events=0) == [10, 11, 20, 30]
    stream.send(turn=turn(4, 102, events=1))
    bot.said("thinking")
    stream.send(turn=turn(5, events=1))  # which it skips
    stream.send(turn=turn(6, 106, events=1))
    assert stream.hear().turn_id == 4
    assert stream.hear().note.split()[1:] == ["10", "11", "20", "30", "40", "50", "60"]

    stream.send(match_end=MatchEnd(handle="a", events=[Event()]))
    stream.ask(match_start=match_start("b"))
    assert numbers_in_root(7, events=1) == [70]


def test_a_ping_is_answered_while_the_strategy_thinks(bot, referee):
    stream = referee.welcome(silence_seconds=60)
    assert stream.hello.answers_pings
    stream.ask(match_start=match_start("a"))
    stream.send(turn=turn(1, 102))
    assert stream.ask(ping=Ping()) == Pong()
    assert stream.hear().turn_id == 1


def test_a_strategys_time_includes_the_grace_which_is_free_once_the_bank_is_empty(bot, referee):
    stream = referee.welcome()
    stream.ask(match_start=match_start("a"))
    for turn_id, (bank, times) in enumerate([(1000, [1560, 60]), (0, [560, 560])], 1):
        note = stream.ask(turn=turn(turn_id, 105, bank_seconds=bank, grace_seconds=500)).note
        assert all(most - 30 < float(told) <= most for told, most in zip(note.split(), times, strict=True))


def test_a_strategys_mistake_is_printed_and_costs_no_more_than_it_must(bot, referee):
    stream = referee.welcome()
    stream.ask(match_start=match_start("a", broken=1))
    assert not stream.ask(turn=turn(1)).HasField("move")
    stream.send(match_end=MatchEnd(handle="a", abandoned=True))
    stream.ask(match_start=match_start("b"))
    assert not stream.ask(turn=turn(2, 101)).HasField("move")
    assert stream.ask(turn=turn(3)).note == "2 0"
    assert stream.ask(turn=turn(4, 103)).note == "a" + "🂡" * 199
    assert not stream.ask(turn=turn(5, 104)).HasField("move")
    assert bot.said("put `simulator = true` in bot.toml").count("broken on purpose") == 2
    assert "gave no move at move 101" in bot.stdout


@pytest.mark.parametrize("status", [StatusCode.UNAUTHENTICATED, StatusCode.FAILED_PRECONDITION], ids=lambda it: it.name)
def test_a_refusal_ends_the_bot_with_the_reason(bot, referee, status):
    referee.welcome().end(status)
    assert bot.status() == 1
    assert f"error: {referee.address} refused the bot: as the test wishes" in bot.stdout


@pytest.mark.parametrize("kind", ["tcp", "unix"])
def test_a_strategy_can_call_the_simulator_and_finds_what_python_would(
    probe, referee, tmp_path, tmp_path_factory, kind
):
    state = STATE.clone()
    while state.move_number < 30 or state.seat != 0 or len(state.legal_moves()) not in range(3, 20):
        state.apply(state.suggest("greedy", state.move_number))
    view, events, later = state.view(0), state.events(0), turn(2, 107, state=state)
    later.events.extend(event_messages(events))

    def visits(beliefs):
        found = hustings.search(state.game, view, simulations=200, seed=BOT_SEED + 107, beliefs=beliefs)
        return [f"{int(it.move)}:{it.visits}" for it in found.candidates]

    expected = visits(state.game.infer(view, events))
    assert expected != visits({})
    folders = [probe(language) for language in PROBED]
    where = "127.0.0.1:0" if kind == "tcp" else f"unix://{tmp_path_factory.mktemp('s')}/s"
    with started(tmp_path, "simulator", "--listen", where) as simulator:
        address = wait_for(lambda: re.search(r"HUSTINGS_SIMULATOR=(\S+)\s", simulator.stdout + simulator.stderr))[1]
        for folder in folders:
            with launched(folder, tmp_path, address=referee.address, token="secret", simulator=address):
                stream = referee.welcome()
                stream.ask(match_start=match_start("a"))
                assert stream.ask(turn=turn(1, 104)).note == str(len(STATE.legal_moves()))
                assert stream.ask(turn=later).note.split() == expected


async def test_all_six_redial_and_play_on_with_no_strike_when_their_links_go_silent(starter, tmp_path):
    """The silence outlasts a redial, so that one hangs too. The old connections never recover."""
    folders, clock = {name: starter(name) for name in ALL}, {"move": "2s", "reconnect": "25s"}
    keys = {"game": "election", "players": 6, "matches_per_bot": 1, "clock": clock}
    async with running(tmp_path, ALL, **keys) as rig, Proxy(rig.service.address.port) as proxy:
        arena = rig.service.shared.lobby.arena

        def freeze_in_mid_match(stream, message):
            if stream.last_turn_id == 3:
                proxy.frozen, arena.tap = True, None

        arena.tap = freeze_in_mid_match
        with contextlib.ExitStack() as stack:
            for name, folder in folders.items():
                bot = stack.enter_context(launched(folder, tmp_path, address=proxy.address, token=rig.token(name)))
            await until(lambda: proxy.connections >= 2 * len(ALL), seconds=60)
            proxy.frozen = False
            await until(lambda: rig.records, seconds=60)
            assert "so trying again: the link went silent" in bot.stdout
    assert [seat.faults for seat in rig.records[0].seats] == [()] * 6
    assert all(any(outage.seconds > 2 for outage in seat.outages) for seat in rig.records[0].seats)


async def test_a_silent_connection_to_a_referee_that_sends_no_pings_is_given_up_in_the_end(probe, tmp_path):
    """All at once, since it takes half a minute."""

    async def go_silent(folder):
        with Referee() as referee:
            async with Proxy(referee.port) as proxy:
                with launched(folder, tmp_path, address=proxy.address, token="secret") as bot:
                    stream = await asyncio.to_thread(referee.welcome)
                    await asyncio.to_thread(stream.ask, match_start=match_start("a"))
                    proxy.frozen = True
                    await asyncio.to_thread(bot.said, "no connection to")

    await asyncio.gather(*map(go_silent, [probe(language) for language in PROBED]))


def join(here, address, pem):
    """Save what `hustings join` would, as an editor on Windows might leave it."""
    (here / ".hustings").mkdir()
    (here / ".hustings/server.pem").write_bytes(pem)
    lines = [f"HUSTINGS_ADDRESS={address}", "HUSTINGS_TOKEN=saved==", "", "# HUSTINGS_TOKEN=old"]
    lines += ["HUSTINGS_TLS=.hustings/server.pem", "HUSTINGS_TLS_NAME=hustings", ""]
    (here / ".hustings/bot.env").write_bytes("\r\n".join(lines).encode("utf-8-sig"))


@pytest.mark.parametrize("language", ALL)
def test_it_plays_over_tls_by_the_saved_settings_unless_a_variable_says_otherwise(starter, language, referee, tmp_path):
    folder, (key, pem) = starter(language), certificate(tmp_path / "own")
    with Referee((key, pem)) as secure:
        join(tmp_path, secure.address, pem)
        with launched(folder, tmp_path) as bot:
            stream = secure.welcome()
            assert stream.token == "saved=="
            stream.ask(match_start=match_start("a"))
            assert stream.ask(turn=turn(1)).note.startswith("worth")
            stream.send(goodbye=Goodbye())
            assert bot.status() == 0
        with launched(folder, tmp_path, token="given"):
            assert secure.welcome().token == "given"
    with launched(folder, tmp_path, address=f"localhost:{referee.port}", token="plain"):
        assert referee.welcome().token == "plain"


@pytest.mark.parametrize("language", ALL)
@pytest.mark.parametrize("settings", [{}, {"tls": "on"}, {"tls_name": "other"}], ids=["key", "authority", "name"])
def test_it_refuses_a_certificate_with_the_wrong(starter, language, tmp_path, settings):
    folder, (key, pem) = starter(language), certificate(tmp_path / "own")
    with Referee((key, pem)) as secure:
        join(tmp_path, secure.address, pem if settings else certificate(tmp_path / "other")[1])
        with launched(folder, tmp_path, **settings) as bot:
            bot.said(f"no connection to {secure.address} (TLS on)")
            wait_for(lambda: re.search("certificat|signature|name|handshake", bot.stdout, re.IGNORECASE))
            assert secure.streams.empty()


@pytest.mark.parametrize("language", ALL)
def test_a_missing_or_wrong_setting_is_named(starter, language, referee, tmp_path):
    (tmp_path / "junk.pem").write_text("junk")
    good = {"address": referee.address, "token": "secret"}
    for settings, words in [
        ({}, "hustings join"),
        (good | {"token": ""}, "HUSTINGS_TOKEN is not set"),
        (good | {"token": "sécret"}, "no token has"),
        (good | {"address": "localhost"}, "HOST:PORT"),
        (good | {"address": f"http://{referee.address}"}, "HOST:PORT"),
        (good | {"tls": "absent.pem"}, "absent.pem"),
        (good | {"tls": "junk.pem"}, "junk.pem"),
    ]:
        with launched(starter(language), tmp_path, **settings) as bot:
            assert bot.status() == 2
            (line,) = bot.said(words).splitlines()
            assert line.startswith("error: ")

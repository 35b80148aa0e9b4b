import socket
import sys
import threading

import pytest

import hustings_bots
from hustings_bots import Bot
from hustings_tournament.records import FaultKind
from tests.service.rig import running, until


async def test_a_bot_gets_the_engines_own_views_its_params_and_a_new_instance_for_each_match(tmp_path):
    bots = []

    class Searcher(Bot):
        version = "7"

        def start(self):
            self.views, self.roll = {}, self.random.random()
            bots.append(self)

        def move(self, turn):
            assert 0 < turn.free_seconds <= 20 < turn.seconds <= 25.04
            self.views[turn.move_number] = turn.view
            return self.game.move_name(self.game.sample(turn.view).legal_moves()[-1])

        def end(self, result):
            self.result = result

    entrants = {"ada": {"remote": True, "params": {"depth": [3]}}, "bob": {"remote": True}}
    async with running(tmp_path, entrants, clock={"bank": "5s"}) as rig:
        rig.connect("ada", Searcher)
        rig.connect("bob", "greedy")
        records = await rig.finish()
    assert (rig.faults("ada"), rig.seats("ada")[0].version, bots[0].params) == ([], "7", {"depth": [3]})
    assert bots[0].roll != bots[1].roll
    for bot, record in zip(bots, records, strict=True):
        states = list(record.replay.states())
        assert bot.views == {number: states[number].view(bot.seat) for number in bot.views}
        assert (bot.result.outcome, bot.result.view) == (record.replay.outcome, states[-1].view(bot.seat))


async def test_an_exception_or_a_malformed_move_is_logged_and_costs_one_strike(tmp_path, caplog):
    told = []

    class Buggy(Bot):
        def start(self):
            self.answers = [lambda: 1 / 0, lambda: "buy atlantis"]

        def move(self, turn):
            told.extend(turn.strikes)
            return self.answers.pop(0)() if self.answers else turn.moves[0]

        def end(self, result):
            raise LookupError("at the end")

    async with running(tmp_path, ["ada", "bob"], cards=24) as rig:
        rig.connect("ada", Buggy)
        rig.connect("bob")
        await rig.finish()
    assert [fault.kind for fault in rig.faults("ada")] == [FaultKind.MISSING] * 4
    assert [fault.kind for fault in told] == ["missing"] * 4
    assert all(words in caplog.text for words in ("ZeroDivisionError", "'buy atlantis' is not a move", "at the end"))
    assert rig.exits["ada"] is None


async def test_a_bot_that_falls_behind_skips_to_the_open_turn_and_misses_no_event(tmp_path):
    awake, bots = threading.Event(), []

    class Dozy(Bot):
        def start(self):
            self.seen, self.asked = [], []
            bots.append(self)

        def move(self, turn):
            awake.wait(30)
            self.seen += turn.events
            self.asked.append(turn.move_number)
            return turn.moves[0]

        def end(self, result):
            self.seen += result.events

    entrants = {"ada": {"remote": True, "clock": {"move": "300ms"}}, "bob": {"remote": True}}
    async with running(tmp_path, entrants, max_strikes=99, cards=24) as rig:
        rig.connect("ada", Dozy)
        rig.connect("bob")
        await until(
            lambda: any(it.peer.bot == "ada" and it.last_turn_id >= 4 for it in rig.service.shared.lobby.arena.streams)
        )
        awake.set()
        record = (await rig.finish())[0]
    assert record.seats[0].faults[1].move_number not in bots[0].asked
    assert bots[0].seen == record.replay.verify().events(0)


async def test_a_refused_bot_exits_with_the_reason_and_does_not_try_again(tmp_path):
    class Chess(Bot):
        games = ("chess",)

        def move(self, turn):
            return 0

    async with running(tmp_path, ["ada", "bob"]) as rig:
        rig.connect("ada", token="wrong", patience=600)
        rig.connect("bob", Chess, streams=2, patience=600)
        await until(lambda: len(rig.exits) == 2)
    assert "refused the bot: the token is missing, wrong or revoked" in rig.exits["ada"]
    assert "this server plays london" in rig.exits["bob"]


def test_a_bot_gives_up_on_a_silent_address_after_its_patience(caplog):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(SystemExit, match=f"gave up on {address} after 0.2 seconds: nothing is listening"):
            hustings_bots.run(hustings_bots.builtin("random"), address=address, token="t", patience=0.2)
    assert caplog.text.count("so trying again") <= 1


def test_a_bot_started_by_hand_says_what_it_needs(monkeypatch, capsys):
    monkeypatch.delenv("HUSTINGS_ADDRESS", raising=False)
    with pytest.raises(SystemExit, match="2"):
        hustings_bots.run(hustings_bots.builtin("random"))
    assert "HUSTINGS_ADDRESS is not set" in capsys.readouterr().err


@pytest.mark.parametrize(("tls", "variable", "used"), [(True, "off", "on"), (False, "on", "off"), (None, "on", "on")])
def test_tls_given_as_true_or_false_outranks_the_variable(monkeypatch, tls, variable, used):
    monkeypatch.setenv("HUSTINGS_TLS", variable)
    monkeypatch.setattr(
        "hustings_bots.client.RefereeLink", lambda endpoint, *_: sys.exit("on" if endpoint.tls else "off")
    )
    with pytest.raises(SystemExit, match=f"^{used}$"):
        hustings_bots.run(hustings_bots.builtin("random"), address="127.0.0.1:9", token="t", tls=tls)


def test_a_certificate_may_be_given_as_a_path(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        hustings_bots.run(hustings_bots.builtin("random"), address="127.0.0.1:9", token="t", tls=tmp_path / "a.pem")
    assert "cannot be read" in capsys.readouterr().err

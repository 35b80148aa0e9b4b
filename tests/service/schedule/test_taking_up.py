"""A tournament that a server has stopped playing, and what can be done with it afterwards."""

from hustings_api.v1 import tournaments_pb2 as pb
from hustings_service.referee.match import Referee
from hustings_tournament.spec import with_bot
from tests.service.api.client import administering
from tests.service.launch.scripts import events
from tests.service.rig import running, until

NOBODY_IS_WAITED_FOR = {"clock": {"absent": "0s"}}


async def test_a_bot_that_joined_stays_in_when_the_file_which_lacks_it_is_run_again(tmp_path):
    async with running(tmp_path, ["ada", "bob"], format="ladder") as rig:
        joined = with_bot(
            rig.run.schedule.tournament, {"name": "cy", "remote": True}, folder=tmp_path, allow_commands=False
        )
        await rig.run.enter(joined, joined.bots[-1], None)
    async with running(tmp_path, ["ada", "bob"], format="ladder") as rig:
        assert rig.run.schedule.tournament.contenders == ["ada", "bob", "cy"]


async def test_a_tournament_that_fails_leaves_the_server_up_and_can_be_resumed_or_cancelled(
    tmp_path, monkeypatch, logs
):
    async with administering(tmp_path) as admin:
        with monkeypatch.context() as patch:
            patch.setattr(Referee, "deal", lambda *_: 1 / 0)
            for name in ("Mended", "Given up"):
                await admin.create(["ada", "bob"], name=name, **NOBODY_IS_WAITED_FOR)
            await until(lambda: not admin.rig.service.manager.runs)
        await admin.ResumeTournament(tournament="Mended")
        await admin.CancelTournament(tournament="Given up")
        assert len(await admin.all_results("Mended")) == 2
        states = [(await admin.described(name)).state for name in ("Mended", "Given up")]
    assert states == [pb.TOURNAMENT_STATE_FINISHED, pb.TOURNAMENT_STATE_CANCELLED]
    assert ["division by zero" in line["cause"] for line in events(logs, "tournament stopped")] == [True, True]

import asyncio

import pytest

from hustings_service.launch import launcher
from hustings_service.launch import running as running_bot
from tests.service.launch.scripts import RANDOM, counted, keepers, kinds, script
from tests.service.rig import running, until

pytestmark = pytest.mark.tools


async def most_keepers(rig):
    most = 0
    while not rig.playing.done():
        most = max(most, len(keepers()))
        await asyncio.sleep(0.02)
    return most


async def test_no_more_bots_think_at_once_than_there_are_cores(tmp_path):
    move = """
    mark = Path("../thinking", str(os.getpid()))
    mark.touch()
    if self.moves == 1:
        wait_for(lambda: Path("../met").exists() or len(os.listdir(mark.parent)) > 1)
        Path("../met").touch()
    time.sleep(0.002)
    print(len(os.listdir(mark.parent)), file=open("../crowds", "a"), flush=True)
    mark.unlink()
    """
    (tmp_path / "thinking").mkdir()
    bot = script(tmp_path, "bot", move=move)
    async with running(tmp_path, dict.fromkeys("abcd", bot), cores=2) as rig:
        await rig.finish()
    assert max(counted(tmp_path / "crowds")) == 2


async def test_bots_start_when_needed_and_only_so_many_live_however_many_are_entered(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "FEWEST_KEPT", 2)
    async with running(tmp_path, {f"bot {number}": RANDOM for number in range(60)}, cores=1) as rig:
        most = asyncio.create_task(most_keepers(rig))
        await until(lambda: len(rig.records) >= 10, 120)
        rig.service.stop(at_once=True)
        assert 2 <= await most <= 4
    assert len({bot for record in rig.records for bot in record.pairing.bots}) >= 10
    assert not any(seat.faults for record in rig.records for seat in record.seats)


async def test_bots_that_will_not_leave_do_not_pile_up(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "FEWEST_KEPT", 2)
    monkeypatch.setattr(running_bot, "TIME_TO_LEAVE", 100)
    bot = script(tmp_path, "bot", after="wait_for(Path('leave').exists)")
    async with running(tmp_path, dict.fromkeys("ab", bot), cores=1, deals=2, fresh_process=True) as rig:
        await until(lambda: len(rig.records) == 2, 60)
        lingering = len(keepers())
        (tmp_path / "bot" / "leave").touch()
        await rig.finish()
    assert lingering == 4
    assert kinds(rig, "a") == [[]] * 4


async def test_a_process_is_kept_from_match_to_match(tmp_path):
    async with running(tmp_path, {"ada": script(tmp_path, "ada"), "bob": RANDOM}, cores=1, deals=2) as rig:
        await rig.finish()
        pids = counted(tmp_path / "ada" / "matches")
        assert pids == pids[:1] * 4


async def test_with_fresh_process_each_match_has_its_own_with_its_own_token_and_hears_the_result(tmp_path):
    ada = script(tmp_path, "ada", end="print(os.environ['HUSTINGS_TOKEN'], file=open('tokens', 'a'), flush=True)")
    async with running(tmp_path, {"ada": ada, "bob": RANDOM}, cores=1, fresh_process=True) as rig:
        await rig.finish()
    assert len(set(counted(tmp_path / "ada" / "matches"))) == 2
    assert len(set((tmp_path / "ada" / "tokens").read_text().split())) == 2

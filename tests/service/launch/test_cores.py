import asyncio
import itertools

import pytest

from hustings_service.launch import bot_pool as running_bot
from hustings_service.launch import cores, launcher, linux
from tests.service.launch.scripts import RANDOM, counted, keepers, kinds, script
from tests.service.rig import running, until

pytestmark = pytest.mark.tools


async def most_keepers(rig):
    most = 0
    while not rig.playing.done():
        most = max(most, len(keepers()))
        await asyncio.sleep(0.02)
    return most


async def test_as_many_bots_think_at_once_as_there_are_cores_each_on_its_own(tmp_path):
    move = """
    [cpu] = os.sched_getaffinity(0)
    mark = Path("../thinking", str(cpu))
    mark.touch(exist_ok=False)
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
    assert not any(seat.faults for record in rig.records for seat in record.seats)


async def test_bots_start_when_needed_and_only_so_many_live_however_many_are_entered(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "SPARE", 0)
    async with running(tmp_path, {f"bot {number}": RANDOM for number in range(60)}, cores=1) as rig:
        most = asyncio.create_task(most_keepers(rig))
        await until(lambda: len(rig.records) >= 10, 120)
        rig.server.stop(at_once=True)
        assert 2 <= await most <= 4
    assert len({bot for record in rig.records for bot in record.pairing.bots}) >= 3
    assert not any(seat.faults for record in rig.records for seat in record.seats)


async def test_a_field_that_is_too_large_to_keep_plays_each_tables_matches_on_the_same_processes(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "SPARE", 0)
    bot = script(tmp_path, "bot")
    async with running(tmp_path, dict.fromkeys("abcd", bot), cores=1, deals=3) as rig:
        await rig.finish()
    seats = counted(tmp_path / "bot" / "matches")
    assert (len(rig.records), len(seats)) == (36, 72)
    assert len(set(seats)) <= 8  # In the order of the draw there would be over 20.


async def test_a_table_keeps_its_core_until_the_bots_that_are_leaving_have_left(tmp_path, monkeypatch):
    monkeypatch.setattr(running_bot, "TIME_TO_LEAVE", 100)
    bot = script(tmp_path, "bot", after="count('leaving'); wait_for(Path('leave').exists)")
    async with running(tmp_path, dict.fromkeys("ab", bot), cores=1, deals=2, fresh_process=True) as rig:
        await until(lambda: len(counted(tmp_path / "bot" / "leaving")) == 2, 60)
        lingering, begun = len(keepers()), len(counted(tmp_path / "bot" / "matches"))
        (tmp_path / "bot" / "leave").touch()
        await rig.finish()
    assert (lingering, begun) == (2, 2)
    assert kinds(rig, "a") == [[]] * 4


async def test_two_runs_on_one_machine_take_turns_at_a_core_and_never_share_it(tmp_path, monkeypatch):
    monkeypatch.setattr(linux, "allowed_cpus", lambda cpus=linux.allowed_cpus(): cpus[:1])  # noqa: B008
    move = "print(os.environ['HUSTINGS_ADDRESS'], file=open('../moves', 'a'), flush=True)"
    bots = dict.fromkeys("ab", script(tmp_path, "bot", move=move))
    async with running(tmp_path, bots, deals=3) as one, running(tmp_path, bots, deals=3, name="Other") as other:
        await asyncio.gather(one.finish(), other.finish())
    spells = len(list(itertools.groupby((tmp_path / "moves").read_text().split())))
    assert 6 <= spells <= len(one.records) + len(other.records) == 12


@pytest.mark.parametrize(
    ("siblings", "count"), [(["0", "1", "2", "3"], 4), (["0-1", "0-1", "2-3", "2-3"], 2), (["0,2", "1,3"] * 2, 2)]
)
def test_the_two_threads_of_a_core_count_as_one(tmp_path, monkeypatch, siblings, count):
    for cpu, listed in enumerate(siblings):
        (tmp_path / f"cpu{cpu}" / "topology").mkdir(parents=True)
        (tmp_path / f"cpu{cpu}" / "topology" / "thread_siblings_list").write_text(f"{listed}\n")
    monkeypatch.setattr(cores, "CPUS", tmp_path)
    monkeypatch.setattr(cores, "quota_cores", lambda: None)
    monkeypatch.setattr(linux, "allowed_cpus", lambda: [0, 1, 2, 3])
    assert cores.count_cores() == count


async def test_a_machine_that_shows_nothing_of_its_processors_still_lends_each_once(tmp_path, monkeypatch):
    monkeypatch.setattr(cores, "CPUS", tmp_path)
    monkeypatch.setattr(linux, "allowed_cpus", lambda: [0, 1])
    async with cores.borrow_core() as one, cores.borrow_core() as other:
        assert {one.cpu, other.cpu} == {0, 1}
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(0.05), cores.borrow_core():
                pass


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

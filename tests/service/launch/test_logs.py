import pytest

from tests.service.launch.scripts import RANDOM, kinds, log_of, script
from tests.service.rig import running


@pytest.mark.tools
async def test_megabytes_with_no_newline_and_not_utf8_cost_no_strike_and_little_disk(tmp_path):
    noise = r"sys.stdout.buffer.write(b'\xff\xfe' * (1 << 20)); sys.stderr.write('é' * (1 << 19))"
    ada = script(tmp_path, "ada", before=noise, move=noise)
    async with running(tmp_path, {"ada": ada, "bob": RANDOM}, cores=1) as rig:
        await rig.finish()
    sizes = {path.name: path.stat().st_size >> 10 for path in (tmp_path / "data/logs/Cup/ada").iterdir()}
    assert kinds(rig, "ada") == [[], []]
    assert sizes == {"start.log": 256, "match-1.log": 256, "match-2.log": 256}


async def test_a_traceback_is_in_the_log_of_its_own_match_and_no_other(tmp_path):
    move = """
    log = Path("../data/logs/Cup/ada/match-2.log")
    if (self.match, self.moves) == (2, 1):
        # At a match's first moment the keeper may not yet have closed the last one's log.
        for tick in ("tick", "tock", "tack"):
            print(tick)
            wait_for(lambda: log.exists() and tick in log.read_text())
        raise KeyError("westminster")
    if self.match == 2:
        wait_for(lambda: "westminster" in log.read_text())
    """
    ada = script(tmp_path, "ada", before="print('hello')", move=move, end="print('end of', self.match)")
    async with running(tmp_path, {"ada": ada, "bob": RANDOM}, cores=1, deals=2) as rig:
        await rig.finish()
    logs = [log_of(tmp_path, "ada", f"match-{number}") for number in (1, 2, 3, 4)]
    assert kinds(rig, "ada") == [[], ["missing"], [], []]
    assert ["Traceback" in log and "KeyError: 'westminster'" in log for log in logs] == [False, True, False, False]
    assert all(f"end of {number}" in log for number, log in enumerate(logs, 1))
    assert log_of(tmp_path, "ada", "start").startswith("hello\n")


@pytest.mark.tools
async def test_a_bot_that_prints_nothing_leaves_no_files(tmp_path):
    async with running(tmp_path, {"ada": RANDOM, "bob": RANDOM}, cores=1) as rig:
        assert len(await rig.finish()) == 2
    assert not (tmp_path / "data" / "logs").exists()

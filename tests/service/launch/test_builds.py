from hustings_service.launch import launcher
from tests.service.launch.scripts import RANDOM, alive, counted, events, kinds, log_of, script
from tests.service.rig import running, write_toml

COUNT = "import os; print(os.getpid(), file=open('builds', 'a'))"


def folder_bot(folder, name, build):
    script(folder, name)
    (folder / name / "bot.py").rename(folder / name / "source.py")
    write_toml(folder / name / "bot.toml", {"build": ["python", "-c", build], "command": "python bot.py"})
    return {"folder": name}


async def test_a_folder_is_built_once_before_play_however_many_bots_share_it(tmp_path):
    ada = folder_bot(tmp_path, "ada", f"{COUNT}; os.rename('source.py', 'bot.py'); print('compiled')")
    async with running(tmp_path, {"ada": ada, "deep ada": ada | {"params": {"depth": 9}}}) as rig:
        await rig.finish()
    assert kinds(rig, "ada") == kinds(rig, "deep ada") == [[], []]
    assert len(counted(tmp_path / "ada" / "builds")) == 1
    assert log_of(tmp_path, "ada", "build") == "compiled\n"


async def test_a_failed_build_is_reported_with_its_output_and_withdraws_all_who_share_it(tmp_path, logs):
    ada = folder_bot(tmp_path, "ada", "print('line 3: no semicolon'); raise SystemExit(4)")
    async with running(tmp_path, {"ada": ada, "twin": ada, "bob": RANDOM}) as rig:
        await rig.finish()
    [report] = events(logs, "build failed")
    assert (report["cause"], report["output"]) == ("exited with status 4", "line 3: no semicolon")
    assert {fault.detail for fault in rig.faults("twin")} == {"was withdrawn: its build exited with status 4"}
    assert kinds(rig, "ada") == [["absent"]] * 4
    assert [(seat.rank, seat.faults) for seat in rig.seats("bob")] == [(1, ())] * 4


async def test_a_build_that_never_ends_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "BUILD_SECONDS", 1.0)
    ada = folder_bot(tmp_path, "ada", f"{COUNT}; import time; time.sleep(100)")
    async with running(tmp_path, {"ada": ada, "bob": RANDOM}) as rig:
        await rig.finish()
        assert not alive(counted(tmp_path / "ada" / "builds"))
    assert {fault.detail for fault in rig.faults("ada")} == {"was withdrawn: its build took more than 1s"}

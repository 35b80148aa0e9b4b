import pytest

from tests.service.launch.scripts import RANDOM, alive, counted, events, kinds, log_of, script
from tests.service.rig import running, until, write_toml

REMOTE = {"remote": True}
COUNT = "import os; print(os.getpid(), file=open('builds', 'a'))"


def folder_bot(folder, name, build):
    script(folder, name)
    (folder / name / "bot.py").rename(folder / name / "source.py")
    write_toml(folder / name / "bot.toml", {"build": ["python", "-c", build], "command": "python bot.py"})
    return {"folder": name}


async def test_a_folder_is_built_once_before_play_however_many_bots_share_it(tmp_path):
    ada = folder_bot(tmp_path, "ada", f"{COUNT}; os.rename('source.py', 'bot.py'); print('compiled')")
    async with running(tmp_path, {"ada": ada, "deep ada": ada | {"params": {"depth": 9}}}, cores=1) as rig:
        await rig.finish()
    assert kinds(rig, "ada") == kinds(rig, "deep ada") == [[], []]
    assert len(counted(tmp_path / "ada" / "builds")) == 1
    assert log_of(tmp_path, "ada", "build") == "compiled\n"


async def test_a_failed_build_is_reported_with_its_output_and_all_who_share_it_are_left_out(tmp_path, logs):
    ada = folder_bot(tmp_path, "ada", "print('line 3: no semicolon'); raise SystemExit(4)")
    async with running(tmp_path, {"ada": ada, "twin": ada, "bob": REMOTE, "cy": REMOTE}) as rig:
        rig.connect("bob")
        rig.connect("cy")
        records = await rig.finish()
    [report] = events(logs, "build failed")
    assert (report["cause"], report["output"]) == ("its build exited with status 4", "line 3: no semicolon")
    assert rig.run.schedule.tournament.unbuilt == dict.fromkeys(["ada", "twin"], report["cause"])
    assert [set(record.pairing.bots) for record in records] == [{"bob", "cy"}] * 2
    assert log_of(tmp_path, "twin", "build").startswith("line 3: no semicolon\n")


async def test_a_bot_that_has_been_withdrawn_is_neither_built_nor_started_on_resuming(tmp_path):
    (tmp_path / "ada").mkdir()
    note = ["sh", "-c", "echo $$ >> ran"]
    play = ["sh", "-c", "echo $$ >> ran; exec python -m hustings_bots random"]
    write_toml(tmp_path / "ada" / "bot.toml", {"build": note, "command": play})
    bots = {"ada": {"folder": "ada"}, "bob": REMOTE, "cy": REMOTE}
    async with running(tmp_path, bots) as rig:
        await until(lambda: rig.run.schedule.drawn)
        await rig.run.withdraw("ada")
    assert len(counted(tmp_path / "ada" / "ran")) == 2
    async with running(tmp_path, bots) as rig:
        rig.connect("bob")
        rig.connect("cy")
        await rig.finish()
    assert (len(counted(tmp_path / "ada" / "ran")), kinds(rig, "ada")) == (2, [["absent"]] * 4)


@pytest.mark.parametrize(
    ("code", "limits", "reason"),
    [
        pytest.param("time.sleep(100)", {"time": "1s"}, "took more than 1s (builds.time)", marks=pytest.mark.tools),
        ("print('x' * 70_000); time.sleep(100)", {"log": "64KiB"}, "printed more than 64KiB (builds.log)"),
        ("open('big', 'w').write('x' * 2**20); time.sleep(100)", {"disk": "1MB"}, "with more than 1MB (builds.disk)"),
        ("[open(str(n), 'w') for n in range(99)]", {"disk": "100KiB"}, "with more than 100KiB (builds.disk)"),
        ("held = b'x' * 2**27; time.sleep(100)", {"memory": "64MiB"}, "over its limit of 64 MiB"),
    ],
    ids=["time", "log", "disk", "disk, at the end", "memory"],
)
async def test_a_build_that_passes_a_limit_is_stopped_and_leaves_nothing(tmp_path, code, limits, reason):
    noted = f"import os, time; print(os.getpid(), file=open({str(tmp_path / 'builds')!r}, 'a'))"
    ada = folder_bot(tmp_path, "ada", f"{noted}; {code}") | {"copied": True}
    async with running(tmp_path, {"ada": ada, "bob": RANDOM}, builds=limits, sandbox="none") as rig:
        assert await rig.finish() == []
        assert not alive(counted(tmp_path / "builds"))
    assert rig.run.schedule.tournament.unbuilt["ada"].endswith(reason)
    assert log_of(tmp_path, "ada", "build").endswith(f"{reason}\n")
    assert not list(tmp_path.glob("data/builds/*/bot"))

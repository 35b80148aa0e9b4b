import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

import hustings
import hustings_api
import hustings_bots
import hustings_service
import hustings_tournament
from hustings_service.errors import SetupError
from hustings_service.launch import sandbox
from tests.service.command import write_cup
from tests.service.launch.scripts import RANDOM, events, kinds, log_of, script
from tests.service.rig import running, until, write_toml

LOOK = """
def read(path):
    try:
        return bool(Path(path).read_bytes())
    except OSError:
        return False

def write(folder):
    try:
        Path(folder, f"mark-{os.getpid()}-{time.time_ns()}").touch()
    except OSError:
        return False
    return True
"""


@pytest.fixture
def confined(tool):
    tool("bwrap")
    return {"sandbox": "bubblewrap", "cores": 1}


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def seen_by(folder, bot, log="start"):
    """What the bot printed, as JSON, on the log's first line."""
    return json.loads(log_of(folder, bot, log).splitlines()[0])


@pytest.mark.tools
@pytest.mark.parametrize(
    ("own", "rival", "shown"),
    [
        ("bots/ada", "bots/bob", None),
        (".", "bots/bob", None),
        ("bob/ada", "bob", None),
        ("ada", ".", None),
        ("data/ada", "tokens/bob", None),
        ("bots/ada", "bots/bob", "event"),
        ("bots/ada", "bots/bob", "link"),
    ],
    ids=["apart", "the file's own", "in a rival's", "in the file's", "in the data", "in /opt", "in a linked /opt"],
)
async def test_a_bot_reads_its_own_folder_and_nothing_of_the_event(tmp_path, monkeypatch, confined, own, rival, shown):
    event = tmp_path / "event"
    (tmp_path / "link").symlink_to(event)
    if shown:
        # As if the event were kept in one of the system's folders.
        monkeypatch.setattr(sandbox, "SYSTEM_FOLDERS", (*sandbox.SYSTEM_FOLDERS, str(tmp_path / shown)))
    files = [f"{own}/bot.py", f"{rival}/bot.py", "cup.toml", "data/hustings.db", "tokens/bot-far.env"]
    paths = [str(tmp_path / (shown or "event") / file) for file in files]
    look = f"{LOOK}\nprint(json.dumps([read(path) for path in {paths!r}]))"
    bots = {"ada": script(event, own, before=look), "bob": script(event, rival), "far": {"remote": True}}
    options = {"sources": (write_cup(event, bots),)}
    async with running(event, bots, options=options, **confined):
        await until(lambda: log_of(event, "ada", "start").endswith("\n"), 60)
    assert all((event / file).stat().st_size for file in files)
    assert seen_by(event, "ada") == [True, False, False, False, False]


@pytest.mark.tools
async def test_a_bot_sees_no_other_process_and_so_no_other_token(tmp_path, confined):
    look = """
    words = [word for path in Path("/proc").glob("[0-9]*/environ") for word in path.read_text().split("\\0")]
    tokens = {word for word in words if word.startswith("HUSTINGS_TOKEN=")}
    print(json.dumps([len(tokens), len(list(Path("/proc").glob("[0-9]*")))]))
    """
    async with running(tmp_path, {"ada": script(tmp_path, "ada", start=look), "bob": RANDOM}, **confined) as rig:
        await rig.finish()
    assert seen_by(tmp_path, "ada", "match-1") == [1, 2]
    assert kinds(rig, "ada") == kinds(rig, "bob") == [[], []]


@pytest.mark.tools
async def test_a_bot_can_write_only_to_scratch_folders_which_its_next_process_finds_empty(tmp_path, confined):
    look = f"""
    scratch = ["/tmp", "/dev/shm", os.environ["HOME"]]
    others = [".", "/", "/dev", "/run/hustings", "/var/tmp", sys.prefix, {str(Path(hustings.__file__).parent)!r}]
    found = [str(path) for folder in scratch for path in Path(folder).glob("mark-*")]
    print(json.dumps([found, all(map(write, scratch)), list(filter(write, others))]))
    """
    bots = {"ada": script(tmp_path, "ada", before=LOOK, start=look), "bob": RANDOM}
    async with running(tmp_path, bots, fresh_process=True, seed=None, **confined) as rig:
        first, second = await rig.finish()
    assert [seen_by(tmp_path, "ada", f"match-{number}") for number in (1, 2)] == [[[], True, []]] * 2
    assert first.pairing.deal == second.pairing.deal


@pytest.mark.tools
async def test_only_a_bot_that_is_granted_the_network_has_it(tmp_path, confined):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        call = f"print(json.dumps(socket.socket().connect_ex({listener.getsockname()!r}) == 0))"
        bots = {"ada": script(tmp_path, "ada", before=call), "bob": script(tmp_path, "bob", before=call, network=True)}
        async with running(tmp_path, bots, **confined) as rig:
            await rig.finish()
    assert (seen_by(tmp_path, "ada"), seen_by(tmp_path, "bob")) == (False, True)
    assert kinds(rig, "ada") == kinds(rig, "bob") == [[], []]


@pytest.mark.tools
async def test_a_build_writes_to_its_own_folder_and_cannot_uncover_a_rivals_inside_it(tmp_path, confined, logs):
    script(tmp_path, ".", before="print(json.dumps(sorted(map(str, Path().glob('*/bob/*')))))")
    build = "touch built bots/bob/spoilt; mv bots moved; true"
    write_toml(tmp_path / "bot.toml", {"command": "python bot.py", "build": ["sh", "-c", build]})
    async with running(tmp_path, {"ada": {"folder": "."}, "bob": script(tmp_path, "bots/bob")}, **confined) as rig:
        await rig.finish()
    assert (tmp_path / "built").exists()
    assert (seen_by(tmp_path, "ada"), os.listdir(tmp_path / "bots" / "bob")) == ([], ["bot.py"])  # noqa: PTH208
    assert kinds(rig, "ada") == kinds(rig, "bob") == [[], []]
    assert len(events(logs, f"the folder of ada, {tmp_path}, holds the tournament's own files")) == 1


@pytest.mark.tools
async def test_two_bots_that_share_a_folder_play_with_a_warning(tmp_path, confined, logs):
    async with running(tmp_path, dict.fromkeys(["ada", "bob"], script(tmp_path, "both")), **confined) as rig:
        await rig.finish()
    assert [line["event"] for line in logs if line["log_level"] == "warning"] == [
        f"ada, bob share the folder {tmp_path / 'both'}, so each can read the others' code"
    ]
    assert kinds(rig, "ada") == [[], []]


@pytest.mark.tools
@pytest.mark.parametrize("folder", ["data", "tokens", "/tmp", sys.prefix], ids=["data", "tokens", "tmp", "python"])
async def test_a_folder_that_cannot_be_kept_apart_is_refused(tmp_path, confined, folder):
    (tmp_path / folder).mkdir(exist_ok=True)
    with pytest.raises(SetupError, match=r"bot 'ada': its folder, .* give the bot a folder of its own"):
        async with running(tmp_path, {"ada": {"command": "true", "cwd": folder}, "bob": RANDOM}, **confined):
            pass


@pytest.mark.tools
async def test_memory_is_capped_inside_the_sandbox_too(tmp_path, confined):
    ada = script(tmp_path, "ada", move="held = b'x' * (200 << 20); time.sleep(100)", memory="150MiB")
    async with running(tmp_path, {"ada": ada, "bob": RANDOM}, max_crashes=1, **confined) as rig:
        await rig.finish()
    assert kinds(rig, "ada") == [["crashed"], ["absent"]]
    assert "over its limit of 150 MiB" in log_of(tmp_path, "ada", "match-1")


@pytest.mark.tools
def test_bots_play_from_a_plain_venv_that_is_reached_through_a_link_with_an_awkward_name(
    tmp_path, confined, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(tmp_path / "real", symlinks=True)
    (tmp_path / "l'été venv").symlink_to(tmp_path / "real")
    ours = Path(sysconfig.get_path("purelib"))
    theirs = tmp_path / "real" / ours.relative_to(sys.prefix)
    shutil.copytree(
        ours, theirs, ignore=shutil.ignore_patterns("*.pth"), copy_function=link_or_copy, dirs_exist_ok=True
    )
    for package in (hustings, hustings_api, hustings_bots, hustings_service, hustings_tournament):
        if not (theirs / package.__name__).exists():
            shutil.copytree(Path(package.__file__).parent, theirs / package.__name__)
    ada = script(tmp_path, "bot de Zoé", before="import hustings; print(json.dumps(hustings.__file__))")
    cup = write_cup(tmp_path, {"ada": ada, "bob": RANDOM}, **confined)
    python = tmp_path / "l'été venv" / "bin" / "python"
    words = [python, "-m", "hustings_service", "run", cup, "--data", tmp_path / "data", "--json"]
    done = subprocess.run(words, capture_output=True, text=True, check=False, timeout=120)
    assert done.returncode == 0, done.stderr
    assert [(row["matches"], row["forfeits"]) for row in json.loads(done.stdout)["standings"]] == [(2, 0)] * 2
    assert seen_by(tmp_path, "ada").startswith(str(tmp_path))


@pytest.mark.parametrize(
    ("program", "said"),
    [(None, "install the package bubblewrap"), ("echo no user namespaces >&2; exit 1", "machine: no user namespaces")],
)
async def test_a_sandbox_that_does_not_work_here_is_refused_before_play(tmp_path, monkeypatch, program, said):
    if program:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{program}\n")
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match=said):
        async with running(tmp_path, {"ada": RANDOM, "bob": RANDOM}, sandbox="bubblewrap"):
            pass
    assert not (tmp_path / "data").exists()

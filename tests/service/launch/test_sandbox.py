import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest

import hustings
import hustings_api
import hustings_bots
import hustings_service
import hustings_tournament
from hustings_service.errors import SetupError
from hustings_service.launch import sandbox
from tests.service.command import write_cup
from tests.service.launch.scripts import RANDOM, events, kinds, log_of, script, seen_by, submission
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
    paths = [path for path in Path("/proc").glob("[0-9]*/environ") if attempt(path.read_text) == "done"]
    words = [word for path in paths for word in path.read_text().split("\\0")]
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
    scratch = ["/tmp", "/dev/shm", os.environ["HOME"], "."]
    others = ["/", "/dev", "/run/hustings", "/var", sys.prefix, {str(Path(hustings.__file__).parent)!r}]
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
    playing = running(tmp_path, {"ada": {"folder": "."}, "bob": script(tmp_path, "bots/bob")}, **confined)
    if os.getuid() == 0:
        with pytest.raises(SetupError, match=r"no build is root in the sandbox.* copied = true"):
            await playing.__aenter__()
        return
    async with playing as rig:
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
    async with running(tmp_path, {"ada": ada, "bob": RANDOM}, **confined) as rig:
        await rig.finish()
    assert kinds(rig, "ada") == [["crashed"]] * 2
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


@pytest.mark.tools
async def test_with_nothing_said_a_submission_and_its_build_are_confined_and_the_organisers_own_bot_is_not(
    tmp_path, class_of
):
    private = [str(tmp_path / "in" / "bob" / "bot.py"), str(tmp_path / "data" / "hustings.db")]
    look = f"{LOOK}\nprint(json.dumps([*map(read, {private!r}), write(sys.base_prefix), write({sys.prefix!r})]))"
    build = ["python", "-c", f"import json, os, sys, time\nfrom pathlib import Path\n{look}"]
    submission(tmp_path, "ada", before=look, build=build)
    submission(tmp_path, "bob")
    own = script(tmp_path, "own", before=f"{LOOK}\nprint(json.dumps([*map(read, {private!r})]))")
    async with running(tmp_path, {"own": own}, **class_of) as rig:
        await rig.finish()
    assert seen_by(tmp_path, "ada", "build") == seen_by(tmp_path, "ada") == [False] * 4
    assert seen_by(tmp_path, "own") == [True, True]
    assert kinds(rig, "ada") == [[]] * 4


@pytest.mark.tools
async def test_a_bot_is_not_root_and_has_no_way_to_a_namespace_the_kernels_keys_or_sigcont(tmp_path, class_of):
    look = """
    call = lambda name, *rest: libc.syscall(ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name(name), *rest)
    child = subprocess.Popen(["sleep", "9"])
    child.send_signal(signal.SIGSTOP), os.waitpid(child.pid, os.WUNTRACED), child.send_signal(signal.SIGCONT)
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    print(json.dumps({
        "is root": 0 in os.getresuid() + os.getresgid() or os.access("/etc/shadow", os.R_OK),
        "capabilities": [int(status[kind], 16) for kind in ("CapEff", "CapPrm", "CapAmb")],
        "continues": bool(os.waitpid(child.pid, os.WCONTINUED | os.WNOHANG)[0]),
        "add_key": attempt(lambda: call(b"add_key", b"user", b"note", b"deal", 4, -4)),
        "keyctl": attempt(lambda: call(b"keyctl", 0, -4, 0)),
        "unshare": attempt(lambda: libc.unshare(0x10000000)),
        "clone": attempt(lambda: call(b"clone", 0x10000000 | 17, 0, 0, 0, 0) or os._exit(0)),
        "clone3": attempt(lambda: libc.syscall(435, 0, 0)),
        "setuid": attempt(lambda: os.setuid(os.getuid())),
        "oom": attempt(lambda: Path("/proc/self/oom_score_adj").write_text("0")),
    }))
    """
    submission(tmp_path, "ada", before=look)
    async with running(tmp_path, {"bob": RANDOM}, **class_of) as rig:
        await rig.finish()
    absent = dict.fromkeys(["add_key", "keyctl", "unshare", "clone3"], "ENOSYS")
    assert (
        seen_by(tmp_path, "ada")
        == {
            "is root": False,
            "continues": False,
            "capabilities": [0] * 3,
            "clone": "EPERM",
            "oom": "EROFS",
            "setuid": "done",
        }
        | absent
    )


@pytest.mark.tools
@pytest.mark.parametrize(("keys", "most"), [({}, 64), ({"processes": 32}, 32)])
async def test_a_bot_has_only_so_many_processes_whatever_its_rival_holds(tmp_path, class_of, keys, most):
    fill = """
    if matches == 1:
        import contextlib
        with contextlib.suppress(RuntimeError):
            for _ in range(95):
                threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
        print(json.dumps(len(list(Path("/proc").glob("[0-9]*/task/*"))) - 1))
    """
    for name in ("ada", "bob"):
        submission(tmp_path, name, start=fill)
    async with running(tmp_path, {}, **class_of, **keys) as rig:
        await rig.finish()
    assert [seen_by(tmp_path, name, "match-1") for name in ("ada", "bob")] == [most, most]
    assert kinds(rig, "ada") == kinds(rig, "bob") == [[], []]


@pytest.mark.tools
@pytest.mark.parametrize("makes_layers", [True, False], ids=["bubblewrap's layer", "our own layer"])
async def test_a_bot_writes_beside_itself_and_its_next_process_finds_the_folder_as_it_was(
    tmp_path, class_of, monkeypatch, makes_layers
):
    if not makes_layers:
        monkeypatch.setattr(sandbox, "_help_of", lambda program: "--bind --size")
    change = """
    status = Path("/proc/self/status").read_text()
    print(json.dumps([sorted(map(str, Path().rglob("*.txt"))), Path("book/old.txt").read_text(), "CapEff:\\t" + "0" * 16 in status]))
    Path("book/new.txt").write_text("learnt")
    Path("book/old.txt").write_text("changed")
    Path("gone.txt").unlink()
    """  # noqa: E501
    submission(tmp_path, "ada", start=change, files={"book/old.txt": "as handed in", "gone.txt": ""})
    async with running(tmp_path, {"bob": RANDOM}, fresh_process=True, seed=None, **class_of) as rig:
        first, second = await rig.finish()
    seen = [seen_by(tmp_path, "ada", f"match-{number}") for number in (1, 2)]
    assert seen == [[["book/old.txt", "gone.txt"], "as handed in", True]] * 2
    assert kinds(rig, "ada") == [[], []]
    assert first.pairing.deal == second.pairing.deal


@pytest.mark.tools
async def test_a_bot_sees_one_processor_and_can_time_a_child_out(tmp_path, class_of):
    look = (
        "print(json.dumps([os.cpu_count(), subprocess.call(['timeout', '0.1', 'sleep', '9']), os.listdir('/var/tmp')]))"
    )
    submission(tmp_path, "ada", before=f"Path('/tmp/mark').touch(); {look}")
    async with running(tmp_path, {"bob": RANDOM}, **class_of) as rig:
        await rig.finish()
    processors, status, temporary = seen_by(tmp_path, "ada")
    assert (processors, status, "mark" in temporary) == (1, 124, True)


@pytest.mark.tools
async def test_a_tournament_that_began_with_no_sandbox_goes_on_in_one_with_the_same_builds(tmp_path, class_of):
    note = "print(os.getuid(), file=open('book/log', 'a')); print(json.dumps(os.path.exists('/var/lib')))"
    submission(tmp_path, "ada", before=note, files={"book/log": ""})
    keys = class_of | {"deals": 3, "seed": None, "fresh_process": True}
    async with running(tmp_path, {"bob": RANDOM}, sandbox="none", **keys) as rig:
        rig.run.on_match = lambda _: rig.server.stop(at_once=True)
        await rig.finish()
    assert seen_by(tmp_path, "ada") is True
    async with running(tmp_path, {"bob": RANDOM}, **keys) as rig:
        assert await rig.finish()
    assert (seen_by(tmp_path, "ada"), rig.faults("ada"), rig.run.schedule.tournament.duplicate) == (False, [], False)


@pytest.mark.tools
async def test_a_bot_that_cannot_be_run_or_is_killed_is_told_so_and_stops_no_one(tmp_path, class_of, logs):
    submission(tmp_path, "typo", files={"bot.toml": 'command = "pyhton bot.py"'})
    submission(tmp_path, "killed", before="os.kill(os.getpid(), signal.SIGSEGV)")
    submission(tmp_path, "shut", build=["sh", "-c", 'chmod 0 . "$VIRTUAL_ENV"'])
    async with running(tmp_path, {}, max_crashes=1, **class_of) as rig:
        await rig.finish()
    assert {line["bot"]: line["cause"] for line in events(logs, "bot failed")} == {
        "typo": "could not be started: pyhton: No such file or directory",
        "killed": "was ended by SIGSEGV before it had connected",
    }


@pytest.mark.tools
async def test_a_secret_that_is_kept_among_the_systems_settings_is_hidden(tmp_path, class_of, monkeypatch):
    files = {"open.conf": 0o644, "service/database.env": 0o600, "keys/key": 0o644}
    for name, mode in files.items():
        (tmp_path / "etc" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "etc" / name).write_text("text")
        (tmp_path / "etc" / name).chmod(mode)
    (tmp_path / "etc" / "keys").chmod(0o700)
    monkeypatch.setattr(sandbox, "SYSTEM_FOLDERS", (*sandbox.SYSTEM_FOLDERS, str(tmp_path / "etc")))
    monkeypatch.setitem(sandbox.SETTINGS_FOLDERS, str(tmp_path / "etc"), 2)
    paths = [str(tmp_path / "etc" / name) for name in files]
    submission(tmp_path, "ada", before=f"{LOOK}\nprint(json.dumps([*map(read, {paths!r})]))")
    async with running(tmp_path, {"bob": RANDOM}, **class_of) as rig:
        await rig.finish()
    assert seen_by(tmp_path, "ada") == [True, False, False]


@pytest.mark.tools
async def test_a_build_finds_toolchains_and_caches_in_the_home_folder_and_nothing_private_there(
    tmp_path, class_of, monkeypatch
):
    home = tmp_path / "home"
    shown = [
        ".cargo/registry/cache/index.crates.io-1/rand.crate",
        ".rustup/toolchains/stable/rustc",
        ".m2/repository/io/grpc/1.0/grpc.jar",
        "go/pkg/mod/example.org/open@v1/a.go",
    ]
    hidden = [
        *(".cargo/credentials.toml", ".cargo/config.toml", ".cargo/git/db/answer", ".cargo/registry/cache/firm-1/a"),
        *(
            ".m2/settings.xml",
            ".m2/repository/edu/answer/maven-metadata-local.xml",
            ".m2/repository/edu/answer/1/a.jar",
        ),
        *("go/src/answer.go", "go/pkg/mod/cache/vcs/1/config", "go/pkg/mod/example.org/!staff/answer@v1/a.go"),
        *(".npmrc", ".npm/_logs/last.log", ".nvm/v22/etc/npmrc", ".ssh/id"),
    ]
    for name in (*shown, *hidden, ".nvm/v22/lib/node_modules/library", ".nvm/v22/bin/node"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text('#!/bin/sh\ncat "${0%/*}/../lib/node_modules/library" >/dev/null && echo node ran\n')
        (home / name).chmod(0o755)
    for name in ("CARGO_HOME", "RUSTUP_HOME", "GOPATH", "GOMODCACHE", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GOPRIVATE", "example.org/Staff")
    monkeypatch.setenv("PATH", f"{home}/.nvm/v22/bin:{os.environ['PATH']}")
    look = f'node; for name; do test -s "$HOME/$name" -o -s "{home}/$name" && echo "$name"; done; true'
    submission(tmp_path, "ada", build=["sh", "-c", look, "-", *shown, *hidden])
    async with running(tmp_path, {"bob": RANDOM}, **class_of) as rig:
        await rig.finish()
    assert log_of(tmp_path, "ada", "build").splitlines() == ["node ran", *shown]


@pytest.mark.parametrize(
    ("trouble", "remedy"),
    [
        (None, "there is no program bwrap\nInstall the package bubblewrap"),
        ("darwin", "it needs Linux\nRun Hustings on Linux"),
        ("bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", r"Ubuntu 24\.04(.|\n)*apparmor_parser"),
        ("bwrap: No permissions to create new namespace", "This is a container, .* seccomp=unconfined"),
        ("confine: libseccomp.so.2: cannot open shared object file", "Install the package libseccomp2"),
    ],
    ids=["no bwrap", "another system", "AppArmor", "a container", "no libseccomp"],
)
def test_where_no_sandbox_can_be_had_nothing_is_run_and_the_message_has_the_remedy(
    tmp_path, monkeypatch, trouble, remedy
):
    if sys.platform != "linux" and trouble != "darwin":
        pytest.skip("only Linux gets so far")
    submission(tmp_path, "ada")
    file = write_cup(tmp_path, {"bob": RANDOM}, folders="in/*")
    if trouble:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\necho '{trouble}' >&2; exit 1\n")
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setattr(sandbox, "_CONTAINER_MARKS", [tmp_path])
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(
        sandbox, "sys", SimpleNamespace(**vars(sys) | {"platform": "darwin" if trouble == "darwin" else "linux"})
    )
    with pytest.raises(SetupError, match=f'{remedy}(.|\n)*put sandbox = "none"'):
        hustings_service.run_tournament(file, data=tmp_path / "data")
    assert not (tmp_path / "data").exists()

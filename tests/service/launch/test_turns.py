"""A launched bot runs only while it is being asked, on one core."""

import json
import os
import signal
import sys
import textwrap

import psutil
import pytest

from hustings_service.launch import linux, process_tree
from tests.service.command import started, wait_for, write_cup
from tests.service.launch.scripts import RANDOM, alive, counted, kinds, script, submission
from tests.service.rig import running

pytestmark = [pytest.mark.tools, pytest.mark.skipif(sys.platform != "linux", reason="only Linux can do this")]

# Each keeps something busy for up to a minute, in a process that the watcher knows by its name.
BUSY = """
libc.prctl(15, b"hustings-hog")
SPIN = "import ctypes, time; ctypes.CDLL(None).prctl(15, b'hustings-hog'); end = time.time() + 60\\n{}\\nwhile time.time() < end: {}"

def child(before="", loop="pass", **settings):
    subprocess.Popen([sys.executable, "-S", "-c", SPIN.format(f"import os, signal; {before}", loop)], **settings)

def spin():
    import hashlib
    end, block = time.time() + 60, bytes(1 << 20)
    while time.time() < end:
        hashlib.sha256(block)
"""  # noqa: E501
HOGS = {
    "threads": "[threading.Thread(target=spin, daemon=True).start() for _ in range(4)]",
    "new sessions": "[child(start_new_session=True) for _ in range(3)]",
}
CHEATS = {
    "another core": "child('os.sched_setaffinity(0, range(1024))')",
    "forking without end": "child(loop='os.wait() if os.fork() else os._exit(0)')",
    "a timer": """
        event, timer = (ctypes.c_int * 16)(0, 0, signal.SIGCONT), ctypes.c_void_p()
        for milliseconds in range(305, 900, 5):
            if not libc.timer_create(1, event, ctypes.byref(timer)):
                libc.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 0, 0, milliseconds * 10**6), None)
        threading.Thread(target=spin, daemon=True).start()
    """,
    "a first thread that cannot take the signal": """
        os.mkfifo("/tmp/never")
        spawn = "os.posix_spawn('/bin/true', ['true'], {}, file_actions=[(os.POSIX_SPAWN_OPEN, 9, '/tmp/never', 0, 0)])"
        child(f"import _thread, hashlib; _thread.start_new_thread(hashlib.pbkdf2_hmac, ('sha256', b'', b'', 10**8)); time.sleep(0.05); {spawn}")
    """,  # noqa: E501
}
WATCH = """
def threads():
    for task in Path("/proc").glob("[0-9]*/task/*"):
        try:
            if (task.parent.parent / "comm").read_text() == "hustings-hog\\n":
                yield task.name, (task / "schedstat").read_text().split()[0], os.sched_getaffinity(int(task.name))
        except OSError:
            pass

before = list(threads())
time.sleep(0.01)
after = list(threads())
ran = sum(one != other for one, other in zip(before, after))
elsewhere = sum(cpus != os.sched_getaffinity(0) or len(cpus) > 1 for _, _, cpus in after)
print(json.dumps([len(after), ran, elsewhere]), file=open("seen", "a"), flush=True)
"""


def assert_the_watcher_had_its_core_to_itself(folder, rig):
    looks = [json.loads(line) for line in (folder / "watcher" / "seen").read_text().splitlines()]
    assert len(looks) > 4
    assert min(threads for threads, _, _ in looks) > 1
    assert {(ran, elsewhere) for _, ran, elsewhere in looks} == {(0, 0)}
    assert kinds(rig, "hog") == kinds(rig, "watcher") == [[], []]


@pytest.mark.parametrize("hog", HOGS)
async def test_nothing_of_a_bots_runs_in_its_rivals_turn_even_with_no_sandbox(tmp_path, hog):
    bots = {"hog": script(tmp_path, "hog", before=BUSY, move=f"if self.moves == matches == 1: {HOGS[hog]}")}
    async with running(tmp_path, bots | {"watcher": script(tmp_path, "watcher", move=WATCH)}, cores=1) as rig:
        await rig.finish()
    assert_the_watcher_had_its_core_to_itself(tmp_path, rig)


@pytest.mark.parametrize("hog", HOGS | CHEATS)
async def test_a_submission_has_no_way_to_run_in_its_rivals_turn_or_on_another_core(tmp_path, class_of, hog):
    begin = textwrap.indent(f"{textwrap.dedent((HOGS | CHEATS)[hog])}\ntime.sleep(0.3)", "    ")
    submission(tmp_path, "hog", before=BUSY, move=f"if self.moves == matches == 1:\n{begin}")
    async with running(tmp_path, {"watcher": script(tmp_path, "watcher", move=WATCH)}, **class_of) as rig:
        await rig.finish()
    assert_the_watcher_had_its_core_to_itself(tmp_path, rig)


async def test_a_bot_that_starts_to_compute_among_quick_moves_is_stopped_when_its_rival_thinks(tmp_path, class_of):
    submission(tmp_path, "hog", before=BUSY, move=f"if self.moves == 40 and matches == 1: {HOGS['threads']}")
    think = f"if self.moves % 50 == 0:\n    time.sleep(0.2)\n{textwrap.indent(WATCH, '    ')}"
    async with running(tmp_path, {"watcher": script(tmp_path, "watcher", move=think)}, cards=0, **class_of) as rig:
        await rig.finish()
    assert_the_watcher_had_its_core_to_itself(tmp_path, rig)


async def test_a_bot_that_is_kept_does_not_run_during_the_matches_of_others(tmp_path, class_of):
    submission(tmp_path, "hog", before=BUSY, end=f"if matches == 1: {HOGS['new sessions']}")
    bots = {"watcher": script(tmp_path, "watcher", move=WATCH), "third": RANDOM}
    async with running(tmp_path, bots, **class_of) as rig:
        await rig.finish()
    looks = [json.loads(line) for line in (tmp_path / "watcher" / "seen").read_text().splitlines()]
    assert {ran for _, ran, _ in looks} == {0}
    assert min(threads for threads, _, _ in looks) > 1


def test_a_process_that_is_being_reaped_has_no_group_to_signal(monkeypatch):
    signalled = []
    monkeypatch.setattr(process_tree, "_status", lambda name: [b"X", b"0", b"-1"])
    monkeypatch.setattr(linux, "signal_groups", lambda groups, stop: signalled.append(list(groups)))
    process_tree.ProcessTree(os.getpid()).stop()
    assert signalled == [[]]


async def test_each_seats_processor_time_is_its_own_and_its_childrens_in_that_match_alone(tmp_path, class_of):
    burn = "import time\nwhile time.process_time() < 0.5: pass"
    work = f"if self.moves == matches == 1: subprocess.run([sys.executable, '-c', {burn!r}])"
    submission(tmp_path, "worker", move=work)
    submission(tmp_path, "crasher", move=f"{work}; os._exit(1)")
    async with running(tmp_path, {"far": {"remote": True}}, **class_of) as rig:
        rig.connect("far")
        await rig.finish()
    first, *later = (seat.cpu_seconds for seat in rig.seats("worker"))
    assert first >= 0.48 > max(later)
    assert min(seat.cpu_seconds for seat in rig.seats("crasher")) >= 0.48
    assert {seat.cpu_seconds for seat in rig.seats("far")} == {None}


@pytest.mark.parametrize("victims", ["the runner", "the keepers too"])
@pytest.mark.parametrize("sandbox", ["none", "bubblewrap"])
def test_after_kill_9_nothing_is_left_stopped(tmp_path, tool, request, sandbox, victims):
    tool("bwrap")
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)  # as under `nohup`
    request.addfinalizer(lambda: signal.signal(signal.SIGHUP, before))
    script(tmp_path, "ada", before="subprocess.Popen(['sleep', '100'])")
    ada = {"command": ["sh", "-c", "python bot.py; true"], "cwd": "ada", "sandbox": sandbox}
    bob = script(tmp_path, "bob", move="count('thinking'); time.sleep(100)")
    with started(tmp_path, "run", write_cup(tmp_path, {"ada": ada, "bob": bob}, cores=1)) as server:
        wait_for(lambda: counted(tmp_path / "bob" / "thinking"))
        family = psutil.Process(server.process.pid).children(recursive=True)
        assert [it.status() for it in family if it.name() == "sleep"] == [psutil.STATUS_STOPPED]
        doomed = [it for it in family if victims != "the runner" and "hustings_service.launch.keeper" in it.cmdline()]
        os.kill(server.process.pid, signal.SIGSTOP)  # so that it cannot clear up after its keepers
        for each in doomed:
            each.kill()
        server.process.kill()
        wait_for(lambda: not alive(family))

"""One command under a keeper, with no tournament round it."""

import asyncio
import os
import signal
import sys

import psutil
import pytest

from hustings_service.launch import output, process
from hustings_service.launch.process import Job, Process
from tests.service.launch.scripts import alive, counted, keepers
from tests.service.rig import until

MIB = 1 << 20
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can do this")


def start(folder, code, memory=None):
    command = [sys.executable, "-S", "-u", "-c", f"import os, signal, sys, time\n{code}"]
    return Process(Job(command, folder, {"PATH": os.environ["PATH"]}, memory, folder / "logs", "start"))


async def ending(running):
    return await asyncio.wait_for(asyncio.shield(running.exit), 60)


async def test_a_long_log_keeps_its_beginning_and_its_end_and_says_what_is_missing(tmp_path):
    await ending(start(tmp_path, r"sys.stdout.buffer.write(b'first' + b'\xff' * (8 << 20) + b'last')"))
    log = (tmp_path / "logs" / "start.log").read_bytes()
    head, note, tail = log.split(b"\n")
    assert (head[:6], len(head), tail[-5:], len(tail)) == (b"first\xff", 128 << 10, b"\xfflast", 128 << 10)
    assert note == f"[hustings] {8 * MIB + 9 - (256 << 10):,} bytes left out".encode()


async def test_last_words_cannot_drive_the_organisers_terminal(tmp_path):
    ended = await ending(start(tmp_path, r"sys.stderr.buffer.write(b'\x1b[2Jcaf\xc3\xa9 \xff\r\n'); sys.exit(3)"))
    assert (ended.code, ended.cause, ended.last_words) == (3, "exited with status 3", "\ufffd[2Jcafé \ufffd")


def test_a_log_cannot_drive_a_terminal_however_its_output_is_cut_up(tmp_path):
    logs = output.Output(tmp_path)
    logs.open("start")
    for data in (b"\x1b[31mred\x1b[0m\tcaf\xc3", b"\xa9 \x1b]0;title\x07 \xc2", b"\x9b2J \x9b \xe2\x80\xae"):
        logs.write(data)
    logs.note("\x1b[2J")
    logs.close_all()
    shown = (tmp_path / "start.log").read_text(encoding="utf-8").replace("\ufffd", "?")
    assert shown == "red\tcafé ?]0;title? ?2J ? ?\n[hustings] ?[2J\n"


def test_the_oldest_matches_logs_go_when_a_bot_has_too_many_and_its_builds_stays(tmp_path):
    logs = output.Output(tmp_path)
    for age, name in enumerate(["build", *(f"match-{number}" for number in range(80))]):
        logs.open(name)
        logs.write(b"x" * (256 << 10))
        logs.close(name)
        os.utime(tmp_path / f"{name}.log", (age, age))
    assert {path.stem for path in tmp_path.iterdir()} == {"build", *(f"match-{number}" for number in range(17, 80))}
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) == 16 * MIB


async def test_logs_that_cannot_be_written_do_not_stop_the_command(tmp_path):
    (tmp_path / "logs").touch()
    ended = await ending(start(tmp_path, "print('x' * 999999, 'done')"))
    assert (ended.code, ended.last_words[-4:]) == (0, "done")


async def test_output_reaches_its_matchs_log_however_far_behind_the_keeper_is(tmp_path):
    code = "print('up')\nwhile not os.path.exists('go'): time.sleep(0.01)\nprint('in the third'); open('said', 'w')"
    running = start(tmp_path, f"{code}; time.sleep(100)")
    await until((tmp_path / "logs" / "start.log").exists)
    [keeper] = keepers()
    keeper.suspend()
    for last, number in (("start", 1), ("match-1", 3), ("match-3", 2), ("match-2", 3)):
        running.open_log(f"match-{number}")
        running.close_log(last)
    (tmp_path / "go").touch()
    await until((tmp_path / "said").exists)
    keeper.resume()
    running.stop()
    await ending(running)
    assert "in the third" in (tmp_path / "logs" / "match-3.log").read_text()


async def test_a_command_is_asked_to_end_before_it_is_made_to(tmp_path):
    running = start(tmp_path, "signal.signal(15, lambda *_: sys.exit('tidied up')); print('up'); time.sleep(100)")
    await until((tmp_path / "logs" / "start.log").exists)
    running.stop()
    assert (await ending(running)).last_words == "up\ntidied up"


@linux_only
async def test_a_process_that_keeps_moving_to_a_new_session_does_not_escape(tmp_path):
    hop = """
import fcntl
signal.signal(15, signal.SIG_IGN)
fcntl.flock(lock := open('lock', 'w'), fcntl.LOCK_EX)
for _ in range(5000):
    if os.fork(): os._exit(0)
    os.setsid(); time.sleep(0.002)
"""
    import fcntl

    await ending(start(tmp_path, hop))
    with (tmp_path / "lock").open() as lock:
        assert fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB) is None


@linux_only
async def test_a_keeper_that_is_stuck_is_killed_and_takes_its_command_along(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "KEEPER_SECONDS", 0.05)
    running = start(tmp_path, "print(os.getpid(), file=open('pid', 'w'), flush=True); time.sleep(100)")
    pids = await until(lambda: counted(tmp_path / "pid"))
    psutil.Process(pids[0]).parent().send_signal(signal.SIGSTOP)
    running.stop()
    assert (await ending(running)).cause == "lost its keeper, which was ended by SIGKILL"
    await until(lambda: not alive(pids))


@linux_only
async def test_a_command_is_ended_even_if_a_fork_of_the_referee_holds_its_keepers_pipe(tmp_path):
    running = start(tmp_path, "time.sleep(100)")
    [keeper] = keepers()
    with open(f"/proc/{keeper.pid}/fd/0", "wb"):  # noqa: ASYNC230, PTH123
        running.stop()
        assert (await ending(running)).cause == "was stopped"


async def test_a_command_that_is_stopped_before_it_has_begun_ends(tmp_path):
    running = start(tmp_path, "time.sleep(100)")
    running.stop()
    assert (await ending(running)).cause == "was stopped"


async def test_children_that_are_over_the_memory_only_together_are_all_ended(tmp_path):
    hogs = """
signal.signal(15, signal.SIG_IGN)
time.sleep(0.3)
for _ in range(4):
    if not os.fork():
        os.setsid()
        print(os.getpid(), file=open('hogs', 'a'), flush=True)
        held = b'x' * (40 << 20)
        break
time.sleep(100)
"""
    ended = await ending(start(tmp_path, hogs, 100 * MIB))
    assert ended.cause.endswith("MiB of memory, which is over its limit of 100 MiB")
    assert len(counted(tmp_path / "hogs")) >= 3
    assert not alive(counted(tmp_path / "hogs"))


@linux_only
async def test_memory_that_forked_workers_share_is_counted_once(tmp_path):
    pool = "held = b'x' * (50 << 20)\nos.fork(); os.fork(); time.sleep(0.7)"
    assert (await ending(start(tmp_path, pool, 100 * MIB))).cause == "exited with status 0"

import asyncio
import json
import os

import psutil
import pytest

from hustings_service.launch.pipes import MOST_UNSENT, Pipes
from tests.service.launch.scripts import RANDOM, events, kinds, log_of
from tests.service.rig import running
from tests.service.stdio.bots import piped

tools = pytest.mark.tools


async def played(folder, ada, **keys):
    async with running(folder, {"ada": ada, "bob": RANDOM}, cores=1, **keys) as rig:
        await rig.finish(120)
    return rig


async def test_one_process_plays_every_match_and_its_other_lines_go_to_each_matchs_log(tmp_path):
    turn = """
    os.write(1, b"thinking \\xff\\r\\n" + move[:2].encode())
    os.write(1, move[2:].encode() + f"\\t{os.getpid()}\\r\\n".encode())
    """
    end = "say(f'match {matches}: {message[\"ranks\"]}'); print('on stderr', file=sys.stderr)"
    ada = piped(
        tmp_path, "ada", turn=turn, end=end, after="say('bye')", before="assert 'HUSTINGS_TOKEN' not in os.environ"
    )
    rig = await played(tmp_path, ada)
    assert kinds(rig, "ada") == [[], []]
    assert len({note.text for seat in rig.seats("ada") for note in seat.notes}) == 1
    log = log_of(tmp_path, "ada", "match-2")
    assert f"match 2: {[seat.rank for seat in rig.records[1].seats]}" in log
    assert all(words in log for words in ("thinking", "on stderr", "bye"))


async def test_a_late_answer_is_not_taken_for_the_next_turn(tmp_path):
    turn = """
    if not Path("done").exists():
        Path("done").touch()
        message = json.loads(sys.stdin.readline())  # It comes only once the first turn has expired.
        say(message["moves"][0] + "\\tlate")
        say(message["moves"][0] + "\\t" + message["strikes"][0]["kind"] + " before")
    else:
        say(move)
    """
    ada = piped(tmp_path, "ada", turn=turn, clock={"move": "3s"})
    rig = await played(tmp_path, ada)
    assert kinds(rig, "ada") == [["late"], []]
    assert [note.text for note in rig.seats("ada")[0].notes] == ["late before"]


async def test_an_illegal_move_and_no_move_are_strikes(tmp_path):
    start = "every = message['moves']; say('ready')"
    turn = "say([next(it for it in every if it not in message['moves']), '?', move][min(turns, 3) - 1])"
    rig = await played(tmp_path, piped(tmp_path, "ada", start=start, turn=turn))
    assert kinds(rig, "ada") == [["illegal", "missing"]] * 2


async def test_a_bot_that_does_not_flush_is_told_so_in_its_fault_and_its_log(tmp_path):
    ada = piped(tmp_path, "ada", before="out = open(1, 'w')", start="print('ready', file=out)", clock={"ready": "2s"})
    rig = await played(tmp_path, ada)
    assert kinds(rig, "ada") == [["not_ready"]] * 2
    assert "forgot to flush" in rig.faults("ada")[0].detail
    assert "forgot to flush" in log_of(tmp_path, "ada", "match-1")


@pytest.mark.parametrize(
    ("turn", "kind", "detail"),
    [
        ("say(move + '\\n' + move)", "protocol", "printed a move before it had read a turn"),
        ("say('\\n' * 10**6)", "protocol", "more than 1,000 lines"),
        ("say('x' * 10**7)", "protocol", "a line of more than 64 KiB"),
        ("say('last words'); os._exit(3)", "crashed", "exited with status 3"),
        pytest.param("os.close(1)", "protocol", "closed its standard output", marks=tools),
    ],
    ids=["twice", "flood", "huge line", "crash", "closed"],
)
async def test_a_bot_that_breaks_off_forfeits_and_has_a_new_process_for_its_next_match(tmp_path, turn, kind, detail):
    once = f"if Path('done').exists():\n    say(move)\nelse:\n    Path('done').touch(); {turn}"
    rig = await played(tmp_path, piped(tmp_path, "ada", turn=once))
    assert kinds(rig, "ada") == [[kind], []]
    assert detail in rig.faults("ada")[0].detail
    assert ("last words" in log_of(tmp_path, "ada", "match-1")) == (kind == "crashed")


async def test_a_bot_that_answers_a_turn_without_reading_it_forfeits(tmp_path):
    start = "say('ready'); __import__('select').select([0], [], []); say('draw'); time.sleep(100)"
    rig = await played(tmp_path, piped(tmp_path, "ada", start=start))
    assert kinds(rig, "ada") == [["protocol"]] * 2


async def test_a_bot_that_exits_after_each_match_is_started_again_at_no_cost(tmp_path):
    assert kinds(await played(tmp_path, piped(tmp_path, "ada", end="break")), "ada") == [[], []]


@pytest.mark.parametrize(
    ("before", "clock", "failure"),
    [
        ("sys.exit(4)", {}, "exited with status 4 before it had read its standard input"),
        ("time.sleep(100)", {"start": "1s"}, "did not read its standard input within 1s (clock.start)"),
        ("say('\\n' * 10**6)", {}, "printed more than 1,000 lines"),
        pytest.param("os.close(1); time.sleep(100)", {}, "closed its standard output", marks=tools),
    ],
    ids=["exits", "never reads", "floods", "closes"],
)
async def test_a_bot_that_never_gets_to_reading_did_not_start(tmp_path, logs, before, clock, failure):
    bots = {"ada": piped(tmp_path, "ada", before=before, clock=clock), "bob": RANDOM, "cy": RANDOM}
    async with running(tmp_path, bots, cores=1, max_crashes=1) as rig:
        await rig.finish()
    assert [line["cause"].startswith(failure) for line in events(logs, "bot failed")] == [True]


@tools
async def test_a_submission_plays_in_the_sandbox_with_no_socket_and_within_its_memory(tmp_path, tool):
    tool("bwrap")
    start = """
    print(json.dumps([os.path.exists("/run/hustings/referee.sock"), os.getpid()]), file=open("/dev/stderr", "w"))
    open("/dev/stdin").close()
    say("ready")
    """
    turn = "if matches == 2:\n    held = b'x' * (200 << 20); time.sleep(100)\nsay(move)"
    piped(tmp_path / "in", "ada", start=start, turn=turn)
    async with running(tmp_path, {"bob": RANDOM}, folders="in/*", cores=1, memory="128MiB") as rig:
        await rig.finish(120)
    assert kinds(rig, "ada") == [[], ["crashed"]]
    assert "over its limit of 128 MiB" in rig.faults("ada")[0].detail
    assert json.loads(log_of(tmp_path, "ada", "match-1").splitlines()[0]) == [False, 2]


async def test_lines_wait_in_order_for_a_slow_reader_and_then_its_input_ends():
    files = psutil.Process().num_fds()
    pipes, lines = (
        Pipes(print, lambda breach: None, None),
        [b"{" + bytes([65 + it]) * 50_000 + b"\n" for it in range(5)],
    )
    with os.fdopen(os.dup(pipes.ends[0]), "rb") as theirs, os.fdopen(os.dup(pipes.ends[1]), "wb"):
        pipes.listen()
        for line in lines:
            pipes.send(line)
        pipes.end_input()
        assert await asyncio.to_thread(theirs.readlines) == lines
    pipes.close()
    assert psutil.Process().num_fds() == files


async def test_a_bot_that_never_reads_is_cut_off_before_its_lines_pile_up():
    closings = []
    pipes = Pipes(print, closings.append, None)
    with os.fdopen(os.dup(pipes.ends[1]), "wb"):
        pipes.listen()
        for _ in range(MOST_UNSENT + 1):
            pipes.send(b"{" * 100_000)
    assert closings == ["is not reading its standard input"]
    pipes.close()

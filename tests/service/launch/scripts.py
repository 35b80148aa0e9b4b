"""Python bots that are written for one test, and what they leave behind."""

import contextlib
import json
import textwrap

import psutil

from tests.service.rig import write_toml

RANDOM = {"builtin": "random"}
_BOT = """\
import ctypes, errno, itertools, json, mmap, os, signal, socket, subprocess, sys, threading, time
from pathlib import Path
from hustings_bots import Bot, run

def count(name):
    '''Return how often any process of this bot has called this, now included.'''
    with open(name, "a") as file:
        print(os.getpid(), file=file)
    return len(Path(name).read_text().split())

def wait_for(condition):
    deadline = time.monotonic() + 100
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)

def attempt(action):
    '''Return the name of the error with which a call fails, whether it is Python's or the C library's.'''
    try:
        return errno.errorcode[ctypes.get_errno()] if action() == -1 else "done"
    except OSError as error:
        return errno.errorcode[error.errno]

libc = ctypes.CDLL(None, use_errno=True)
matches = 0
{before}

class Scripted(Bot):
    def start(self):
        global matches
        matches, self.moves = matches + 1, 0
        self.match = count("matches") if os.access(".", os.W_OK) else None
{start}

    def move(self, turn):
        self.moves += 1
{move}
        return turn.suggest("random")

    def end(self, result):
        pass
{end}

run(Scripted)
{after}
"""
FAMILY = """
Path("family").write_text("")
STUBBORN = "trap '' TERM; echo $$ >> family; exec sleep 100"
subprocess.Popen(["sh", "-c", "sh -c 'echo $$ >> family; exec sleep 100' & wait"])
subprocess.Popen(["sh", "-c", STUBBORN])
subprocess.run([sys.executable, "-S", "-c", f"import subprocess as s; s.Popen(['sh', '-c', {STUBBORN!r}], start_new_session=True)"])
wait_for(lambda: len(Path("family").read_text().split()) == 3)
count("family")
signal.signal(signal.SIGTERM, signal.SIG_IGN)
"""  # noqa: E501
"""For `before`: a script's grandchild, a child that ignores SIGTERM, and an orphan in a session of its own."""


def script(folder, name, *, before="", start="", move="", end="", after="", **keys):
    """Write a bot in `folder / name`, with this code in its hooks, and return its table.

    The code can use `matches` and `self.match`, which count those of the process and of the bot, and `self.moves`.
    """
    hooks = {"start": start, "move": move, "end": end}
    parts = {key: textwrap.indent(textwrap.dedent(code), " " * 8) for key, code in hooks.items()}
    (folder / name).mkdir(parents=True, exist_ok=True)
    code = _BOT.format(before=textwrap.dedent(before), after=textwrap.dedent(after), **parts)
    (folder / name / "bot.py").write_text(code, encoding="utf-8")
    return {"command": "python bot.py", "cwd": name} | keys


def submission(folder, name, *, files=None, build=None, **hooks):
    """Hand in such a bot, to be entered by `folders = "in/*"`."""
    script(folder / "in", name, **hooks)
    write_toml(folder / "in" / name / "bot.toml", {"command": "python bot.py"} | ({"build": build} if build else {}))
    for file, content in (files or {}).items():
        (folder / "in" / name / file).parent.mkdir(exist_ok=True)
        (folder / "in" / name / file).write_bytes(content if isinstance(content, bytes) else content.encode())


def seen_by(folder, bot, log="start"):
    """What the bot printed, as JSON, on the log's first line."""
    return json.loads(log_of(folder, bot, log).splitlines()[0])


def counted(path):
    """The process ids that a bot's `count` has written."""
    return [int(word) for word in path.read_text().split()] if path.exists() else []


def log_of(folder, bot, name):
    path = folder / "data" / "logs" / "Cup" / bot / f"{name}.log"
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


def kinds(rig, bot):
    """The kinds of the bot's faults, for each of its matches in order."""
    records = sorted(rig.records, key=lambda record: record.pairing.number)
    seats = [seat for record in records for seat in record.seats if seat.bot == bot]
    return [[fault.kind.value for fault in seat.faults] for seat in seats]


def events(logs, event):
    return [line for line in logs if line["event"].startswith(event)]


def alive(processes):
    """Those of these processes, or process ids, that have not ended."""
    found = []
    for each in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(each) if isinstance(each, int) else each
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def keepers():
    """Those that this process has started."""
    found = []
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            if "hustings_service.launch.keeper" in child.cmdline():
                found.append(child)
    return found

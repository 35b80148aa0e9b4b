"""Bots on standard input and output: those that are written for one test, and those on the page."""

import re
import textwrap

from tests.service.rig import write_toml
from tests.service.test_docs import text_of

_BOT = """\
import json, os, signal, sys, time
from pathlib import Path

signal.alarm(150)

def say(text):
    os.write(1, text.encode() + b"\\n")

matches = 0
{before}
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        matches, turns = matches + 1, 0
{start}
    elif message["type"] == "turn":
        turns, move = turns + 1, message["moves"][0]
{turn}
    else:
{end}
{after}
"""


def piped(folder, name, *, before="", start="say('ready')", turn="say(move)", end="pass", after="", **keys):
    """Write a bot in `folder / name`, with this code for each type of line, and return its table."""
    hooks = {"start": start, "turn": turn, "end": end}
    parts = {key: textwrap.indent(textwrap.dedent(code), " " * 8) for key, code in hooks.items()}
    (folder / name).mkdir(parents=True)
    (folder / name / "bot.py").write_text(_BOT.format(before=before, after=after, **parts))
    write_toml(folder / name / "bot.toml", {"command": "python bot.py", "protocol": "stdio"})
    return {"folder": name} | keys


def from_the_page(folder, language):
    """Write the files that the page has under that heading."""
    section = text_of("docs/stdio.md").split(f"\n### {language}\n")[1].split("\n##")[0]
    folder.mkdir(parents=True)
    for name, content in re.findall(r"`([\w.]+)`:\n\n```\w+\n(.*?)```", section, re.DOTALL):
        (folder / name).write_text(content)
    return folder

"""Commands, which run without a shell."""

import json
import os
import re
import shlex

from hustings.errors import quote

LONGEST_COMMAND, MOST_WORDS = 8000, 1000

_TOO_LONG = f"is longer than the limit of {LONGEST_COMMAND:,} characters; put it in a script"
_POSIX_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*["]""")
_WINDOWS_QUOTED = re.compile(r'"[^"]*"')
_AN_ESCAPE = re.compile(r"[\b\f\r]")
"""What TOML makes of a Windows path such as "target\\release\\bot"."""
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
"""What a terminal would act on. A program's name is shown and stored when it cannot be started."""
_NEEDS_A_SHELL = re.compile(r"[|&;<>]+|[`\n]|\$[({]|(?<![^\s=])\$[A-Za-z_]\w*|^[A-Za-z_]\w*=")


def command(value: object) -> tuple[str, ...]:
    """The program and its arguments, from one text or a list of them."""
    words = split_command(value) if isinstance(value, str) else value
    if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
        raise ValueError(f'must be text such as "go run .", or a list such as ["go", "run", "."], not {quote(value)}')
    if not words or not words[0].strip():
        raise ValueError('must name a program, as in "python bot.py"')
    if any("\0" in word for word in words):
        raise ValueError("holds the character U+0000, which no program can be given; remove it")
    if _AN_ESCAPE.search(value.strip() if isinstance(value, str) else words[0]):
        raise ValueError(f"is {quote(value)}, since TOML takes a backslash for an escape; write forward slashes")
    if control := _CONTROL.search(words[0]):
        code = f"U+{ord(control[0]):04X}"
        raise ValueError(f"has the control character {code} in its program's name, {quote(words[0])}; remove it")
    if sum(map(len, words)) > LONGEST_COMMAND:
        raise ValueError(_TOO_LONG)
    if len(words) > MOST_WORDS:
        raise ValueError(f"has more than the limit of {MOST_WORDS:,} words; put it in a script")
    return tuple(words)


def split_command(text: str, *, windows: bool = os.name == "nt") -> tuple[str, ...]:
    """Splits at spaces outside quotes. On Windows, backslashes and apostrophes are ordinary characters.

    Raises `ValueError` for what only a shell could run, with a message that reads on from the word "command".
    """
    text = text.strip()
    # The limit is on the words, without their quotes and spaces. But `shlex` takes the square of a word's length.
    if len(text) > 2 * LONGEST_COMMAND:
        raise ValueError(_TOO_LONG)
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.whitespace += "\N{NO-BREAK SPACE}"  # as in a command that was copied from a web page
    if windows:
        lexer.escape, lexer.quotes = "", '"'
    try:
        words = tuple(lexer)
    except ValueError:
        raise ValueError(f"has a quote that is never closed, or ends in a backslash: {quote(text)}") from None
    if operator := _NEEDS_A_SHELL.search((_WINDOWS_QUOTED if windows else _POSIX_QUOTED).sub("-", text)):
        shell = ["cmd", "/c"] if windows else ["sh", "-c"]
        fix = json.dumps([*shell, text if len(text) <= 200 else "..."], ensure_ascii=not text.isprintable())
        raise ValueError(f"holds {quote(operator[0])}, which needs a shell, and commands run without one; write {fix}")
    return words

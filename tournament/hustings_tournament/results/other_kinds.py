"""Naming a file that is of some other well-known kind."""

import re

_LOOKED_AT = 4000
_KINDS = {
    r"^\[(Event|Site|White|Result) \"": "is a PGN file of chess games; make a row for each, under white,black,result",
    r"\A\(\s*;": "is an SGF record of a game",
    r"\A012 .*\n(.*\n)*?001 ": "is a FIDE tournament report (TRF)",
    r"\A<(!doctype html|html|table)": "is a web page; open it in a spreadsheet, and save its table as CSV",
    r"\A<\?xml": "is XML",
    r"\A%PDF-": "is a PDF",
    r"\A\{\\rtf": "is rich text (RTF); save it as plain text",
    r"\A(\[\s*)*\{\s*\"": "is JSON; if it is a replay, `hustings replay` reads it",
    r"^\[\[bots\]\]": "is a tournament file; `hustings run` plays it, and shows its table",
    r"\A.*\b(elo|rating|wins|played)\b": "seems to be a table of standings, and ratings need the matches behind it",
}


def other_kind(text: str) -> str | None:
    """Return what a text with no header of results is, if that can be told. The words follow the file's name."""
    start = text[:_LOOKED_AT].lstrip("\ufeff \t\n")
    return next((words for mark, words in _KINDS.items() if re.search(mark, start, re.MULTILINE | re.IGNORECASE)), None)

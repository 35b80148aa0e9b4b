"""The columns that name things: bots, matches and deals."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np

from hustings.errors import quote
from hustings_tournament.names import check_name, name_key
from hustings_tournament.results.mistakes import MOST_BOTS, on_line
from hustings_tournament.results.rows import CodedColumn
from hustings_tournament.spreadsheet import from_text

_FORMULA_ERROR = re.compile(r"#(NAME\?|REF!|VALUE!|N/A|DIV/0!|NUM!|NULL!|ERROR!)")
_ROUNDED = re.compile(r"\d[.,]\d{1,5}E\+\d\d")
_WHOLE = re.compile(r"(\d+)[.,]00?")
_TYPESET = str.maketrans("\u2018\u2019“”–—", "''\"\"--")
_MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-"}


def bot_names(column: CodedColumn, note: Callable[[str], None]) -> CodedColumn:
    """Every name as its owner spells it, and checked."""
    column = column.respelt(from_text)
    if len(column.texts) > MOST_BOTS:
        raise on_line(column.first_line(MOST_BOTS), f"there are more bots than the limit of {MOST_BOTS:,}")
    taken: dict[str, int] = {}
    similar: dict[str, int] = {}
    for code, name in enumerate(column.texts):
        if not name:
            raise on_line(column.first_line(code), "the bot is empty; name it on every row")
        if _FORMULA_ERROR.fullmatch(name):
            raise on_line(column.first_line(code), f"the bot is {name}, which is a spreadsheet's error; write its name")
        try:
            check_name(name)
        except ValueError as error:
            raise on_line(column.first_line(code), f"the bot's name {error}") from None
        if (rival := taken.setdefault(name_key(name), code)) != code:
            advice = "spell them alike, or give each a name of its own"
            raise on_line(
                column.first_line(code),
                f"{_differs(column, code, rival)} only by case, spacing or Unicode form; {advice}",
            )
        if (rival := similar.setdefault(name_key(name).translate(_TYPESET).rstrip(".,;"), code)) != code:
            cause = f"{_differs(column, code, rival)} only by punctuation"
            note(f"line {column.first_line(code)}: {cause}, and is rated as another")
    return column


def _differs(column: CodedColumn, code: int, rival: int) -> str:
    one, other = column.texts[code], column.texts[rival]
    # Two forms of one letter look the same until their code points are spelt out.
    show = ascii if unicodedata.normalize("NFC", one) == unicodedata.normalize("NFC", other) else repr
    return f"the bot {show(one)} differs from {show(other)} on line {column.first_line(rival)}"


def identifiers(column: CodedColumn, role: str) -> CodedColumn:
    """Matches or deals. Where each is written only once, as merged cells are saved, it holds for the blanks below."""
    column = column.respelt(_identifier)
    for code, text in enumerate(column.texts):
        if "E+" in text and _ROUNDED.fullmatch(text):
            raise on_line(
                column.first_line(code),
                f"the {role} {quote(text)} was rounded by a spreadsheet, so it cannot be told from others; "
                "format that column as text, and enter it again",
            )
    if "" not in column.texts[1:]:
        return column
    given = column.codes != column.texts.index("")
    if np.count_nonzero(given) >= len(column.texts):
        return column
    last_given = np.maximum.accumulate(np.arange(len(given)) * given)
    return CodedColumn(column.texts, column.codes[last_given], column.lines)


def _identifier(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    if text.isdigit():
        return text
    if text.casefold() in _MISSING:
        return ""
    # pandas writes whole numbers as 1.0 in a column that has a gap.
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text

"""Columns that could also say who won. None is passed over where it would change the order of a match."""

from collections.abc import Callable

import numpy as np

from hustings.errors import quote
from hustings_tournament.names import name_key
from hustings_tournament.ratings.arrays import Floats, Indices
from hustings_tournament.results.header import Header
from hustings_tournament.results.mistakes import on_line
from hustings_tournament.results.numbers import places_by, read_number
from hustings_tournament.results.rows import CodedColumn
from hustings_tournament.results.sides import FLAGS, OUTCOMES


def reconciled(
    ranks: Indices, role: str, column: CodedColumn, matches: Indices, header: Header, note: Callable[[str], None]
) -> Indices:
    """Return the ranks, with any ties in scores broken by that column. If the two disagree, ask which is right."""
    heading, used = (quote(header.cells[header.places[it]].strip()) for it in (role, header.measure))
    values = _lowest_first(column, is_a_rank=role.startswith("rank"))
    if (unread := np.isnan(values)).all():
        note(f"the column {heading} is left out, since it holds no ranks")
        return ranks
    advice = f"if it is the rank, call it rank, and otherwise remove it, so that {used} decides"
    if unread.any():
        row = int(unread.argmax())
        raise on_line(
            int(column.lines[row]),
            f"the column {heading} looks like the rank, but has {quote(column.text(row))}; {advice}",
        )
    theirs, width = places_by(values, matches), len(ranks) + 1.0
    both = places_by(ranks * width + theirs, matches)
    wrong = both != places_by(theirs * width + ranks, matches)
    if header.measure == "rank":
        wrong |= both != ranks
    if wrong.any():
        line = int(column.lines[wrong.argmax()])
        raise on_line(
            line,
            f"the column {heading} looks like the rank, and puts this match in another order than {used}; {advice}",
        )
    if (both != ranks).any():
        note(f"the column {heading} agrees with {used}, and breaks its ties")
    return both


def _lowest_first(column: CodedColumn, *, is_a_rank: bool) -> Floats:
    """A result or a mark for the winner is better when it is higher."""

    def value(text: str) -> float:
        word = name_key(text)
        if word in OUTCOMES and not (is_a_rank and word[-1].isdigit()):
            return -OUTCOMES[word]
        if is_a_rank:
            return float(np.fmin(*read_number(text, ordinal=True)))
        return -float(FLAGS[word] if word in FLAGS else np.fmin(*read_number(text, ordinal=False)) if word else 0)

    values: Floats = np.array(list(map(value, column.texts)))[column.codes]
    return values

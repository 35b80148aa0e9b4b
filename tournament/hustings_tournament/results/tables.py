"""Gathering rows into matches, whatever their order in the file."""

from collections.abc import Callable, Mapping
from itertools import pairwise

import numpy as np

from hustings.errors import quote
from hustings_tournament.ratings import Result
from hustings_tournament.ratings.arrays import Indices
from hustings_tournament.results.header import Header
from hustings_tournament.results.labels import bot_names, identifiers
from hustings_tournament.results.look_alikes import reconciled
from hustings_tournament.results.mistakes import MOST_MATCHES, MOST_PAIRS, MOST_SEATS, ResultsFileError, on_line
from hustings_tournament.results.numbers import places, read_number
from hustings_tournament.results.rows import CodedColumn


def gather_results(
    columns: Mapping[str, CodedColumn], header: Header, decimal: str | None, note: Callable[[str], None]
) -> tuple[list[Result], bool]:
    """The matches, and whether their bots are in the order of their seats."""
    bots, matches = bot_names(columns["bot"], note), identifiers(columns["match"], "match")
    ranks = places(columns[header.measure], header.measure, matches.codes, header.separator, decimal, note)
    for role in (it for it in columns if it.startswith(("rank ", "result "))):
        ranks = reconciled(ranks, role, columns[role], matches.codes, header, note)
    sizes = _sizes(matches)
    deals = _deals(identifiers(columns["deal"], "deal"), matches) if "deal" in columns else [None] * len(sizes)
    order = _by_seat(columns["seat"], matches, sizes, note) if "seat" in columns else None
    seated = order is not None
    if order is None:
        order = np.argsort(matches.codes, kind="stable")
        _check_repeats(bots, matches, order, note)

    names, placed = tuple(np.array(bots.texts, dtype=object)[bots.codes[order]]), tuple(ranks[order].tolist())
    results = [
        Result(names[begin:end], placed[begin:end], deal)
        for (begin, end), deal in zip(pairwise([0, *np.cumsum(sizes).tolist()]), deals, strict=True)
        if begin < end
    ]
    return results, seated


def _sizes(matches: CodedColumn) -> Indices:
    sizes = np.bincount(matches.codes, minlength=len(matches.texts))
    if "" in matches.texts and sizes[blank := matches.texts.index("")]:
        raise on_line(matches.first_line(blank), "the match is empty; give it on every row")
    if np.count_nonzero(sizes) > MOST_MATCHES:
        raise ResultsFileError(f"has {np.count_nonzero(sizes):,} matches, and the limit is {MOST_MATCHES:,}")
    for wrong, cause in (
        (sizes == 1, "has only one row; give each bot in a match a row, with the same match on each"),
        (sizes > MOST_SEATS, f"has more rows than the limit of {MOST_SEATS}; give each match a number of its own"),
    ):
        if wrong.any():
            code = int(wrong.argmax())
            raise on_line(matches.first_line(code), f"the match {quote(matches.texts[code])} {cause}")
    if (pairs := int(sizes @ (sizes - 1)) // 2) > MOST_PAIRS:
        raise ResultsFileError(f"its matches hold {pairs:,} pairs of bots, and the limit is {MOST_PAIRS:,}")
    return sizes


def _deals(deals: CodedColumn, matches: CodedColumn) -> list[str | None]:
    """Each match's deal; `None` where no row gives one."""
    given = np.array(list(map(bool, deals.texts)))[deals.codes]
    by_match = np.full(len(matches.texts), len(deals.texts))
    np.minimum.at(by_match, matches.codes[given], deals.codes[given])
    if (differs := given & (by_match[matches.codes] != deals.codes)).any():
        row = int(differs.argmax())
        raise on_line(
            int(deals.lines[row]),
            f"the match {quote(matches.text(row))} is on the deal {quote(deals.text(row))} here, and on "
            f"{quote(deals.texts[by_match[matches.codes[row]]])} elsewhere; give each match a number of its own",
        )
    texts: list[str | None] = [*deals.texts, None]
    return [texts[code] for code in by_match.tolist()]


def _by_seat(seats: CodedColumn, matches: CodedColumn, sizes: Indices, note: Callable[[str], None]) -> Indices | None:
    """The rows in order of match and seat, unless the seats are not numbered through."""
    numbers = np.array([np.fmin(*read_number(text, ordinal=True)) for text in seats.texts])[seats.codes]
    order = np.lexsort((numbers, matches.codes))
    first = int(not (numbers == 0).any())
    wrong = numbers[order] != first + np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    if wrong.any():
        line = seats.lines[order[wrong.argmax()]]
        note(f"the seat column is left out, as it does not count from 0 or 1 through each match: see line {line}")
        return None
    if first:
        note("seats are counted from 0, so the file's seat 1 is shown as seat 0")
    return order


def _check_repeats(bots: CodedColumn, matches: CodedColumn, order: Indices, note: Callable[[str], None]) -> None:
    """A bot with two rows in a match held two seats, unless the rows lie apart, when a number may have been reused."""
    _, firsts = np.unique(matches.codes.astype(np.int64) * len(bots.texts) + bots.codes, return_index=True)
    repeated = np.ones(len(order), dtype=bool)
    repeated[firsts] = False
    if not repeated.any():
        return
    in_order = matches.codes[order]
    scattered = in_order[1:][(np.diff(in_order) == 0) & (np.diff(order) > 1)]
    doubtful = repeated & np.isin(matches.codes, scattered)
    row = int((doubtful if doubtful.any() else repeated).argmax())
    what = f"the bot {quote(bots.text(row))} is in the match {quote(matches.text(row))} a second time"
    if doubtful.any():
        advice = "give each match a number of its own, or add a seat column if the bot held two seats"
        raise on_line(int(bots.lines[row]), f"{what}, and that match's rows lie apart; {advice}")
    note(f"line {bots.lines[row]}: {what}; a bot with several rows in a match is taken to hold several seats")

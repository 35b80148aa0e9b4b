"""Files that have a row for each match: which columns belong to which side, and each row as a row for each bot."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from hustings.errors import quote
from hustings_tournament.names import name_key
from hustings_tournament.results.mistakes import on_line

Row = tuple[int, list[str]]

OUTCOMES = {
    **dict.fromkeys(("w", "win", "won", "wins"), 1.0),
    **dict.fromkeys(("d", "t", "x", "=", "draw", "drawn", "drew", "tie", "tied", "½", "1/2", "0.5", "0,5", ".5"), 0.5),
    **dict.fromkeys(("l", "loss", "lost", "lose"), 0.0),
}
"""The words for how a match went for one bot, with what each is worth."""
FLAGS = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}

_WHO = "bot|player|entrant|agent|engine|team|model|name|p"
_MEASURES = {
    **dict.fromkeys(("score", "points", "pts", "goals"), "score"),
    **dict.fromkeys(("rank", "place", "position", "finish"), "rank"),
}
_WORDS = {"home": "1", "away": "2", "visitor": "2", "visiting": "2", "white": "1", "black": "2"}
_WORDS |= {"winner": "won", "winning": "won", "loser": "lost", "losing": "lost"}
_HEADING = re.compile(
    rf"(?P<who>{_WHO})?(?P<before>{'|'.join(_MEASURES)})?(?P<side>{'|'.join(_WORDS)}|[1-9]\d?|[ab])"
    rf"(?:{_WHO})?(?:name|(?P<id>id))?(?P<after>{'|'.join(_MEASURES)})?"
)
_VERDICTS, _DRAWS = ("result", "outcome", "winner", "ftr"), ("draw", "tie", "drawn", "tied", "isdraw", "istie")
_SHORTHAND = {"fthg": "homegoals", "ftag": "awaygoals"}
_SCORELINE = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?[-\u2010-\u2014:] ?(\d{1,9}(?:\.\d{1,9})?)")
_HALVES = re.compile(r"(1.2|0[.,]5) ?[-\u2010-\u2014:] ?\1|tie ?\(.*\)")
_key = lru_cache(maxsize=8192)(name_key)


@dataclass(frozen=True, slots=True)
class Sides:
    """The columns of a file that has a row for each match. Without `measures` or a `verdict`, the first side won."""

    bots: Sequence[int]
    labels: Sequence[frozenset[str]]
    """For each side, the words by which a verdict may name it."""
    is_winner_first: bool
    measure: str = "rank"
    measures: Sequence[int] = ()
    """Each side's rank or score."""
    verdict: int | None = None
    draw: int | None = None


def find_sides(names: Sequence[str], line: int) -> Sides | None:
    """Return them if these headings, in lower case and with only letters and digits, are those of such a file."""
    columns, labels = _by_side(names)
    bots = columns["bot"]
    verdicts = [place for place, name in enumerate(names) if name in _VERDICTS]
    if {"won", "lost"} <= bots.keys():
        draw = next((place for place, name in enumerate(names) if name in (*_DRAWS, "result", "outcome")), None)
        scores = [columns["score"][side] for side in ("won", "lost") if side in columns["score"]]
        return Sides([bots["won"], bots["lost"]], (), True, measures=scores if len(scores) == 2 else (), draw=draw)
    order = sorted((side for side in bots if side.isdigit()), key=int)
    if len(order) < 2:
        return None
    places, called = [bots[side] for side in order], [frozenset(labels[side]) for side in order]
    measured = [measure for measure in ("score", "rank") if columns[measure].keys() >= set(order)]
    if len(verdicts) > 1 or (not verdicts and len(measured) > 1):
        rivals = [names[place] for place in verdicts[:2]] or ["the scores", "the ranks"]
        raise on_line(line, f"{rivals[0]} and {rivals[1]} could both say who won; keep only one")
    if verdicts:
        return Sides(places, called, False, verdict=verdicts[0])
    return Sides(places, called, False, measured[0], [columns[measured[0]][it] for it in order]) if measured else None


def _by_side(names: Sequence[str]) -> tuple[Mapping[str, dict[str, int]], Mapping[str, set[str]]]:
    """Return each side's column of each kind, and the words for each side. A name is preferred to an id."""
    columns, labels = defaultdict[str, dict[str, int]](dict), defaultdict[str, set[str]](set)
    found = ((place, _HEADING.fullmatch(_SHORTHAND.get(name, name))) for place, name in enumerate(names))
    for place, parts in sorted(((place, it) for place, it in found if it), key=lambda it: bool(it[1]["id"])):
        word, measure = parts["side"], _MEASURES.get(parts["before"] or parts["after"])
        if word in _WORDS or parts["who"] or measure:
            side = _WORDS.get(word) or {"a": "1", "b": "2"}.get(word, word)
            columns[measure or "bot"].setdefault(side, place)
            labels[side] |= {word, word[0] if word in _WORDS else word, side, names[place]} if not measure else set()
    return columns, labels


def one_for_each_bot(rows: Iterable[Row], sides: Sides, deal: int | None, note: Callable[[str], None]) -> Iterator[Row]:
    """Yield the match, the bot, its rank or score, the deal and the seat. A match is known by its line."""
    first_with: dict[str, int] = {}
    for line, cells in rows:
        bots = [cells[place] for place in sides.bots]
        if sides.is_winner_first:
            values = ["1", "1" if _is_drawn(cells, sides, line) else "2"]
        elif sides.verdict is not None:
            values = _ranks(cells[sides.verdict], bots, sides, line)
            if (verdict := cells[sides.verdict]) not in bots:
                first_with.setdefault(
                    "half" if OUTCOMES.get(verdict) == 0.5 and not verdict.isalpha() else verdict, line
                )
        elif not any(values := [cells[place] for place in sides.measures]):
            if first_with.setdefault("", line) == line:
                note(f"line {line} is left out, as a match that has not been played, and so is any other like it")
            continue
        # A match may have fewer bots than the file has room for.
        seated = [
            (bot, value)
            for bot, value in zip(bots, values, strict=True)
            if bot or len(bots) == 2 or (value and sides.measures)
        ]
        for seat, (bot, value) in enumerate(seated):
            yield line, [str(line), bot, value, "" if deal is None else cells[deal], str(seat)]
    if "0" in first_with and ("half" not in first_with or "2" in first_with):
        cause = "the result 0 could be a loss for the first side, a win for it, or a draw"
        raise on_line(first_with["0"], f"{cause}; write 1-0, 0-1 or draw, or the winner's name")


def _is_drawn(cells: Sequence[str], sides: Sides, line: int) -> bool:
    if sides.draw is not None:
        word = _key(cells[sides.draw])
        scores = _SCORELINE.fullmatch(word)
        if word in FLAGS or OUTCOMES.get(word) == 0.5 or _HALVES.fullmatch(word):
            return FLAGS.get(word, True)
        if word and word not in OUTCOMES and not (scores and scores[1] != scores[2]):
            raise on_line(line, f"{quote(cells[sides.draw])} does not say whether it was a draw; write yes or no")
    elif sides.measures and cells[sides.measures[0]] == cells[sides.measures[1]] != "":
        raise on_line(line, "the winner and the loser have the same score; add a column draw, with yes or no")
    return False


def _ranks(verdict: str, bots: Sequence[str], sides: Sides, line: int) -> list[str]:
    word = _key(verdict)
    readings = {
        tuple(1 if _key(bot) == word else 2 for bot in bots) if word and word in map(_key, bots) else None,
        _by_word(word, tuple(sides.labels)),
    } - {None}
    if len(readings) != 1:
        cause = "could be a bot's name or a result" if readings else "does not say who won"
        raise on_line(line, f"the result {quote(verdict)} {cause}; write 1-0, 0-1 or draw, or the winner's name")
    return list(map(str, readings.pop() or ()))


@lru_cache(maxsize=1024)
def _by_word(word: str, labels: tuple[frozenset[str], ...]) -> tuple[int, ...] | None:
    """Return the ranks that a verdict gives without naming a bot. A win or a loss is the first side's."""
    if OUTCOMES.get(word) == 0.5 or _HALVES.fullmatch(word):
        return (1,) * len(labels)
    if any(named := [re.sub(r"[\W_]+|wins?$|won$", "", word) in own for own in labels]):
        return tuple(1 if it else 2 for it in named)
    if len(labels) != 2:
        return None
    if scores := _SCORELINE.fullmatch(word):
        first, second = float(scores[1]), float(scores[2])
        return 1 + (first < second), 1 + (second < first)
    return {1.0: (1, 2), 0.0: (2, 1)}.get(0.0 if word == "0" else OUTCOMES.get(word, 0.5))

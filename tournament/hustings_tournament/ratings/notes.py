"""The warnings that go with a table of ratings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from hustings_tournament.ratings.values import PROVISIONAL_BELOW, Edge, Rating

_MOST_NAMED = 5
_EDGE_NOTES = {
    Edge.UNBEATEN: "Unbeaten by the rest: {}. The Elo comes from the prior; the results give only a lower bound.",
    Edge.WINLESS: "Winless against the rest: {}. The Elo comes from the prior; the results give only an upper bound.",
    Edge.BETWEEN: "Always beaten by some bots and never by the rest: {}. The Elo comes from the prior.",
}


def notes(ratings: Sequence[Rating], *, prior: bool) -> Iterator[str]:
    """One sentence or two for each thing that could mislead a reader."""
    groups: defaultdict[int, list[str]] = defaultdict(list)
    for rating in ratings:
        if rating.group is not None:
            groups[rating.group].append(rating.bot)
    if len(groups) > 1:
        listed = _some(f"({_some(groups[number])})" for number in sorted(groups))
        yield f"{len(groups)} groups of bots never met, so Elo compares bots only within a group: {listed}."
    for edge, note in _EDGE_NOTES.items():
        if marked := [rating.bot for rating in ratings if rating.edge is edge]:
            yield note.format(_some(marked))
    if not prior and any(rating.edge for rating in ratings):
        yield "These results have no finite fit without the prior, so it is kept for each group that needs it."
    if provisional := [rating.bot for rating in ratings if rating.provisional and rating.elo is not None]:
        yield f"Provisional, with fewer than {PROVISIONAL_BELOW} deals: {_some(provisional)}."


def _some(items: Iterable[str]) -> str:
    every = list(items)
    named = ", ".join(every[:_MOST_NAMED])
    return named if len(every) <= _MOST_NAMED else f"{named} and {len(every) - _MOST_NAMED} more"

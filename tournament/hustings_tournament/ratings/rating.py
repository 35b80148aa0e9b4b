"""Rating results: tally them, fit each group, and put an interval round each bot."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hustings.errors import hint, quote
from hustings_tournament.elo import ELO_PER_UNIT, Anchor
from hustings_tournament.ratings import tally
from hustings_tournament.ratings.arrays import gather
from hustings_tournament.ratings.groups import Group, fit_groups
from hustings_tournament.ratings.notes import notes
from hustings_tournament.ratings.pairs import Pairs
from hustings_tournament.ratings.prior import Lineage
from hustings_tournament.ratings.seats import seat_advantages
from hustings_tournament.ratings.values import Bounded, Played, Rating, SeatAdvantage, Version

_BOUNDED = {
    (True, True): Bounded.BOTH,
    (True, False): Bounded.BELOW,
    (False, True): Bounded.ABOVE,
    (False, False): Bounded.NEITHER,
}


@dataclass(frozen=True, slots=True)
class Ratings:
    """Every bot's rating, and what else the results show."""

    by_bot: Mapping[str, Rating]
    """A group at a time and best first, then the bots with no rating; equals in order of name."""
    seats: tuple[SeatAdvantage, ...]
    """By size of table and seat, if they were asked for."""
    notes: tuple[str, ...]
    """What a reader of the figures must be warned of, in plain words."""
    pairs: Pairs = field(compare=False, repr=False)


def rate(
    results: Iterable[Played],
    *,
    bots: Iterable[str] = (),
    prior: bool = True,
    anchor: Anchor | None = None,
    seats: bool = False,
) -> Ratings:
    """Rates every bot in `results`, and lists those in `bots` even if they have not played.

    Elo averages 0 within each group of bots that matches link, except the anchor's. With `prior=False` the fit is plain
    maximum likelihood, except in a group where that is infinite: there the prior stays, and a note says so. Ask for
    `seats` only if each result lists its bots in the order in which they sat.
    """
    return rate_versions(results, {}, bots=bots, prior=prior, anchor=anchor, seats=seats)


def rate_versions(
    results: Iterable[Played],
    versions: Mapping[str, Version],
    *,
    bots: Iterable[str],
    prior: bool = True,
    anchor: Anchor | None,
    seats: bool,
    with_pull: bool = True,
) -> Ratings:
    """Ratings where some names are `versions` of one bot. Only its latest is listed, with the deals of them all.

    Without `with_pull`, intervals make no allowance for the prior's pull, as in the first version of the scoring.
    """
    matches = gather(results, [*bots, *versions])
    names = matches.names
    if anchor is not None and anchor.bot not in names:
        raise ValueError(f"the anchor, {quote(anchor.bot)}, is not one of the bots; {hint(anchor.bot, names)}")
    meetings = tally.meetings(matches)
    groups = fit_groups(matches, meetings.points, Lineage.of(names, versions), prior=prior)
    earlier = {name for name, version in versions.items() if name != version.bot}
    pairs = Pairs(names, meetings, groups, np.array([name not in earlier for name in names], dtype=bool))

    counts = zip(names, *tally.matches_and_wins(matches), strict=True)
    found = {name: Rating(name, matches=int(played), wins=int(won)) for name, played, won in counts}
    strengths = np.zeros(len(names))
    for number, group in enumerate(groups, start=1):
        strengths[group.members] = group.strengths
        members = _rated([found[names[bot]] for bot in group.members], group, anchor, with_pull=with_pull)
        rated = _best_first(rating for rating in members if rating.bot not in earlier)
        for rating, below in zip(rated, [*rated[1:], None], strict=True):
            chance = None if below is None else pairs.chance_better(rating.bot, below.bot)
            found[rating.bot] = replace(rating, group=number, better_than_next=chance)

    ranked = _best_first(rating for name, rating in found.items() if name not in earlier)
    advantages = tuple(seat_advantages(matches, strengths, by_upsets=with_pull)) if seats else ()
    warnings = tuple(notes(ranked, advantages, anchor, prior=prior))
    return Ratings({rating.bot: rating for rating in ranked}, advantages, warnings, pairs)


def _rated(members: Sequence[Rating], group: Group, anchor: Anchor | None, *, with_pull: bool) -> Iterator[Rating]:
    names = [member.bot for member in members]
    if anchor is not None and anchor.bot in names:
        fixed = names.index(anchor.bot)
        elos = ELO_PER_UNIT * (group.strengths - group.strengths[fixed]) + anchor.elo
        spans = group.around(fixed, with_pull=with_pull)
    else:
        elos, spans = ELO_PER_UNIT * group.strengths, group.around_average(with_pull=with_pull)
    marks = {int(place): tier.edge for tier in group.tiers for place in tier.members}
    for place, member in enumerate(members):
        # Rounded, so that bots which are level have the very same figure. Adding 0 turns -0.0 into 0.0.
        elo = round(float(elos[place]), 9) + 0.0
        below, above = float(spans.below[place]), float(spans.above[place])
        yield replace(
            member,
            elo=elo,
            low=elo - ELO_PER_UNIT * min(below, spans.reach),
            high=elo + ELO_PER_UNIT * min(above, spans.reach),
            deals=int(group.deals[place]),
            edge=marks.get(place),
            bounded=_BOUNDED[below < spans.reach, above < spans.reach],
        )


def _best_first(ratings: Iterable[Rating]) -> list[Rating]:
    # Rounding lets names, and not the last bits of a float, order bots that are level. The sort is stable.
    return sorted(ratings, key=lambda rating: (rating.elo is None, rating.group or 0, -round(rating.elo or 0, 4)))

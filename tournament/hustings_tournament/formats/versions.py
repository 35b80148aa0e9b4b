"""Telling apart the versions of a ladder's bots, so that each is rated for itself."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain
from operator import attrgetter

from hustings.errors import quote
from hustings_tournament.summary import MatchSummary

KEPT_APART = 200
"""How many earlier versions, in the whole ladder, have a rating each. The rest share one for each bot."""


def by_version(summaries: Iterable[MatchSummary], bots: Collection[str]) -> tuple[list[MatchSummary], set[str]]:
    """The matches with earlier versions under names of their own, and those names. The latest has the bot's name."""
    matches = sorted(summaries, key=attrgetter("number"))
    seen = set(chain.from_iterable(zip(match.bots, match.versions, strict=False) for match in matches))
    if len(seen) == len(dict(seen)):  # No bot has a second version, and this is far quicker to tell.
        return matches, set()
    latest: dict[str, str] = {}
    versions = [_versions(match, latest) for match in matches]
    played = Counter(
        seat for match, seats in zip(matches, versions, strict=True) for seat in zip(match.bots, seats, strict=True)
    )
    earlier = [(bot, version) for (bot, version), _ in played.most_common() if version not in (None, latest.get(bot))]

    taken = {*bots, *(bot for bot, _ in played)}
    names: dict[tuple[str, str | None], str] = {}
    for rank, (bot, version) in enumerate(earlier):
        name = f"{bot} (version {quote(version)})" if rank < KEPT_APART else f"{bot} (earlier versions)"
        while name in taken:
            name += "*"
        if rank < KEPT_APART:
            taken.add(name)
        names[bot, version] = name
    # What a bot forfeited before it first connected goes with its first version.
    for bot, given in reversed(played):
        if given is not None:
            names[bot, None] = names.get((bot, given), bot)

    renamed = []
    for match, seats in zip(matches, versions, strict=True):
        rated_as = tuple([names.get(seat, seat[0]) for seat in zip(match.bots, seats, strict=True)])
        renamed.append(match if rated_as == match.bots else replace(match, bots=rated_as))
    return renamed, set(names.values()) - latest.keys()


def _versions(match: MatchSummary, latest: dict[str, str]) -> tuple[str | None, ...]:
    """By seat, noting them in `latest`. A bot that forfeits without connecting is still the version that it was."""
    for bot, version, forfeited in zip(match.bots, match.versions, match.forfeits, strict=False):
        if version or not forfeited:
            latest[bot] = version
    return tuple(map(latest.get, match.bots))

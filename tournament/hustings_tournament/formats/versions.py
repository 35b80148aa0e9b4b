"""Telling apart the versions of a ladder's bots, so that each starts from the one before and earns any change."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from typing import TypeAlias

from hustings.errors import quote
from hustings_tournament.ratings.values import Version
from hustings_tournament.summary import MatchSummary

KEPT_APART = 200
"""How many earlier versions, in the whole ladder, have a rating each."""
LARGEST_STEP = 200
"""The standard deviation, in Elo, of the change that a new version may bring."""
MATCHES_FOR_A_STEP = 60
"""After fewer since the last new version, the variance is less in proportion, so that more labels buy no more room."""

_Label: TypeAlias = tuple[str, str | None]
"""A bot and its version, which is `None` until it has connected."""


def by_version(
    summaries: Iterable[MatchSummary], bots: Collection[str], *, old_scoring: bool = False
) -> tuple[list[MatchSummary], dict[str, Version]]:
    """The matches with earlier versions under names of their own, and the versions of each bot that has several.

    The latest has the bot's name. One that is not kept apart is rated as the version that it came from, unless that is
    the latest. By the old scoring it is rated as one with all its bot's others.
    """
    matches = sorted(summaries, key=attrgetter("number"))
    seen = set(chain.from_iterable(zip(match.bots, match.versions, strict=False) for match in matches))
    if len(seen) == len(dict(seen)):  # No bot has a second version, and this is far quicker to tell.
        return matches, {}
    latest: dict[str, str] = {}
    tables = [tuple(zip(match.bots, match.played_as(latest), strict=True)) for match in matches]
    played = Counter(chain.from_iterable(tables))
    earlier = [(bot, version) for (bot, version), _ in played.most_common() if version not in (None, latest.get(bot))]
    origins = _origins(tables)

    taken = {*bots, *(bot for bot, _ in played)}
    names: dict[_Label, str] = {(bot, version): bot for bot, version in latest.items()}
    for rank, (bot, version) in enumerate(earlier):
        is_apart = rank < KEPT_APART or (not old_scoring and origins[bot, version][0] is None)
        if is_apart or old_scoring:
            name = f"{bot} (version {quote(version)})" if is_apart else f"{bot} (earlier versions)"
            names[bot, version] = _free(name, taken)
            if is_apart:
                taken.add(names[bot, version])

    versions, changed, given_up = {}, {bot for bot, _ in earlier}, dict[str, str]()
    for label, (parent, since) in origins.items():
        bot, parent_name = label[0], parent and names[parent]
        step = LARGEST_STEP * math.sqrt(min(since / MATCHES_FOR_A_STEP, 1))
        if label not in names and parent_name == bot:
            # The bot has gone back, and what it tried meanwhile must not count against the version that it plays.
            if bot not in given_up:
                given_up[bot] = _free(f"{bot} (versions given up)", taken)
                versions[given_up[bot]] = Version(bot, bot, step)
            names[label] = given_up[bot]
        elif label not in names:
            names[label] = parent_name or bot
        elif bot in changed:
            versions[names[label]] = Version(bot, parent_name, step)
        # What a bot forfeited before it first connected goes with its first version.
        names.setdefault((bot, None), names[label])

    renamed = []
    for match, table in zip(matches, tables, strict=True):
        rated_as = tuple([names.get(label, label[0]) for label in table])
        renamed.append(match if rated_as == match.bots else replace(match, bots=rated_as))
    return renamed, versions


def _free(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "*"
    return name


def _origins(tables: Iterable[Sequence[_Label]]) -> dict[_Label, tuple[_Label | None, int]]:
    """For each version as it appears, the one that played before it, and the matches since its bot had a new one."""
    origins: dict[_Label, tuple[_Label | None, int]] = {}
    last: dict[str, _Label] = {}
    since: dict[str, int] = {}
    for label in chain.from_iterable(tables):
        bot, version = label
        if version is not None:
            if label not in origins:
                origins[label], since[bot] = (last.get(bot), since.get(bot, 0)), 0
            last[bot] = label
            since[bot] += 1
    return origins

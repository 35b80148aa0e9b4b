"""A bot's page."""

from collections.abc import Sequence
from dataclasses import dataclass

from hustings_service.web.site import charts
from hustings_service.web.site.board import Board, Line
from hustings_service.web.site.choice import Choice, address
from hustings_service.web.site.links import Links, slug
from hustings_service.web.site.pages import Scene, leaf, page
from hustings_service.web.site.stopwatch import Stopwatch
from hustings_tournament.appeals.explanation import explain
from hustings_tournament.records import FaultKind
from hustings_tournament.store import Store
from hustings_tournament.summary import MatchSummary

MATCHES_A_PAGE = 25
TIMED_MATCHES = 6
"""Move times are of so many of the latest, since only a replay can say whose move each was."""
FAULTS_SHOWN = 8
OPPONENTS_SHOWN = 150


@dataclass(frozen=True, slots=True)
class ShownFault:
    """Its own words may quote a bot's cards or output, so only the owner has `detail`."""

    match: int
    kind: FaultKind
    move: int
    detail: str | None


class Archive:
    """What a bot's page needs of the store, beyond its board."""

    def __init__(self, store: Store) -> None:
        self._store, self._stopwatch = store, Stopwatch(store)

    def move_times(self, board: Board, bot: str, matches: Sequence[MatchSummary]) -> list[list[float]]:
        """Return the seconds of the bot's moves, in each of those matches that may be shown."""
        times = self._stopwatch.times(board.stored.id, [match.number for match in matches])
        return [
            [
                seconds
                for name, own in zip(match.bots, times[match.number], strict=True)
                if name == bot
                for seconds in own
            ]
            for match in matches
            if match.number in times
        ]

    def own_faults(self, board: Board, bot: str, number: int) -> list[ShownFault]:
        """Return them as the bot's owner may see them."""
        store, key = self._store, board.stored.id
        told = explain(store.match(key, number), sealed=store.is_sealed(key, number), owner=bot)
        faults = (fault for seat in told.seats if seat.bot == bot for fault in seat.faults)
        return [ShownFault(number, it.kind, it.move, it.detail) for it in faults]


def bot_page(
    scene: Scene,
    links: Links,
    line: Line,
    archive: Archive,
    choice: Choice,
    number: int = 1,
    *,
    is_owner: bool = False,
    refusal: str = "",
) -> str:
    """`refusal` is why a token was turned down."""
    board, bot, sheet = scene.board, line.bot, scene.board.sheet
    rows = sheet.rows(bot, Choice())
    chosen = rows if choice == Choice() else sheet.rows(bot, choice)
    shown = leaf(chosen, number, MATCHES_A_PAGE, lambda number: f"{address(links, bot, choice, number)}#matches")
    latest = [sheet.results[row].summary for row in rows[:TIMED_MATCHES]]
    times = archive.move_times(board, bot, latest)
    tallies = sheet.by_opponent(bot)
    opponents = [(it, tallies[it.bot]) for it in board.lines if it.bot in tallies]
    often = set(sorted(tallies, key=lambda name: -tallies[name].meetings)[:OPPONENTS_SHOWN])
    faulty = sheet.rows(bot, Choice(outcome="faults"))
    return page(
        "bot",
        scene,
        links,
        bot,
        line=line,
        entrant=next(it for it in board.tournament.bots if it.name == bot),
        version=latest[0].versions[latest[0].bots.index(bot)] if latest else "",
        chart=charts.elo_chart(board, [bot]),
        times=charts.move_times([seconds for match in times for seconds in match]),
        timed_matches=len(times),
        opponents=opponents,
        often=often,
        seats=sheet.by_seat(bot),
        faults=_faults(board, bot, faulty, archive if is_owner else None),
        faulty=len(faulty),
        leaf=shown,
        choice=choice,
        slug=slug,
        chosen=lambda **changes: f"{address(links, bot, Choice(**changes))}#matches",
        is_owner=is_owner,
        refusal=refusal,
    )


def _faults(board: Board, bot: str, rows: Sequence[int], owners: Archive | None) -> list[ShownFault]:
    found: list[ShownFault] = []
    for result in (board.sheet.results[row] for row in rows[:FAULTS_SHOWN]):
        match = result.summary
        if owners is None:
            own = [(kind, move, None) for seat, kind, move in result.faults if match.bots[seat] == bot]
            found += (ShownFault(match.number, *fault) for fault in own)
        else:
            found += owners.own_faults(board, bot, match.number)
        if len(found) >= FAULTS_SHOWN:
            break
    return found[:FAULTS_SHOWN]

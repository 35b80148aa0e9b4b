"""A bot's page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from hustings_service.web.site import charts
from hustings_service.web.site.board import Board, Line
from hustings_service.web.site.choice import Choice, address
from hustings_service.web.site.links import Links, slug
from hustings_service.web.site.pages import Scene, leaf, page
from hustings_tournament.appeals.explanation import Explanation, explain
from hustings_tournament.records import FaultKind
from hustings_tournament.store import Store

MATCHES_A_PAGE = 25
TIMED_MATCHES = 12
"""Move times are of so many of the latest, since only a replay can say whose move each was."""
FAULTS_SHOWN = 8
OPPONENTS_SHOWN = 150

Explain: TypeAlias = Callable[[int], Explanation]
"""Tells the match of that number as a bot's owner may see it."""


@dataclass(frozen=True, slots=True)
class ShownFault:
    """Its own words may quote a bot's cards or output, so only the owner has `detail`."""

    match: int
    kind: FaultKind
    move: int
    detail: str | None


def explainer(store: Store, board: Board, bot: str) -> Explain:
    """Return what reads a bot's matches from the store."""
    key = board.stored.id
    return lambda number: explain(store.match(key, number), sealed=store.is_sealed(key, number), owner=bot)


def bot_page(
    scene: Scene,
    links: Links,
    line: Line,
    told: Explain,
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
    latest = [told(sheet.results[row].summary.number) for row in rows[:TIMED_MATCHES]]
    own = [seat for match in latest for seat in match.seats if seat.bot == bot]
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
        version=own[0].version if own else "",
        chart=charts.elo_chart(board, [bot]),
        times=charts.move_times([move.seconds for seat in own if seat.timing for move in seat.timing.moves]),
        timed_matches=sum(not match.sealed for match in latest),
        opponents=opponents,
        often=often,
        seats=sheet.by_seat(bot),
        faults=_faults(board, bot, faulty, told if is_owner else None),
        faulty=len(faulty),
        leaf=shown,
        choice=choice,
        slug=slug,
        chosen=lambda **changes: f"{address(links, bot, Choice(**changes))}#matches",
        is_owner=is_owner,
        refusal=refusal,
    )


def _faults(board: Board, bot: str, rows: Sequence[int], told: Explain | None) -> list[ShownFault]:
    found: list[ShownFault] = []
    for result in (board.sheet.results[row] for row in rows[:FAULTS_SHOWN]):
        match = result.summary
        if told is None:
            own = [(kind, move, None) for seat, kind, move in result.faults if match.bots[seat] == bot]
            found += (ShownFault(match.number, *fault) for fault in own)
        else:
            faults = [fault for seat in told(match.number).seats if seat.bot == bot for fault in seat.faults]
            found += (ShownFault(match.number, it.kind, it.move, it.detail) for it in faults)
        if len(found) >= FAULTS_SHOWN:
            break
    return found[:FAULTS_SHOWN]

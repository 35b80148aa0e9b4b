"""Which of a bot's matches a page lists, and how its address says so."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args
from urllib.parse import urlencode

from hustings_service.web.site.links import Links, slug
from hustings_service.web.site.scoreboard import Scoreboard

Outcome: TypeAlias = Literal["won", "lost", "faults"]


@dataclass(frozen=True, slots=True)
class MatchFilter:
    """Which of a bot's matches to list, and in what order."""

    opponent: str | None = None
    seat: int | None = None
    outcome: Outcome | None = None
    worst_first: bool = False


def read_query(query: Mapping[str, str], board: Scoreboard) -> tuple[MatchFilter, int]:
    """Return which matches are asked for, and which page of them. Raises `ValueError` at a mistake."""
    opponent, seat, outcome, order, number = (query.get(it, "") for it in ("against", "seat", "only", "order", "page"))
    if opponent and opponent not in board.by_slug:
        raise ValueError("There is no such opponent.")
    if seat not in ("", *map(str, range(board.tournament.players))):
        raise ValueError(f"A seat is from 0 to {board.tournament.players - 1}.")
    only: Outcome | None = next((it for it in get_args(Outcome) if it == outcome), None)
    if (outcome and not only) or order not in ("", "worst"):
        raise ValueError('"only" may be won, lost or faults, and "order" may be worst.')
    if number and not (number.isascii() and number.isdigit() and len(number) < 10):
        raise ValueError("A page is given by its number.")
    against = board.by_slug[opponent].bot if opponent else None
    return MatchFilter(against, int(seat) if seat else None, only, bool(order)), int(number or 1)


def address(links: Links, bot: str, choice: MatchFilter, number: int = 1) -> str:
    """Return the link to a page of a bot's matches. A static site has them in both orders, and no filter."""
    if links.is_static:
        return links.bot(bot, ".worst" * choice.worst_first + f".{number}" * (number > 1))
    query = {
        "against": choice.opponent and slug(choice.opponent),
        "seat": choice.seat,
        "only": choice.outcome,
        "order": "worst" if choice.worst_first else None,
        "page": number if number > 1 else None,
    }
    given = urlencode({key: value for key, value in query.items() if value is not None})
    return links.bot(bot) + f"?{given}" * bool(given)

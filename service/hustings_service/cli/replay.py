"""`hustings replay`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings_service.cli import flags, reading, saving
from hustings_service.cli.exits import FAILED, fail, quietly_if_unread
from hustings_service.cli.lookup import stored_tournament

if TYPE_CHECKING:
    from hustings import Replay


def replay(
    file: Annotated[
        str,
        typer.Argument(help="A replay, or with --match a tournament's file or name.", metavar="FILE"),
    ],
    seat: Annotated[int | None, typer.Option(metavar="N", help="Tell only what this seat saw.")] = None,
    spectator: Annotated[bool, typer.Option("--spectator", help="Tell only what everyone saw.")] = False,
    match: Annotated[int | None, typer.Option(metavar="N", help="Take this match from the tournament's store.")] = None,
    data: flags.Data = None,
    store: flags.StoreUrl = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the replay there, as JSON, instead.")] = None,
    web: Annotated[bool, typer.Option("--web", help="Draw it in the browser instead.")] = False,
    no_open: flags.NoOpen = False,
    review: Annotated[bool, typer.Option("--review", help="List the moves that cost --seat most, instead.")] = False,
) -> None:
    """Check a match against the rules, and tell it move by move. By default every card is shown.

    It exits with 1 at the first move that is wrong.

    Examples:
      hustings replay lost.json --web
      hustings replay lost.json --review --seat 1
      hustings replay cup.toml --match 12 --seat 0
    """
    from hustings import Replay, ReplayError

    reading.check_web(web, no_open)
    if web + review + (save is not None) > 1:
        fail("give only one of --save, --web and --review")
    if review and seat is None:
        fail("--review is of one seat's moves; say which with --seat")
    if spectator and seat is not None:
        fail("give --seat or --spectator, not both")
    if match is None and (data is not None or file.lower().endswith(".toml")):
        fail("to tell a tournament's match, give its number with --match")
    try:
        found, names = (Replay.load(file), ()) if match is None else _stored(file, data, store, match)
    except ReplayError as error:
        fail(error)
    if seat is not None and not 0 <= seat < found.game.players:
        fail(f"--seat must be from 0 to {found.game.players - 1}, not {seat}")
    if save is not None:
        saving.check_new("--save", save)
        saving.save_replay(found.to_json(), save)
        return
    try:
        if web:
            _draw(found, names, [] if spectator else None if seat is None else [seat], opens=not no_open)
            return
        with quietly_if_unread():
            for place, name in enumerate(names):
                print(f"Seat {place} is {name}.")
            passages = found.tell(seat, everything=seat is None and not spectator)
            for passage in _review(found, seat) if review and seat is not None else passages:
                print(passage)
    except ReplayError as error:
        fail(f"{file}: {error}", FAILED)


def _review(found: "Replay", seat: int) -> Iterator[str]:
    from hustings_service.workbench.review import in_words, review

    return in_words(review(found, seat), found)


def _draw(found: "Replay", names: tuple[str, ...], seats: list[int] | None, *, opens: bool) -> None:
    import asyncio

    from hustings_service.web.private import announce, serve_privately, until_interrupted
    from hustings_service.web.viewer import reel
    from hustings_service.web.viewer.routes import replay_routes

    checked = reel(found, names, seats=seats)

    async def serve() -> None:
        async with serve_privately(replay_routes("/", found.game, names, lambda: checked)) as address:
            announce("The replay is at", address, opens=opens)
            await until_interrupted()

    asyncio.run(serve())


def _stored(tournament: str, data: Path | None, url: str | None, number: int) -> "tuple[Replay, tuple[str, ...]]":
    with stored_tournament(tournament, data, url) as (store, stored):
        record = store.match(stored.id, number)
        if record.replay is not None and store.is_sealed(stored.id, number):
            fail(f"match {number} is sealed until every match on its deal has ended, or the tournament has")
    if record.replay is None:
        faults = "; ".join(f"{seat.bot} {fault.detail}" for seat in record.seats for fault in seat.faults)
        fail(f"match {number} has no replay, since forfeits settled it before a card was dealt: {faults}")
    return record.replay, record.pairing.bots

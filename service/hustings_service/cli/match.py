"""`hustings match`."""

import contextlib
import json
import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from hustings_service.cli import arguments, flags
from hustings_service.cli.exits import FAILED, fail, quietly_if_unread
from hustings_service.cli.flags import examples

if TYPE_CHECKING:
    from hustings import Replay
    from hustings_service.referee.match import PlayedMove
    from hustings_service.workbench.match import MatchSetup, WatchedMatch

_BOTS = "By seat: a built-in's name, a folder, a command in quotes, human, or remote for one that you start yourself."

app = typer.Typer()


@app.command(
    epilog=examples(
        "hustings match london mybot greedy --seed 7",
        "hustings match election human --players 4 --web",
        "hustings match london mybot --from lost.json --move 57 --no-clock",
    )
)
def match(
    game: flags.GameName,
    bots: Annotated[list[str], typer.Argument(metavar="BOT...", help=_BOTS)],
    players: Annotated[int | None, typer.Option(metavar="N", help="For one BOT, whose rivals are then greedy.")] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="For the deal and the bots' dice.  [default: a random one]")
    ] = None,
    source: Annotated[Path | None, typer.Option("--from", metavar="REPLAY", help="Go on from this match.")] = None,
    move: Annotated[int | None, typer.Option(metavar="N", min=0, help="The move of that replay to make again.")] = None,
    clock: flags.Clock = None,
    no_clock: Annotated[bool, typer.Option("--no-clock", help="Wait for ever, and give bots the terminal.")] = False,
    param: Annotated[
        list[str] | None, typer.Option(metavar="SEAT:KEY=VALUE", help="One of a seat's params, as in TOML. Repeatable.")
    ] = None,
    edition: flags.Edition = None,
    sandbox: flags.Sandbox = False,
    event: flags.Event = None,
    seat: Annotated[int | None, typer.Option(metavar="N", help="Tell only what this seat sees.")] = None,
    transcript: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every message, as JSON.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="For the replay.  [default: in --data]")] = None,
    data: Annotated[Path, typer.Option(metavar="DIR", help="For the replay and the bots' logs.")] = Path(
        "hustings-data"
    ),
    as_json: flags.Json = False,
    web: Annotated[
        bool, typer.Option("--web", help="Play a human seat in the browser, or see the replay there.")
    ] = False,
    no_open: flags.NoOpen = False,
) -> None:
    """Play one match, and tell it in plain words."""
    import hustings
    from hustings_service.cli.workbench import read_event, work
    from hustings_service.workbench.match import MatchSetup, WatchedMatch

    arguments.check_web(web, no_open)
    if no_clock and clock:
        fail("give --clock or --no-clock, not both")
    if move is not None and source is None:
        fail("--move is a move of the replay that --from names; give that too")
    for flag, path in (("--save", save), ("--transcript", transcript)):
        arguments.check_new(flag, path)
    conditions = read_event(event, game, sandbox=sandbox)
    if source is None:
        players = players or (conditions.get("players") if len(bots) == 1 else None)
        edition = edition or conditions.get("edition")
    start = None if source is None else _start(source, move, game, players, edition)
    rules = start[0].game if start else hustings.load(game, players or (len(bots) if len(bots) > 1 else None), edition)
    setup = MatchSetup.checked(
        rules, bots, seed=secrets.randbelow(10**9) if seed is None else seed, params=_params(param),
        clock=None if no_clock else arguments.read_clock(clock), start=start, event=conditions,
    )  # fmt: skip
    narrator = _Narrator(setup, _witness(setup, seat, as_json), silent=as_json or (web and bool(setup.humans)))
    with contextlib.ExitStack() as stack:
        file: TextIO | None = None
        folder = arguments.new_folder(data, "matches")
        try:
            file = None if transcript is None else stack.enter_context(transcript.open("x", encoding="utf-8"))
        except OSError as error:
            fail(f"cannot write {error.filename}: {error.strerror}")
        played = WatchedMatch(setup, folder, data, narrator.begin, narrator.tell, file)

        def conclude() -> None:
            if narrator.has_begun:
                _conclude(played, save or folder / "replay.json", as_json)

        if web:
            from hustings_service.workbench.browser import play_on_the_web

            work(play_on_the_web(played, conclude, seat=seat, opens=not no_open))
            return
        try:
            work(played.play())
        finally:
            conclude()


class _Narrator:
    """A running account of a match. A seat's notes are told only to whoever may see its cards."""

    def __init__(self, setup: "MatchSetup", witness: tuple[int | None, bool], *, silent: bool) -> None:
        from hustings.telling import Teller

        self.has_begun = False
        self._labels, self._silent, (self._seat, self._everything) = setup.labels, silent, witness
        self._teller = Teller(setup.state, self._seat, everything=self._everything)

    def begin(self) -> None:
        self.has_begun = True
        self._say(*(f"Seat {place} is {label}." for place, label in enumerate(self._labels)), *self._teller.opening())

    def tell(self, played: "PlayedMove") -> None:
        self._say(self._teller.latest_move(by_referee=played.by_referee))
        if played.note and (self._everything or played.seat == self._seat):
            self._say(f"  Note: {played.note}")

    def _say(self, *lines: str) -> None:
        if not self._silent:
            with quietly_if_unread():
                print(*lines, sep="\n")


def _witness(setup: "MatchSetup", seat: int | None, as_json: bool) -> tuple[int | None, bool]:
    """Return whose side is told, and whether every card is shown."""
    if setup.humans and (as_json or seat is not None):
        fail(f"{'--json' if as_json else '--seat'} is for a match of bots; a person is told their own side")
    if seat is not None and not 0 <= seat < len(setup.labels):
        fail(f"--seat must be from 0 to {len(setup.labels) - 1}, not {seat}")
    if setup.humans:
        return (setup.humans[0] if len(setup.humans) == 1 else None), False
    return seat, seat is None


def _start(path: Path, move: int | None, game: str, players: int | None, edition: str | None) -> "tuple[Replay, int]":
    import hustings

    replay = hustings.Replay.load(path)
    if hustings.load(game).name != replay.game.name:
        fail(f"{path} is a match of {replay.game.name}, not {game}")
    if edition is not None or players not in (None, replay.game.players):
        fail("the replay says how many play and in which edition; leave out --players and --edition")
    if move is None and replay.outcome is not None:
        fail(f"that match is over, so say where to go on from with --move; `hustings replay {path}` numbers its moves")
    return replay, len(replay.moves) if move is None else move


def _params(settings: list[str] | None) -> dict[int, dict[str, Any]]:
    from hustings.errors import quote

    by_seat: dict[int, list[str]] = {}
    for setting in settings or ():
        seat, colon, rest = setting.partition(":")
        if not (colon and seat.isascii() and seat.isdigit() and len(seat) < 3):
            fail(f"--param takes a seat, a key and a value, such as 0:depth=3, not {quote(setting)}")
        by_seat.setdefault(int(seat), []).append(rest)
    return {seat: arguments.read_keys("--param", rest) for seat, rest in by_seat.items()}


def _conclude(played: "WatchedMatch", path: Path, as_json: bool) -> None:
    from hustings.telling import Teller
    from hustings_service.workbench import match

    replay, result = played.replay, match.as_dict(played, path)
    try:
        replay.save(path)
        (played.folder / "result.json").write_text(json.dumps(result, indent=2) + "\n", encoding="utf-8")
    except OSError as error:
        fail(f"cannot write {error.filename}: {error.strerror}", FAILED)
    with quietly_if_unread():
        if as_json:
            print(json.dumps(result))
            return
        if played.record is None:
            print(f"\nThe match was stopped. To go on with it, add --from {path}")
            return
        ending = Teller.ending(replay) if played.record.replay else ["Forfeits settled the match before a move."]
        print(*ending, "", *match.in_words(played), sep="\n")
        if any(played.last_output):
            print(f"What the bots printed is in {played.folder}.")
        print(f"The replay is {path}. To play this match again, add --seed {played.setup.seed}")
        if played.record.replay and (loser := match.own_loser(played)) is not None:
            print(f"To see what cost seat {loser} most: hustings replay {path} --review --seat {loser}")

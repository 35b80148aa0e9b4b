"""A replay told in plain words, move by move."""

from collections.abc import Iterator

from hustings._state import State
from hustings.events import Event
from hustings.outcome import Outcome
from hustings.replay import Replay


def tell(replay: Replay, seat: int | None = None, *, everything: bool = False) -> Iterator[str]:
    """Yield the match as that seat saw it, or a spectator for `None`; with `everything`, no seat keeps a secret.

    Each item is a heading, one move or the result, and may have several lines. Moves are checked as they are told, so
    `ReplayError` comes after all that was right.
    """
    game = replay.game
    seat = game.check_seat(seat)
    walk = replay.walk()
    state = next(walk)
    yield _heading(replay, seat, everything)
    for each in range(game.players):
        if (everything or each == seat) and (introduction := game.introduce(state.view(each))):
            yield introduction
    by_referee = set(replay.referee_moves)
    mover = state.seat
    before = state.view(mover if everything else seat)
    for number, state in enumerate(walk):
        events = _all_events(state, number) if everything else state.events(seat, number)
        story = game.tell(before, events, state.view(before.seat))
        mark = f"[The referee moves for seat {mover}.] " if number in by_referee else ""
        yield f"{number}. {mark}{story}"
        mover = state.seat
        before = state.view(mover if everything else seat)
    for each in replay.forfeits:
        yield f"Seat {each} forfeited, and ranks last whatever its score."
    yield "The replay stops before the end of the match." if replay.outcome is None else _result(replay.outcome)


def _heading(replay: Replay, seat: int | None, everything: bool) -> str:
    game = replay.game
    edition = ""
    if game.house_edition is not None:
        edition = ", in a custom edition" if game.edition.custom else ", in the house edition"
    witness = "a spectator" if seat is None else f"seat {seat}"
    side = "with everything shown" if everything else f"as {witness} saw it"
    return f"A match of {game.name} for {game.players}{edition}, {side}."


def _all_events(state: State, since: int) -> list[Event]:
    """Take each event from the list of its own seat, which sees the most of it."""
    public = state.events(None, since)
    return [state.events(event.seat, since)[place] for place, event in enumerate(public)]


def _result(outcome: Outcome) -> str:
    *others, last = outcome.winners
    winners = f"Seats {', '.join(map(str, others))} and {last} share the win." if others else f"Seat {last} wins."
    order = sorted(range(len(outcome.ranks)), key=outcome.ranks.__getitem__)
    lines = [f"  rank {outcome.ranks[seat]}: seat {seat}, with a score of {outcome.scores[seat]}" for seat in order]
    return "\n".join([winners, *lines])

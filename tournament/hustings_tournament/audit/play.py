"""One match: its replay against the rules and the secret, and its result against its replay."""

from collections.abc import Iterator

from hustings import Chance, Replay
from hustings.errors import quote
from hustings.outcome import rank
from hustings_tournament.export.layout import MatchResult, SeatResult
from hustings_tournament.secret import Secret


def is_true_deal(result: MatchResult, replay: Replay, secret: Secret) -> bool:
    """Whether the cards lay as the secret says."""
    game = replay.game
    return game.new_state(deal=replay.deal).deal == game.new_state(secret.deal_seed(result.pairing)).deal


def referee_faults(result: MatchResult, replay: Replay, secret: Secret | None) -> Iterator[str]:
    """Each way in which the referee moved when it should not have, failed to, or did not move as the secret says.

    The replay must have been verified.
    """
    marked = set(replay.referee_moves)
    chance = secret and Chance(secret.strike_seed(result.pairing))
    strikes = {
        (place, fault.move_number)
        for place, seat in enumerate(result.seats)
        for fault in seat.faults
        if fault.kind.is_strike
    }
    out = {
        place: seat.faults[-1].move_number for place, seat in enumerate(result.seats) if seat.forfeited and seat.faults
    }
    if not (marked or strikes or out):
        return
    for number, (move, state) in enumerate(zip(replay.moves, replay.walk(), strict=False)):
        place = state.seat
        assert place is not None
        forfeited_at = out.get(place, len(replay.moves))
        if number in marked:
            if state.forced or ((place, number) not in strikes and number < forfeited_at):
                yield f"the referee made move {number}, though seat {place} had not failed to"
            if chance and (due := chance.choice(state.legal_moves())) != replay.game.parse_move(move):
                yield f"move {number} is {quote(move)}, but the secret gives {quote(replay.game.move_name(due))}"
            strikes.discard((place, number))
        # A bot may forfeit just after it has answered, and then its answer stands.
        elif number > forfeited_at and not state.forced:
            yield f"seat {place} had forfeited, but move {number} is not the referee's"
    for place, number in sorted(strikes):
        yield f"seat {place} has a strike at move {number}, which the referee did not make for it"


def result_faults(result: MatchResult, replay: Replay | None, max_strikes: int) -> Iterator[str]:
    """Each way in which a result differs from its replay, or from the forfeits that settled it without one."""
    seats = result.seats
    ranks, scores = [seat.rank for seat in seats], [seat.score for seat in seats]
    forfeits = [place for place, seat in enumerate(seats) if seat.forfeited]
    for place, seat in enumerate(seats):
        if seat.forfeited != _earned_a_forfeit(seat, max_strikes):
            claim = "forfeited" if seat.forfeited else "did not forfeit"
            yield f"seat {place} {claim}, which its faults do not bear out"
    if result.replay == "none":
        if len(seats) - len(forfeits) > 1:
            yield "it has no replay, though more than one bot was there to play"
        elif tuple(ranks) != rank([(not seat.forfeited,) for seat in seats]) or set(scores) != {None}:
            yield f"forfeits settled it, and do not give the ranks {quote(ranks)} and the scores {quote(scores)}"
    elif replay is not None and replay.outcome is not None:
        outcome = replay.outcome
        for what, given, true in (
            ("ranks", ranks, outcome.ranks),
            ("scores", scores, outcome.scores),
            ("forfeits", forfeits, replay.forfeits),
        ):
            if tuple(given) != true:
                yield f"its {what} are {quote(given)}, but its replay's are {quote(list(true))}"
        if len(result.move_seconds) != len(replay.moves):
            yield f"it has times for {len(result.move_seconds)} moves, but its replay has {len(replay.moves)}"


def _earned_a_forfeit(seat: SeatResult, max_strikes: int) -> bool:
    return seat.strikes >= max_strikes or seat.strikes < len(seat.faults)

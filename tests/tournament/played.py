"""Tournaments played into a store with no service, by a referee that chooses its moves as the real one does."""

from dataclasses import replace
from datetime import UTC, datetime

from hustings import Chance, Replay
from hustings.outcome import rank
from hustings_tournament.appeals.decisions import RulingMaker
from hustings_tournament.formats import History, Ladder, ladder_table, next_round
from hustings_tournament.provenance import facts
from hustings_tournament.records import Clock, Fault, FaultKind, MatchRecord, SeatRecord
from hustings_tournament.rulings import RulingsInForce
from hustings_tournament.secret import Secret
from hustings_tournament.store import TournamentState
from tests.service.rig import short_edition
from tests.tournament.samples import cup

STARTED = datetime(2030, 1, 2, tzinfo=UTC)
PRIVATE_WORDS = "you do not hold the Coffee House"


def short_cup(**keys):
    """Like `cup`, with so few cards that a match is a tenth as long."""
    return replace(cup(**keys), edition=short_edition(22))


def play_match(tournament, secret, pairing, *, strikes=0, absent=()):
    """Seat 0 errs at its first `strikes` turns, and the seats in `absent` never come."""
    state = tournament.load_game().new_state(secret.deal_seed(pairing))
    places = range(tournament.players)
    faults = [[Fault(FaultKind.ABSENT, 0, PRIVATE_WORDS)] if place in absent else [] for place in places]
    out, replay, times = set(absent), None, []
    ranks, scores = rank([(place not in out,) for place in places]), [None for _ in places]
    if len(places) - len(out) > 1:
        referee, bots, made = Chance(secret.strike_seed(pairing)), Chance(pairing.number), []
        while (place := state.seat) is not None:
            legal = state.legal_moves()
            asked = not state.forced and place not in out
            errs = asked and place == 0 and len(faults[0]) < strikes
            if errs:
                faults[0].append(Fault(FaultKind.ILLEGAL, state.move_number, PRIVATE_WORDS))
                out |= {0} if len(faults[0]) == tournament.max_strikes else set()
            if by_referee := not state.forced and (errs or not asked):
                made.append(state.move_number)
            state.apply((referee if by_referee else bots).choice(legal))
            times.append(0.001 if asked else None)
        replay = Replay.of(state, referee_moves=made, forfeits=out)
        ranks, scores = replay.outcome.ranks, replay.outcome.scores
    seats = tuple(
        SeatRecord(bot, "" if at in absent else "1.0", ranks[at], scores[at], at in out, Clock(), {}, tuple(faults[at]))
        for at, bot in enumerate(pairing.bots)
    )
    return MatchRecord(pairing, seats, replay, tuple(times), STARTED, 0.25, 0.0)


def play(store, tournament, *, stop_after=None, mishaps=None):
    """`mishaps` has `play_match`'s options by match number. A ladder's tables have a period each."""
    secret = Secret.fresh() if tournament.seed is None else Secret.from_seed(tournament.seed)
    key = store.create_tournament(tournament, secret).id
    store.add_run(key, facts())
    while batch := _next_batch(store, key, tournament):
        if batch[0].period > 1:
            secret = store.add_period(key, batch[0].period, Secret.fresh()).secret
            store.reveal_period(key, batch[0].period - 1)
        store.add_pairings(key, batch)
        for pairing in batch:
            store.add_match(key, play_match(tournament, secret, pairing, **(mishaps or {}).get(pairing.number, {})))
            if pairing.number == stop_after:
                return store.find_tournament(tournament.name)
    store.set_state(key, TournamentState.FINISHED)
    return store.find_tournament(tournament.name)


def _next_batch(store, key, tournament):
    pairings = store.pairings(key)
    if tournament.format != "ladder":
        return next_round(tournament, History(pairings, store.summaries(key)))
    period = pairings[-1].period + 1 if pairings else 1
    table = ladder_table(tournament, Ladder(pairings), {}, tournament.contenders)
    return [replace(pairing, period=period) for pairing in table]


def ruling_maker(store, name="Cup", reason="an appeal"):
    return RulingMaker(store, store.find_tournament(name), reason)


def play_on(store, name="Cup", *, rounds=None):
    """Plays what is scheduled, and then up to `rounds` more, as a runner would. Disqualified bots forfeit."""
    while True:
        stored = store.find_tournament(name)
        key, verdict = stored.id, RulingsInForce(store.rulings(stored.id))
        secrets = {period.number: period.secret for period in store.periods(key) if not period.revealed}
        done = {summary.number for summary in store.summaries(key)} | verdict.struck.keys()
        for pairing in store.pairings(key):
            if pairing.number not in done and pairing.period in secrets:
                absent = [seat for seat, bot in enumerate(pairing.bots) if bot in verdict.disqualified]
                record = play_match(stored.tournament, secrets[pairing.period], pairing, absent=absent)
                store.add_match(key, replace(record, started=datetime.now(UTC)))
        if rounds == 0:
            return
        if stored.ended or not (batch := next_round(stored.tournament, history_of(store, name))):
            store.set_state(key, TournamentState.FINISHED)
            return
        store.add_pairings(key, batch)
        rounds = rounds and rounds - 1


def history_of(store, name="Cup"):
    stored = store.find_tournament(name)
    return History(store.pairings(stored.id), store.summaries(stored.id), stored.withdrawn, store.rulings(stored.id))

from dataclasses import replace

from hustings_tournament.records import Fault, FaultKind
from hustings_tournament.summary import MatchSummary
from tests.service.web.events import enter, play, record_of


def test_results_come_in_the_order_kept_and_each_only_once(store):
    cup, other = enter(store, ["ada", "bob"], deals=2), enter(store, ["ada", "bob"], name="Other")
    play(store, cup, 1)
    first, since = store.results(cup.id)
    play(store, other)
    late = {"bob": {"faults": (Fault(FaultKind.LATE, 3, "private"),)}}
    game, pairings = cup.tournament.load_game(), store.pairings(cup.id)
    records = [record_of(cup, game, pairings[at], seats=late) for at in (3, 1)]
    for record in records:
        store.add_match(cup.id, record)

    more, since = store.results(cup.id, since=since)
    assert [it.summary.number for it in first] == [1]
    assert [it.summary for it in more] == [MatchSummary.of(record) for record in records]
    assert [it.scores for it in more] == [tuple(seat.score for seat in it.seats) for it in records]
    assert more[0].faults == ((records[0].pairing.bots.index("bob"), FaultKind.LATE, 3),)
    assert (more[0].ended - records[0].started).total_seconds() == records[0].seconds
    assert store.results(cup.id, since=since) == ([], since)


def test_a_summary_tells_a_bot_that_never_sat_down_from_one_that_crashed(store):
    cup = enter(store, ["ada", "bob"], deals=2)
    play(store, cup, 1)
    faults = [Fault(FaultKind.ABSENT, 0, ""), Fault(FaultKind.CRASHED, 0, ""), Fault(FaultKind.CRASHED, 7, "")]
    for pairing, fault in zip(store.pairings(cup.id)[1:], faults, strict=True):
        record = record_of(cup, cup.tournament.load_game(), pairing)
        seats = replace(record.seats[0], faults=(fault,), forfeited=True), record.seats[1]
        store.add_match(cup.id, replace(record, seats=seats))
    summaries = store.summaries(cup.id)
    assert [it.no_shows for it in summaries] == [(), (FaultKind.ABSENT, None), (FaultKind.CRASHED, None), ()]
    assert [it.summary for it in store.results(cup.id)[0]] == summaries


def test_what_is_revealed_only_grows_and_counts_only_under_a_hold(store):
    cup = enter(store, ["ada", "bob"], hold=True)
    assert not cup.hold.shows(1)
    store.reveal(cup.id, [3])
    store.reveal(cup.id, [1, 3])
    assert store.find_tournament("Cup").hold.revealed == {1, 3}
    store.update_tournament(cup.id, replace(cup.tournament, hold=False))
    assert not store.find_tournament("Cup").hold.is_on
    store.update_tournament(cup.id, cup.tournament)
    store.reveal(cup.id, None)
    store.reveal(cup.id, [2])
    assert not store.find_tournament("Cup").hold.is_on

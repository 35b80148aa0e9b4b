from hustings_tournament.stored_matches import HistoryReader
from hustings_tournament.summary import MatchSummary
from tests.service.web.events import enter, play, record_of
from tests.tournament.played import ruling_maker

BOTS = ["ada", "bob", "cy", "dee"]


def test_a_reader_stops_at_its_mark_whatever_has_been_stored_since(store):
    cup, other = enter(store, BOTS, format="swiss", rounds=2), enter(store, BOTS, name="Other")
    play(store, cup, 2)
    mark, then = store.mark(cup.id), HistoryReader(store, cup.id).read().everything(())
    play(store, other, 3)
    ruling_maker(store).void(1)
    play(store, cup)
    reader = HistoryReader(store, cup.id, in_detail=True)
    assert reader.read(mark).everything(()) == then
    assert (len(then.summaries), then.rulings) == (2, [])
    now = reader.read().everything(())
    assert (now.pairings, now.summaries) == (store.pairings(cup.id), store.summaries(cup.id))
    assert (len(now.pairings) > len(then.pairings), len(now.rulings)) == (True, 1)
    assert [result.summary for result in reader.results] == reader.summaries


def test_the_public_history_has_only_what_is_revealed_in_the_order_kept(store):
    cup = enter(store, BOTS[:2], deals=2, hold=True)
    play(store, cup, 1)
    records = [record_of(cup, cup.tournament.load_game(), store.pairings(cup.id)[at]) for at in (3, 1)]
    for record in records:
        store.add_match(cup.id, record)
    store.reveal(cup.id, [2, 4])
    reader = HistoryReader(store, cup.id).read()
    assert reader.public(store.find_tournament("Cup")).summaries == [MatchSummary.of(it) for it in records]
    assert [summary.number for summary in reader.everything(()).summaries] == [1, 2, 4]

"""Making rulings, on each database."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from hustings_tournament.appeals.decisions import NoSuchSubjectError, ReasonError, RulingError, close_if_settled
from hustings_tournament.formats.standings import standings_of
from hustings_tournament.store import RefusalError, StoreError, TournamentState
from tests.tournament import played
from tests.tournament.formats.events import placings, ranking
from tests.tournament.played import history_of, play, play_on, ruling_maker, short_cup
from tests.tournament.samples import builtins
from tests.tournament.store.rig import interrupted_at


def table(store):
    return standings_of(store.find_tournament("Cup").tournament, history_of(store))


def counted(store):
    history = history_of(store)
    return [match.number for match in history.verdict.counted(history.summaries)]


def places(store):
    return [(it.bot, it.note) for it in placings(store.find_tournament("Cup").tournament, history_of(store))]


def test_a_void_result_is_kept_but_not_counted_and_a_reversal_brings_it_back(store):
    key = play(store, short_cup(deals=1, duplicate=False)).id
    before, record = table(store), store.match(key, 2)
    ruling = ruling_maker(store, reason=" coupure\n d'été ").void(2).ruling
    assert (store.rulings(key), ruling.reason) == ([ruling], "coupure d'été")
    assert (counted(store), store.match(key, 2)) == ([1, 3, 4, 5, 6], record)
    assert table(store).rows != before.rows
    ruling_maker(store).reverse(1)
    assert (table(store), len(store.rulings(key))) == (before, 2)
    assert ruling_maker(store).void(2).ruling.number == 3


def test_no_ruling_counts_twice(store):
    key = play(store, short_cup(deals=1, duplicate=False)).id
    for method, subject in (("void", 1), ("rematch", 1), ("rematch", 6), ("disqualify", "c"), ("reverse", 4)):
        first, second = (getattr(ruling_maker(store), method)(subject) for _ in range(2))
        assert (first.repeated, second.repeated) == (False, True)
        assert (second.ruling, second.secret_hash) == (first.ruling, first.secret_hash)
    assert (len(store.rulings(key)), len(store.pairings(key)), len(store.periods(key))) == (5, 8, 2)


@pytest.mark.parametrize("state", [TournamentState.FINISHED, TournamentState.CANCELLED])
def test_a_rematch_after_the_end_has_a_new_secret_until_it_is_played(store, state):
    stored = play(store, short_cup(deals=1, duplicate=False, seed=1), stop_after=6 if state == "finished" else 3)
    store.set_state(stored.id, state)
    ended, before = store.find_tournament("Cup").ended, counted(store)
    decision = ruling_maker(store).rematch(2)
    old, new = store.periods(stored.id)
    assert (old.revealed, new.revealed, decision.secret_hash) == (True, False, f"2={new.secret.commitment}")
    assert new.secret != old.secret
    assert store.find_tournament("Cup").state is TournamentState.REOPENED
    pairings = store.pairings(stored.id)
    assert pairings[-1] == replace(pairings[1], number=7, deal=7, period=2)
    play_on(store)
    after = store.find_tournament("Cup")
    assert (after.state, after.ended, store.periods(stored.id)[1].revealed) == (state, ended, True)
    assert counted(store) == [number for number in before if number != 2] + [7]
    assert ruling_maker(store).rematch(7).secret_hash.startswith("3=")


def test_a_rematch_that_is_reversed_before_it_is_played_leaves_all_as_it_was(store):
    play(store, short_cup(deals=1, duplicate=False))
    before = table(store)
    ruling_maker(store).rematch(2)
    close_if_settled(store, store.find_tournament("Cup"))
    assert store.find_tournament("Cup").state is TournamentState.REOPENED
    ruling_maker(store).reverse(1)
    close_if_settled(store, store.find_tournament("Cup"))
    assert (store.find_tournament("Cup").state, table(store)) == (TournamentState.FINISHED, before)


def test_in_duplicate_play_a_sealed_deal_is_played_on_and_a_published_one_is_replaced_whole(store):
    key = play(store, short_cup(players=3, duplicate=True), stop_after=4).id
    assert ruling_maker(store).rematch(4).ruling.struck == (4,)
    assert "still counts: matches 1, 2" in ruling_maker(store).void(3).notes[0]
    assert ruling_maker(store).rematch(2).ruling.struck == (1, 2)
    pairings = store.pairings(key)
    assert [(it.bots, it.deal) for it in pairings[6:]] == [
        (pairings[3].bots, 2),
        (pairings[0].bots, 3),
        (pairings[1].bots, 3),
    ]
    assert (store.is_sealed(key, 4), store.is_sealed(key, 1)) == (True, False)
    play_on(store)
    assert counted(store) == [5, 6, 7, 8, 9]


def test_a_ruling_that_fails_half_way_leaves_nothing(store):
    key = play(store, short_cup(deals=1)).id
    with interrupted_at("INSERT INTO rulings"), pytest.raises(StoreError):
        ruling_maker(store).rematch(1)
    assert (store.find_tournament("Cup").state, len(store.pairings(key)), store.rulings(key)) == ("finished", 6, [])


def test_a_ruling_that_was_worked_out_before_another_or_before_the_end_is_refused(store):
    key = play(store, short_cup(deals=1), stop_after=6).id
    first, second = ruling_maker(store), ruling_maker(store)
    first.void(1)
    with pytest.raises(RefusalError, match="changed while"):
        second.void(2)
    late = ruling_maker(store)
    store.set_state(key, TournamentState.FINISHED)
    with pytest.raises(RefusalError, match="is out"):
        late.rematch(3)


def test_each_mistake_is_refused_with_its_cause(store):
    key = play(store, short_cup(deals=1, duplicate=False), stop_after=5).id
    ruling_maker(store).void(1)
    ruling_maker(store).rematch(1)
    store.set_withdrawn(key, ["c"])
    for reason, method, subject, error, words in (
        (" ", "void", 2, ReasonError, "needs a reason"),
        ("x" * 1001, "void", 2, ReasonError, "at most 1,000"),
        ("\x1b[2J", "void", 2, ReasonError, "control character"),
        ("why", "void", 6, NoSuchSubjectError, "has not been played"),
        ("why", "rematch", 99, NoSuchSubjectError, "no such match"),
        ("why", "disqualify", "B", NoSuchSubjectError, "did you mean 'b'"),
        ("why", "reverse", 3, NoSuchSubjectError, "the last is 2"),
        ("why", "reverse", 1, RulingError, "ruling 2 rests on ruling 1"),
        ("why", "void", 1, RulingError, "match 7 is in its place"),
        ("why", "rematch", 5, RulingError, "'c' is withdrawn"),
    ):
        with pytest.raises(error, match=words):
            getattr(ruling_maker(store, reason=reason), method)(subject)
    assert len(store.rulings(key)) == 2


@pytest.mark.parametrize("players", [2, 3])
def test_a_disqualified_bot_has_no_rank_and_its_results_move_no_rating(store, players):
    stored = play(store, short_cup(players=players, deals=1, bots=builtins(*"abcd"), anchor={"bot": "d", "elo": 0}))
    ruling_maker(store).disqualify("d")
    history = history_of(store)
    assert sorted(ranking(stored.tournament, history)) == sorted(row.bot for row in table(store).rows) == list("abc")
    for rank in (0, 9):
        ranks = [
            tuple(rank if bot == "d" else it for bot, it in zip(m.bots, m.ranks, strict=True))
            for m in history.summaries
        ]
        other = [replace(match, ranks=each) for match, each in zip(history.summaries, ranks, strict=True)]
        assert standings_of(stored.tournament, replace(history, summaries=other)) == table(store)
    assert table(store).matches == {2: 6, 3: 12}[players]
    assert {seat.players for seat in table(store).seats} == {players}
    assert table(store).notes[-1].endswith("ratings: d. It was the anchor, so Elo averages 0.")


def test_what_a_bot_forfeited_while_disqualified_is_played_again_when_that_is_reversed(store, monkeypatch):
    monkeypatch.setattr(played, "STARTED", datetime(2020, 1, 1, tzinfo=UTC))
    key = play(store, short_cup(deals=1, duplicate=False), stop_after=1, mishaps={1: {"absent": [0]}}).id
    bot = store.match(key, 1).seats[0].bot
    theirs = [pairing.number for pairing in store.pairings(key) if bot in pairing.bots]
    ruling_maker(store).disqualify(bot)
    play_on(store)
    assert ruling_maker(store).reverse(1).ruling.struck == tuple(theirs[1:])
    play_on(store)
    assert [(row.matches, row.forfeits) for row in table(store).rows if row.bot == bot] == [(4, 1)]


def test_a_swiss_keeps_its_draw_and_counts_its_points_again(store):
    key = play(store, short_cup(format="swiss", rounds=3, deals=1, bots=builtins(*"abcd")), stop_after=8).id
    drawn = store.pairings(key)
    assert "drawn stand" in ruling_maker(store).rematch(1).notes[-1]
    ruling_maker(store).disqualify("a")
    play_on(store)
    assert store.pairings(key)[:8] == drawn
    assert [pairing.round for pairing in store.pairings(key)[8:]] == [1, 1, 3, 3]
    assert "a" not in {bot for pairing in store.pairings(key)[10:] for bot in pairing.bots}
    # Two had met it, which is now a bye, and one is left over in the last round. Each round has 1.5 points to give.
    notes = [note for _, note in places(store)]
    assert (sum(float(note.split()[0]) for note in notes), sum("bye" in note for note in notes)) == (4.5, 3)


def knockout(store, stop_after):
    """Seat 1 never comes to the first of a table's two matches, nor seat 0 to the second, so one bot wins both."""
    mishaps = {number: {"absent": [number % 2]} for number in range(1, 7)}
    tournament = short_cup(format="knockout", deals=1, bots=builtins(*"abcd"), duplicate=False)
    return store.pairings(play(store, tournament, stop_after=stop_after, mishaps=mishaps).id)


def test_a_knockout_round_stands_once_the_next_is_drawn_but_the_final_can_change(store):
    pairings = knockout(store, None)
    before = places(store)
    with pytest.raises(RulingError, match="round 2 of the knockout was drawn from it"):
        ruling_maker(store).rematch(1)
    for match in (1, 2, 3, 4):
        assert "who went through" in ruling_maker(store).void(match).notes[0]
    assert (places(store), counted(store)) == (before, [5, 6])
    winner, loser = pairings[4].bots
    assert before[0] == (winner, "won the final")
    ruling_maker(store).disqualify(winner)
    assert places(store) == [(loser, "won the final"), *before[2:]]
    ruling_maker(store).reverse(5)
    ruling_maker(store).void(5)
    assert places(store) == before
    ruling_maker(store).rematch(5)
    assert places(store)[0][1] == "in the final"
    ruling_maker(store).reverse(8)
    assert places(store) == before


def test_the_rival_of_a_bot_that_is_disqualified_before_the_draw_goes_through_for_good(store):
    winner, loser = knockout(store, 4)[0].bots
    ruling_maker(store).disqualify(winner)
    play_on(store, rounds=1)
    assert loser in history_of(store).pairings[-1].bots
    with pytest.raises(RulingError, match="gone on without"):
        ruling_maker(store).reverse(1)

"""Rebuilds a view from an observation, knowing only the layout's names and labels."""

import dataclasses

import numpy as np

from hustings import election, london


class Reader:
    def __init__(self, layout, observation):
        self.parts, self.fields = layout.split(observation), {field.name: field for field in layout.fields}
        self.unread = set(self.parts)
        seat = self.one("seat")
        self.seat = None if seat is None else int(seat)
        self.players = len(self.parts["seat"])

    def number(self, name, *at):
        self.unread.discard(name)
        return int(self.parts[name][at])

    def keys(self, name, *at):
        self.unread.discard(name)
        counts, labels = self.parts[name][at], self.fields[name].axes[-1]
        return tuple(labels[place] for place in np.flatnonzero(counts) for _ in range(int(counts[place])))

    def one(self, name, *at):
        (key,) = self.keys(name, *at) or (None,)
        return key

    def seat_in(self, name):
        after = self.one(name)
        return None if after is None else ((self.seat or 0) + int(after)) % self.players

    def places(self):
        """Return each seat's number, and its row in the observation."""
        return [(seat, (seat - (self.seat or 0)) % self.players) for seat in range(self.players)]


def read(game, layout, observation):
    reader = Reader(layout, observation)
    view = {"london": _read_london, "election": _read_election}[game.name](game, reader)
    assert not reader.unread
    return view


def unordered(view):
    """Return the view with the lists sorted whose order an observation leaves out."""
    if isinstance(view, election.ElectionView):
        return dataclasses.replace(view, votes=sorted(view.votes, key=repr))
    players = [
        dataclasses.replace(it, stacks=sorted(it.stacks, key=repr), boroughs=(sorted(it.boroughs), it.boroughs[-1:]))
        for it in view.players
    ]
    using = None if view.using is None else view.players[view.to_move].stacks[view.using]
    rows = {"top_row": sorted(view.top_row), "bottom_row": sorted(view.bottom_row)}
    return dataclasses.replace(view, players=players, using=using, **rows)


def _read_london(game, r):
    mover, busy, players = r.seat_in("to_move"), list(r.keys("busy")), []
    hand = r.keys("hand")
    assert r.seat is not None or not hand
    for seat, place in r.places():
        stacks = [london.Stack(key, face_up=False) for key in r.keys("face_down", place)]
        for key in r.keys("face_up", place):
            stacks.append(london.Stack(key, busy=seat == mover and key in busy))
            if stacks[-1].busy:
                busy.remove(key)
        latest = r.one("latest_borough", place)
        players.append(
            london.Player(
                **{name: r.number(name, place) for name in ("money", "loans", "poverty", "prestige", "hand_size")},
                hand=hand if seat == r.seat else r.keys("shown", place),
                shown=r.keys("shown", place),
                stacks=tuple(stacks),
                covered=r.keys("covered", place),
                boroughs=tuple(sorted(r.keys("boroughs", place), key=lambda key: key == latest)),
            )
        )
    assert not busy
    using = r.one("using")
    return london.LondonView(
        seat=r.seat,
        to_move=mover,
        phase=r.one("phase"),
        action=r.one("action"),
        turns_left=r.number("turns_left") or (0 if mover is None else None),
        players=tuple(players),
        building=r.one("building"),
        using=using and players[mover].stacks.index(london.Stack(using, busy=True)),
        borough_used=bool(r.number("borough_used")),
        **{name: r.keys(name) for name in ("top_row", "bottom_row", "market", "gone")},
        **{name: r.number(name) for name in ("round", "deck_size", "draws", "free_builds")},
    )


def _read_election(game, r):
    parties, hand, players, votes = list(enumerate(game.parties)), r.keys("hand"), [], []
    own = [(party, card) for number, card in enumerate(game.cards) for party in r.keys("own_votes", number)]
    assert r.seat is not None or not (hand or own)
    for seat, place in r.places():
        figures = r.one("party", place), r.number("hand_size", place), hand * (seat == r.seat), r.keys("spent", place)
        players.append(election.Player(*figures, bool(r.number("passed", place))))
        laid = [(party, None) for party in r.keys("votes", place)]
        if seat == r.seat:
            assert sorted(party for party, _ in own) == [party for party, _ in laid]
        votes += [election.Vote(seat, *vote) for vote in (own if seat == r.seat else laid)]
    caller, wards = r.seat_in("caller"), []
    for at, key in enumerate(game.districts):
        groups = [election.Militants(party, r.number("militants", number, at)) for number, party in parties]
        (winner,) = [party for number, party in parties if r.number("representatives", number, at)] or [None]
        flags = bool(r.number("tied", at)), (due := bool(r.number("due", at))), due and game.figures.militants_wait
        wards.append(election.Ward(key, tuple(it for it in groups if it.count), winner, *flags))
    return election.ElectionView(
        seat=r.seat,
        to_move=r.seat_in("to_move"),
        players=tuple(players),
        wards=tuple(wards),
        standings=tuple(
            election.Standing(key, r.number("worth_won", at), r.number("districts_won", at)) for at, key in parties
        ),
        caller=caller,
        has_played=bool(r.number("has_played")),
        votes=tuple(sorted(votes, key=lambda vote: vote.seat == caller)),
        **{name: r.one(name) for name in ("phase", "playing", "picked", "district")},
        **{name: r.number(name) for name in ("round", "idle_turns")},
    )

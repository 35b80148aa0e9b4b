"""Checking a view from outside as it is laid out on a table. A bot pays for this on every move, so it is one pass."""

from collections.abc import Mapping, Sequence
from typing import Any

from hustings import _checks as check
from hustings import _native as native
from hustings import codes as engine
from hustings.errors import ViewError, quote
from hustings.london import _pieces as pieces
from hustings.london import codes as c
from hustings.london._position import LondonPosition
from hustings.london._table import Lookup
from hustings.london.bounds import MAX_DRAWS, Bounds
from hustings.london.view import Action, LondonView, Phase, Player, Stack

MAX_ROUND = 1_000_000
_PHASES = {phase: code for code, phase in enumerate(Phase)}
_ACTIONS = {action: code for code, action in enumerate(Action)}


class Reading:
    """All that a view shows, on a table whose first slots have its cards. The rest are for `Unseen` to place."""

    look: Lookup
    t: LondonPosition
    pool: list[int]
    """By card, the copies that have not been seen."""
    hidden: list[int]
    """By seat, how many cards of its hand are not known."""
    deck_size: int
    shown: list[int]
    """By card, the copies that all have seen, and that have yet to be found in the hand that is being read."""
    boroughs_seen: int
    busy_seats: int

    def __init__(self, look: Lookup, bounds: Bounds, view: LondonView) -> None:
        """Raise `ViewError` unless each part of the view is of the right kind, in bounds, and fits the others."""
        native.allocate(self)
        self.look, self.t = look, LondonPosition(look)
        for card in range(self.look.kinds):
            self.pool[card] = self.look.copies[card]
        self._read(view, bounds)

    def pin(self, hands: Mapping[int, Sequence[str]]) -> None:
        """Put in rivals' hands some checked cards, for which they have room."""
        for seat, keys in hands.items():
            for key in keys:
                self._hold(seat, self.look.card_ids[key], c.HIDDEN)
                self.hidden[seat] -= 1
        self._check_copies("`hands` and the view have")

    def _read(self, view: Any, bounds: Any) -> None:
        look, t = self.look, self.t
        players = tuple(view.players) if isinstance(view.players, tuple) else ()  # A subclass's length may be false.
        if len(players) != look.players:
            raise ViewError(f"view.players must be a tuple with an entry for each of {look.players} seats")
        viewer = c.NONE if view.seat is None else check.number(view.seat, 0, look.players - 1, "view.seat")
        mover = c.NONE if view.to_move is None else check.number(view.to_move, 0, look.players - 1, "view.to_move")
        t.seat = engine.NO_SEAT if mover == c.NONE else mover
        most_money, most_loans, most_poverty, most_prestige = bounds
        for seat, player in enumerate(players):
            if not isinstance(player, Player):
                raise ViewError(f"view.players[{seat}] must be a Player, not {quote(player)}")
            t.money[seat] = check.number(player.money, 0, most_money, "view.players[{}].money", seat)
            t.loans[seat] = check.number(player.loans, 0, most_loans, "view.players[{}].loans", seat)
            t.poverty[seat] = check.number(player.poverty, 0, most_poverty, "view.players[{}].poverty", seat)
            t.prestige[seat] = check.number(player.prestige, 0, most_prestige, "view.players[{}].prestige", seat)
            self._read_hand(player, seat, seat, seat == viewer)
            self._read_city(player, seat, seat)
        self._read_board(view)
        self.deck_size = check.number(view.deck_size, 0, look.deck_size, "view.deck_size")
        t.round = check.number(view.round, 1, MAX_ROUND, "view.round")
        t.draws = check.number(view.draws, 0, MAX_DRAWS, "view.draws")
        t.free_builds = check.number(view.free_builds, 0, most_money, "view.free_builds")
        self._read_market(view.market)
        self._read_phase(view, mover)
        self._read_action(view, mover)
        self._read_card_in_play(view)

    def _put(self, card: int, place: int) -> int:
        """Return the card's slot; or `NONE` for a copy too many, of which `_check_copies` then tells."""
        t = self.t
        self.pool[card] -= 1
        if self.pool[card] < 0:
            return c.NONE
        t.card[t.drawn], t.place[t.drawn] = card, place
        t.drawn += 1
        return t.drawn - 1

    def _hold(self, seat: int, card: int, place: int) -> None:
        if (slot := self._put(card, place)) != c.NONE:
            pieces.add_to_hand(self.t, seat, slot, place)

    def _read_hand(self, player: Player, seat: int, at: object, own: bool) -> None:
        """`at` is the seat again, for messages. To make a Python `int` of it would double each check's cost."""
        ids, most = self.look.card_ids, self.look.deck_size
        size = check.number(player.hand_size, 0, most, "view.players[{}].hand_size", at)
        hand = check.keys(player.hand, ids, size, "view.players[{}].hand", at)
        shown = check.keys(player.shown, ids, most, "view.players[{}].shown", at)
        unfound = len(shown)
        for key in shown:
            self.shown[check.key(key, ids, "view.players[{}].shown", at)] += 1
        for key in hand:
            card = check.key(key, ids, "view.players[{}].hand", at)
            is_shown = self.shown[card] > 0
            self.shown[card] -= is_shown
            unfound -= is_shown
            self._hold(seat, card, c.SHOWN if is_shown else c.HIDDEN)
        check.that(not unfound, "view.players[{}].shown has a card that is not in its hand", at)
        if own:
            check.that(len(hand) == size, "view.players[{}].hand must be all of the hand_size cards", at)
        else:
            check.that(len(hand) == len(shown), "view.players[{}].hand must be just the shown cards", at)
        self.hidden[seat] = size - len(hand)

    def _read_city(self, player: Player, seat: int, at: object) -> None:
        look, t = self.look, self.t
        stacks = check.tuple_of(player.stacks, Stack, "view.players[{}].stacks", at)
        for stack in stacks:
            card = self._built(stack.card, "view.players[{}].stacks", at)
            face_up = check.flag(stack.face_up, "view.players[{}].stacks' face_up", at)
            if busy := check.flag(stack.busy, "view.players[{}].stacks' busy", at):
                check.that(face_up, "view.players[{}] has a stack that is both busy and face down", at)
                self.busy_seats |= native.bit(seat)
            if (slot := self._put(card, c.BUSY if busy else c.FACE_UP if face_up else c.FACE_DOWN)) != c.NONE:
                pieces.add_stack(t, seat, slot)
                if face_up:
                    pieces.count_building(t, seat, card, 1)
        covered = check.keys(player.covered, look.card_ids, look.deck_size, "view.players[{}].covered", at)
        for key in covered:
            self._put(self._built(key, "view.players[{}].covered", at), c.COVERED + seat)
        check.that(len(stacks) > 0 or not covered, "view.players[{}] has covered buildings but no stack", at)
        for key in check.keys(player.boroughs, look.borough_ids, c.MAX_BOROUGHS, "view.players[{}].boroughs", at):
            pieces.add_borough(t, seat, self._see_borough(key, "view.players[{}].boroughs", at))

    def _built(self, key: str, where: str, seat: object) -> int:
        card = check.key(key, self.look.card_ids, where, seat)
        if self.look.card_type[card] != c.BUILDING:
            raise ViewError(f"view.players[{seat}] has built {key!r}, which is not a building")
        return card

    def _read_board(self, view: LondonView) -> None:
        ids = self.look.card_ids
        self._read_row(view.top_row, True, "view.top_row")
        self._read_row(view.bottom_row, False, "view.bottom_row")
        for key in check.keys(view.gone, ids, self.look.deck_size, "view.gone"):
            self._put(check.key(key, ids, "view.gone"), c.GONE)

    def _read_row(self, row: object, top: bool, where: str) -> None:
        for key in check.keys(row, self.look.card_ids, self.look.row_length, where):
            if (slot := self._put(check.key(key, self.look.card_ids, where), c.ON_BOARD)) != c.NONE:
                pieces.add_to_row(self.t, slot, top)

    def _see_borough(self, key: str, where: str, seat: object) -> int:
        borough = check.key(key, self.look.borough_ids, where, seat)
        check.that(self.boroughs_seen & native.bit(borough) == 0, "the borough {!r} is in the view more than once", key)
        self.boroughs_seen |= native.bit(borough)
        return borough

    def _read_market(self, keys: object) -> None:
        look, t = self.look, self.t
        for_sale = min(native.count_bits(look.starting_market), look.boroughs - native.count_bits(self.boroughs_seen))
        for key in check.keys(keys, look.borough_ids, c.MAX_BOROUGHS, "view.market"):
            t.market |= native.bit(self._see_borough(key, "view.market", None))
        if missing := look.starting_market & ~self.boroughs_seen:
            key = look.borough_keys[native.lowest_bit(missing)]
            raise ViewError(f"the starting borough {key!r} is neither for sale nor sold")
        if native.count_bits(t.market) != for_sale:
            raise ViewError(f"view.market must have {for_sale} boroughs, not {native.count_bits(t.market)}")
        for borough in range(look.boroughs):
            if not self.boroughs_seen & native.bit(borough):
                t.borough_deck[t.boroughs_left] = borough
                t.boroughs_left += 1

    def _read_phase(self, view: LondonView, mover: int) -> None:
        t, last = self.t, self.look.players - 1
        if not isinstance(view.phase, Phase):
            raise ViewError(f"view.phase must be a Phase, not {quote(view.phase)}")
        t.phase = _PHASES[view.phase]
        over = t.phase == c.OVER
        check.that(over == (mover == c.NONE), "view.to_move must be None when the match is over, and only then")
        if over or view.turns_left is not None:
            t.turns_left = check.number(view.turns_left, 0 if over else 1, 0 if over else last, "view.turns_left")
            check.that(self.deck_size == 0, "the last turns cannot begin until view.deck_size is 0")
        if t.phase != c.FLIPPING and (t.draws > 0) != (t.phase == c.DRAWING):
            raise ViewError(f"view.draws cannot be {view.draws} while {view.phase}")
        if t.phase in (c.PAYING_TO_BUILD, c.PAYING_TO_ACTIVATE, c.OVER_HAND_LIMIT):
            check.that(view.players[mover].hand_size > 0, "seat {} is to discard, but has no card", mover)

    def _read_action(self, view: LondonView, mover: int) -> None:
        t = self.t
        if not isinstance(view.action, Action):
            raise ViewError(f"view.action must be an Action, not {quote(view.action)}")
        t.action = _ACTIONS[view.action]
        if not _action_has_phase(t.action, t.phase):
            raise ViewError(f"the action {view.action} has no phase {view.phase}")
        in_action = t.action in (c.DEVELOP, c.RUN_CITY)
        check.that(in_action or not t.free_builds, "there can be no free builds while {}", view.phase)
        t.borough_used = check.flag(view.borough_used, "view.borough_used")
        check.that(not t.borough_used or t.action == c.RUN_CITY, "a borough is used only during a run")
        if idle := self.busy_seats & ~(native.bit(mover) if in_action else 0):
            raise ViewError(f"seat {native.lowest_bit(idle)} has a busy stack outside its action")

    def _read_card_in_play(self, view: Any) -> None:
        """This comes last, and checks the counts before it looks for a stack, which may not have been laid out."""
        look, t = self.look, self.t
        if t.phase in (c.PAYING_TO_BUILD, c.PLACING):
            card = check.key(view.building, look.card_ids, "view.building")
            check.that(look.card_type[card] == c.BUILDING, "{!r} is not a building", view.building)
            t.in_play = self._put(card, c.BEING_BUILT)
        else:
            check.that(view.building is None, "view.building must be None while {}", view.phase)
        is_using = t.phase in (c.PAYING_TO_ACTIVATE, c.FLIPPING)
        check.that(is_using or view.using is None, "view.using must be None while {}", view.phase)
        self._check_counts()
        if is_using:
            t.in_play = t.next[c.CITY + t.seat]
            for _ in range(check.number(view.using, 0, t.counts[t.seat * c.COUNTS + c.PER_STACK] - 1, "view.using")):
                t.in_play = t.next[t.in_play]
            card = t.card[t.in_play]
            has_use = look.flips[card] if t.phase == c.FLIPPING else look.needs_card[card]
            if t.place[t.in_play] != c.BUSY or not has_use:
                raise ViewError(f"view.using names {look.card_keys[card]!r}, which cannot be in use while {view.phase}")

    def _check_counts(self) -> None:
        self._check_copies("the view has")
        unseen, hidden = self.look.deck_size - self.t.drawn, 0
        for seat in range(self.look.players):
            hidden += self.hidden[seat]
        if unseen != hidden + self.deck_size:
            raise ViewError(
                f"the view leaves {unseen} cards unseen, "
                f"but has {self.deck_size} in the deck and {hidden} hidden in hands"
            )

    def _check_copies(self, subject: str) -> None:
        for card in range(self.look.kinds):
            if self.pool[card] < 0:
                key, copies = quote(self.look.card_keys[card]), self.look.copies[card]
                raise ViewError(f"{subject} {copies - self.pool[card]} of {key}, but the edition has {copies}")


def _action_has_phase(action: int, phase: int) -> bool:
    if phase == c.DRAWING:
        return action != c.NO_ACTION
    if phase in (c.DEVELOPING, c.PAYING_TO_BUILD, c.PLACING):
        return action == c.DEVELOP
    if phase in (c.RUNNING, c.PAYING_TO_ACTIVATE, c.FLIPPING):
        return action == c.RUN_CITY
    return action == c.NO_ACTION

"""Checking a view from outside as it is laid out on a table. A bot pays for this on every move, so it is one pass."""

from collections.abc import Sequence
from typing import Any

from hustings import _checks as check
from hustings import _native as native
from hustings import codes as engine
from hustings.checks import check_keys, check_number
from hustings.election import _rules as rules
from hustings.election import codes as c
from hustings.election._position import ElectionPosition
from hustings.election._table import Lookup
from hustings.election.view import ElectionView, Militants, Phase, Player, Standing, Vote, Ward
from hustings.errors import ViewError, quote

_PHASES = {phase: code for code, phase in enumerate(Phase)}


class Reading:
    """All that a view shows, on a table. There an unknown party or face-down card is `NONE`."""

    look: Lookup
    t: ElectionPosition
    hidden: list[int]
    """By seat, how many of its cards are not known, face down or in hand."""
    seen: list[int]
    """By card, in any hand, spent or face down."""
    viewer: int
    due: int
    """One bit for each district."""
    militants: list[int]
    """By party."""
    laid: list[int]
    """By seat."""
    jokers_laid: int
    """By the viewer."""

    def __init__(self, look: Lookup, view: ElectionView) -> None:
        """Raise `ViewError` unless each part of the view is of the right kind, in bounds, and fits the others."""
        native.allocate(self)
        self.look, self.t = look, ElectionPosition(look, None)
        self._read(view)

    def pin(self, parties: Sequence[str | None], hands: Sequence[Sequence[str]]) -> None:
        """Take, by seat, a checked party, and checked cards that it holds beyond those in the view."""
        for seat, party in enumerate(parties):
            self.t.backs[seat] = c.NONE if party is None else self.look.party_ids[party]
            for key in hands[seat]:
                card = self.look.card_ids[key]
                rules.add_to_hand(self.t, seat, card)
                self.seen[card] += 1
                self.hidden[seat] -= 1
        self._check_secrets("`hands` and the view have")

    def _read(self, view: Any) -> None:
        look = self.look
        players = _check_entries(view.players, Player, look.players, "view.players")
        wards = _check_entries(view.wards, Ward, look.districts, "view.wards")
        standings = _check_entries(view.standings, Standing, look.parties, "view.standings")
        votes = check.tuple_of(view.votes, Vote, "view.votes")
        self._read_turn(view)
        for district, ward in enumerate(wards):
            self._read_ward(district, ward)
        for party, standing in enumerate(standings):
            self._check_party(party, standing)
        check.that(self.t.phase == c.VOTING or not votes, "view.votes must be empty while {}", view.phase)
        check.that(len(votes) <= c.MAX_VOTES, "view.votes has more cards than there are")
        for laid, vote in enumerate(votes):
            self._read_vote(laid, vote)
        for seat, player in enumerate(players):
            self._read_player(seat, player)
        self._check_phase(view)
        self._check_secrets("the view has")

    def _check_secrets(self, subject: str) -> None:
        look, t = self.look, self.t
        for seat in range(look.players):
            backers = 0
            for other in range(look.players):
                backers += t.backs[other] == t.backs[seat]
            if backers > 1 and t.backs[seat] != c.NONE:
                party = look.party_keys[t.backs[seat]]
                raise ViewError(f"{backers} seats back {party!r}, but each backs a different party")
        for card in range(look.joker):
            if self.seen[card] > look.copies[card]:
                key = look.card_keys[card]
                raise ViewError(f"{subject} {self.seen[card]} of {key!r}, but the edition has {look.copies[card]}")

    def _read_turn(self, view: Any) -> None:
        look, t, last = self.look, self.t, self.look.players - 1
        if not isinstance(view.phase, Phase):
            raise ViewError(f"view.phase must be a Phase, not {quote(view.phase)}")
        t.phase = phase = _PHASES[view.phase]
        self.viewer = c.NONE if view.seat is None else check.number(view.seat, 0, last, "view.seat")
        if phase == c.OVER:
            check.that(view.to_move is None, "view.to_move must be None when the match is over")
        t.seat = engine.NO_SEAT if phase == c.OVER else check.number(view.to_move, 0, last, "view.to_move")
        t.round = check.number(view.round, 1, look.max_rounds, "view.round")
        t.caller = check.number(view.caller, 0, last, "view.caller")
        t.has_played, card_in_play = check.flag(view.has_played, "view.has_played"), phase in (c.PICKING, c.SENDING)
        if phase != c.MOVING and t.has_played != card_in_play:
            raise ViewError(f"view.has_played cannot be {view.has_played} while {view.phase}")
        t.idle_turns = check.number(view.idle_turns, 0, last if phase == c.MOVING else 0, "view.idle_turns")
        check.that(not (t.idle_turns and t.has_played), "view.idle_turns must be 0 once the mover has played a card")
        t.playing = _check_key_when(card_in_play, view.playing, look.card_ids, "view.playing", None)
        t.picked = _check_key_when(phase == c.SENDING, view.picked, look.party_ids, "view.picked", None)
        has_district = phase in (c.SENDING, c.VOTING)
        t.district = _check_key_when(has_district, view.district, look.district_ids, "view.district", None)

    def _read_ward(self, district: int, ward: Ward) -> None:
        look, t, key = self.look, self.t, self.look.district_keys[district]
        if ward.key != key:
            raise ViewError(f"view.wards must be sorted by key, with {key!r} where {quote(ward.key)} is")
        self._read_militants(district, key, ward.militants)
        can_vote = t.party_count[district] >= look.quorum
        if (winner := ward.representative) is not None:
            party = check.key(winner, look.party_ids, "view.ward({!r}).representative", key)
            rules.seat_representative(t, party, district)
            can_vote = False
        tied = check.flag(ward.tied, "view.ward({!r}).tied", key)
        due = check.flag(ward.due, "view.ward({!r}).due", key)
        if tied and (not can_vote or t.phase in (c.MOVING, c.PICKING, c.SENDING)):
            raise ViewError(f"view.ward({key!r}) cannot have tied in this round")
        if due != (can_vote and not tied):
            raise ViewError(f"view.ward({key!r}).due cannot be {ward.due}, by rule 4.1")
        t.tied |= native.bit(district) * tied
        self.due |= native.bit(district) * due
        if check.flag(ward.waiting, "view.ward({!r}).waiting", key) != (due and look.must_wait != 0):
            raise ViewError(f"view.ward({key!r}).waiting cannot be {ward.waiting} in this edition, by rule 3.3")

    def _read_militants(self, district: int, key: str, groups: object) -> None:
        before = -1
        for group in check.tuple_of(groups, Militants, "view.ward({!r}).militants", key):
            party = check.key(group.party, self.look.party_ids, "view.ward({!r}).militants", key)
            if party <= before:
                raise ViewError(f"view.ward({key!r}).militants must be sorted by party, with none twice")
            count = native.small_int(group.count)
            if not 1 <= count <= c.MAX_MILITANTS:
                check_number(group.count, f"view.ward({key!r})'s count of {group.party}", 1, c.MAX_MILITANTS)
            rules.add_militants(self.t, party, district, count)
            self.militants[party] += count
            before = party

    def _check_party(self, party: int, standing: Standing) -> None:
        key, found, wanted = self.look.party_keys[party], self.militants[party], self.look.party_size[party]
        if found != wanted:
            raise ViewError(f"the view has {found} militants of {key!r}, but the edition has {wanted}")
        worth, districts = self.t.worth_won[party], self.t.districts_won[party]
        if standing.party != key or standing.worth != worth or standing.districts != districts:
            true = Standing(key, worth, districts)
            raise ViewError(f"view.standings must have {true}, by its representatives, not {quote(standing)}")

    def _read_vote(self, laid: int, vote: Vote) -> None:
        look, t = self.look, self.t
        seat = check.number(vote.seat, 0, look.players - 1, "view.votes[{}].seat", laid)
        party = look.party_ids.get(vote.party, c.NONE) if type(vote.party) is str else c.NONE
        if party == c.NONE or not self._stands(party):
            standing = [key for at, key in enumerate(look.party_keys) if self._stands(at)]
            check_keys((vote.party,), f"view.votes[{laid}].party", standing)
        card = _check_key_when(seat == self.viewer, vote.card, look.card_ids, "view.votes[{}].card", laid)
        t.vote_seat[laid], t.vote_party[laid], t.vote_card[laid], t.vote_count = seat, party, card, laid + 1
        self.laid[seat] += 1
        self.jokers_laid += card == look.joker
        if card == c.NONE:
            self.hidden[seat] += 1
        else:
            self.seen[card] += 1

    def _stands(self, party: int) -> bool:
        """Return whether it has militants in the district that is in hand."""
        return self.t.present[self.t.district] & native.bit(party) != 0

    def _read_player(self, seat: int, player: Player) -> None:
        look, t, own, whole = self.look, self.t, seat == self.viewer, self.look.share + 1
        is_known = own or t.phase == c.OVER
        t.backs[seat] = _check_key_when(is_known, player.party, look.party_ids, "view.players[{}].party", seat)
        size = check.number(player.hand_size, 0, whole, "view.players[{}].hand_size", seat)
        held = self._count_cards(player.hand, t.hand, look.card_ids, whole, "view.players[{}].hand", seat)
        spent = self._count_cards(player.spent, t.spent, look.pack_ids, whole - 1, "view.players[{}].spent", seat)
        if held != size * own:
            raise ViewError(f"view.players[{seat}].hand must be {'all of its cards' if own else 'empty'}")
        t.hand_size[seat] = held
        self.hidden[seat] += size - held
        if (found := size + self.laid[seat] + spent) != whole:
            where = f"view.players[{seat}]"
            raise ViewError(f"{where} has {found} cards in hand, face down and spent, but had {whole} with its joker")
        if own and t.hand[seat * c.KINDS + look.joker] + self.jokers_laid != 1:
            raise ViewError(f"view.players[{seat}] must have one joker, in hand or face down")
        if check.flag(player.passed, "view.players[{}].passed", seat):
            if t.phase != c.VOTING or seat == t.seat:
                raise ViewError(f"view.players[{seat}].passed can be true only in an election, while another votes")
            t.passed |= native.bit(seat)

    def _count_cards(
        self, cards: object, counts: list[int], ids: dict[str, int], most: int, where: str, seat: int
    ) -> int:
        """Check some cards, add them to the seat's `counts`, and return how many they are."""
        keys, before = check.keys(cards, ids, most, where, seat), 0
        for key in keys:
            card = check.key(key, ids, where, seat)
            if card < before:
                raise ViewError(f"{where.format(seat)} must be sorted, with any joker last")
            counts[seat * c.KINDS + card] += 1
            self.seen[card] += 1
            before = card
        return len(keys)

    def _check_phase(self, view: Any) -> None:
        """The mover must have something to do, and be the seat that the rules would ask."""
        look, t = self.look, self.t
        if t.phase == c.OVER:
            last = t.round == look.max_rounds or t.decided == look.whole_map
            check.that(last and not self.due, "the match cannot be over with a round or an election still to come")
            return
        if t.has_played or t.phase == c.CALLING:
            check.that(t.caller == t.seat, "view.caller must be the mover, seat {}", t.seat)
        if t.vote_count:
            latest = t.vote_seat[t.vote_count - 1]
            check.that(t.caller == latest, "view.caller must be the seat that laid the last vote")
        if t.playing != c.NONE:
            is_spent = t.spent[t.seat * c.KINDS + t.playing] > 0
            check.that(is_spent, "view.playing must be among the mover's spent cards")
        if t.phase == c.PICKING:
            can_pick = any([ward.militants and not ward.waiting for ward in view.wards])  # noqa: C419 - compiled
            check.that(can_pick, "a card has been played, but no militant can be picked")
        elif t.phase == c.SENDING:
            has_to_wait = view.wards[t.district].waiting
            check.that(not has_to_wait, "militants cannot be sent from {}, where an election is due", view.district)
            if not self._stands(t.picked):
                raise ViewError(f"{view.picked} have no militants in {view.district}")
        elif t.phase == c.CALLING:
            check.that(self.due != 0, "there is an election to call, but none is due")
        elif t.phase == c.VOTING:
            check.that(self.due & native.bit(t.district) != 0, "no election is due in {}", view.district)


def _check_entries(items: object, kind: type, length: int, where: str) -> tuple[Any, ...]:
    found = check.tuple_of(items, kind, where)
    if len(found) != length:
        raise ViewError(f"{where} must have {length} entries, not {len(found)}")
    return found


def _check_key_when(wanted: bool, key: object, ids: dict[str, int], where: str, at: object) -> int:
    """Return the id of a key that is wanted, or `NONE` where there must be no key."""
    if wanted:
        return check.key(key, ids, where, at)
    if key is not None:
        raise ViewError(f"{where.format(at)} must be None in this view, not {quote(key)}")
    return c.NONE

"""Election as the engine sees it: the set-up, the hooks, and what each seat is shown (section 6)."""

from hustings import _native as native
from hustings import codes as engine
from hustings._moulds import Mould
from hustings._position import Choices, CompiledPosition
from hustings.election import _greedy as greedy
from hustings.election import _legal as legal
from hustings.election import _quick as quick
from hustings.election import _rules as rules
from hustings.election import codes as c
from hustings.election._table import Lookup, Packs, Table
from hustings.election.view import ElectionView, Militants, Phase, Player, Standing, Vote, Ward
from hustings.events import HIDDEN, Announcement
from hustings.moves import Move

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]

_PHASES = tuple(Phase)
VIEW, PLAYER, WARD, MILITANTS = Mould(ElectionView), Mould(Player), Mould(Ward), Mould(Militants)
STANDING, VOTE, ANNOUNCEMENT = Mould(Standing), Mould(Vote), Mould(Announcement)


def set_up(look: Lookup, parties: list[int], packs: Packs) -> "ElectionPosition":
    """Section 1: lay out a checked deal, with the party that each seat backs, and begin the first round."""
    t = ElectionPosition(look, packs)
    for seat in range(look.players):
        t.backs[seat] = parties[seat]
    begin_match(t)
    return t


def begin_match(t: Table) -> None:
    """Rule 1.1 and the first round, on a bare table whose seats have their parties. It needs no GIL."""
    rules.place_militants(t)
    rules.begin_round(t)


def _in_public(seat: int | None, verb: str, targets: tuple[str, ...]) -> Announcement:
    told: Announcement = ANNOUNCEMENT.make((seat, verb, targets, None))
    return told


class ElectionPosition(Table):
    """A table with the rules attached."""

    def find_legal(self, out: Choices) -> None:
        legal.find_legal(self, out)

    def step(self, move: int) -> None:
        rules.play(self, move)

    def choose_greedily(self, moves: Choices) -> int:
        return self.best_move(engine.GREEDY, moves, 0)

    def choose_quickly(self, moves: Choices) -> int:
        return self.best_move(engine.QUICK, moves, 0)

    def best_move(self, policy: int, n: Choices, blur: int) -> int:
        """Return the move that gains most by that policy, with up to `blur` added to each gain at random.

        Of several alike it is the first, and so `pass` if that is one.
        """
        best, best_gain = n.moves[0], 0
        if n.count == 1:
            return best
        if policy == engine.QUICK:
            quick.survey(self, n)
        else:
            greedy.survey(self, n)
        for index in range(n.count):
            move = n.moves[index]
            gain = quick.move_gain(self, n, move) if policy == engine.QUICK else greedy.move_gain(self, n, move)
            if blur:
                n.stream = native.advance(n.stream)
                gain += native.below(n.stream, blur)
            if index == 0 or gain > best_gain:
                best, best_gain = move, gain
        return best

    def weigh_moves(self, moves: Choices, worths: list[int]) -> None:
        quick.weigh(self, moves, worths)

    def choose_loosely(self, policy: int, scratch: Choices) -> int:
        """Settle close calls by chance.

        So little is hidden at a small table that a strict policy would play the same few rounds again and again, and
        more simulations would learn nothing.
        """
        self.list_legal(scratch)
        if policy == engine.RANDOM:
            return scratch.pick()
        return self.best_move(policy, scratch, self.look.worths.mean_worth >> 2)

    def rivals_search(self) -> bool:
        """Rivals search only in a vote, where seats take turns and so are searched alike.

        In the movements `pass` leads straight to a rival's node, while a card scatters its replies over hundreds. Only
        `pass` would meet a rival's best, and the longer the search, the more cards it would squander to keep the turn.
        """
        return self.phase == c.VOTING

    def period(self) -> int:
        """A search stops with the round, since later ones add little but noise."""
        return self.round

    def knowledge(self, with_hand: bool) -> int:
        key = native.mix(native.mix(self.phase, self.backs[self.seat]), self.round)
        key = native.mix(native.mix(native.mix(key, self.playing), self.picked), self.district)
        key = native.mix(native.mix(native.mix(key, self.caller), self.has_played), self.idle_turns)
        key = native.mix(native.mix(native.mix(key, self.decided), self.tied), self.passed)
        for party in range(self.look.parties):
            key = native.mix(key, self.worth_won[party])
        for group in range(self.look.parties * self.look.districts):
            key = native.mix(key, self.militants[group])
        for seat in range(self.look.players):
            key = native.mix(key, self.hand_size[seat])
        for laid in range(self.vote_count):
            face = self.vote_card[laid] if self.vote_seat[laid] == self.seat else c.NONE
            key = native.mix(key, (self.vote_seat[laid] << 16) + (self.vote_party[laid] << 8) + face)
        for card in range(self.look.joker + 1 if with_hand else 0):
            key = native.mix(key, self.hand[self.seat * c.KINDS + card])
        return key

    def copy_from(self, other: CompiledPosition) -> None:
        if self.packs is not cython.cast(Table, other).packs:
            self._share_packs(other)
        native.copy_fields(self, other)

    def _share_packs(self, other: CompiledPosition) -> None:
        """Take the other position's packs, which alone needs the GIL. Samples have none, so they never come here."""
        with cython.gil:
            self.packs = cython.cast(Table, other).packs

    def write_outcome(self, scores: list[int], ranks: list[int]) -> int:
        """Rule 5.2: a player scores the worth of their party's districts, and ties go to more districts."""
        for seat in range(self.look.players):
            party = self.backs[seat]
            scores[seat] = self.worth_won[party]
            ranks[seat] = 1
            for rival in range(self.look.players):
                lead = self.worth_won[self.backs[rival]] - self.worth_won[party]
                ranks[seat] += (lead or self.districts_won[self.backs[rival]] - self.districts_won[party]) > 0
        return self.look.players

    def is_forced(self) -> bool:
        # A hand leaves only `pass` just when it is empty, or is the joker alone in the movements. Its size shows both,
        # and the map shows when no militant can move.
        return len(self.legal_moves()) == 1

    def view(self, seat: int | None) -> ElectionView:
        look = self.look
        view: ElectionView = VIEW.make(
            (
                seat,
                self.to_move(),
                _PHASES[self.phase],
                self.round,
                tuple([self._player(each, each == seat) for each in range(look.players)]),
                tuple([self._ward(district) for district in range(look.districts)]),
                tuple([self._standing(party) for party in range(look.parties)]),
                self.caller,
                self.has_played != 0,
                self.idle_turns,
                None if self.playing == c.NONE else look.card_keys[self.playing],
                None if self.picked == c.NONE else look.party_keys[self.picked],
                None if self.district == c.NONE else look.district_keys[self.district],
                tuple([self._vote(laid, seat) for laid in range(self.vote_count)]),
            )
        )
        return view

    def _player(self, seat: int, own: bool) -> object:
        party = self.look.party_keys[self.backs[seat]] if own or self.phase == c.OVER else None
        hand, spent = self._cards(self.hand, seat) if own else (), self._cards(self.spent, seat)
        return PLAYER.share((party, self.hand_size[seat], hand, spent, self.passed & native.bit(seat) != 0))

    def _cards(self, counts: list[int], seat: int) -> tuple[str, ...]:
        keys = self.look.card_keys
        return tuple([keys[card] for card in range(len(keys)) for _ in range(counts[seat * c.KINDS + card])])

    def _ward(self, district: int) -> object:
        keys = self.look.party_keys
        militants = []
        for party in range(self.look.parties):
            if count := self.militants[party * self.look.districts + district]:
                militants.append(MILITANTS.share((keys[party], count)))
        winner = None if self.representative[district] == c.NONE else keys[self.representative[district]]
        tied, due = self.tied & native.bit(district) != 0, rules.due_elections(self) & native.bit(district) != 0
        waiting = rules.waiting(self) & native.bit(district) != 0
        return WARD.share((self.look.district_keys[district], tuple(militants), winner, tied, due, waiting))

    def _standing(self, party: int) -> object:
        return STANDING.share((self.look.party_keys[party], self.worth_won[party], self.districts_won[party]))

    def _vote(self, laid: int, viewer: int | None) -> object:
        seat = self.vote_seat[laid]
        card = self.look.card_keys[self.vote_card[laid]] if seat == viewer else None
        return VOTE.share((seat, self.look.party_keys[self.vote_party[laid]], card))

    def announce(self, move: Move) -> list[Announcement]:
        verb = self.look.verb[move]
        if verb == c.VOTE:
            return [ANNOUNCEMENT.make((self.seat, move.verb, move.targets, (HIDDEN, move.targets[1])))]
        told = [_in_public(self.seat, move.verb, move.targets)]
        return told + self._announce_pass() if verb == c.PASS else told

    def _announce_pass(self) -> list[Announcement]:
        """What a pass brings about: it may close an election, and it may end the round or the match."""
        after: ElectionPosition = self.copy()  # type: ignore[assignment]
        after.step(c.PASS)
        told = self._announce_count() if self.phase == c.VOTING and after.phase != c.VOTING else []
        if after.round != self.round:
            told += after._announce_round()
        if after.phase == c.OVER:
            for seat in range(self.look.players):
                told.append(_in_public(seat, "backed", (self.look.party_keys[self.backs[seat]],)))
        return told

    def _announce_count(self) -> list[Announcement]:
        """The votes turned up in the order laid, each party's result, and who won."""
        cards, parties = self.look.card_keys, self.look.party_keys
        told = []
        for laid in range(self.vote_count):
            shown = (cards[self.vote_card[laid]], parties[self.vote_party[laid]])
            told.append(_in_public(self.vote_seat[laid], "reveal", shown))
        for party in range(self.look.parties):
            if militants := self.militants[party * self.look.districts + self.district]:
                votes = rules.votes_for(self, party)
                figures = (str(votes), str(militants), str(votes * militants))
                told.append(_in_public(None, "result", (parties[party], *figures)))
        district, winner = self.look.district_keys[self.district], rules.count_votes(self)
        if winner == c.NONE:
            return [*told, _in_public(None, "tie", (district,))]
        return [*told, _in_public(None, "elect", (parties[winner], district))]

    def _announce_round(self) -> list[Announcement]:
        """The round that has just begun, and the cards dealt for it."""
        told = [_in_public(None, "round", (str(self.round),))]
        for seat in range(self.look.players):
            dealt = self._cards(self.hand, seat)[: self.look.share]
            told.append(ANNOUNCEMENT.make((seat, "dealt", dealt, (HIDDEN,) * self.look.share)))
        return told

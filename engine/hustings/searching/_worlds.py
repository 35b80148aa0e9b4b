# cython: initializedcheck=False
"""One imagined match at a time, as a search sees it, whether its game is compiled or plain Python.

Priors and rewards are whole numbers out of `SURE`, so that a search goes alike on every machine.
"""

from collections.abc import Callable, Sequence
from typing import Any

from hustings import _native as native
from hustings import codes as c
from hustings._game import Game
from hustings._position import Choices, CompiledPosition, CompiledSampler, Position
from hustings.chance import Chance
from hustings.searching.columns import column

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]

SURE = c.SURE
CLOSE_CALL = 100
"""A move that the `quick` policy puts this far below its best gets a quarter of the best's prior."""
FLOOR = SURE // 64
"""And every move gets this much besides, where the best has `SURE`."""
HUGE = 1 << 40
"""Scores are cut off here, so that no product overflows."""


class World:
    """What a tree asks of a game. A hook that returns a number of no use does so that it may raise."""

    seats: int
    seat: int
    """To move, or `NO_SEAT` at the end."""
    count: int
    """Of `moves` and `priors`."""
    needs_gil: bool
    usual_lead: int
    policies: list[int]
    """Those that play out."""
    guide: int
    """The first of them, which gives priors and plays out the searcher's own seat."""
    has_preferences: bool
    """Whether that one is better than random."""
    patience: int
    """How many simulations follow the policy from a node before it starts to try other moves. Against a good policy
    early trials lose more than they find, and their losses count against the move that led there just when it is doing
    well."""
    rivals_patience: int
    """The same at a rival's node, whose trials are blunders that the searcher would otherwise come to count on."""
    rivals_search: bool
    """Whether rivals get nodes in a tree. If not, they make the move that `habit` gives."""
    past_horizon: bool
    """Whether play has gone as far as a playout would, though the match may not be over."""
    moves: list[int]
    priors: list[int]
    scores: list[int]
    ranks: list[int]
    rewards: list[int]

    def __init__(self, game: Game[Any], policies: Sequence[int], needs_gil: bool) -> None:
        self.guide, self.policy_count, self.policies = policies[0], len(policies), column(len(policies))
        for index in range(self.policy_count):
            self.policies[index] = policies[index]
        self.seats = game.players
        self.needs_gil = needs_gil
        self.has_preferences = game.policies[self.guide] != "random"
        self.patience = 2 * (game._search_trust if self.has_preferences else 1)
        self.rivals_patience = 8 * self.patience
        self.rivals_search, self.past_horizon = True, False
        self.usual_lead = min(game.usual_lead, HUGE)
        self.moves, self.priors = column(game.move_count), column(game.move_count)
        self.scores, self.ranks, self.rewards = column(self.seats), column(self.seats), column(self.seats)

    def deal(self, seed: int) -> int:
        """Start again from the view, with the hidden things as `Game.sample` draws them from that seed."""
        return 0

    def list_moves(self) -> int:
        """Fill `moves` with the legal ones, ascending."""
        return 0

    def knowledge(self, with_hand: bool) -> int:
        """Return a hash, not negative, that rests only on what the seat to move knows."""
        return 0

    def suggest(self) -> int:
        """Return the policy's move, or `NO_MOVE` if it has no preference."""
        return c.NO_MOVE

    def habit(self) -> int:
        """Return the move that the seat to move would make in a playout. It is asked only without `rivals_search`."""
        return c.NO_MOVE

    def step(self, move: int) -> int:
        """Make a legal move."""
        return 0

    def play_out(self) -> int:
        """Follow the policy to the end, fill `rewards`, and return the number of moves."""
        return 0

    def weigh(self) -> int:
        """Fill `priors`, for the moves that have just been listed. The policy's own gets about half."""
        favourite = self.suggest()
        for index in range(self.count):
            self.priors[index] = self.count if self.moves[index] == favourite else 1
        self.share_out()
        return 0

    def playout_policy(self, seed: int, seat: int) -> int:
        """Return the policy that a seat follows in the sample with that seed, which has just been dealt."""
        if seat == self.seat:
            return self.guide
        return self.policies[native.below(native.mix(seed, seat), self.policy_count)]

    def describe(self, seed: int) -> tuple[int, tuple[int, ...]]:
        """Deal, and return all that a new node would take from that sample: its hash, and its moves' priors."""
        self.deal(seed)
        self.list_moves()
        self.weigh()
        return self.knowledge(True), tuple([self.priors[index] for index in range(self.count)])

    def share_out(self) -> None:
        """Scale `priors` so that they add up to `SURE`."""
        total = 0
        for index in range(self.count):
            total += self.priors[index]
        for index in range(self.count):
            self.priors[index] = SURE * self.priors[index] // total

    def reward(self) -> None:
        """Fill `rewards` from `scores` and `ranks`: each is the mean of a seat's results against each rival."""
        for seat in range(self.seats):
            total = 0
            for rival in range(self.seats):
                if rival != seat:
                    total += self.pair_reward(seat, rival)
            self.rewards[seat] = total // (self.seats - 1) if self.seats > 1 else self.pair_reward(seat, c.NO_SEAT)

    def pair_reward(self, seat: int, rival: int) -> int:
        """Return all for a win, half for a tie and none for a loss; if the game has a `usual_lead`, mostly by margin.

        A seat that has no rival is rewarded by its score's lead over nought.
        """
        lead = self.scores[seat] - (0 if rival == c.NO_SEAT else self.scores[rival])
        reach = abs(lead) + max(1, self.usual_lead)
        by_margin = SURE * (reach + lead) // (2 * reach)
        if rival == c.NO_SEAT:
            return by_margin
        by_rank = SURE * (1 + (self.ranks[seat] < self.ranks[rival]) - (self.ranks[seat] > self.ranks[rival])) // 2
        return (by_rank + 3 * by_margin) // 4 if self.usual_lead else by_rank


class CompiledWorld(World):
    """A compiled game's, which needs no GIL and allocates nothing."""

    sampler: CompiledSampler
    position: CompiledPosition
    legal: Choices
    worths: list[int]
    by_seat: list[int]
    """The policies of this sample."""
    all_random: bool
    """Random play has no habits to trust, and forecasts nothing short of the end."""

    def __init__(self, game: Game[Any], policies: Sequence[int], sampler: CompiledSampler) -> None:
        native.allocate(self)
        World.__init__(self, game, policies, False)
        self.sampler = sampler
        self.position = sampler.draw(0)
        self.legal = Choices()
        self.all_random = not self.has_preferences and self.policy_count == 1
        self.rivals_search = self.all_random or self.position.rivals_search()
        self.first_period = self.position.period()

    def deal(self, seed: int) -> int:
        self.sampler.redraw(self.position, seed)
        self.legal.stream = seed
        self.seat, self.past_horizon = self.position.seat, False
        for seat in range(self.seats):
            self.by_seat[seat] = self.playout_policy(seed, seat)
        return 0

    def list_moves(self) -> int:
        self.position.list_legal(self.legal)
        self.count = self.legal.count
        for index in range(self.count):
            self.moves[index] = self.legal.moves[index]
        return 0

    def knowledge(self, with_hand: bool) -> int:
        return self.position.knowledge(with_hand) >> 1

    def suggest(self) -> int:
        return c.NO_MOVE if self.guide == c.RANDOM else self.position.choose(self.guide, self.legal)

    def weigh(self) -> int:
        if self.guide != c.QUICK:
            return World.weigh(self)
        self.position.weigh_moves(self.legal, self.worths)
        best = self.worths[0]
        for index in range(self.count):
            best = max(best, self.worths[index])
        for index in range(self.count):
            odds = SURE * CLOSE_CALL // (CLOSE_CALL + best - self.worths[index])
            self.priors[index] = odds * odds // SURE + FLOOR
        self.share_out()
        return 0

    def habit(self) -> int:
        return self.position.choose_loosely(self.by_seat[self.seat], self.legal)

    def step(self, move: int) -> int:
        self.position.step(move)
        self.seat = self.position.seat
        self.past_horizon = not self.all_random and self.position.period() != self.first_period
        return 0

    def play_out(self) -> int:
        if self.all_random:
            made = self.position.play_to_end(c.RANDOM, self.legal)
        else:
            made = self.position.play_ahead(self.by_seat, self.first_period, self.legal)
        self.position.write_outcome(self.legal.scores, self.legal.ranks)
        for seat in range(self.seats):
            self.scores[seat] = self.legal.scores[seat]
            self.ranks[seat] = self.legal.ranks[seat]
        self.reward()
        return made


class PlainWorld(World):
    """Any game's, through the hooks of `Position`. Its playouts may be slow, so it looks at the clock at every move."""

    position: Position
    chance: Chance
    by_seat: list[int]

    def __init__(
        self,
        game: Game[Any],
        policies: Sequence[int],
        imagine: Callable[[int], Position],
        look_at_clock: Callable[[], None],
    ) -> None:
        World.__init__(self, game, policies, True)
        self.imagine = imagine
        self.by_seat = column(self.seats)
        self.look_at_clock = look_at_clock

    def deal(self, seed: int) -> int:
        with cython.gil:
            self.position = self.imagine(seed)
            # A game's `imagine` is likely to read `Chance(seed)`, and the playout must not repeat that.
            self.chance = Chance(b"playout %d" % int(seed))
            self.note_seat()
            for seat in range(self.seats):
                self.by_seat[seat] = self.playout_policy(seed, seat)
        return 0

    def list_moves(self) -> int:
        with cython.gil:
            self.count = 0
            for move in self.position.legal_moves():
                self.moves[self.count] = move
                self.count += 1
        return 0

    def knowledge(self, with_hand: bool) -> int:
        with cython.gil:
            return abs(hash(self.position.view(self.seat)) >> 1)

    def suggest(self) -> int:
        if not self.has_preferences:
            return c.NO_MOVE
        with cython.gil:
            return int(next(self.position.policy_moves(self.guide, self.chance.below(1 << 64))))

    def step(self, move: int) -> int:
        with cython.gil:
            self.look_at_clock()
            self.position.play(move)
            return self.note_seat()

    def play_out(self) -> int:
        with cython.gil:
            return self.play_to_end()

    def note_seat(self) -> int:
        """Keep `seat` true."""
        seat = self.position.to_move()
        self.seat = c.NO_SEAT if seat is None else seat
        return 0

    def play_to_end(self) -> int:
        """Do `play_out`'s work."""
        made = 0
        players = {}
        while self.seat != c.NO_SEAT:
            policy = self.by_seat[self.seat]
            if policy not in players:
                players[policy] = self.position.policy_moves(policy, self.chance.below(1 << 64))
            self.step(next(players[policy]))
            made += 1
        outcome = self.position.outcome()
        for seat in range(self.seats):
            self.scores[seat] = max(-HUGE, min(HUGE, outcome.scores[seat]))
            self.ranks[seat] = outcome.ranks[seat]
        self.reward()
        return made

# cython: initializedcheck=False
"""One thread's tree of information-set Monte Carlo search.

A node is found by a hash of what the seat to move knows, and not by the moves that led there. So a seat's choice never
turns on a card that it has not seen, such as a rival's face-down vote, and two orders of the same moves share a node.
Arithmetic is in whole numbers, so that a seed gives the same search on every machine.
"""

from collections.abc import Sequence

from hustings import _native as native
from hustings import codes as c
from hustings.searching._tables import Edges, Nodes
from hustings.searching._worlds import World
from hustings.searching.columns import column

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]

DEPTH = 96
"""The most moves that a simulation makes in the tree."""
DOUBT = c.SURE // 4
"""The spread of rewards that is assumed at first, so that a few like ones do not put an end to all curiosity."""


class Tree:
    """The statistics, and the walk down and back. A *lane* holds one simulation while it waits for its rewards."""

    world: World
    nodes: Nodes
    edges: Edges
    guided: bool
    """Whether a model judges the leaves, and so says when a node is ready."""
    curiosity: int
    """`exploration` times the spread of the searcher's rewards, so that their scale does not matter."""
    offered: list[int]
    """The edges of the moves that are legal now. The root's are always 1 to `root_count`."""

    # By lane, and then by depth.
    trail: list[int]
    path: list[int]
    """The edge of each move in `trail`; 0 for one that the tree did not choose."""
    movers: list[int]

    # By lane.
    depth: list[int]
    world_seed: list[int]
    leaf: list[int]
    """The key of the node where it left the tree."""

    def __init__(self, world: World, seed: int, exploration: float, most_bytes: int, lanes: int, guided: bool) -> None:
        self.world, self.seed, self.guided = world, seed, guided
        self.stream = seed
        self.exploration = round(100 * exploration)
        self.curiosity = self.exploration * DOUBT // 100
        self.simulations = self.moves_simulated = self.reward_count = self.reward_total = self.reward_squares = 0
        self.offered = column(len(self.world.moves))
        self.trail, self.path, self.movers = column(lanes * DEPTH), column(lanes * DEPTH), column(lanes * DEPTH)
        self.depth, self.world_seed, self.leaf = column(lanes), column(lanes), column(lanes)
        self.world.deal(self.seed)
        self.world.list_moves()
        self.world.weigh()
        self.searcher, self.root_count = self.world.seat, self.world.count
        # Growing holds the old and the new at once, which a third of the memory is left for.
        self.nodes, self.edges = Nodes(most_bytes // 4), Edges(most_bytes * 5 // 12, self.root_count)
        for index in range(self.root_count):
            self.edges.add(self.world.moves[index], self.world.priors[index], 0)

    def root(self) -> list[tuple[int, int, int, int]]:
        """Return each legal move with its prior, its visits, and the total of their rewards."""
        edges, found = self.edges, []
        for edge in range(1, self.root_count + 1):
            found.append((edges.move[edge], edges.prior[edge], edges.visits[edge], edges.total[edge]))
        return found

    def run(self, count: int) -> None:
        """Make that many simulations, each ending in a playout."""
        if self.world.needs_gil:
            self._simulate(count)
        else:
            with cython.nogil:
                self._simulate(count)

    def _simulate(self, count: int) -> int:
        for _ in range(count):
            self._descend(0)
            self._play_out(0)
        return 0

    def _descend(self, lane: int) -> int:
        for index in range(self.root_count):
            self.offered[index] = index + 1
        edge = self._select(self.root_count)
        # Each root move's nth visit gets the same sample, so that luck in the cards does not pass for merit.
        self.world_seed[lane] = native.mix(native.mix(self.seed, self.edges.visits[edge]), 0) >> 1
        self.depth[lane] = 0
        self.leaf[lane] = 0
        self.world.deal(self.world_seed[lane])
        self._make(lane, self.edges.move[edge], edge)
        while self._goes_on(lane):
            self.world.list_moves()
            if self.world.count == 1:
                self._make(lane, self.world.moves[0], 0)
            elif self.world.seat != self.searcher and not (self.world.rivals_search or self.guided):
                self._make(lane, self.world.habit(), 0)
            elif self._ready(lane):
                edge = self._select(self.world.count)
                self._make(lane, self.edges.move[edge], edge)
            else:
                break
        return 0

    def _goes_on(self, lane: int) -> bool:
        """A model can judge any state. Playouts must all stop at one horizon, or deeper lines would score more."""
        within_reach = self.guided or not self.world.past_horizon
        return within_reach and self.world.seat != c.NO_SEAT and self.depth[lane] < DEPTH

    def _make(self, lane: int, move: int, edge: int) -> int:
        # Counting the visit now, with no reward yet, steers the other lanes of a batch elsewhere.
        self.edges.visits[edge] += 1
        step = lane * DEPTH + self.depth[lane]
        self.trail[step], self.path[step], self.movers[step] = move, edge, self.world.seat
        self.depth[lane] += 1
        return self.world.step(move)

    def _ready(self, lane: int) -> int:
        """Return whether the mover's node makes its own choices; if so, fill `offered`."""
        own = self.world.seat == self.searcher
        knowledge = self.world.knowledge(own)
        # The depth is public, and keeps a simulation from meeting one node twice.
        self.leaf[lane] = 1 + (native.mix(native.mix(knowledge, self.depth[lane]), self.world.seat) >> 2)
        node = self.nodes.find(self.leaf[lane])
        if node and self.nodes.seen[node] >= (self.world.patience if own else self.world.rivals_patience):
            return self._offer(node, False)
        self.nodes.seen[node] += not self.guided
        return False

    def _offer(self, node: int, weighed: bool) -> bool:
        """Fill `offered`, adding an edge for each move that is legal here for the first time, if there is room."""
        before = 0
        edge = self.nodes.first_edge[node]
        for index in range(self.world.count):
            move = self.world.moves[index]
            while edge and self.edges.move[edge] < move:
                before, edge = edge, self.edges.next[edge]
            if not edge or self.edges.move[edge] != move:
                if not self.edges.reserve(self.world.count - index):
                    return False
                if not weighed:
                    self.world.weigh()
                    weighed = True
                edge = self.edges.add(move, self.world.priors[index], edge)
                if before:
                    self.edges.next[before] = edge
                else:
                    self.nodes.first_edge[node] = edge
            self.offered[index] = edge
        return True

    def _select(self, count: int) -> int:
        """Return the best offered edge by PUCT, with a move's availability in place of its node's visits.

        Each move starts with one made-up visit, which brought the mean reward of them all. The lure of exploring
        varies by a quarter at random, or else a seat's choices could fall in step with another's hidden ones.
        """
        visits = 0
        total = 0
        for index in range(count):
            visits += self.edges.visits[self.offered[index]]
            total += self.edges.total[self.offered[index]]
        mean = total // max(1, visits)
        best = self.offered[0]
        best_score = -1
        for index in range(count):
            edge = self.offered[index]
            self.edges.available[edge] += 1
            self.stream = native.advance(self.stream)
            lure = self.curiosity * self.edges.prior[edge] * native.root(256 * self.edges.available[edge]) // c.SURE
            lure = lure * (48 + native.below(self.stream, 33)) // (16 * 64)
            score = (self.edges.total[edge] + mean + lure) // (1 + self.edges.visits[edge])
            if score > best_score:
                best, best_score = edge, score
        return best

    def _play_out(self, lane: int) -> int:
        made = self.world.play_out()
        self.moves_simulated += made
        # A move that ends play at once brings the same reward every time, which would hide how much the others' vary.
        if made or self.depth[lane] > 1:
            self._note_spread()
        self._back_up(lane)
        return 0

    def _back_up(self, lane: int) -> None:
        for step in range(lane * DEPTH, lane * DEPTH + self.depth[lane]):
            self.edges.total[self.path[step]] += self.world.rewards[self.movers[step]]
        self.simulations += 1
        self.moves_simulated += self.depth[lane]
        self.depth[lane] = 0

    def _note_spread(self) -> None:
        reward = self.world.rewards[self.searcher]
        self.reward_count += 1
        self.reward_total += reward
        self.reward_squares += reward * reward
        mean = self.reward_total // self.reward_count
        variance = self.reward_squares // self.reward_count - mean * mean + DOUBT * DOUBT // self.reward_count
        self.curiosity = self.exploration * native.root(variance) // 100

    def forget(self, lane: int) -> None:
        """Take back the visits of a simulation that will never have its rewards."""
        for step in range(lane * DEPTH, lane * DEPTH + self.depth[lane]):
            self.edges.visits[self.path[step]] -= 1
        self.depth[lane] = 0

    # For a model

    def find_leaf(self, lane: int) -> tuple[int, list[int]] | None:
        """Begin a simulation, and return its sample's seed and its moves; or end it, if the match ends in the tree."""
        self._descend(lane)
        if self.world.seat == c.NO_SEAT:
            self._play_out(lane)
            return None
        first = lane * DEPTH
        return self.world_seed[lane], [self.trail[step] for step in range(first, first + self.depth[lane])]

    def teach_root(self, priors: Sequence[int]) -> None:
        """Replace the priors of the root's moves."""
        for index in range(self.root_count):
            self.edges.prior[index + 1] = priors[index]

    def teach(self, lane: int, priors: Sequence[int] | None, rewards: Sequence[int] | None) -> None:
        """End a simulation with priors for its leaf's legal moves, or the policy's, and rewards, or a playout's."""
        self._return_to(lane)
        node = self.nodes.find(self.leaf[lane]) if self.depth[lane] < DEPTH else 0
        if node:
            self.nodes.seen[node] = self.world.rivals_patience
            if priors is not None:
                self.world.list_moves()
                for index in range(self.world.count):
                    self.world.priors[index] = priors[index]
                self._offer(node, True)
        if rewards is None:
            self._play_out(lane)
            return
        for seat in range(self.world.seats):
            self.world.rewards[seat] = rewards[seat]
        self._note_spread()
        self._back_up(lane)

    def _return_to(self, lane: int) -> int:
        self.world.deal(self.world_seed[lane])
        for step in range(lane * DEPTH, lane * DEPTH + self.depth[lane]):
            self.world.step(self.trail[step])
        return 0

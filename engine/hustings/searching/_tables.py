# cython: initializedcheck=False
"""Where a tree keeps its nodes and edges. Both grow by doubling up to a limit, and number their entries from 1."""

from hustings.searching.columns import WORD_BYTES, column

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]

FIRST_SIZE = 256


class Nodes:
    """A hash table of the situations in which some seat has had to choose. It is never over half full."""

    key: list[int]
    seen: list[int]
    first_edge: list[int]

    def __init__(self, most_bytes: int) -> None:
        self.used = 0
        self.size = FIRST_SIZE
        self.most = most_bytes // (3 * WORD_BYTES)
        self.key, self.seen, self.first_edge = column(self.size + 1), column(self.size + 1), column(self.size + 1)

    def find(self, key: int) -> int:
        """Return the node with that positive key, adding it if it is new; or 0 if there is no room.

        Adding a node may renumber the others.
        """
        node = self._place(key)
        if self.key[node]:
            return node
        if 2 * self.used == self.size:
            if 2 * self.size > self.most:
                return 0
            with cython.gil:
                self._grow()
            node = self._place(key)
        self.key[node] = key
        self.used += 1
        return node

    def _place(self, key: int) -> int:
        node = 1 + (key & (self.size - 1))
        while self.key[node] and self.key[node] != key:
            node = 1 + (node & (self.size - 1))
        return node

    def _grow(self) -> int:
        key, seen, first_edge = self.key, self.seen, self.first_edge
        self.size *= 2
        self.key, self.seen, self.first_edge = column(self.size + 1), column(self.size + 1), column(self.size + 1)
        for old in range(1, self.size // 2 + 1):
            if key[old]:
                node = self._place(key[old])
                self.key[node], self.seen[node], self.first_edge[node] = key[old], seen[old], first_edge[old]
        return 0


class Edges:
    """The moves from each node, chained in ascending order."""

    move: list[int]
    next: list[int]
    prior: list[int]
    visits: list[int]
    available: list[int]
    """How often the move has been legal when its node chose, which hidden cards can make less than always."""
    total: list[int]
    """Of the rewards that its visits brought the seat that chose it."""

    def __init__(self, most_bytes: int, least: int) -> None:
        self.used = 1
        self.most = max(least + 1, most_bytes // (6 * WORD_BYTES))
        nothing = column(1)
        self.move = self.next = self.prior = self.visits = self.available = self.total = nothing
        self._grow(max(least + 1, FIRST_SIZE))

    def reserve(self, count: int) -> bool:
        """Make room for that many more, and return whether there is."""
        needed = self.used + count
        if self.size < needed <= self.most:
            with cython.gil:
                self._grow(min(self.most, 2 * needed))
        return needed <= self.size

    def add(self, move: int, prior: int, following: int) -> int:
        """Return a new edge, for which there must be room."""
        edge = self.used
        self.used += 1
        self.move[edge], self.prior[edge], self.next[edge] = move, prior, following
        return edge

    def _grow(self, size: int) -> int:
        self.move = column(size, self.move)
        self.next = column(size, self.next)
        self.prior = column(size, self.prior)
        self.visits = column(size, self.visits)
        self.available = column(size, self.available)
        self.total = column(size, self.total)
        self.size = size
        return 0

"""Numbers that every compiled game shares. The build turns each `codes.py` into C constants."""

MAX_LEGAL = 4096
"""The most moves that a compiled game may offer at once."""

MAX_RUNS = 32
"""The most words of bits that it may offer them in."""

RECENT_MOVES = 16
"""How many moves a state notes in C before it adds them to its log."""

MAX_SEATS = 8
"""The most players that a compiled game may have."""

MAX_VERBS = 16
"""The most kinds of move."""

NO_SEAT = -1
NO_MOVE = -2
NEXT_MATCH = -3
"""In place of a move in a batch: give up this row's match for its next."""

# Policies, in the order of `Game.policies`.
RANDOM = 0
GREEDY = 1
QUICK = 2
NO_POLICY = -1

NOTES = 256
"""How many numbers a policy may keep in mind while it chooses a move."""
SURE = 65536
"""The priors and rewards of a search are out of this."""

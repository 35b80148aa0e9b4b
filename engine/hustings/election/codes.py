"""The numbers that stand for things in Election's arrays. The build turns them into C constants."""

# Limits. The house edition has 6 parties of 8 militants, 13 districts, 25 cards of 4 kinds, and 6 rounds.
MAX_SEATS = 6
MAX_PARTIES = 12
MAX_MILITANTS = 255
"""Of one party, so that a byte holds them even if all meet in one district."""
MAX_DISTRICTS = 48
MAX_KINDS = 24
MAX_CARDS = 120
MAX_ROUNDS = 50

KINDS = MAX_KINDS + 1
"""Room for each kind of card, and for the joker after them."""
MAX_VOTES = MAX_CARDS + MAX_SEATS
MAX_GROUPS = MAX_PARTIES * MAX_DISTRICTS
"""A group is one party's militants in one district. Its number is `party * districts + district`."""
GROUP_WORDS = (MAX_GROUPS + 63) // 64

NONE = 255
"""No card, party or district."""

# Phases, in the order of `Phase`.
MOVING = 0
PICKING = 1
SENDING = 2
CALLING = 3
VOTING = 4
OVER = 5

# Verbs. `pass` is a whole move, and this is its id. Each of the others has a run of ids.
PASS = 0
PLAY = 1
PICK = 2
SEND = 3
CALL = 4
VOTE = 5
VERBS = 6
MAX_MOVES = 1 + MAX_KINDS + MAX_GROUPS + 2 * MAX_DISTRICTS + KINDS * MAX_PARTIES

# The `quick` policy's table of chances has this many leads, evenly about nought.
LEADS = 129
STEPS_IN_A_MILITANT = 8

# The places of the policies' notes: first single numbers, then runs by district, or in a vote by party.
SHARE, EDGE, HAND_LEAD, HELD, MEDDLING, SHARPNESS, TOP, ALL_WEIGHT, ALL_PAYOFF, OUTLOOK = range(10)
STRONGEST, SECOND, PROSPECT, JOINING = range(10, 10 + 4 * MAX_DISTRICTS, MAX_DISTRICTS)
RESULT, WEIGHT, PAYOFF = range(10, 10 + 3 * MAX_PARTIES, MAX_PARTIES)
STAKE, DOUBT, VOTES = SHARE, SHARPNESS, RESULT
"""Those that `greedy` uses in its own way."""

CONTESTS = 5 + 3 * 3 * 6 * 5
"""The ways in which a district can stand for a party, as a network tells them apart."""
BALLOT = 5
"""How many of a vote's parties it tells apart."""

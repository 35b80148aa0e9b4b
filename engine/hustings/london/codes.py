"""The numbers that stand for things in London's arrays. The build turns them into C constants."""

# Limits. The printed game has 101 cards and 20 boroughs.
MAX_SEATS = 4
MAX_CARDS = 240
MAX_BOROUGHS = 64
MAX_EFFECTS = 8
MAX_PENALTIES = 64
MAX_ROW = MAX_SEATS + 1
LAYERS = 3
"""Decks A, B and C."""

WORDS = (MAX_CARDS + 63) // 64
"""A set of cards has one bit for each, in this many words. The house edition's fit in the first."""

NONE = 255
"""No card, slot or borough. It sorts after every real one, which ends a walk along a hand."""

# Slots. Each card of the deal keeps its slot all match, and hands and cities are chains of slots with these heads.
HAND = MAX_CARDS
CITY = HAND + MAX_SEATS
SLOTS = 256
SIGNPOSTS = 64
"""Places in a hand's chain that are known without a walk: its head, and the last copy of each of cards 0 to 62."""

# Where a slot's card is. COVERED is followed by one value for each seat.
IN_DECK = 0
HIDDEN = 1
SHOWN = 2
ON_BOARD = 3
BEING_BUILT = 4
FACE_UP = 5
BUSY = 6
"""Face up, and placed or used during the action in hand."""
FACE_DOWN = 7
GONE = 8
COVERED = 9

# Phases, in the order of `Phase`.
OPENING = 0
CHOOSING = 1
DRAWING = 2
DEVELOPING = 3
PAYING_TO_BUILD = 4
PLACING = 5
RUNNING = 6
PAYING_TO_ACTIVATE = 7
FLIPPING = 8
OVER_HAND_LIMIT = 9
OVER = 10

# Actions, in the order of `Action`.
NO_ACTION = 0
DEVELOP = 1
BUY_LAND = 2
RUN_CITY = 3
TAKE_THREE = 4

# Verbs. The first eight are whole moves, and are their ids. Each of the others has a run of ids, by card or borough.
REPAY = 0
DRAW = 1
DRAW_THREE = 2
RUN = 3
DONE = 4
USE_BOROUGH = 5
NEW_STACK = 6
COVER_SPENT = 7
TAKE = 8
PLAY = 9
DISCARD = 10
COVER = 11
ACTIVATE = 12
FLIP = 13
BUY = 14
VERBS = 15
MAX_MOVES = TAKE + (BUY - TAKE) * MAX_CARDS + MAX_BOROUGHS

# Card types and colours, in the order of `TYPES` and `COLOURS`.
BUILDING = 0
ACTION_CARD = 1
PAUPERS = 2
NO_COLOUR = 3
COLOURS = 4

# Effects, in the order of `EFFECTS`.
MONEY = 0
PRESTIGE = 1
POVERTY = 2
DRAW_CARDS = 3
HOUSE_PAUPERS = 4
FREE_BUILDS = 5
RIVALS_POVERTY = 6
RIVALS_PAY = 7

# Owners of effects and abilities: every card, then every borough.
FIRST_BOROUGH = MAX_CARDS
OWNERS = MAX_CARDS + MAX_BOROUGHS

# What a player counts, for `per`, in the order of `COUNTS`. PER_COLOUR is followed by one value for each colour.
ONCE = 0
PER_BOROUGH = 1
PER_NORTH = 2
PER_SOUTH = 3
PER_RIVER = 4
PER_STACK = 5
PER_COLOUR = 6
COUNTS = 9

# Abilities, in the order of `Abilities`. COLOUR_PRESTIGE is followed by one value for each colour.
BUILD_DISCOUNT = 0
LAND_DISCOUNT = 1
REPAY_DISCOUNT = 2
HAND_LIMIT = 3
RUN_RELIEF = 4
COLOUR_PRESTIGE = 5
ANY_COLOUR = 8
STAND_IN = 9
ABILITIES = 10

ARREARS = 4
SOME_ARREARS, HEAVY_ARREARS, RUINOUS_ARREARS = 5, 25, 60
"""The penalties for poverty, in prestige, at which the policies begin to price it higher."""
STAGES = 6 * ARREARS
"""Of a match, at each depth of arrears, as the `quick` policy tells them apart."""

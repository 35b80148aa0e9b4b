"""The weights of London's `quick` policy, which were found by evolution strategies at every table size.

The rivals were the policy itself, `greedy`, and policies that were bred to beat it by staying out of poverty.

Each is in hundredths of a point of prestige unless it says otherwise, and has four values: for a seat's last turn, for
the few turns before that, for the middle of the match, and for its start. They were tuned together, so one
alone need not make sense. Changing any changes `policies_version`.
"""

WEIGHTS = {
    # What an effect is worth, for each point of it.
    "pound": (44, 60, 96, 104),
    "poverty": (303, 74, 46, 37),
    "drawn": (-255, 30, 420, 502),
    "housed": (303, -30, -388, -48),
    "free_build": (93, 332, 599, 436),
    "rivals_poverty": (36, 216, -89, 310),
    "card_fee": (-555, -139, 158, 249),
    # What an ability is worth for the rest of the match, for each point of it.
    "build_discount": (68, 391, 723, 831),
    "land_discount": (-335, 39, 621, 484),
    "repay_discount": (-319, -66, -27, -157),
    "hand_limit": (-167, -275, -269, -57),
    "run_relief": (-49, 172, 246, 39),
    "colour_prestige": (-336, 149, 255, -234),
    "any_colour": (368, 288, 173, 601),
    "stand_in": (0, -116, 226, 502),
    # Percentages: of one use, what is counted on from a building that flips, from one that does not, and from a
    # borough; of a borough's abilities; and of its price, what counts against a card in hand.
    "once": (-52, 54, 133, 66),
    "again": (114, 36, 112, 72),
    "on_run": (81, 74, 73, -24),
    "borough_abilities": (36, 41, 28, 15),
    "dearness": (193, 66, 86, 51),
    # Borrowing: for each new loan, and for each loan that is owed already.
    "loan": (21, 228, 151, 53),
    "debt": (117, 32, 113, 27),
    "repay": (-1029, -517, -506, 442),
    "spare": (-79, -54, -59, -72),
    # Cards.
    "paupers": (-748, -1266, -927, -384),
    "take": (531, 195, 508, 465),
    "pair": (657, 397, -80, -5),
    "wanted": (-368, -64, 724, 585),
    "surplus": (-358, -36, -90, 70),
    "hand": (33, 1032, 1451, 1283),
    # Building: a new stack, and more for each that stands.
    "stack": (305, -302, -478, -299),
    "crowd": (35, 84, 97, 50),
    "build": (548, 329, 158, -97),
    "act": (473, 423, 650, 11),
    # Choosing an action.
    "develop": (-188, -714, -1237, -941),
    "full_hand": (239, 130, 219, 196),
    "buy": (148, 862, 1074, 868),
    "draw_three": (-1018, 541, 257, -201),
    "run": (267, 25, -357, -292),
    "run_rich": (-32, -102, -76, -32),
    "run_used": (132, 260, 385, 104),
    "activate": (13, 487, 6, 53),
    # A percentage of the prestige that a run's poverty would cost, if the match ended with no rival's changed.
    "run_penalty": (62, 35, 21, 38),
}

# What is added to those for each step of `_scoring.arrears`, as the mover falls behind its least poor rival.
IN_ARREARS = {
    "pound": (-9, -25, -36, -11),
    "poverty": (17, 83, 45, 44),
    "housed": (-109, 46, -63, -75),
    "once": (14, -4, -24, -26),
    "again": (14, -11, -3, -8),
    "loan": (-19, 38, -12, 25),
    "surplus": (93, -66, -93, 63),
    "wanted": (56, -24, -25, -48),
    "stack": (33, 81, -1, 41),
    "build": (-17, -23, 46, 35),
    "develop": (-70, 22, -114, 83),
    "buy": (120, 3, 100, -36),
    "draw_three": (-11, -70, -89, 11),
    "run": (58, 90, 101, 42),
}

"""The weights of London's `quick` policy, which were found by evolution strategies in self-play at every table size.

Each is in hundredths of a point of prestige unless it says otherwise, and has four values: for a seat's last turn, for
the few turns before that, for the middle of the match, and for its start. They were tuned together, so one
alone need not make sense. Changing any changes `policies_version`.
"""

WEIGHTS = {
    # What an effect is worth, for each point of it.
    "pound": (53, 63, 92, 83),
    "poverty": (279, 104, 76, 45),
    "drawn": (-329, 262, 343, 486),
    "housed": (307, -317, -212, 14),
    "free_build": (-122, 424, 495, 540),
    "rivals_poverty": (161, 345, -256, 225),
    "card_fee": (-463, -54, 132, 126),
    # What an ability is worth for the rest of the match, for each point of it.
    "build_discount": (-42, 448, 607, 659),
    "land_discount": (-436, 49, 646, 500),
    "repay_discount": (-118, -71, 59, -107),
    "hand_limit": (-25, -354, -169, -187),
    "run_relief": (-20, 182, 211, 23),
    "colour_prestige": (-457, 145, 189, -85),
    "any_colour": (320, 291, 72, 626),
    "stand_in": (-65, -56, 179, 361),
    # Percentages: of one use, what is counted on from a building that flips, from one that does not, and from a
    # borough; of a borough's abilities; and of its price, what counts against a card in hand.
    "once": (-80, 49, 122, 94),
    "again": (87, 17, 110, 74),
    "on_run": (71, 41, 87, -28),
    "borough_abilities": (26, 29, 39, -6),
    "dearness": (177, 79, 106, 61),
    # Borrowing: for each new loan, and for each loan that is owed already.
    "loan": (6, 169, 154, 104),
    "debt": (91, 26, 108, 24),
    "repay": (-972, -342, -237, 403),
    "spare": (-74, -49, -56, -92),
    # Cards.
    "paupers": (-551, -1141, -920, -472),
    "take": (528, 79, 472, 490),
    "pair": (519, 462, -107, 13),
    "wanted": (-179, -35, 675, 521),
    "surplus": (-338, -60, -39, 99),
    "hand": (72, 1042, 1283, 1383),
    # Building: a new stack, and more for each that stands.
    "stack": (124, -149, -496, -367),
    "crowd": (62, 54, 81, 61),
    "build": (566, 205, 89, -115),
    "act": (400, 397, 544, -17),
    # Choosing an action.
    "develop": (-216, -622, -1113, -817),
    "full_hand": (235, 143, 181, 149),
    "buy": (149, 894, 1045, 651),
    "draw_three": (-1042, 396, 280, -115),
    "run": (-52, -6, -387, -343),
    "run_rich": (-44, -94, -102, -3),
    "run_used": (-18, 108, 191, -74),
    "activate": (2, 401, -200, -37),
}

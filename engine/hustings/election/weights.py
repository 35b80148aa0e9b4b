"""The weights of Election's `quick` policy, which were found by evolution strategies in play at every table size.

Each has three values: for two players, for four and for six.
"""

WEIGHTS = {
    # Before a vote, in hundredths of a militant: what choosing the ground is worth, what each card more than the
    # rivals' is, and the lead that wins three elections in four.
    "head_start": (20, 20, 20),
    "card_edge": (5, 5, 5),
    "militant_spread": (80, 80, 80),
    # Percentages of its promise that a district keeps while it lacks one party, and more than one.
    "one_short": (20, 20, 20),
    "far_short": (4, 4, 4),
    # In thousandths of an average district: what moving militants must gain, with no election due and with one.
    "idle_cost": (10, 10, 10),
    "move_cost": (130, 130, 130),
    # Percentages of a card's share in the elections due: what spending it is taken to cost.
    "keep_in_movements": (100, 100, 100),
    "keep_in_vote": (20, 20, 20),
    # Percentages: of a like card's strength, what a negative one has; of a stake, what a district without the
    # mover's party has; and of the mover's prospects in a district, how they count towards calling it first.
    "negative": (80, 80, 80),
    "absent": (20, 10, 10),
    "call": (100, 100, 100),
    # During a vote, in hundredths of an average card: what a face-down card is taken to be, what each militant is
    # worth with no card, and what each card in hand, up to three, promises a party of the mover's or of a rival's.
    "rival_vote": (100, 100, 100),
    "standing": (10, 10, 10),
    "own_to_come": (10, 10, 10),
    "rivals_to_come": (10, 5, 3),
    "backed_to_come": (10, 5, 3),
    # The lead that doubles a party's chance: at the least, for each face-down card, and for each that may yet be laid.
    "doubt": (10, 10, 10),
    "doubt_per_vote": (25, 25, 25),
    "doubt_per_card": (35, 30, 25),
    # In thousandths of a win: the harm of another party's winning, more if it has votes, and more for each average
    # district that it has won.
    "harm": (100, 100, 100),
    "harm_if_backed": (300, 100, 50),
    "harm_per_district": (100, 40, 30),
    # In thousandths of an average district: what laying the joker must gain, and any other card.
    "joker_cost": (0, 0, 0),
    "vote_cost": (5, 5, 5),
}

"""The weights of Election's `quick` policy, which were found by evolution strategies in play at every table size.

Each has three values: for two players, for four and for six. They were tuned together, so one alone need not make
sense. Changing any changes `policies_version`.
"""

WEIGHTS = {
    # Before a vote, in hundredths of a militant: what choosing the ground is worth, what each card more than the
    # rivals' is, and the lead that wins three elections in four.
    "head_start": (22, -70, -86),
    "card_edge": (16, 40, 30),
    "militant_spread": (60, 10, 22),
    # Percentages of its promise that a district keeps while it lacks one party, and more than one.
    "one_short": (17, 42, 51),
    "far_short": (-12, -5, -5),
    # In thousandths of an average district: what moving militants must gain, with no election due and with one.
    "idle_cost": (232, 235, 266),
    "move_cost": (59, -3, -23),
    # Percentages of a card's share in the elections due: what spending it is taken to cost.
    "keep_in_movements": (120, 95, 113),
    "keep_in_vote": (40, 44, 33),
    # Percentages: of a like card's strength, what a negative one has; of a stake, what a district without the
    # mover's party has; and of the mover's prospects in a district, how they count towards calling it first.
    "negative": (132, 81, 73),
    "absent": (32, -36, -34),
    "call": (401, -358, -227),
    # During a vote, in hundredths of an average card: what a face-down card is taken to be, what each militant is
    # worth with no card, and what each card in hand, up to three, promises a party of the mover's or of a rival's.
    "rival_vote": (92, 70, 87),
    "standing": (22, 46, 9),
    "own_to_come": (20, 0, 2),
    "rivals_to_come": (23, 11, 14),
    "backed_to_come": (13, 10, 14),
    # The lead that doubles a party's chance: at the least, for each face-down card, and for each that may yet be laid.
    "doubt": (21, 5, 9),
    "doubt_per_vote": (36, 25, 21),
    "doubt_per_card": (17, 43, 40),
    # In thousandths of a win: the harm of another party's winning, more if it has votes, and more for each average
    # district that it has won.
    "harm": (-258, 277, 301),
    "harm_if_backed": (531, -20, 127),
    "harm_per_district": (206, 85, 48),
    # In thousandths of an average district: what laying the joker must gain, and any other card.
    "joker_cost": (-58, -34, 7),
    "vote_cost": (-44, -32, -14),
}

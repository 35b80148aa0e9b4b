"""The weights of Election's `quick` policy, which were found by evolution strategies at every table size.

The edition was `house-2`, and the rivals were the policy itself, `greedy`, and a policy that never opens a round.

Each has three values: for two players, for four and for six. They were tuned together, so one alone need not make
sense. Changing any changes `policies_version`.
"""

WEIGHTS = {
    # Before a vote, in hundredths of a militant: what choosing the ground is worth, what each card more than the
    # rivals' is, what a hand that is stronger by an average card is, and the lead that wins three elections in four.
    "head_start": (-6, -67, -105),
    "card_edge": (17, 28, 18),
    "strength_edge": (16, 4, 7),
    "militant_spread": (61, 13, 7),
    # Percentages of its promise that a district keeps while it lacks one party, and more than one.
    "one_short": (28, 59, 61),
    "far_short": (-16, -25, -18),
    # In thousandths of an average district: what moving militants must gain, with no election due; how much less
    # for each average card that the hand is stronger by; and what it must gain once an election is due.
    "idle_cost": (361, 222, 370),
    "boldness": (225, 123, 211),
    "move_cost": (51, 0, -55),
    # Percentages of a card's share in the elections due: what spending it is taken to cost.
    "keep_in_movements": (90, 63, 92),
    "keep_in_vote": (39, 41, 28),
    # Percentages: of a like card's strength, what a negative one has; of a stake, what a district without the
    # mover's party has; and of the mover's prospects in a district, how they count towards calling it first.
    "negative": (150, 87, 86),
    "absent": (-6, -62, -53),
    "call": (206, -449, -158),
    # During a vote, in hundredths of an average card: what a face-down card is taken to be, what each militant is
    # worth with no card, and what each card in hand, up to three, promises a party of the mover's or of a rival's.
    "rival_vote": (103, 115, 65),
    "standing": (8, 52, 32),
    "own_to_come": (12, 38, -24),
    "rivals_to_come": (58, 14, 12),
    "backed_to_come": (12, 24, 16),
    # The lead that doubles a party's chance: at the least, for each face-down card, and for each that may yet be laid.
    "doubt": (27, 2, 24),
    "doubt_per_vote": (61, 40, 12),
    "doubt_per_card": (56, 41, 49),
    # In thousandths of a win: the harm of another party's winning, more if it has votes, and more for each average
    # district that it has won.
    "harm": (-200, 525, 662),
    "harm_if_backed": (728, 247, 272),
    "harm_per_district": (303, 95, -115),
    # In thousandths of an average district: what laying the joker must gain, and any other card.
    "joker_cost": (-116, -105, -1),
    "vote_cost": (-21, -24, -3),
}

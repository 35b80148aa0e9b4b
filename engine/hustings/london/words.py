"""London in plain words, made from the edition's data: its cards, its rules, and why a move is refused."""

import dataclasses
from pathlib import Path

from hustings.edition import Edition
from hustings.london.edition import DECKS, Abilities, Borough, Box, Card, Effect
from hustings.london.view import LondonView, Phase
from hustings.moves import Move

_EFFECTS = {
    "money": "gain £{}",
    "prestige": "gain {} prestige",
    "poverty": "gain {} poverty",
    "draw": "draw {}",
    "house_paupers": "discard up to {} Paupers",
    "free_builds": "build {} this turn with no discard",
    "rivals_poverty": "each rival gains {} poverty",
    "rivals_pay": "each rival pays you £{}",
}
_COUNTS = {
    "borough": "borough",
    "north": "north borough",
    "south": "south borough",
    "river": "river borough",
    "stack": "stack",
    "brown": "face-up brown building",
    "blue": "face-up blue building",
    "pink": "face-up pink building",
}
_ABILITIES = {
    "build_discount": "buildings cost £{} less",
    "land_discount": "boroughs cost £{} less",
    "repay_discount": "repaying a loan costs £{} less",
    "hand_limit": "your hand limit is {} higher",
    "run_relief": "running the city brings {} less poverty",
    "brown_prestige": "gain {} prestige for each brown building you build",
    "blue_prestige": "gain {} prestige for each blue building you build",
    "pink_prestige": "gain {} prestige for each pink building you build",
    "any_colour": "any card may be discarded for a building, for £{fee} if its colour differs",
    "stand_in": "it is a stand-in, and may be flipped in place of a building you activate",
}
_VERBS_OF_PHASE = {
    Phase.OPENING: ("repay", "draw", "take"),
    Phase.CHOOSING: ("play", "buy", "run", "draw-three"),
    Phase.DRAWING: ("draw", "take"),
    Phase.DEVELOPING: ("play", "done"),
    Phase.PLACING: ("new-stack", "cover", "cover-spent"),
    Phase.RUNNING: ("activate", "use-borough", "done"),
    Phase.FLIPPING: ("flip",),
}
_ONLY_REASON = {
    "repay": "it takes a loan, and the money to repay it",
    "draw": "the deck is empty, so a card must be taken from the board",
    "cover-spent": "it has no face-down stack",
    "use-borough": "its latest borough has no effects left for this run",
    "cover": "it has no face-up {} that was placed before this turn",
    "buy": "{} is not for sale",
    "flip": "{} is neither the building in use nor a face-up stand-in",
}


def rules(box: Box, players: int, edition: Edition) -> str:
    """Return all that someone needs to know to play this edition."""
    figures = box.figures
    house = "these cards and boroughs are a house edition, written for Hustings, and not the printed ones."
    return (
        Path(__file__)
        .with_name("rules.txt")
        .read_text(encoding="utf-8")
        .format(
            players=players,
            credit="these cards and boroughs are a custom edition." if edition.custom else house,
            f=figures,
            row=players + 1,
            penalties=", ".join(map(str, figures.poverty_penalty)),
            last_penalty=len(figures.poverty_penalty) - 1,
            cards="\n".join(f"- {key}: {describe_card(box, card)}" for key, card in box.cards.items()),
            boroughs="\n".join(f"- {key}: {describe_borough(box, it)}" for key, it in box.boroughs.items()),
        )
    )


def describe_card(box: Box, card: Card) -> str:
    """Return what a card is and does."""
    copies = ", ".join(f"{count} in {deck}" for deck, count in zip(DECKS, card.copies, strict=True) if count)
    head = f"{card.name} ({copies})."
    if card.type == "paupers":
        return f"{head} Cannot be played, and has no colour."
    kind = f"{card.colour or 'colourless'} {card.type}".capitalize()
    if card.type == "action":
        return f"{head} {kind} card, costs £{card.cost}: {_effects(card.effects)}."
    sentences = [f"{head} {kind}, costs £{card.cost}, {card.prestige} prestige."]
    if use := card.activation:
        prices = [f"£{use.fee}"] * bool(use.fee) + ["a discard"] * use.card
        price = f" for {' and '.join(prices)}" if prices else ""
        sentences.append(f"Activate{price}: {_effects(use.effects)}; it {'flips' if use.flips else 'stays face up'}.")
    if abilities := _abilities(box, card.ongoing):
        sentences.append(f"While it is face up, {abilities}.")
    return " ".join(sentences)


def describe_borough(box: Box, borough: Borough) -> str:
    """Return what a borough is and does."""
    marks = [f"{borough.bank} bank"] + ["river"] * borough.river + ["for sale at the start"] * borough.start
    sentences = [
        f"{borough.name} ({', '.join(marks)}). Costs £{borough.cost}: gain {borough.prestige} prestige, "
        f"lose {borough.relief} poverty, draw {borough.draw}."
    ]
    if borough.on_run:
        sentences.append(f"While it is your latest, at each run: {_effects(borough.on_run)}.")
    if abilities := _abilities(box, borough.ongoing):
        sentences.append(f"While it is your latest, {abilities}.")
    return " ".join(sentences)


def why_illegal(box: Box, view: LondonView, move: Move) -> str:
    """Return why the seat whose view this is, and whose move, cannot make that one."""
    if move.verb not in _VERBS_OF_PHASE.get(view.phase, ("discard",)):
        return f"it is to {view.task}"
    if move.verb in _ONLY_REASON:
        return _ONLY_REASON[move.verb].format(*move.targets)
    card = box.cards[move.targets[0]]
    if move.verb == "take":
        if card.key in (*view.top_row, *view.bottom_row):
            return f"after round {box.figures.free_draw_rounds} a turn's first draw comes from the deck"
        return f"{card.key} is not on the board"
    if move.verb == "activate":
        if card.activation is None:
            return f"{card.key} has no activation"
        if any(stack.card == card.key and stack.face_up and not stack.busy for stack in view.me.stacks):
            return f"{card.key} takes a discard, and its hand is empty"
        return f"it has no face-up {card.key} that is unused in this run"
    if card.key not in view.me.hand:
        return f"{card.key} is not in its hand"
    if move.verb == "discard":
        return f"{view.building} takes a {box.cards[str(view.building)].colour} card"
    if card.type == "paupers":
        return "Paupers are never played"
    return f"it holds no other {card.colour} card to discard"


def _effects(effects: tuple[Effect, ...]) -> str:
    return ", ".join(map(_effect, effects)) or "nothing happens"


def _effect(effect: Effect) -> str:
    pattern = "lose {} poverty" if effect.amount < 0 else _EFFECTS[effect.kind]
    return pattern.format(abs(effect.amount)) + (f" for each {_COUNTS[effect.per]} you have" if effect.per else "")


def _abilities(box: Box, abilities: Abilities) -> str:
    amounts = dataclasses.asdict(abilities).items()
    fee = box.figures.any_colour_fee
    return " and ".join(_ABILITIES[name].format(amount, fee=fee) for name, amount in amounts if amount)

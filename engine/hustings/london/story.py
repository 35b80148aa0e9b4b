"""One move of London in plain sentences, worked out from the views before and after it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from hustings.events import HIDDEN, Event
from hustings.london.edition import Box
from hustings.london.score import Score
from hustings.london.view import Action, LondonView, Phase
from hustings.phrases import counted, joined

_DEEDS = {
    "repay": "repays a loan",
    "draw-three": "chooses to draw three cards",
    "run": "runs the city",
    "use-borough": "uses {borough}",
    "new-stack": "places {building} on a new stack",
    "cover-spent": "places {building} on a face-down stack",
    "cover": "places {building} on {card}",
    "take": "takes {card} from the board",
    "activate": "activates {card}",
    "flip": "chooses to flip {card}",
}


def introduce(box: Box, view: LondonView) -> str:
    """Return the hand that the view's seat was dealt."""
    return f"Seat {view.seat} is dealt {_cards(box, view.me.hand) or 'no cards'}."


def tell(box: Box, before: LondonView, events: Sequence[Event], after: LondonView) -> str:
    """Return what the mover did, and all that came of it."""
    move, *sequels = events
    mover = int(move.seat or 0)
    sentences = [f"Seat {mover} {_deed(box, before, mover, move)}"]
    rivals = [seat for seat in range(len(before.players)) if seat != mover]
    if own := joined([*_changes(box, before, after, mover, _price(box, move)), *_dues(before, after)]):
        sentences.append(f"It {own}")
    for seat in rivals:
        if theirs := joined(_changes(box, before, after, seat, 0)):
            sentences.append(f"Seat {seat} {theirs}")
    for event in sequels:
        if event.verb == "offer":
            sentences.append(f"{box.boroughs[event.targets[0]].name} comes up for sale")
        else:
            sentences.append(f"It discards {_cards(box, event.targets)}")
    sentences += _aftermath(box, before, after, mover, move)
    return " ".join(f"{sentence}." for sentence in sentences)


def tell_scores(scores: Sequence[Score]) -> str:
    """Return a line for each seat on how its score came about, and one on ties if there are any."""
    lines = [
        f"Seat {seat} scores {score.total}: {score.prestige} prestige gained in play, {score.buildings} from buildings "
        f"and {score.money} from money, less {score.loan_penalty} for {counted(score.loans, 'unpaid loan')} "
        f"and {score.poverty_penalty} for {score.poverty} poverty."
        for seat, score in enumerate(scores)
    ]
    if len({score.total for score in scores}) < len(scores):
        lines.append("Ties go to less poverty, then more boroughs, then the building with the most prestige.")
    opening = "Each card in hand adds a poverty, all lose as much poverty as the least poor has, and loans are repaid."
    return "\n  ".join([opening, *lines])


def _deed(box: Box, before: LondonView, mover: int, move: Event) -> str:
    if move.verb == "buy":
        return f"buys {box.boroughs[move.targets[0]].name}"
    if move.verb == "done":
        return "finishes running the city" if before.action is Action.RUN_CITY else "finishes developing"
    if move.verb == "draw":
        if not move.targets:
            return "draws nothing, as the deck and the board are empty"
        return f"draws {'a card' if move.targets == (HIDDEN,) else _cards(box, move.targets)} from the deck"
    player = before.players[mover]
    card = _cards(box, move.targets)
    building = box.cards[before.building].name if before.building else ""
    if move.verb == "play":
        if box.cards[move.targets[0]].type == "action":
            return f"plays {card}"
        return f"starts to build {card}{', using a free build' if before.free_builds else ''}"
    if move.verb == "discard":
        if before.using is not None:
            return f"discards {card} to activate {box.cards[player.stacks[before.using].card].name}"
        return f"discards {card} to build {building}" if building else f"discards {card}, being over the hand limit"
    borough = box.boroughs[player.boroughs[-1]].name if player.boroughs else ""
    return _DEEDS[move.verb].format(card=card, building=building, borough=borough)


def _price(box: Box, move: Event) -> int:
    """Return what a move that can also bring money costs, so that the two are told apart."""
    if move.verb not in ("activate", "play"):
        return 0
    card = box.cards[move.targets[0]]
    if move.verb == "play":
        return card.cost if card.type == "action" else 0
    return card.activation.fee if card.activation else 0


def _changes(box: Box, before: LondonView, after: LondonView, seat: int, price: int) -> Iterator[str]:
    old, new = before.players[seat], after.players[seat]
    loans = max(0, new.loans - old.loans)
    income = new.money - old.money - loans * box.figures.loan + price
    if loans:
        yield f"takes {counted(loans, 'loan')}"
    if paid := price - min(0, income):
        yield f"pays £{paid}"
    if income > 0:
        yield f"gains £{income}"
    if prestige := new.prestige - old.prestige:
        yield f"gains {prestige} prestige"
    if poverty := new.poverty - old.poverty:
        yield f"{'gains' if poverty > 0 else 'loses'} {abs(poverty)} poverty"


def _dues(before: LondonView, after: LondonView) -> Iterator[str]:
    if (builds := after.free_builds - before.free_builds) > 0:
        yield f"gains {counted(builds, 'free build')}"
    if after.draws > before.draws and after.action is not Action.DRAW_THREE:
        yield f"is to draw {counted(after.draws, 'card')}"


def _aftermath(box: Box, before: LondonView, after: LondonView, mover: int, move: Event) -> Iterator[str]:
    for old, new in zip(before.players[mover].stacks, after.players[mover].stacks, strict=False):
        if old.face_up and not new.face_up and move.verb != "flip":
            yield f"{box.cards[old.card].name} turns face down"
    played = Counter(move.targets if move.verb == "play" else ())
    if swept := Counter(after.gone) - Counter(before.gone) - played:
        yield f"The board is full, so {_cards(box, swept.elements())} leave the game"
    if after.phase is Phase.OVER:
        yield "The match is over"
    elif before.turns_left is None and after.turns_left is not None:
        yield "The deck is empty, so each other seat has one more turn"


def _cards(box: Box, keys: Iterable[str]) -> str:
    return joined(box.cards[key].name for key in keys)

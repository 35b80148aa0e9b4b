"""What one seat knows in Election. Things go by their keys in `game.cards`, `game.parties` and `game.districts`."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from hustings.errors import hint, quote
from hustings.view import View


class Phase(StrEnum):
    """What the seat to move is deciding."""

    MOVING = "moving"
    """`play` a card, or `pass`."""
    PICKING = "picking"
    """Whose militants the card moves, and from where."""
    SENDING = "sending"
    """Where they go."""
    CALLING = "calling"
    """Which election is held next."""
    VOTING = "voting"
    """`vote`, or `pass` and be out of this election."""
    OVER = "over"


@dataclass(frozen=True, slots=True)
class Militants:
    """One party's militants in one district."""

    party: str
    count: int


@dataclass(frozen=True, slots=True)
class Ward:
    """A district as it stands."""

    key: str
    militants: tuple[Militants, ...]
    """Of each party that has any here, sorted by party."""
    representative: str | None
    """The party that has won it."""
    tied: bool
    """Whether its election has tied in this round."""
    due: bool
    """Whether it votes in this round, as things stand. It stays due until its votes are counted."""
    waiting: bool = False
    """Whether its militants cannot be picked, as while it is due in an edition with `militants_wait`."""

    def count(self, party: str | None) -> int:
        """Return how many militants that party has here."""
        return sum(group.count for group in self.militants if group.party == party)


@dataclass(frozen=True, slots=True)
class Standing:
    """What one party has won so far."""

    party: str
    worth: int
    districts: int


@dataclass(frozen=True, slots=True)
class Vote:
    """A card lying face down in the election in hand."""

    seat: int
    party: str
    card: str | None
    """`None` unless the viewer laid it."""


@dataclass(frozen=True, slots=True)
class Player:
    """One seat's party and cards. Cards are in the order of `game.cards`: sorted, with the joker last."""

    party: str | None
    """`None` for another seat, until the match is over."""
    hand_size: int
    """With the joker, unless that lies face down."""
    hand: tuple[str, ...]
    """Empty for another seat."""
    spent: tuple[str, ...]
    """The cards that it has played, or has had turned up, in this round."""
    passed: bool
    """Whether it is out of the election in hand."""


@dataclass(frozen=True, slots=True)
class ElectionView(View):
    """All that one seat knows, and all that `game.sample` needs."""

    to_move: int | None
    """`None` once the match is over."""
    phase: Phase
    round: int
    """From 1."""
    players: tuple[Player, ...]
    wards: tuple[Ward, ...]
    """One for each district, in the order of `game.districts`."""
    standings: tuple[Standing, ...]
    """One for each party, in the order of `game.parties`."""
    caller: int
    """Who would call the next election: the last to have played a card in this round, or else its opener."""
    has_played: bool
    """Whether the mover has played a card in this turn of the movements."""
    idle_turns: int
    """How many turns of the movements in a row have gone by without a card. They end at one for each player."""
    playing: str | None
    """The card whose militants are being picked or sent."""
    picked: str | None
    """The party whose militants are being sent."""
    district: str | None
    """Where the picked militants stand, or where the election in hand is."""
    votes: tuple[Vote, ...]
    """Of the election in hand, in the order laid."""

    @property
    def me(self) -> Player:
        """The viewer's own entry in `players`."""
        if self.seat is None:
            raise ValueError("a spectator backs no party and holds no cards; look in view.players")
        return self.players[self.seat]

    def ward(self, key: str | None) -> Ward:
        """Return the district with that key, as in `view.ward(view.district)`."""
        for ward in self.wards:
            if ward.key == key:
                return ward
        raise ValueError(f"there is no district {quote(key)}; {hint(key, (ward.key for ward in self.wards))}")

    @property
    def task(self) -> str:
        """What the seat to move has to do, in words that follow "is to"."""
        return {
            Phase.MOVING: f"play {'another' if self.has_played else 'a'} card to move militants, or pass",
            Phase.PICKING: f"pick the militants that {self.playing} moves",
            Phase.SENDING: f"send {self.picked} from {self.district} with {self.playing}",
            Phase.CALLING: "call an election",
            Phase.VOTING: f"vote in {self.district}, or pass",
            Phase.OVER: "do nothing more",
        }[self.phase]

    def __str__(self) -> str:
        status = "The match is over." if self.to_move is None else f"Seat {self.to_move} is to {self.task}."
        lines = [f"Election, round {self.round}. {status}"]
        if self.phase in (Phase.MOVING, Phase.PICKING, Phase.SENDING):
            lines.append(
                f"Turns in a row without a card: {self.idle_turns} of {len(self.players)}. "
                f"As things stand, seat {self.caller} calls the first election."
            )
        if self.phase is Phase.VOTING:
            laid = (f"seat {vote.seat} laid {vote.card or 'a card'} on {vote.party}" for vote in self.votes)
            lines.append(f"Face down: {', '.join(laid) or 'nothing yet'}")
        lines.append("Militants:")
        lines += map(_ward_line, self.wards)
        lines.append(f"Worth won: {', '.join(f'{it.party} {it.worth}' for it in self.standings)}")
        lines += (self._player_line(seat, player) for seat, player in enumerate(self.players))
        return "\n".join(lines)

    def _player_line(self, seat: int, player: Player) -> str:
        own = seat == self.seat
        hand = _cards(player.hand) if own else f"{player.hand_size} hidden"
        return (
            f"Seat {seat}{' (you)' if own else ''}: backs {player.party or 'a hidden party'}; hand: {hand}; "
            f"spent this round: {_cards(player.spent)}{'; has passed' if player.passed else ''}"
        )


def _ward_line(ward: Ward) -> str:
    if ward.representative is not None:
        note = f" (won by {ward.representative})"
    elif ward.waiting:
        note = " (election due, so no one may leave)"
    else:
        note = " (election due)" if ward.due else " (tied this round)" if ward.tied else ""
    return f"  {ward.key}{note}: {', '.join(f'{it.party} {it.count}' for it in ward.militants) or 'none'}"


def _cards(keys: tuple[str, ...]) -> str:
    return ", ".join(key if count == 1 else f"{key} ×{count}" for key, count in Counter(keys).items()) or "none"

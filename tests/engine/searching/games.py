"""Tiny games whose right answers are known."""

from dataclasses import dataclass

from hustings import HIDDEN, Announcement, Chance, Game, Outcome, Position, View


@dataclass(frozen=True)
class Known(View):
    facts: tuple[int, ...]
    """The secret and then the moves, with -1 for each that this seat has not seen."""


class Script(Position):
    """A secret number and the moves so far. Its game says who moves, what is legal, who sees what, and who scores."""

    def __init__(self, game, facts):
        self.game, self.facts = game, list(facts)

    def to_move(self):
        return self.game.mover(*self.facts)

    def legal_moves(self):
        return [] if self.to_move() is None else self.game.legal(*self.facts)

    def play(self, move):
        self.facts.append(move)

    def outcome(self):
        return Outcome.from_scores(self.game.scores(*self.facts))

    def view(self, seat):
        return Known(seat, tuple(fact if self.game.sees(seat, at) else -1 for at, fact in enumerate(self.facts)))

    def announce(self, move):
        return [Announcement(self.to_move(), "move", (move.text,), (HIDDEN,))]


class Scripted(Game):
    name = "scripted"
    player_counts = range(2, 3)
    view_type = Known
    rules = ""
    secrets_below = 1

    def set_up(self):
        return ["a", "b", "c"]

    def shuffle(self, chance):
        return {"secret": chance.below(self.secrets_below)}

    def start(self, deal):
        return Script(self, [deal["secret"]])

    def imagine(self, view, seed):
        chance = Chance(seed)
        return Script(self, [chance.below(self.secrets_below) if fact < 0 else fact for fact in view.facts])

    def mover(self, secret, *moves):
        return len(moves) if len(moves) < self.players else None

    def legal(self, secret, *moves):
        return [0, 1, 2]

    def sees(self, seat, at):
        return at > 0


class FaceDown(Scripted):
    """Seat 0 loses at once with `a`, or hides `b` or `c`. Seat 1 wins if it guesses which."""

    def mover(self, secret, *moves):
        return None if moves == (0,) else super().mover(secret, *moves)

    def legal(self, secret, *moves):
        return [1, 2] if moves else [0, 1, 2]

    def sees(self, seat, at):
        return at == seat + 1

    def scores(self, secret, hidden, guess=0):
        return [0, 1] if hidden == guess else [1, 0]


class FaceUp(FaceDown):
    def sees(self, seat, at):
        return True


class Coin(Scripted):
    """Seat 0 takes a tie with `a`, or goes on to guess a coin of three sides, which it never sees."""

    secrets_below = 3

    def mover(self, secret, *moves):
        return None if moves == (0,) or len(moves) == 2 else 0

    def legal(self, secret, *moves):
        return [0, 1, 2] if moves else [0, 1]

    def scores(self, secret, choice, guess=None):
        return [0, 0] if guess is None else [guess == secret, guess != secret]


class Trump(Scripted):
    """Whatever seat 0 does, seat 1 wins just if it plays `c`, which it holds one time in four."""

    secrets_below = 4

    def legal(self, secret, *moves):
        return [0, 1, 2] if moves and secret == 0 else [0, 1]

    def scores(self, secret, first, second):
        return [second != 2, second == 2]


class Crowd(Scripted):
    """Each of any number of seats scores the id of its move."""

    player_counts = range(1, 21)

    def scores(self, secret, *moves):
        return list(moves)


class Endless(Scripted):
    def mover(self, secret, *moves):
        return 0

    def legal(self, secret, *moves):
        return [0, 1]

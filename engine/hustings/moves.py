"""A move: a number that also knows its words."""

from typing import Self


class Move(int):
    """A move's id, with its `text`, which is its `verb` and then its `targets`.

    >>> move = Move(7, "buy westminster")
    >>> move == 7, move.verb, move.targets
    (True, 'buy', ('westminster',))
    """

    text: str
    verb: str
    targets: tuple[str, ...]

    def __new__(cls, number: int, text: str) -> Self:
        move = super().__new__(cls, number)
        verb, *targets = text.split(" ")
        vars(move).update(text=text, verb=verb, targets=tuple(targets))
        return move

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Move is shared by every match of its game, so it cannot be changed")

    def __reduce__(self) -> tuple[type[Self], tuple[int, str]]:
        return type(self), (int(self), self.text)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Move({int(self)}, {self.text!r})"

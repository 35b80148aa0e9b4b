"""What one seat knows, as a value."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

from hustings._plain import from_plain, to_plain
from hustings.errors import ViewError, hint, quote


@dataclass(frozen=True, slots=True)
class View:
    """All that one seat knows. A game's view is a frozen dataclass under this one.

    Its fields are `int`, `bool`, `str`, string enums, frozen dataclasses, `tuple[X, ...]` or `X | None` of those.
    """

    seat: int | None
    """Whose view it is; `None` for a spectator's, which holds only public facts."""

    def to_dict(self) -> dict[str, Any]:
        """Return the view as JSON holds it. `Game.parse_view` reads that back."""
        plain: dict[str, Any] = to_plain(self)
        return plain

    def edit(self, **changes: Any) -> Self:
        """Return the view with some fields changed: its own, or those of this seat's entry in `players`.

        Values are as `to_dict` gives them, and counts that follow from them are kept up. Only their types are checked
        here: `Game.sample` says whether any match could give the view.
        """
        data = self.to_dict()
        players = data.get("players")
        entry = players[self.seat] if isinstance(players, list) and self.seat is not None else None
        own = entry if isinstance(entry, dict) else {}
        for name, value in changes.items():
            if name not in data and name not in own:
                raise ViewError(f"the view has no field {quote(name)}; {hint(name, [*data, *own])}")
            (data if name in data else own)[name] = to_plain(value)
        edited: Self = from_plain(type(self), data, "view")
        return edited._recounted(self, changes.keys())

    def _recounted(self, before: Self, changed: Collection[str]) -> Self:
        """Hook for `edit`: return the view with the fields put right that follow from the changed ones."""
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return from_plain, (type(self), self.to_dict(), "view")


def check_same_facts(claimed: View, possible: View) -> None:
    """Raise `ViewError` if a view differs from the one that a state made from it gives, but for the order of lists."""
    true = possible.to_dict()
    for name, value in claimed.to_dict().items():
        if _unordered(value) != _unordered(true[name]):
            raise ViewError(f"view.{name} does not fit the rest of the view, which makes it {quote(true[name])}")


def _unordered(data: object) -> object:
    if isinstance(data, list):
        return sorted(map(_unordered, data), key=repr)
    return {key: _unordered(item) for key, item in data.items()} if isinstance(data, dict) else data

"""What a search found."""

from dataclasses import dataclass

from hustings.moves import Move


@dataclass(frozen=True, slots=True)
class Candidate:
    """One legal move, and how it fared."""

    move: Move
    visits: int
    """How many simulations began with it."""
    value: float | None
    """Their mean reward for the searcher, from -1 for last to 1 for first; `None` if there were none."""
    prior: float
    """Its share, out of 1, of the policy's or the model's favour."""


@dataclass(frozen=True, slots=True)
class SearchResult:
    """What `hustings.search` returns. `str` makes a table of it."""

    candidates: tuple[Candidate, ...]
    """Every legal move, best first: by visits, then by value, then by prior."""
    simulations: int
    moves_simulated: int
    """In the tree and in playouts."""

    @property
    def best(self) -> Move:
        """The move to make."""
        return self.candidates[0].move

    def __str__(self) -> str:
        lines = [f"{'visits':>8}   value  prior  move"]
        for each in self.candidates:
            value = "-" if each.value is None else f"{each.value:+.3f}"
            lines.append(f"{each.visits:>8}  {value:>6}  {each.prior:.3f}  {each.move}")
        return "\n".join(lines)

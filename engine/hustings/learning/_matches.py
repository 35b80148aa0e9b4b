"""The matches of a `BatchEnv` for a compiled game, stepped without the GIL."""

from collections.abc import Sequence
from typing import Any

from hustings import _native as native
from hustings import codes as c
from hustings._position import Choices, CompiledPosition
from hustings.encoding import arrays
from hustings.encoding._compiled import CompiledEncoding
from hustings.learning.step import Numbers, Step, cells

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]


class StepCells:
    """The way into each array of a checked `Step`, which it keeps alive."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.observations = arrays.floats(cells(step.observations))
        self.masks = arrays.flags(cells(step.masks))
        self.seats = arrays.numbers(cells(step.seats))
        self.rewards = arrays.floats(cells(step.rewards))
        self.dones = arrays.flags(cells(step.dones))
        self.payoffs = arrays.floats(cells(step.payoffs))
        self.scores = arrays.numbers(cells(step.scores))


class BatchRow:
    """One row of the batch: the match in hand, and the chance for those that follow it."""

    position: CompiledPosition
    key: int
    """Gives each match's seeds. Play takes nothing from it, so a row's deals do not depend on the moves."""
    seed: int
    """Of the deal."""
    stream: int
    """The opponents' chance."""
    learner: int
    """The caller's seat, if it has opponents."""

    def __init__(self, position: Any) -> None:
        self.position = position


class CompiledMatches:
    """A batch's matches. It trusts `BatchEnv`, which checks every argument and lets in one thread at a time."""

    opponent: list[int]
    """The policy of the seat that many places after the learner."""

    def __init__(self, encoding: CompiledEncoding, count: int, opponents: Sequence[int], rotates: bool) -> None:
        native.allocate(self)
        self.encoding = encoding
        self.matches = tuple([BatchRow(encoding.bare.copy()) for _ in range(count)])
        self.scratch = Choices()
        self.count, self.players = count, self.encoding.players
        self.alone, self.rotates = not opponents, rotates
        for place, policy in enumerate(opponents, 1):
            self.opponent[place] = policy

    def reset(self, keys: list[int], learners: list[int], out: Step) -> None:
        """Begin every row again."""
        sheet = StepCells(out)
        for row in range(self.count):
            match = self.matches[row]
            match.key, match.learner = keys[row], learners[row]
        with cython.nogil:
            for row in range(self.count):
                self._begin(cython.cast(BatchRow, arrays.item(self.matches, row)))
                self._clear(sheet, row)
                self._show(cython.cast(BatchRow, arrays.item(self.matches, row)), sheet, row)

    def step(self, actions: Numbers, out: Step) -> int | None:
        """Make a move in every match; or in none, and return the first row whose move is not legal."""
        moves, sheet = arrays.numbers(cells(actions)), StepCells(out)
        with cython.nogil:
            refused = self._step_all(moves, sheet)
        return None if refused == self.count else refused

    def view(self, row: int) -> Any:
        """Return the view of the seat to move in a row's match."""
        position = cython.cast(BatchRow, self.matches[row]).position
        return position.view(position.seat)

    def deal(self, row: int) -> dict[str, Any]:
        """Return the deal of a row's match."""
        return self.encoding.deal_of(cython.cast(BatchRow, self.matches[row]).seed)

    def _step_all(self, moves: arrays.Cells, sheet: StepCells) -> int:
        for row in range(self.count):
            if not self._allows(cython.cast(BatchRow, arrays.item(self.matches, row)), moves[row]):
                return row
        for row in range(self.count):
            self._step(cython.cast(BatchRow, arrays.item(self.matches, row)), moves[row], sheet, row)
        return self.count

    def _allows(self, match: BatchRow, move: int) -> bool:
        match.position.list_legal(self.scratch)
        found = False
        for index in range(self.scratch.count):
            found |= self.scratch.moves[index] == move
        return found

    def _step(self, match: BatchRow, move: int, sheet: StepCells, row: int) -> None:
        mover = match.position.seat
        match.position.step(move)
        self._play_opponents(match)
        self._clear(sheet, row)
        if match.position.seat == c.NO_SEAT:
            self._pay(match, mover, sheet, row)
            match.learner = (match.learner + self.rotates) % self.players
            self._begin(match)
        self._show(match, sheet, row)

    def _begin(self, match: BatchRow) -> None:
        """Deal, and play up to the caller's first move. Each compiled game gives every seat one."""
        match.key = native.advance(match.key)
        match.seed = arrays.scramble(match.key)
        match.stream = arrays.scramble(match.seed)
        match.position.copy_from(self.encoding.bare)
        self.encoding.deal(match.position, match.seed)
        self._play_opponents(match)

    def _play_opponents(self, match: BatchRow) -> None:
        if self.alone:
            return
        self.scratch.stream = match.stream
        while match.position.seat != c.NO_SEAT and match.position.seat != match.learner:
            policy = self.opponent[self.encoding.place(match.position.seat, match.learner)]
            match.position.step(match.position.choose(policy, self.scratch))
        match.stream = self.scratch.stream

    def _clear(self, sheet: StepCells, row: int) -> None:
        """Write that the match goes on."""
        sheet.rewards[row] = 0
        sheet.dones[row] = 0
        for cell in range(row * self.players, (row + 1) * self.players):
            sheet.payoffs[cell] = 0
            sheet.scores[cell] = 0

    def _pay(self, match: BatchRow, mover: int, sheet: StepCells, row: int) -> None:
        """Write the end of a match, with the payoffs of `rewards.payoffs`."""
        match.position.write_outcome(self.scratch.scores, self.scratch.ranks)
        for seat in range(self.players):
            lead = 0.0
            for rival in range(self.players):
                lead += self.scratch.ranks[seat] < self.scratch.ranks[rival]
                lead -= self.scratch.ranks[seat] > self.scratch.ranks[rival]
            sheet.payoffs[row * self.players + seat] = lead / (self.players - 1)
            sheet.scores[row * self.players + seat] = self.scratch.scores[seat]
        sheet.rewards[row] = sheet.payoffs[row * self.players + mover]
        sheet.dones[row] = 1

    def _show(self, match: BatchRow, sheet: StepCells, row: int) -> None:
        """Write what the seat to move knows, and may do."""
        sheet.seats[row] = match.position.seat
        observation = arrays.blank_floats(sheet.observations, row, self.encoding.size)
        self.encoding.write(match.position, match.position.seat, observation)
        mask = arrays.blank_flags(sheet.masks, row, self.encoding.move_count)
        self.encoding.write_mask(match.position, self.scratch, mask)

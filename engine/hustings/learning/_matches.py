"""The matches of a `BatchEnv` for a compiled game, stepped without the GIL."""

from collections.abc import Iterable, Sequence
from typing import Any

from hustings import _native as native
from hustings import codes as c
from hustings._position import Choices, CompiledPosition
from hustings.encoding import arrays
from hustings.encoding._compiled import CompiledEncoding
from hustings.learning.step import Manner, Numbers, Step, cells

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
    """The policy of the seat that many places after the learner, or `NO_POLICY` if its moves come from outside."""

    def __init__(self, encoding: CompiledEncoding, count: int, opponents: Sequence[int], manner: Manner) -> None:
        native.allocate(self)
        self.encoding = encoding
        self.matches = tuple([BatchRow(encoding.bare.copy()) for _ in range(count)])
        self.scratch = Choices()
        self.count, self.players = count, self.encoding.players
        self.alone, self.rotates, self.observed, self.holds = (
            not opponents,
            manner.rotates,
            manner.observed,
            manner.holds,
        )
        self.opponent[0] = c.NO_POLICY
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

    def step(self, actions: Numbers, commands: bool, goes_on: bool, out: Step) -> int | None:
        """Make a move in every match; or in none, and return the first row whose move is not legal.

        With `commands`, a move may be `NO_MOVE` or `NEXT_MATCH`. If it `goes_on` with the step that `out` tells of,
        the ends of matches there are kept.
        """
        moves, sheet = arrays.numbers(cells(actions)), StepCells(out)
        with cython.nogil:
            refused = self._step_all(moves, commands, goes_on, sheet)
        return None if refused == self.count else refused

    def positions(self, rows: Iterable[int]) -> list[Any]:
        """Return the very positions of some rows' matches."""
        return [cython.cast(BatchRow, self.matches[row]).position for row in rows]

    def write_places(self, out: Numbers) -> None:
        """Write how many places after the caller's each row's mover sits; 0 if the match is over."""
        places = arrays.numbers(cells(out))
        for row in range(self.count):
            match = self.matches[row]
            places[row] = self.encoding.place(self._viewer(match), match.learner)

    def deal(self, row: int) -> dict[str, Any]:
        """Return the deal of a row's match."""
        return self.encoding.deal_of(cython.cast(BatchRow, self.matches[row]).seed)

    def _step_all(self, moves: arrays.Cells, commands: bool, goes_on: bool, sheet: StepCells) -> int:
        for row in range(self.count):
            is_command = commands and moves[row] in (c.NO_MOVE, c.NEXT_MATCH)
            if not (is_command or self._allows(cython.cast(BatchRow, arrays.item(self.matches, row)), moves[row])):
                return row
        for row in range(self.count):
            if not goes_on:
                self._clear(sheet, row)
            if not goes_on or moves[row] != c.NO_MOVE:
                self._step(cython.cast(BatchRow, arrays.item(self.matches, row)), moves[row], sheet, row)
        return self.count

    def _allows(self, match: BatchRow, move: int) -> bool:
        match.position.list_legal(self.scratch)
        found = False
        for index in range(self.scratch.count):
            found |= self.scratch.moves[index] == move
        return found

    def _step(self, match: BatchRow, move: int, sheet: StepCells, row: int) -> None:
        if move >= 0:
            mover = match.position.seat if self.alone else match.learner
            match.position.step(move)
            self._play_opponents(match)
            if match.position.seat == c.NO_SEAT:
                self._pay(match, mover, sheet, row)
        if move == c.NEXT_MATCH or (match.position.seat == c.NO_SEAT and not self.holds):
            match.learner = (match.learner + self.rotates) % self.players
            self._begin(match)
        self._show(match, sheet, row)

    def _viewer(self, match: BatchRow) -> int:
        return match.learner if match.position.seat == c.NO_SEAT else match.position.seat

    def _begin(self, match: BatchRow) -> None:
        """Deal, and play up to the first move from outside. Each compiled game gives every seat one."""
        match.key = native.advance(match.key)
        match.seed = arrays.scramble(match.key)
        match.stream = arrays.scramble(match.seed)
        match.position.copy_from(self.encoding.bare)
        self.encoding.deal(match.position, match.seed)
        self._play_opponents(match)

    def _play_opponents(self, match: BatchRow) -> None:
        self.scratch.stream = match.stream
        while match.position.seat != c.NO_SEAT:
            policy = (
                c.NO_POLICY if self.alone else self.opponent[self.encoding.place(match.position.seat, match.learner)]
            )
            if policy != c.NO_POLICY:
                match.position.step(match.position.choose(policy, self.scratch))
            elif self.observed or not self._make_only_move(match):
                break
        match.stream = self.scratch.stream

    def _make_only_move(self, match: BatchRow) -> bool:
        match.position.list_legal(self.scratch)
        if self.scratch.count > 1:
            return False
        match.position.step(self.scratch.moves[0])
        return True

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
        """Write what the seat to move knows, and may do; at the end, the caller's."""
        sheet.seats[row] = self._viewer(match)
        if not self.observed:
            return
        observation = arrays.blank_floats(sheet.observations, row, self.encoding.size)
        self.encoding.write(match.position, self._viewer(match), observation)
        mask = arrays.blank_flags(sheet.masks, row, self.encoding.move_count)
        self.encoding.write_mask(match.position, self.scratch, mask)

"""A match's frames, made one at a time."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from hustings import Game, State, View
from hustings_service.web.viewer.patches import patch

Frame: TypeAlias = dict[str, Any]


@dataclass(frozen=True, slots=True)
class _Text:
    lines: tuple[str, ...]


class Camera:
    """Takes the frames of one match, with what a spectator knows and what the given seats do. It asks for no more."""

    def __init__(self, game: Game[Any], seats: Iterable[int] = ()) -> None:
        self.seats = tuple(seats)
        self._game, self._is_drawn = game, game.pieces() is not None
        self._taken = 0
        self._views: dict[int | None, View] = {}
        self._mover: int | None = None
        self._is_forced = False
        self._public: View | _Text | None = None
        self._secrets: dict[int, Any] = {}
        self._tally: list[int] = []

    def frame(self, state: State, *, by_referee: bool = False, note: str = "") -> Frame:
        """Call this at the deal, and after each move. The mover's note is kept only if its seat is one of `seats`."""
        if state.move_number != self._taken:
            raise ValueError(f"the next frame is of the match after {self._taken} moves, not {state.move_number}")
        views: dict[int | None, View] = {seat: state.view(seat) for seat in (None, *self.seats)}
        own: dict[int, Frame] = {seat: {} for seat in self.seats}
        frame: Frame = {}
        if not self._taken:
            frame = self._introduce(views, own)
        elif self._views:
            frame = self._tell(state, views, own)
        public = self._shown(views[None])
        if change := patch(self._public, public):
            frame["view"] = change
        for seat in self.seats:
            if (secrets := patch(public, self._shown(views[seat]))) != self._secrets.get(seat):
                own[seat]["view"] = self._secrets[seat] = secrets
        if (tally := list(self._game.tally(views[None]).values())) != self._tally:
            frame["tally"] = self._tally = tally
        if state.seat != self._mover:
            frame["next"] = state.seat
        if by_referee:
            frame["referee"] = True
        if self._is_forced:
            frame["forced"] = True
        self._is_forced = state.forced
        if note and self._mover in own:
            own[self._mover]["note"] = note
        if any(own.values()):
            frame["own"] = {str(seat): it for seat, it in own.items() if it}
        self._taken, self._views, self._mover, self._public = self._taken + 1, views, state.seat, public
        return frame

    def join(self, state: State) -> None:
        """Call this first, in place of `frame` for this state and all before it. The next frames are no different."""
        self._taken = state.move_number
        self.frame(state)

    def _shown(self, view: View) -> View | _Text:
        return view if self._is_drawn else _Text(tuple(str(view).splitlines()))

    def _introduce(self, views: dict[int | None, View], own: dict[int, Frame]) -> Frame:
        for seat in self.seats:
            own[seat]["words"] = self._game.introduce(views[seat])
        frame = {"words": "The match begins."}
        if len(self.seats) > 1:
            frame["all"] = "\n".join(it["words"] for it in own.values())
        return frame

    def _tell(self, state: State, views: dict[int | None, View], own: dict[int, Frame]) -> Frame:
        tell, number = self._game.tell, state.move_number - 1
        public = state.events(None, number)
        frame: Frame = {
            "events": [[event.seat, event.verb, *event.targets] for event in public],
            "words": tell(self._views[None], public, views[None]),
        }
        fuller = {seat: events for seat in self.seats if (events := state.events(seat, number)) != public}
        for seat, events in fuller.items():
            own[seat]["words"] = tell(self._views[seat], events, views[seat])
        if len(fuller) > 1:
            fullest = [fuller[event.seat][at] if event.seat in fuller else event for at, event in enumerate(public)]
            witness = self._mover if self._mover in own else None
            frame["all"] = tell(self._views[witness], fullest, views[witness])
        return frame

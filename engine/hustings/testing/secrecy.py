"""Looking for leaks, with no help from the game's sampler.

A twin is the match played again with one change: an entry of the deal, or a move. A viewer whose first view and events
are the same in both cannot tell them apart, so all else that it is shown must be the same too. And if its events do
differ, in a way that still matters, so must its view. Views and events are thus each other's witness. What both give
away, only `Game.secrets` can show.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from hustings._game import Place, State, rebuild
from hustings.errors import IllegalMoveError
from hustings.testing.deals import DealEditor, describe_edit
from hustings.testing.places import contrast, differing, entries, spell
from hustings.testing.trial import Trial, Viewer, who

Projection: TypeAlias = Callable[[State, int | None], object]

_MOST_TWINS = 24
_TWIN_MATCHES = 3
"""Twins are made until they have run for this many times the length of the match."""
_EDITS_AT_THE_START = 60
_EDITS_LATER = 6
_SEARCHES = 1500


class Doubt(NamedTuple):
    """A twin's proof that, at position `number`, a viewer cannot know one fact of the view that `holder` has."""

    number: int
    viewer: Viewer
    holder: Viewer
    place: Place
    after_move: bool
    """Whether the fact appears only once the viewer has made the match's next move."""


class _Twin(NamedTuple):
    deal: dict[str, Any]
    moves: list[int]
    first: int
    """The last position before it can part from the match."""
    change: str


def check_something_is_secret(trial: Trial, editor: DealEditor) -> None:
    """Unless a game declares otherwise, no one sees the whole deal, nor all that a rival sees of it."""
    places, first = editor.places, trial.views[0]
    if not places or trial.game.secrets(trial.state_at(0), None) is not None:
        return
    noticed: set[frozenset[Viewer]] = set()
    pairs = [(one, other) for one in trial.viewers[:-1] for other in trial.viewers if one != other]
    within = set(places)
    for search in range(min(_SEARCHES, 40 * len(places))):
        if deal := editor.edit(trial.deal, places[search % len(places)], within):
            views = trial.views_of(trial.game.new_state(deal=deal))
            noticed.add(frozenset(viewer for viewer in trial.viewers if views[viewer] != first[viewer]))
        if all(any(one in group and other not in group for group in noticed) for one, other in pairs):
            return
    advice = "if the rules do show that, define `secrets` to say what they hide"
    for viewer in trial.viewers:
        if noticed and all(viewer in group for group in noticed):
            trial.fail("a view does not leak", f"{who(viewer)} sees every change to the deal; {advice}")
    for one, other in pairs:
        groups = [group for group in noticed if one in group]
        if any(None not in group for group in groups) and all(other in group for group in groups):
            trial.fail("a view does not leak", f"{who(other)} sees all that seat {one} does of the deal; {advice}")


def check_declared_secrets(trial: Trial, editor: DealEditor, projections: Mapping[str, Projection]) -> None:
    """Changing what the game declares to be secret from a viewer changes nothing for that viewer."""
    for number in trial.stops:
        for viewer in trial.viewers if number == 0 else [trial.chance.choice(trial.viewers)]:
            state = trial.state_at(number)
            secrets = list(trial.game.secrets(state, viewer) or ())
            if unknown := set(secrets) - dict(entries(trial.deal)).keys():
                trial.fail("secrets are entries of the deal", f"{spell('deal', min(unknown, key=str))} is not one")
            deal, twin, within = trial.deal, None, set(secrets)
            edits = min(len(secrets), _EDITS_LATER if number else _EDITS_AT_THE_START)
            for place in trial.chance.sample(secrets, edits):
                if edited := editor.edit(deal, place, within):
                    with suppress(IllegalMoveError):
                        deal, twin = edited, rebuild(trial.game, edited, trial.moves[:number])
            if twin is not None:
                change = f"{describe_edit(trial.deal, deal)}, which `secrets` hides from it"
                _require_same(trial, "a view", viewer, change, state.view(viewer), twin.view(viewer))
                _require_same(trial, "an event", viewer, change, state.events(viewer), twin.events(viewer))
                _compare_all_shown(trial, state, twin, viewer, change, projections)


def check_twins(trial: Trial, editor: DealEditor, projections: Mapping[str, Projection]) -> list[Doubt]:
    """Play twins beside the match, and return what they prove a viewer cannot know."""
    doubts: list[Doubt] = []
    compared: set[object] = set()
    for twins in (_twins_by_deal(trial, editor), _twins_by_move(trial)):
        steps = 0
        for count, twin in enumerate(twins, 1):
            steps += _play_beside(trial, twin, projections, compared, doubts)
            if count > _MOST_TWINS // 4 and steps >= _TWIN_MATCHES * len(trial.moves):
                break
    return doubts


def _twins_by_deal(trial: Trial, editor: DealEditor) -> Iterator[_Twin]:
    places = editor.places
    # Chosen by list first, so that a short one, such as the seats' secret roles, is not lost among the cards.
    lists: dict[Place, list[Place]] = {}
    for place in places:
        lists.setdefault(place[:1], []).append(place)
    groups, within = list(lists.values()), set(places)
    for count in range(_MOST_TWINS if places else 0):
        if deal := editor.edit(trial.deal, trial.chance.choice(groups[count % len(groups)]), within):
            yield _Twin(deal, trial.moves, 0, describe_edit(trial.deal, deal))


def _twins_by_move(trial: Trial) -> Iterator[_Twin]:
    """Change one move, for the most alike of the others: a face-down card for another, say."""
    table = trial.game.moves
    by_verb: dict[str, list[int]] = {}
    for number, move in enumerate(trial.moves):
        by_verb.setdefault(table[move].verb, []).append(number)
    groups = list(by_verb.values())
    for count in range(_MOST_TWINS if groups else 0):
        number = trial.chance.choice(groups[count % len(groups)])
        made = table[trial.moves[number]]
        others = [table[move] for move in trial.state_at(number).legal_moves() if move != made]
        trial.chance.shuffle(others)
        if others:
            other = max(others, key=lambda move: (move.verb == made.verb, move.targets[1:] == made.targets[1:]))
            moves = [*trial.moves[:number], int(other), *trial.moves[number + 1 :]]
            yield _Twin(trial.deal, moves, number, f"with {other.text!r} for move {number}, {made.text!r}")


def _play_beside(
    trial: Trial, twin: _Twin, projections: Mapping[str, Projection], compared: set[object], doubts: list[Doubt]
) -> int:
    """Play a twin until all have noticed it, or a move is illegal in it. Return how many positions that took."""
    real, other = trial.state_at(twin.first), rebuild(trial.game, twin.deal, twin.moves[: twin.first])
    fooled, forgotten, doubter, kinds_met = list(trial.viewers), "", None, set[object]()
    while True:
        number = trial.at = real.move_number
        views = trial.views_of(other)
        differs = [viewer for viewer in trial.viewers if views[viewer] != trial.views[number][viewer]]
        for viewer in list(fooled):
            events = [state.events(viewer, max(twin.first, number - 1)) for state in (real, other)]
            if events[0] != events[1]:
                fooled.remove(viewer)
                if viewer not in differs:
                    forgotten = f"the events of move {number - 1} tell {who(viewer)} {contrast(*events)}"
            elif viewer in differs and number > twin.first:
                seen = contrast(trial.views[number][viewer], views[viewer])
                reason = "though its events are the same; if it does see that, `announce` must say so"
                trial.fail("a view does not leak", f"{twin.change}, {who(viewer)} finds that {seen}, {reason}")
            elif viewer in differs:
                fooled.remove(viewer)
        if forgotten and differs:
            reason = "which still matters but is not in its view; if it does see that, the view must keep it"
            trial.fail("an event does not leak", f"{twin.change}, {forgotten}, {reason}")
        if fooled and None not in fooled:
            trial.fail("a spectator sees only public facts", f"{twin.change}, it notices and {who(fooled[0])} does not")
        for viewer in fooled:
            _compare_turn(trial, real, other, viewer, twin.change)
            # The slower comparisons are made once for each kind of position and of difference.
            occasion = (trial.kinds[number], viewer == real.seat, viewer is None, bool(differs))
            if occasion not in kinds_met:
                kinds_met.add(occasion)
                _compare_all_shown(trial, real, other, viewer, twin.change, projections)
                doubts += _doubts(trial, Doubt(number, viewer, None, (), False), differs, views, compared)
        if doubter is not None and doubter not in fooled:
            doubts += _doubts(trial, Doubt(number - 1, doubter, None, (), True), differs, views, compared)
        if real.over or not (fooled or forgotten) or twin.moves[number] not in other.legal_moves():
            return number - twin.first + 1
        doubter = real.seat if real.seat in fooled and twin.moves[number] == trial.moves[number] else None
        real.apply(trial.moves[number])
        trial.apply(other, twin.moves[number])


def _doubts(
    trial: Trial, doubt: Doubt, holders: list[Viewer], views: Mapping[Viewer, Any], compared: set[object]
) -> Iterator[Doubt]:
    """Yield a doubt for each sort of fact that differs, if this kind of position has not had one."""
    for holder in trial.chance.sample(holders, min(len(holders), 2)):
        for place in differing(trial.views[trial.at][holder], views[holder]):
            sort = (trial.kinds[doubt.number], doubt.after_move, *(key for key in place if isinstance(key, str)))
            if sort not in compared:
                compared.add(sort)
                yield doubt._replace(holder=holder, place=place)


def _compare_turn(trial: Trial, real: State, other: State, viewer: Viewer, change: str) -> None:
    _require_same(trial, "the seat to move", viewer, change, real.seat, other.seat)
    if viewer is None:
        _require_same(trial, "`forced`", viewer, change, real.forced, other.forced)
    elif viewer == real.seat:
        _require_same(trial, "the list of legal moves", viewer, change, real.legal_moves(), other.legal_moves())
        for policy in trial.game.policies:
            suggested = [trial.game.move_name(state.suggest(policy, trial.at)) for state in (real, other)]
            _require_same(trial, "a policy", viewer, f"{change}, asking {policy}", *suggested)


def _compare_all_shown(
    trial: Trial, real: State, other: State, viewer: Viewer, change: str, projections: Mapping[str, Projection]
) -> None:
    _compare_turn(trial, real, other, viewer, change)
    ours, theirs = real.view(viewer), other.view(viewer)
    for name, show in {"`to_dict`": type(ours).to_dict, "`str`": str, "`repr`": repr, "`hash`": hash}.items():
        _require_same(trial, name, viewer, change, show(ours), show(theirs))
    for name, project in projections.items():
        _require_same(trial, name, viewer, change, project(real, viewer), project(other, viewer))


def _require_same(trial: Trial, what: str, viewer: Viewer, change: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        trial.fail(
            f"{what} does not leak", f"{change}, {who(viewer)} can tell the difference: {contrast(ours, theirs)}"
        )

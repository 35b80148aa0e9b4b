"""The promises of `Game.sample` and `Game.parse_view`."""

import json
from collections.abc import Iterable
from typing import Any

from hustings._game import State
from hustings.errors import quote
from hustings.testing.places import changed, contrast, facts, spell
from hustings.testing.secrecy import Doubt
from hustings.testing.trial import Trial, Viewer, who
from hustings.view import View

_DRAWS = 1000
"""A fact that is the same in this many samples is taken never to vary."""
_EDITS = 3


def check_samples(trial: Trial) -> None:
    """A view survives JSON and sampling, and a wrong one is refused."""
    for number in trial.stops:
        state = trial.state_at(number)
        for viewer in dict.fromkeys([state.seat, trial.chance.choice(trial.viewers)]):
            _check_sample(trial, state, viewer)
        _check_wrong_views(trial, state.view(trial.chance.choice(trial.viewers)))


def check_variety(trial: Trial, doubts: Iterable[Doubt]) -> None:
    """What a twin has proved that a viewer cannot know differs between samples of its view."""
    for doubt in doubts:
        view, first = trial.state_at(doubt.number).view(doubt.viewer), None
        for seed in range(_DRAWS):
            sample = trial.game.sample(view, seed)
            if doubt.after_move:
                sample.apply(trial.moves[doubt.number])
            value = facts(sample.view(doubt.holder)).get(doubt.place)
            if seed == 0:
                first = value
            elif value != first:
                break
        else:
            when = f" after {trial.game.move_name(trial.moves[doubt.number])!r}" if doubt.after_move else ""
            truth = facts(trial.views[doubt.number + doubt.after_move][doubt.holder]).get(doubt.place)
            trial.fail(
                "samples vary what is hidden",
                f"{who(doubt.viewer)} cannot know {spell('view', doubt.place)} of {who(doubt.holder)}{when}, but it is "
                f"{quote(first)} in all of {_DRAWS:,} samples{', which is the truth' if first == truth else ''}",
            )


def _check_sample(trial: Trial, state: State, viewer: Viewer) -> None:
    game, view, seed = trial.game, state.view(viewer), trial.chance.getrandbits(32)
    promise, what = "a sample gives the view and plays to the end", f"the sample of {who(viewer)} with seed {seed}"
    try:
        sample = game.sample(view, seed)
    except ValueError as error:
        trial.fail(promise, f"the true view of {who(viewer)} is refused: {error}", error)
    for each in (viewer, None):
        if sample.view(each) != state.view(each):
            trial.fail(promise, f"in {what}, {contrast(state.view(each), sample.view(each))} for {who(each)}")
    drawn = trial.views_of(sample)
    again = trial.views_of(game.sample(_through_json(trial, view), seed))
    if drawn != again:
        difference = contrast(list(drawn.values()), list(again.values()))
        trial.fail("a sample depends on the view and the seed alone", f"drawing {what} twice, {difference}")
    turns = [_turn(trial, each, viewer) for each in (state, sample)]
    for name in turns[0]:
        if turns[0][name] != turns[1].get(name):
            trial.fail(f"{name} does not leak", f"in {what}, it is {contrast(turns[0][name], turns[1].get(name))}")
    trial.finish(sample, promise, what)


def _turn(trial: Trial, state: State, viewer: Viewer) -> dict[str, object]:
    """Return what must follow from the viewer's view."""
    turn: dict[str, object] = {"the seat to move": state.seat, "`forced`": state.forced}
    if viewer is not None and viewer == state.seat:
        turn["the list of legal moves"] = state.legal_moves()
        turn["a policy"] = [(policy, state.suggest(policy, 0)) for policy in trial.game.policies]
    return turn


def _through_json(trial: Trial, view: View) -> View:
    promise = "a view comes back from JSON"
    try:
        parsed: View = trial.game.parse_view(json.loads(json.dumps(view.to_dict())))
    except (TypeError, ValueError) as error:
        trial.fail(promise, f"that of {who(view.seat)} raises {error!r}", error)
    if parsed != view:
        trial.fail(promise, f"for {who(view.seat)}, {contrast(view, parsed)}")
    return parsed


def _check_wrong_views(trial: Trial, view: View) -> None:
    promise, known = "a wrong view is a ValueError", list(facts(view).items())
    for place, value in trial.chance.sample(known, min(len(known), _EDITS)):
        wrong = trial.chance.choice(_wrong_values(value))
        what = f"the view of {who(view.seat)} with {spell('view', place)} = {quote(wrong)}"
        try:
            sample = trial.game.sample(trial.game.parse_view(changed(view.to_dict(), {place: wrong})), 0)
        except ValueError:
            continue
        except Exception as error:
            trial.fail(promise, f"{what} raises {error!r}", error)
        trial.finish(sample, promise, f"{what}, which is accepted,")


def _wrong_values(value: Any) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value - 1, value + 1, -1, 1 << 40, None]
    if isinstance(value, list):
        return [value[1:], value + value[:1], value * 50, [*value, "?"], [*value, 1 << 40]]
    return ["?", 0, None]

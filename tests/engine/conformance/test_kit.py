import pickle

import pytest

from hustings.testing import ConformanceError, check_game
from tests.engine.conformance.broken import BROKEN, deal_as_secrets
from tests.engine.conformance.toy import Toy


class ToyWithSecrets(Toy):
    secrets = deal_as_secrets


@pytest.mark.parametrize("game", [Toy, ToyWithSecrets.load()], ids=["a class", "a loaded game with secrets"])
def test_a_sound_game_passes(game):
    assert check_game(game, moves=100, projections={"the wire": lambda state, seat: repr(state.view(seat))}) is None


@pytest.mark.parametrize("fault", BROKEN)
def test_a_game_with_one_fault_fails_for_that_fault(fault):
    game, promise = BROKEN[fault]
    with pytest.raises(ConformanceError) as failure:
        check_game(game, moves=500, max_moves=200)
    assert failure.value.promise == promise, failure.value


def test_a_projection_that_leaks_fails_by_its_name():
    with pytest.raises(ConformanceError, match="the wire does not leak"):
        check_game(Toy, projections={"the wire": lambda state, seat: state.view(0).hand})


def test_a_failure_gives_the_seed_and_the_moves_that_lead_to_it():
    game = BROKEN["ShowsTheTopCardLateOn"][0].load()
    with pytest.raises(ConformanceError) as first:
        check_game(game, seed=40)
    failure = pickle.loads(pickle.dumps(first.value))  # as it comes back from a worker
    assert f"before move 6 of new_state(seed={failure.seed})" in str(failure)
    state = game.new_state(failure.seed)
    for move in failure.moves:
        state.apply(move)
    assert f"view.note is '{state.view(None).note}' or " in str(failure)
    with pytest.raises(ConformanceError) as again:
        check_game(game, seed=failure.seed, moves=1)
    assert str(again.value) == str(failure)


def test_a_class_that_cannot_be_imported_is_told_what_to_do():
    class Local(Toy):
        pass

    check_game(Local, moves=1, other_process=False)
    with pytest.raises(ConformanceError, match="pass other_process=False"):
        check_game(Local, moves=1)


def test_a_loaded_game_cannot_be_checked_at_another_table_size():
    with pytest.raises(ValueError, match="already loaded"):
        check_game(Toy.load(), players=3)

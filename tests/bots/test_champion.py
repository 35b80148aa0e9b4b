import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import hustings
from hustings.networks import Network
from hustings_bots import ask, builtin, builtin_names, play
from hustings_bots.builtin_bots import check_builtin
from hustings_service.errors import SetupError
from hustings_service.workbench.lineup import bot_keys
from hustings_tournament.spec import TournamentFileError, parse_tournament
from tests.engine.learning.test_batch import SHORT
from tests.engine.networks.random_networks import champions  # noqa: F401

pytestmark = pytest.mark.usefixtures("champions")
LONDON, ELECTION = hustings.load("london", 3), hustings.load("election", 2)


@pytest.mark.parametrize("params", [{"simulations": 0}, {"seconds": 0}])
def test_with_no_time_to_think_it_makes_the_networks_likeliest_move(params):
    game = LONDON
    state = game.new_state(3)
    for _ in range(12):
        likeliest = Network.load(game)([state])[0].argmax()
        assert ask(builtin("champion"), state, params=params) == likeliest
        state.apply(likeliest)


def test_a_match_repeats_by_seed_on_any_thread_and_its_class_can_be_sent_to_a_process():
    kind = pickle.loads(pickle.dumps(builtin("champion")))
    with ThreadPoolExecutor(2) as threads:
        first, again = threads.map(
            lambda _: play(ELECTION, [kind, "quick"], 1, params={0: {"simulations": 8}}), range(2)
        )
    assert first.moves == again.moves


def test_on_another_edition_it_says_how_to_train_one(tmp_path):
    assert (builtin_names(ELECTION)[-2:], builtin_names(SHORT)[-1]) == (("search", "champion"), "search")
    with pytest.raises(ValueError, match="`hustings train election --players 2 --edition FILE` trains one"):
        check_builtin("champion", SHORT, {})
    with pytest.raises(SetupError, match="--edition house-1` trains one"):
        bot_keys("champion", hustings.load("election", 2, "house-1"))
    cup = {"name": "Cup", "game": "election", "edition": "house-1", "format": "ladder"}
    with pytest.raises(TournamentFileError, match="--edition house-1` trains one"):
        parse_tournament(cup | {"bots": [{"name": "top", "builtin": "champion"}]}, folder=tmp_path, source="cup.toml")


def test_a_folder_of_its_name_is_never_mistaken_for_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert bot_keys("champion", LONDON) == {"builtin": "champion"}
    (tmp_path / "champion").mkdir()
    (tmp_path / "champion" / "bot.toml").write_text('command = "python bot.py"')
    with pytest.raises(SetupError, match="champion is a built-in, and a folder here"):
        bot_keys("champion", LONDON)

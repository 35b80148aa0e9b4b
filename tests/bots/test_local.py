import pickle
import subprocess
import sys

import pytest

import hustings
from hustings_bots import Bot, ask, builtin, play

GAME = hustings.load("london", players=2)


class Buyer(Bot):
    def move(self, turn):
        buys = [move for move in turn.moves if move.verb == "buy"]
        if buys and turn.view.me.money >= 12:
            return buys[0]
        return turn.suggest("greedy").text


def test_a_seed_repeats_a_match_between_a_bot_and_a_built_in():
    first, again, other = (play(GAME, [Buyer, "random"], seed=seed) for seed in (1, 1, 2))
    assert first.moves == again.moves != other.moves
    assert first.outcome.winners == (0,)


def test_a_bot_has_its_attributes_from_init_on_and_sees_every_event_once():
    bots = []

    class Watcher(Buyer):
        def __init__(self):
            self.depth, self.seen = self.params["depth"], []

        def start(self):
            bots.append(self)

        def move(self, turn):
            self.seen += turn.events
            assert self.game.sample(turn.view, 1).legal_moves() == list(turn.moves)
            return super().move(turn)

        def end(self, result):
            self.seen += result.events
            self.result = result

    state = play(GAME, ["greedy", Watcher], seed=3, params={1: {"depth": 4}})
    (bot,) = bots
    assert (bot.seat, bot.depth, bot.seen) == (1, 4, state.events(1))
    assert (bot.result.outcome, bot.result.view) == (state.outcome, state.view(1))


@pytest.mark.parametrize("name", hustings.games())
def test_a_turn_in_words_has_the_events_the_view_and_every_legal_move(name):
    turns = []

    class Reader(Bot):
        def move(self, turn):
            turns.append(turn)
            return turn.suggest("random")

    play(hustings.load(name), ["random", Reader], seed=1)
    text = str(turns[0])
    assert str(turns[0].view) in text
    assert all(f"\n  {line}" in text for line in (*turns[0].moves, *turns[0].events))


def test_a_mistake_raises():
    class Cheat(Bot):
        def move(self, turn):
            return "buy atlantis" if self.seat else "done"

    with pytest.raises(hustings.IllegalMoveError):
        play(GAME, [Cheat, "random"])
    with pytest.raises(hustings.MalformedMoveError):
        play(GAME, ["random", Cheat])


@pytest.mark.parametrize(
    ("bots", "params", "complaint"),
    [
        (["random"], None, "needs 2 bots, not 1"),
        (["random", "gredy"], None, "did you mean 'greedy'"),
        (["random", Buyer()], None, r"Mine and not Mine\(\)"),
        (["random", Bot], None, "Bot must define move"),
        (["random", type("Mine", (Buyer,), {"version": 2})], None, "Mine.version must be text"),
        (["random", type("Mine", (Buyer,), {"games": "london"})], None, r"with its comma: \('london',\)"),
        (["random", "greedy"], {1: {"mistakes": 2}}, "from 0 to 1"),
    ],
)
def test_a_wrong_table_is_named(bots, params, complaint):
    with pytest.raises((ValueError, TypeError), match=complaint):
        play(GAME, bots, params=params)


def test_greedy_with_mistakes_lies_between_greedy_and_random():
    def wins(rival):
        matches = [play(GAME, ["greedy", rival], seed, params={0: {"mistakes": 0.3}}) for seed in range(5)]
        return sum(state.outcome.ranks[0] == 1 for state in matches)

    assert wins("greedy") < 2
    assert wins("random") == 5


@pytest.mark.parametrize("params", [{"mistakes": 1}, {"0": {"mistakes": 1}}, {2: {}}, {0: 1}, [{"mistakes": 1}, {}]])
def test_params_that_are_not_by_seat_are_refused_and_not_ignored(params):
    with pytest.raises(ValueError, match="params are by seat, from 0 to 1"):
        play(GAME, ["greedy", "greedy"], 1, params=params)


@pytest.mark.parametrize(
    ("game", "bots", "why"),
    [("london", [Buyer] * 2, "expected a game"), (GAME, Buyer, "one for each seat"), (GAME, "ab", "one for each seat")],
)
def test_a_name_for_the_game_or_one_bot_for_the_table_is_explained(game, bots, why):
    with pytest.raises(TypeError, match=why):
        play(game, bots)


def test_the_built_ins_classes_can_be_sent_to_a_new_process():
    kinds = [builtin(name) for name in ("quick", "search")]
    script = "import pickle, sys; print([kind.version for kind in pickle.load(sys.stdin.buffer)])"
    printed = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(kinds))
    assert printed.decode().strip() == str([f"{name} {hustings.__version__}" for name in ("quick", "search")])


def test_a_turn_can_be_sent_to_a_worker():
    class Sender(Bot):
        def move(self, turn):
            sent = pickle.loads(pickle.dumps(turn))
            assert (sent.view, sent.events, str(sent)) == (turn.view, turn.events, str(turn))
            assert sent.events
            assert sent.suggest("random") == turn.suggest("random")
            return sent.suggest()

    state = GAME.new_state(1)
    state.apply("draw")
    assert ask(Sender, state) in state.legal_moves()

"""What seeds lead to in each built-in game. Run as a module, it prints that as JSON."""

import json

import hustings
from hustings import registry
from tests.engine.matches import after, views


def traces():
    found = {}
    for name in registry._BUILT_IN:
        counts = hustings.load(name).player_counts
        for players in (counts[0], counts[-1]):
            game = hustings.load(name, players)
            for seed, policy in enumerate(game.policies):
                dealt, sample = game.new_state(seed), game.sample(after(game, 60, seed).view(0), seed)
                drawn = [view.to_dict() for view in views(sample)]
                for state in (dealt, sample):
                    state.playout(seed, policy)
                ends = [[list(state.moves), list(state.outcome.scores)] for state in (dealt, sample)]
                found[f"{name} for {players}, {policy}"] = [drawn, ends]
        for moves in (0, 61):
            state = after(game, moves)
            view = state.view(state.seat)
            beliefs = game.infer(view, state.events(view.seat))
            found[f"{name}, search at move {moves}"] = str(
                hustings.search(game, view, simulations=24, seed=1, beliefs=beliefs, exploration=0)
            )
    return found


if __name__ == "__main__":
    print(json.dumps({"compiled": hustings.compiled, "traces": traces()}))

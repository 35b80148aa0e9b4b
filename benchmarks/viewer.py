"""What a replay costs the viewer: its size, and the CPU time to make it against telling the match in the terminal."""

import statistics
import time
from collections.abc import Callable, Sequence

import hustings
from hustings_service.web.viewer import packed, reel

TABLES = (("london", 2), ("london", 4), ("election", 2), ("election", 6))
MATCHES = 5


def _greedy_match(name: str, players: int, seed: int) -> hustings.Replay:
    state = hustings.load(name, players).new_state(seed)
    state.playout(seed, "greedy")
    return hustings.Replay.of(state)


def _cost(replays: Sequence[hustings.Replay], work: Callable[[hustings.Replay], int]) -> tuple[float, float]:
    """Return the mean seconds of some work, and the mean of what it returns."""
    began = time.process_time()
    results = [work(replay) for replay in replays]
    return (time.process_time() - began) / len(replays), statistics.mean(results)


def main() -> None:
    """Print a Markdown table."""
    print("| Match | Moves | Size | Time | Against `hustings replay` |\n|---|---|---|---|---|")
    for name, players in TABLES:
        replays = [_greedy_match(name, players, seed) for seed in range(MATCHES)]
        moves = statistics.mean(len(replay.moves) for replay in replays)
        telling, _ = _cost(replays, lambda replay: len(list(replay.tell(everything=True))))
        making, size = _cost(replays, lambda replay: len(packed(reel(replay))))
        cells = f"{moves:.0f} | {size / 1000:.0f} kB | {making * 1000:.0f} ms | {making / telling:.1f}×"
        print(f"| {name.capitalize()} for {players} | {cells} |")


if __name__ == "__main__":
    main()

"""Each command, from its start to its exit, beside Python's own start."""

import contextlib
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks.matches import row
from benchmarks.store import played
from hustings import Replay, load
from hustings_tournament.formats import History, next_round
from hustings_tournament.secret import Secret
from hustings_tournament.spec import read_tournament
from hustings_tournament.store import Store, TournamentState, Witness

TRIES, WORTH_REPEATING = 3, 3.0
TIME_LIMIT = 600


@dataclass(frozen=True)
class Size:
    """One column's inputs."""

    game: str
    players: int
    bots: int
    matches_per_bot: int
    results: int
    """Rows of the file that is rated."""
    playthroughs: int


SIZES = {"Small": Size("london", 2, 4, 12, 100, 1), "Large": Size("election", 6, 200, 150, 300_000, 20)}
ALONE = (
    "--help",
    "rules {game} --players {players}",
    "new python fresh-{try}",
    "playthroughs {game} --players {players} --matches {playthroughs} --views all --out games-{try}.jsonl",
    "match {game} mybot --players {players} --seed 1",
    "check mybot --game {game} --players {players}",
    "compare {game} greedy quick --players {players} --deals 20",
    "replay match.json",
    "replay match.json --review --seat 0",
    "replay cup.toml --match 2",
    "rate results.csv",
    "run cup.toml --dry-run",
    "run cup.toml",
    "admin standings cup.toml",
    "admin explain cup.toml 2",
    "admin rulings cup.toml",
    "export cup.toml --out export-{try}",
    "export cup.toml --site --replays 200 --out site-{try}",
    "audit export-0",
)
WITH_A_SERVER = (
    "admin list",
    "admin standings Cup",
    "admin matches Cup",
    "admin replay Cup 2",
    "admin create ladder-{try}.toml",
    "admin issue-token bot0",
    "admin issue-read-tokens Cup --out tokens-{try}.csv",
    "admin void Cup {number} --reason survey",
    "admin reverse Cup {number} --reason survey",
    "admin add-bot Ladder0 late{try} --builtin random",
    "admin withdraw-bot Ladder0 bot{number}",
    "admin pause Ladder{try}",
    "admin resume Ladder{try}",
    "admin cancel Ladder{try}",
)
AS_AN_ENTRANT = ("my tournaments", "my matches --tournament Cup", "join entrant.env --folder mybot")


def prepare(folder: Path, size: Size) -> None:
    """Write a finished tournament of random play, and the other files that the commands read."""
    head = f'game = "{size.game}"\nplayers = {size.players}\n'
    field = "".join(f'[[bots]]\nname = "bot{number}"\nremote = true\n' for number in range(size.bots))
    (folder / "cup.toml").write_text(f'name = "Cup"\n{head}matches_per_bot = {size.matches_per_bot}\n{field}')
    for number in range(TRIES):
        (folder / f"ladder-{number}.toml").write_text(f'name = "Ladder{number}"\n{head}format = "ladder"\n{field}')
    tournament, secret, data = read_tournament(folder / "cup.toml"), Secret.fresh(), folder / "hustings-data"
    game, schedule = tournament.load_game(), next_round(tournament, History())
    with Store.open(data / "hustings.db", witness=Witness([data], [], print)) as store:
        key = store.create_tournament(tournament, secret).id
        store.add_pairings(key, schedule)
        for pairing in schedule:
            store.add_match(key, played(game, secret, pairing))
        store.set_state(key, TournamentState.FINISHED)
    state = load(size.game, size.players).new_state(1)
    state.playout(1, "greedy")
    Replay.of(state).save(folder / "match.json")
    dice, lines = random.Random(1), ["match,bot,rank\n"]
    for match in range(size.results // size.players):
        table = sorted(dice.sample(range(size.bots), size.players), key=lambda bot: dice.gauss(bot / size.bots, 1))
        lines += (f"{match},bot{bot},{rank}\n" for rank, bot in enumerate(table, 1))
    (folder / "results.csv").write_text("".join(lines))
    subprocess.run(_hustings("new python mybot"), cwd=folder, check=True, capture_output=True)


def seconds(command: str, folder: Path, size: Size, settings: Mapping[str, str] = {}) -> float:
    """Return the time of its quickest try. One that is slow is tried only once."""
    times: list[float] = []
    while len(times) < TRIES and sum(times) < WORTH_REPEATING:
        words = _hustings(command.format_map(vars(size) | {"try": len(times), "number": len(times) + 1}))
        began = time.perf_counter()
        done = subprocess.run(
            words, cwd=folder, env=os.environ | settings, capture_output=True, timeout=TIME_LIMIT, check=False
        )
        times.append(time.perf_counter() - began)
        if done.returncode and not command.startswith("compare"):  # Its status is its verdict.
            sys.exit(f"hustings {command} failed:\n{done.stderr.decode()[-2000:]}")
    return min(times)


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[float]:
    """Run a server on the folder's store, and yield how long it took to listen."""
    began, log = time.perf_counter(), folder / "server.log"
    with log.open("wb") as errors, subprocess.Popen(_hustings("serve"), cwd=folder, stderr=errors) as server:
        try:
            while "listening" not in log.read_text():
                if server.poll() is not None or time.perf_counter() > began + TIME_LIMIT:
                    sys.exit(f"the server did not start:\n{log.read_text()}")
                time.sleep(0.01)
            yield time.perf_counter() - began
        finally:
            server.kill()


def column(size: Size) -> dict[str, float]:
    """Return the seconds of each command."""
    with tempfile.TemporaryDirectory() as name:
        prepare(folder := Path(name), size)
        times = {command: seconds(command, folder, size) for command in ALONE}
        with serving(folder) as times["serve"]:
            times |= {command: seconds(command, folder, size) for command in WITH_A_SERVER}
            token = subprocess.check_output(_hustings("admin issue-token bot0"), cwd=folder, text=True).strip()
            lines = map(json.loads, (folder / "server.log").read_text().splitlines())
            started = next(it for it in lines if "address" in it)
            times["fetch"] = seconds(f"fetch {started['url']}/t/cup/ --out replays-{{try}}", folder, size)
            settings = {"HUSTINGS_ADDRESS": started["address"], "HUSTINGS_TOKEN": token}
            (folder / "entrant.env").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
            return times | {command: seconds(command, folder, size, settings) for command in AS_AN_ENTRANT}


def measure() -> bool:
    """Print the table."""
    columns = [column(size) for size in SIZES.values()]
    starts = []
    for _ in range(5 * TRIES):
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", ""], check=True)
        starts.append(time.perf_counter() - began)
    print(row(["Seconds", *SIZES], heading=True))
    print(row(["Python's own start", *[f"{min(starts):.2f}"] * len(SIZES)]))
    for command in columns[0]:
        print(row([f"`{command}`", *(f"{times[command]:.2f}" for times in columns)]))
    return True


def _hustings(command: str) -> list[str]:
    return [sys.executable, "-m", "hustings_service", *shlex.split(command)]

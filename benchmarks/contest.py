"""A public contest: teams sign up to `hustings serve`, and hand in tiny bots while a reader keeps to its pages.

The peer for memory is the same run, once every team has a bot.
"""

import argparse
import asyncio
import http.client
import io
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

import grpc
import psutil

from hustings_api.v1 import arena_pb2, records_pb2, submissions_pb2
from hustings_api.v1.arena_pb2_grpc import ArenaStub
from hustings_api.v1.records_pb2_grpc import RecordsStub
from hustings_api.v1.submissions_pb2_grpc import SubmissionsStub
from hustings_service.arena.tokens import new_token

CODE, STRETCHES, IN_HAND = "benchmark", 10, 4
MOST_GROWTH, PAGE_SECONDS, FIRST_MATCH_SECONDS = 1.1, 0.2, 60
FILE = """
name = "Contest"
game = "election"
players = 2
format = "ladder"
edition = "edition.toml"
submissions = { per_day = 1000 }
"""
BOT = """
import json, random, sys
random.seed({seed})
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] != "end":
        print(random.choice(message["moves"]) if message["type"] == "turn" else "ready", flush=True)
"""


@dataclass
class Teams:
    """The entrants' side."""

    channel: grpc.aio.Channel
    tokens: list[str] = field(default_factory=list)
    handed_in: int = 0

    async def sign_up(self) -> None:
        """Enter one more."""
        request = arena_pb2.SignUpRequest(code=CODE, name=f"team {len(self.tokens)}", token=new_token()[0])
        await ArenaStub(self.channel).SignUp(request)  # type: ignore[no-untyped-call]
        self.tokens.append(request.token)

    async def hand_in(self, team: int) -> int:
        """Upload a new bot, and return its number once it has passed."""
        self.handed_in += 1
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr("bot.toml", 'command = "python -S bot.py"\nprotocol = "stdio"\n')
            archive.writestr("bot.py", BOT.format(seed=self.handed_in))
        stub: Any = SubmissionsStub(self.channel)  # type: ignore[no-untyped-call]
        parts = {"upload": {"size": len(buffer.getvalue())}}, {"data": buffer.getvalue()}
        requests = (submissions_pb2.SubmitRequest(**part) for part in parts)
        number = int((await stub.Submit(requests, metadata=self._bearing(team))).submission.number)
        watching = stub.WatchSubmission(
            submissions_pb2.WatchSubmissionRequest(number=number), metadata=self._bearing(team)
        )
        if (last := [news async for news in watching][-1]).submission.state == submissions_pb2.SUBMISSION_STATE_FAILED:
            sys.exit(f"a sound bot failed: {last}")
        return number

    async def seconds_to_a_match(self, team: int) -> float:
        """Return the time from the start of an upload to the first stored match of that code."""
        began, stub = time.monotonic(), RecordsStub(self.channel)  # type: ignore[no-untyped-call]
        version = f"submission {await self.hand_in(team)}"
        while True:
            page = await stub.ListOwnMatches(
                records_pb2.ListOwnMatchesRequest(page_size=1000), metadata=self._bearing(team)
            )
            if any((it.bot, it.version) == (f"team {team}", version) for match in page.matches for it in match.seats):
                return time.monotonic() - began
            await asyncio.sleep(0.25)

    def _bearing(self, team: int) -> tuple[tuple[str, str]]:
        return (("authorization", f"Bearer {self.tokens[team]}"),)


class Reader:
    """A browser that is signed in as the first team."""

    def __init__(self, url: str, token: str) -> None:
        self.seconds = defaultdict[str, list[float]](list)
        self._address, self._cookie = url.removeprefix("http://"), ""
        self._cookie = self._ask("POST", "/team?do=sign-in", f"token={token}").partition(";")[0]

    def look_round(self, rival: int) -> None:
        """Time each kind of page once."""
        paths = {
            "front": "/",
            "standings": "/t/contest/",
            "a bot": f"/t/contest/bots/team_{rival}",
            "its team": "/team",
        }
        for kind, path in paths.items():
            began = time.monotonic()
            self._ask("GET", path)
            self.seconds[kind].append(time.monotonic() - began)

    def _ask(self, method: str, path: str, form: str | None = None) -> str:
        connection = http.client.HTTPConnection(self._address, timeout=60)
        headers = {
            "accept-encoding": "gzip",
            "cookie": self._cookie,
            "content-type": "application/x-www-form-urlencoded",
        }
        connection.request(method, path, form, headers)
        with connection.getresponse() as response:
            if response.read() and response.status != 200:
                sys.exit(f"{path} was answered with {response.status}")
            return response.headers.get("set-cookie", "")


def _memory(runner: psutil.Process) -> tuple[float, float]:
    """Return the MiB of the runner, and of the processes that it has started for its own work."""
    others = 0
    for child in runner.children(recursive=True):
        try:
            if re.search(r"hustings_service\.(web|ratings|launch\.uploads)", " ".join(child.cmdline())):
                others += child.memory_info().rss
        except psutil.Error:
            continue
    return runner.memory_info().rss / 2**20, others / 2**20


async def _play(runner: psutil.Process, listening: dict[str, str], log: Path, count: int, submissions: int) -> bool:
    async with grpc.aio.insecure_channel(listening["address"], [("grpc.enable_http_proxy", 0)]) as channel:
        teams = Teams(channel)
        for _ in range(count):
            await teams.sign_up()
        await teams.hand_in(0)
        first = await teams.seconds_to_a_match(1)
        reader = await asyncio.to_thread(Reader, listening["url"], teams.tokens[0])
        await asyncio.to_thread(reader.look_round, 0)
        reader.seconds.clear()

        async def keep_reading() -> None:
            while True:
                await asyncio.sleep(1)
                await asyncio.to_thread(reader.look_round, max(min(teams.handed_in // 4, count) - 10, 0))

        async def hand_in_until(goal: int) -> None:
            while teams.handed_in < goal:
                await teams.hand_in(teams.handed_in % count)

        print("| Submissions | Matches | Checks a second | Runner's MiB | Others' MiB |\n|---|---|---|---|---|")
        reading, sizes = asyncio.create_task(keep_reading()), []
        for stretch in range(1, STRETCHES + 1):
            began, before = time.monotonic(), teams.handed_in
            await asyncio.gather(*(hand_in_until(submissions * stretch // STRETCHES) for _ in range(IN_HAND)))
            rate, (own, others) = (teams.handed_in - before) / (time.monotonic() - began), _memory(runner)
            sizes += [own] * (teams.handed_in >= count)
            matches = (await asyncio.to_thread(log.read_text)).count("match finished")
            print(f"| {teams.handed_in:,} | {matches:,} | {rate:.1f} | {own:.0f} | {others:.0f} |", flush=True)
        last = await teams.seconds_to_a_match(count // 2)
        reading.cancel()

    print("\n| Page | Median ms | 95% within | Slowest |\n|---|---|---|---|")
    usual = {kind: statistics.quantiles(times, n=20)[-1] for kind, times in reader.seconds.items()}
    for kind, times in reader.seconds.items():
        print(
            f"| {kind} | {1000 * statistics.median(times):.0f} | {1000 * usual[kind]:.0f} | {1000 * max(times):.0f} |"
        )
    print(f"\nThe runner ends with {sizes[-1] / sizes[0]:.2f} times the memory that it had once every team had a bot.")
    print(f"From upload to first rated match: {first:.1f} s at the start, and {last:.1f} s at the end.")
    is_quick = max(usual.values()) <= PAGE_SECONDS and max(first, last) <= FIRST_MATCH_SECONDS
    return is_quick and sizes[-1] <= MOST_GROWTH * sizes[0]


def main() -> None:
    """Run it, and exit with 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teams", type=int, default=1000)
    parser.add_argument("--submissions", type=int, default=5000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, house = Path(name), (files("hustings.election") / "house.toml").read_text()
        # One round of four cards, so that it is many submissions that are measured and not many moves.
        edition = re.sub(r"(max_rounds|copies) = \d+", r"\1 = 1", house).replace("quorum = 3", "quorum = 4")
        (folder / "edition.toml").write_text(edition)
        (folder / "contest.toml").write_text(FILE)
        words = ["serve", "contest.toml", "--join-code", CODE, "--max-teams", str(given.teams), "--insecure"]
        with (log := folder / "log").open("wb") as output:
            server = psutil.Popen(
                [sys.executable, "-m", "hustings_service", *words], cwd=folder, stdout=subprocess.DEVNULL, stderr=output
            )
        try:
            while not (listening := re.search(r'.*"listening".*\n', log.read_text())):
                if server.poll() is not None:
                    sys.exit(f"the server did not start:\n{log.read_text()}")
                time.sleep(0.05)
            has_met = asyncio.run(_play(server, json.loads(listening[0]), log, given.teams, given.submissions))
            kept = {part: len(list((folder / "hustings-data" / part).iterdir())) for part in ("copies", "builds")}
            troubles = len(re.findall('"level": "(?:warning|error)"', log.read_text()))
            print(f"It keeps {kept['copies']:,} copies and {kept['builds']:,} builds, and logged {troubles} warnings.")
        finally:
            server.terminate()
            server.wait()
    sys.exit(0 if has_met else "A target was missed.")


if __name__ == "__main__":
    main()

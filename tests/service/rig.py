"""A tournament's service in the test's own event loop, on real sockets, and an edition whose matches are short."""

import asyncio
import contextlib
import json
import threading
from dataclasses import dataclass, field

import hustings
import hustings_bots
from hustings_service.arena.limits import Limits
from hustings_service.options import Options
from hustings_service.schedule.run import TournamentRun
from hustings_service.server import OpenServer, Server
from hustings_tournament.spec import parse_tournament

PATIENT = {"move": "20s", "bank": "0s", "ready": "30s", "start": "60s"}
"""A clock that no punctual bot misses, however busy the machine."""


def short_edition(cards=14):
    content = hustings.load("london").edition.content
    kept = [key for key, card in content["cards"].items() if set(card["copies"]) == {"A"}][:cards]
    content["cards"] = {key: content["cards"][key] | {"copies": {"A": 1}} for key in kept}
    content["rules"] |= {"starting_hand": 2, "free_draw_rounds": 0}
    return content


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value if isinstance(value, int | float) else str(value), ensure_ascii=False)


def write_toml(path, content):
    path.write_text("".join(f"{key} = {toml(value)}\n" for key, value in content.items()), encoding="utf-8")
    return path


def cup(folder, bots, *, clock=None, cards=14, **keys):
    """A tournament file's content. `bots` maps names to their tables, or lists the names of remote bots."""
    if not isinstance(bots, dict):
        bots = {name: {"remote": True} for name in bots}
    content = {"name": "Cup", "game": "london", "deals": 1, "clock": PATIENT | (clock or {})}
    if cards and "game" not in keys:
        content["edition"] = write_toml(folder / "short.toml", short_edition(cards)).name
    return content | keys | {"bots": [{"name": name, **table} for name, table in bots.items()]}


def read_token_file(path):
    return dict(line.split("=", 1) for line in path.read_text().splitlines())


async def until(condition, seconds=30):
    async with asyncio.timeout(seconds):
        while not (result := condition()):  # noqa: ASYNC110 - the conditions are of every kind
            await asyncio.sleep(0.005)
    return result


@dataclass
class Rig:
    server: Server
    service: OpenServer
    playing: asyncio.Task
    run: TournamentRun | None = None
    records: list = field(default_factory=list)
    clients: list = field(default_factory=list)
    exits: dict = field(default_factory=dict)
    """By bot, what its Python client exited with; `None` after a Goodbye."""

    @property
    def address(self):
        return str(self.service.address)

    def token(self, bot):
        name = "organiser.env" if bot is None else f"bot-{bot}.env"
        return read_token_file(self.service.options.tokens / name)["HUSTINGS_TOKEN"]

    def connect(self, name, bot="random", **settings):
        """Start the Python client in a thread. It ends at the Goodbye that follows the last match."""
        kind = hustings_bots.builtin(bot) if isinstance(bot, str) else bot
        settings = {"address": self.address, "patience": 5} | settings
        settings["token"] = settings.get("token") or self.token(name)

        def play():
            try:
                hustings_bots.run(kind, **settings)
                self.exits[name] = None
            except SystemExit as ending:
                self.exits[name] = ending.code

        self.clients.append(threading.Thread(target=play, daemon=True))
        self.clients[-1].start()

    async def finish(self, seconds=60):
        await asyncio.wait_for(asyncio.shield(self.playing), seconds)
        return sorted(self.records, key=lambda record: record.pairing.number)

    def seats(self, bot):
        return [seat for record in self.records for seat in record.seats if seat.bot == bot]

    def faults(self, bot):
        return [fault for seat in self.seats(bot) for fault in seat.faults]


@contextlib.asynccontextmanager
async def running(folder, bots, *, limits=None, options=None, **keys):
    """As under `hustings run`."""
    # The same deals each time, so that no test depends on luck, and one for each match, as in a real event.
    keys = keys if "seed" in keys else {"seed": 1, "duplicate": False} | keys
    tournament = parse_tournament(cup(folder, bots, **keys), folder=folder, source="cup.toml")
    server = Server(_options(folder, limits, options), [tournament])
    async with server.open() as opened:
        (run,) = opened.runs
        rig = Rig(server, opened, asyncio.create_task(opened.manager.wait()), run)
        run.on_match = rig.records.append
        try:
            yield rig
        finally:
            server.stop(at_once=True)
            await rig.playing
    if run.schedule.has_ended:
        for thread in rig.clients:
            await asyncio.to_thread(thread.join, 30)


@contextlib.asynccontextmanager
async def serving(folder, **options):
    """As under `hustings serve`."""
    server = Server(_options(folder, None, options), [], stays=True)
    async with server.open() as opened:
        rig = Rig(server, opened, asyncio.create_task(opened.manager.wait()))
        try:
            yield rig
        finally:
            server.stop(at_once=True)
            await rig.playing


def _options(folder, limits, options):
    settings = {"data": folder / "data", "tokens": folder / "tokens", "limits": Limits(**(limits or {}))}
    return Options(**settings | (options or {}))

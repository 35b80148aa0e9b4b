"""The organiser's API, as a test calls it."""

import contextlib
import json

import grpc

from hustings_api.v1 import tournaments_pb2
from hustings_api.v1.tournaments_pb2_grpc import TournamentsStub
from tests.service.rig import cup, serving, short_edition, toml


class Admin:
    def __init__(self, rig, channel, folder):
        self.rig, self.folder, self.tokens = rig, folder, {}
        self._stub, self._metadata = TournamentsStub(channel), (("authorization", f"Bearer {rig.token(None)}"),)

    def __getattr__(self, method):
        request = getattr(tournaments_pb2, f"{method}Request")
        return lambda **fields: getattr(self._stub, method)(request(**fields), metadata=self._metadata)

    async def create(self, bots, **keys):
        text = "".join(f"{key} = {toml(value)}\n" for key, value in cup(self.folder, bots, cards=None, **keys).items())
        edition = "" if "game" in keys else json.dumps(short_edition())
        return self._keep_tokens(await self.CreateTournament(file=text, edition_json=edition, folder=str(self.folder)))

    async def add(self, tournament, **table):
        return self._keep_tokens(
            await self.AddBot(tournament=tournament, bot_json=json.dumps(table), folder=str(self.folder))
        )

    def connect(self, name, *arguments, **settings):
        self.rig.connect(name, *arguments, token=self.tokens[name], patience=0, **settings)

    async def described(self, name):
        return next(it for it in (await self.ListTournaments()).tournaments if it.name == name)

    async def all_results(self, name):
        return [answer.match async for answer in self.WatchResults(tournament=name, from_start=True)]

    async def results_until(self, name, condition, *, from_start=False):
        matches, call = [], self.WatchResults(tournament=name, from_start=from_start)
        while not condition(matches):
            matches.append((await call.read()).match)
        call.cancel()
        return matches

    def _keep_tokens(self, answer):
        self.tokens |= {it.bot: it.token for it in answer.tokens}
        return answer


@contextlib.asynccontextmanager
async def administering(folder, **options):
    async with (
        serving(folder, **options) as rig,
        grpc.aio.insecure_channel(rig.address, [("grpc.enable_http_proxy", 0)]) as channel,
    ):
        yield Admin(rig, channel, folder)


async def refusal(call):
    try:
        await call
    except grpc.RpcError as error:
        return error.code().name, error.details()
    raise AssertionError("the call was not refused")

"""An entrant's calls, as a test makes them."""

import contextlib

import grpc

from hustings_api.v1 import arena_pb2, records_pb2
from hustings_api.v1.arena_pb2_grpc import ArenaStub
from hustings_api.v1.records_pb2_grpc import RecordsStub
from hustings_service.arena.tokens import new_token
from tests.service.api.client import administering

CODE = "pizza-2026"


class Entrants:
    def __init__(self, admin, channel):
        self.admin, self._arena, self._records = admin, ArenaStub(channel), RecordsStub(channel)

    async def sign_up(self, name, code=CODE, token=None):
        token = token or new_token()[0]
        answer = await self._arena.SignUp(arena_pb2.SignUpRequest(code=code, name=name, token=token))
        self.admin.tokens[answer.bot] = token
        return answer

    def practice(self, token, **fields):
        return self._arena.Practice(arena_pb2.PracticeRequest(**fields), metadata=_bearing(token))

    def read(self, token, method, **fields):
        request = getattr(records_pb2, f"{method}Request")(**fields)
        return getattr(self._records, method)(request, metadata=_bearing(token))


def _bearing(token):
    return (("authorization", f"Bearer {token}"),)


@contextlib.asynccontextmanager
async def event(folder, **options):
    async with (
        administering(folder, **{"join_code": CODE} | options) as admin,
        grpc.aio.insecure_channel(admin.rig.address, [("grpc.enable_http_proxy", 0)]) as channel,
    ):
        yield admin, Entrants(admin, channel)

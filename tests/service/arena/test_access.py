import asyncio
import contextlib
import stat

import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from hustings_api.v1.arena_pb2 import Rejoin
from hustings_api.v1.tournaments_pb2 import DESCRIPTOR, IssueTokenRequest, RevokeTokensRequest, TokenOwner
from hustings_api.v1.tournaments_pb2_grpc import TournamentsStub
from hustings_service.options import Address
from tests.service.raw_bot import RawBot
from tests.service.rig import read_token_file, running, until

BOTS = ["ada", "bob"]


def channel(rig):
    return grpc.aio.insecure_channel(rig.address, [("grpc.enable_http_proxy", 0)])


async def admin(rig, method, request, token):
    async with channel(rig) as opened:
        return await getattr(TournamentsStub(opened), method)(request, metadata=(("authorization", f"Bearer {token}"),))


async def refusal(rig, token):
    async with RawBot(rig.address, token) as bot:
        return (await bot.status())[0]


async def test_only_a_bots_own_whole_token_lets_it_play(tmp_path):
    async with running(tmp_path, BOTS) as rig:
        token = rig.token("ada")
        for wrong in (None, "", token[:-1], token + "x", token.swapcase()):
            assert await refusal(rig, wrong) is StatusCode.UNAUTHENTICATED
        assert await refusal(rig, rig.token(None)) is StatusCode.PERMISSION_DENIED


async def test_a_bot_cannot_take_a_rivals_seat_even_with_its_handle(tmp_path):
    async with (
        running(tmp_path, BOTS) as rig,
        RawBot(rig.address, rig.token("ada")) as ada,
        RawBot(rig.address, rig.token("bob")) as bob,
        RawBot(rig.address, rig.token("bob")) as thief,
    ):
        await ada.hello()
        await bob.hello()
        start = await ada.sit()
        welcome = await thief.hello(rejoin=Rejoin(handle=start.handle))
        assert (welcome.bot, welcome.rejoined) == ("bob", False)
        ends = await asyncio.gather(ada.play_match(), bob.play_match())
        assert [list(end.faults) for end in ends] == [[], []]


async def test_only_the_organiser_can_call_the_admin_api(tmp_path):
    methods, answers = DESCRIPTOR.services_by_name["Tournaments"].methods, {}
    async with running(tmp_path, BOTS) as rig, channel(rig) as opened:
        for method in methods:
            kind = opened.unary_stream if method.server_streaming else opened.unary_unary
            call = kind(f"/hustings_api.v1.Tournaments/{method.name}")
            headers = [(("authorization", f"Bearer {token}"),) for token in (rig.token("ada"), "guess")]
            answers[method.name] = [await call(b"", metadata=each).code() for each in headers]
    assert answers == {it.name: [StatusCode.PERMISSION_DENIED, StatusCode.UNAUTHENTICATED] for it in methods}


async def test_revoking_ends_a_bots_streams_for_good_and_a_new_token_lets_it_back(tmp_path):
    ada = TokenOwner(bot="ada")
    async with running(tmp_path, BOTS) as rig, RawBot(rig.address, old := rig.token("ada")) as stream:
        await stream.hello()
        assert (await admin(rig, "RevokeTokens", RevokeTokensRequest(owner=ada), rig.token(None))).revoked == 1
        assert await stream.status() == (StatusCode.UNAUTHENTICATED, "the token has been revoked")
        assert await refusal(rig, old) is StatusCode.UNAUTHENTICATED
        new = (await admin(rig, "IssueToken", IssueTokenRequest(owner=ada), rig.token(None))).token
    async with running(tmp_path, BOTS) as rig, RawBot(rig.address, new) as stream:
        assert (await stream.hello()).bot == "ada"
        assert await refusal(rig, old) is StatusCode.UNAUTHENTICATED


async def test_the_organisers_token_can_be_revoked_and_the_next_run_writes_another(tmp_path):
    revoke = RevokeTokensRequest(owner=TokenOwner(organiser=True))
    async with running(tmp_path, BOTS) as rig:
        old = rig.token(None)
        await admin(rig, "RevokeTokens", revoke, old)
        with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
            await admin(rig, "RevokeTokens", revoke, old)
    async with running(tmp_path, BOTS) as rig:
        assert rig.token(None) != old
        with pytest.raises(grpc.RpcError, match="did you mean 'ada'"):
            await admin(rig, "IssueToken", IssueTokenRequest(owner=TokenOwner(bot="adda")), rig.token(None))


async def test_tokens_are_handed_out_privately_and_are_nowhere_in_the_data(tmp_path):
    async with running(tmp_path, BOTS) as rig:
        tokens = {rig.token(owner) for owner in (None, *BOTS)}
    kept = b"".join(path.read_bytes() for path in (tmp_path / "data").rglob("*") if path.is_file())
    assert len(tokens) == 3
    assert not any(token[-20:].encode() in kept for token in tokens)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "tokens").glob("*.env")} == {0o600}


async def test_a_bots_streams_are_limited_and_a_closed_one_makes_room(tmp_path):
    async with running(tmp_path, BOTS, limits={"streams_per_bot": 2}) as rig, contextlib.AsyncExitStack() as stack:
        streams = [await stack.enter_async_context(RawBot(rig.address, rig.token("ada"))) for _ in range(2)]
        for stream in streams:
            await stream.hello()
        assert await refusal(rig, rig.token("ada")) is StatusCode.RESOURCE_EXHAUSTED
        peer = next(iter(rig.service.shared.lobby.arena.streams)).peer
        await streams[0].hang_up()
        await until(lambda: peer.calls == 1)
        await (await stack.enter_async_context(RawBot(rig.address, rig.token("ada")))).hello()


async def test_streams_that_have_not_said_hello_are_limited(tmp_path):
    async with (
        running(tmp_path, BOTS, limits={"streams_before_hello": 1}) as rig,
        RawBot(rig.address, rig.token("ada")) as ada,
    ):
        await until(lambda: rig.service.shared.lobby.arena.streams)
        assert await refusal(rig, rig.token("ada")) is StatusCode.RESOURCE_EXHAUSTED
        await ada.hello()
        async with RawBot(rig.address, rig.token("ada")) as second:
            assert (await second.hello()).bot == "ada"


async def test_health_checks_and_reflection_are_on_and_their_streams_are_limited(tmp_path):
    async with running(tmp_path, BOTS, limits={"anonymous_streams": 2}) as rig, channel(rig) as opened:
        health, arena = (
            health_pb2_grpc.HealthStub(opened),
            health_pb2.HealthCheckRequest(service="hustings_api.v1.Arena"),
        )
        assert (await health.Check(arena)).status == health_pb2.HealthCheckResponse.SERVING

        reflection = reflection_pb2_grpc.ServerReflectionStub(opened).ServerReflectionInfo()
        await reflection.write(reflection_pb2.ServerReflectionRequest(list_services=""))
        names = {service.name for service in (await reflection.read()).list_services_response.service}
        assert {"hustings_api.v1.Arena", "hustings_api.v1.Tournaments", "grpc.health.v1.Health"} <= names
        await reflection.write(reflection_pb2.ServerReflectionRequest(file_containing_symbol="hustings_api.v1.Arena"))
        assert (await reflection.read()).file_descriptor_response.file_descriptor_proto

        watch = health.Watch(arena)
        await watch.read()
        assert await health.Watch(arena).code() is StatusCode.RESOURCE_EXHAUSTED
        rig.server.stop()
        assert (await watch.read()).status == health_pb2.HealthCheckResponse.NOT_SERVING


async def test_the_organisers_file_follows_the_server_to_another_port(tmp_path):
    async with running(tmp_path, BOTS) as rig:
        token, last = rig.token(None), rig.service.address
    with last.bind("--listen"):
        async with running(tmp_path, BOTS, options={"listen": Address()}) as rig:
            saved = read_token_file(tmp_path / "tokens" / "organiser.env")
    assert (saved["HUSTINGS_TOKEN"], saved["HUSTINGS_ADDRESS"]) == (token, rig.address)
    assert rig.address != str(last)

import grpc
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from structlog.testing import capture_logs

from hustings_service.arena.certificates import Certificate
from hustings_service.options import Options
from tests.service.rig import serving

KEPT = "the certificate's files cannot be used, so the last good one stays"


def issue(folder, generation):
    """Files as certbot numbers them, from an authority of their own, by which a client can tell them apart."""
    authority = trustme.CA()
    own = authority.issue_cert("127.0.0.1")
    (folder / "archive").mkdir(exist_ok=True)
    own.cert_chain_pems[0].write_to_path(folder / "archive" / f"cert{generation}.pem")
    own.private_key_pem.write_to_path(folder / "archive" / f"key{generation}.pem")
    return authority


def link(folder, name, generation):
    path = folder / f"{name}.pem"
    path.unlink(missing_ok=True)
    path.symlink_to(f"archive/{name}{generation}.pem")
    return path


def trusting(authority, address):
    own = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    return grpc.aio.secure_channel(address, grpc.ssl_channel_credentials(authority.cert_pem.bytes()), own)


async def answers(channel):
    call = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
    return await call.code() is grpc.StatusCode.OK


async def vouches(authority, address):
    async with trusting(authority, address) as channel:
        return await answers(channel)


@pytest.fixture
def old(tmp_path):
    return issue(tmp_path, 1)


@pytest.fixture
def certificate(tmp_path, old):
    return Certificate.checked(link(tmp_path, "cert", 1), link(tmp_path, "key", 1))


async def test_a_renewal_serves_new_connections_once_it_is_whole_and_leaves_open_ones_alone(tmp_path, old, certificate):
    new = issue(tmp_path, 2)
    async with serving(tmp_path, certificate=certificate) as rig, trusting(old, rig.address) as earlier:
        assert await answers(earlier)
        with capture_logs() as logs:
            link(tmp_path, "cert", 2)
            assert [await vouches(it, rig.address) for it in (old, new)] == [True, False]
            certificate.key.unlink()
            assert [await vouches(it, rig.address) for it in (old, new)] == [True, False]
            link(tmp_path, "key", 2)
            assert [await vouches(it, rig.address) for it in (old, new)] == [False, True]
        assert await answers(earlier)
    assert [line["event"] for line in logs] == [KEPT, KEPT, "certificate renewed"]


def test_bots_are_kept_from_the_keys_to_come_as_well(tmp_path, certificate):
    assert tmp_path / "archive" in Options(data=tmp_path / "d", tokens=tmp_path / "t", certificate=certificate).private
    plain = Certificate.checked(tmp_path / "archive/cert1.pem", tmp_path / "archive/key1.pem")
    assert plain.private == plain.key

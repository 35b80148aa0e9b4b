import asyncio

import pytest
import trustme
from typer.testing import CliRunner

from hustings_service.access.addresses import connection_settings
from hustings_service.arena.certificates import Certificate
from hustings_service.cli.app import app
from hustings_service.options import Address
from tests.service.rig import serving

ADDRESS = Address("0.0.0.0", 50051, told=Address("cup.example.org", 443))


@pytest.mark.parametrize(
    ("issued_for", "expected"),
    [("cup.example.org", "cup.example.org"), ("*.example.org", "hustings.example.org"), ("10.0.0.5", "10.0.0.5")],
)
def test_the_organiser_trusts_the_servers_certificate_and_bots_its_authority(tmp_path, issued_for, expected):
    issued = trustme.CA().issue_cert(issued_for)
    issued.private_key_and_cert_chain_pem.write_to_path(both := tmp_path / "both.pem")
    ways = connection_settings(ADDRESS, Certificate.checked(both, both), tmp_path)
    assert ways.organiser == {"ADDRESS": "127.0.0.1:50051", "TLS": str(both), "TLS_NAME": expected}
    assert (ways.bots, ways.to_send) == ({"ADDRESS": "cup.example.org:443", "TLS": "on"}, None)


def test_a_certificate_that_signed_itself_is_sent_to_bots_owners(tmp_path):
    made = Certificate.self_signed(tmp_path)
    (both := tmp_path / "both.pem").write_bytes(b"".join(made.read()))
    for certificate, file in (
        (made, "server.pem"),
        (Certificate.checked(both, both), "certificate.pem"),
    ):
        ways = connection_settings(ADDRESS, certificate, tmp_path)
        assert (ways.bots, ways.to_send) == (
            {"ADDRESS": "cup.example.org:443", "TLS": file, "TLS_NAME": "hustings"},
            file,
        )
        assert (tmp_path / file).read_bytes() == made.certificate.read_bytes()


async def test_admin_reaches_the_server_before_and_after_a_renewal(tmp_path, monkeypatch):
    def renew():
        trustme.CA().issue_cert("cup.example.org").private_key_and_cert_chain_pem.write_to_path(tmp_path / "both.pem")
        return tmp_path / "both.pem"

    monkeypatch.setenv("HUSTINGS_TOKENS", str(tmp_path / "tokens"))
    async with serving(tmp_path, certificate=Certificate.checked(renew(), tmp_path / "both.pem")):
        for _ in range(2):
            result = await asyncio.to_thread(CliRunner().invoke, app, ["admin", "list"])
            assert (result.exit_code, result.stderr) == (0, "")
            renew()

import pytest
import trustme

from hustings_service.admin.ways_in import ways_in
from hustings_service.arena.certificates import Certificate
from hustings_service.server.options import Address

ADDRESS = Address("0.0.0.0", 50051, told=Address("cup.example.org", 443))


@pytest.mark.parametrize(
    ("issued_for", "expected"),
    [("cup.example.org", "cup.example.org"), ("*.example.org", "hustings.example.org"), ("10.0.0.5", "10.0.0.5")],
)
def test_the_organiser_trusts_a_copy_of_an_authoritys_certificate_and_bots_the_authority(
    tmp_path, issued_for, expected
):
    issued = trustme.CA().issue_cert(issued_for)
    issued.private_key_and_cert_chain_pem.write_to_path(both := tmp_path / "both.pem")
    ways = ways_in(ADDRESS, Certificate.checked(both, both), tmp_path)
    copy = tmp_path / "certificate.pem"
    assert ways.organiser == {"ADDRESS": "127.0.0.1:50051", "TLS": str(copy), "TLS_NAME": expected}
    assert copy.read_bytes() == issued.cert_chain_pems[0].bytes()
    assert (ways.bots, ways.to_send) == ({"ADDRESS": "cup.example.org:443", "TLS": "on"}, None)


def test_a_certificate_that_signed_itself_is_sent_to_bots_owners(tmp_path):
    made = Certificate.self_signed(tmp_path)
    for certificate, file in (
        (made, "server.pem"),
        (Certificate.checked(made.certificate, made.key), "certificate.pem"),
    ):
        ways = ways_in(ADDRESS, certificate, tmp_path)
        assert (ways.bots, ways.to_send) == (
            {"ADDRESS": "cup.example.org:443", "TLS": file, "TLS_NAME": "hustings"},
            file,
        )
        assert (tmp_path / file).read_bytes() == made.certificate.read_bytes()

import pytest

from hustings_api.channel import Endpoint, EndpointError


@pytest.fixture(autouse=True)
def bare_environment(monkeypatch):
    for name in ("ADDRESS", "TOKEN", "TLS", "TLS_NAME"):
        monkeypatch.delenv(f"HUSTINGS_{name}", raising=False)


@pytest.mark.parametrize(
    ("address", "tls"),
    [("127.0.0.1:1", False), ("[::1]:1", False), ("localhost:1", False), ("unix:///a", False), ("cup.test:1", True)],
)
def test_a_token_leaves_the_machine_only_under_tls_unless_that_is_turned_off(address, tls):
    assert Endpoint.find(address, "token").tls is tls
    assert not Endpoint.find(address, "token", "off").tls


def test_settings_come_from_the_environment_and_the_token_is_not_shown(monkeypatch):
    monkeypatch.setenv("HUSTINGS_ADDRESS", "127.0.0.1:9\r")
    monkeypatch.setenv("HUSTINGS_TOKEN", "sesame\r")
    endpoint = Endpoint.find()
    assert (endpoint.address, endpoint.metadata) == ("127.0.0.1:9", (("authorization", "Bearer sesame"),))
    assert "sesame" not in repr(endpoint)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ((None, "t"), "HUSTINGS_ADDRESS is not set"),
        (("a:1", None), "HUSTINGS_TOKEN is not set"),
        (("cup.test", "t"), "must be HOST:PORT"),
        (("http://cup.test:1", "t"), "must be HOST:PORT"),
        (("a:70000", "t"), "must be HOST:PORT"),
        (("a:1", "t\u2026"), "copy it again"),
        (("a:1", "t", "yes"), "'yes' cannot be read"),
        (("a:1", "t", __file__), "is not a certificate"),
    ],
)
def test_a_wrong_setting_is_named(settings, complaint):
    with pytest.raises(EndpointError, match=complaint):
        Endpoint.find(*settings)


def test_what_join_saved_is_used_only_while_no_address_is_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".hustings").mkdir()
    saved = b"# saved\r\nHUSTINGS_ADDRESS=cup.test:9\r\nHUSTINGS_TOKEN=a=b\r\nHUSTINGS_TLS_NAME=hustings\r\n"
    (tmp_path / ".hustings/bot.env").write_bytes(saved)
    found = Endpoint.find()
    assert (found.address, found.token, found.tls, found.tls_name) == ("cup.test:9", "a=b", True, "hustings")
    monkeypatch.setenv("HUSTINGS_TOKEN", "newer")
    assert Endpoint.find().token == "newer"
    monkeypatch.delenv("HUSTINGS_TOKEN")
    with pytest.raises(EndpointError, match="HUSTINGS_TOKEN is not set"):
        Endpoint.find("another.test:9")

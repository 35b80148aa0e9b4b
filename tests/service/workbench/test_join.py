import asyncio
import shutil
import socket
import subprocess

import pytest
from typer.testing import CliRunner

from hustings_api.channel import Endpoint
from hustings_api.settings import read_settings, write_settings
from hustings_service.arena.certificates import Certificate
from hustings_service.cli.app import app
from hustings_service.errors import SetupError
from hustings_service.workbench import join
from hustings_tournament.spec import parse_tournament
from tests.service.api.calls import CODE
from tests.service.proxy import Proxy
from tests.service.rig import cup, serving


@pytest.fixture
def home(tmp_path, monkeypatch):
    (folder := tmp_path / "mybot").mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
async def service(tmp_path):
    async with serving(tmp_path, join_code=CODE, self_signed=True) as rig:
        await rig.service.manager.create(
            parse_tournament(cup(tmp_path, [], format="ladder"), folder=tmp_path, source="cup")
        )
        yield rig.service


async def shell(*words):
    result = await asyncio.to_thread(CliRunner().invoke, app, [str(word) for word in words], catch_exceptions=False)
    return result.exit_code, result.output


async def test_joining_saves_what_a_bot_needs_and_a_moved_server_is_followed_with_no_code(service, home):
    status, said = await shell("join", service.address, "--code", service.sign_ups.code, "--name", "Red Team")
    assert (status, "You are Red Team, in Cup." in said) == (0, True)
    assert (home / ".hustings/bot.env").stat().st_mode & 0o77 == 0
    assert sorted(it.name for it in (home / ".hustings").iterdir()) == [".gitignore", "bot.env", "server.pem"]
    first = Endpoint.find()
    assert (first.tls_name, first.certificate) == ("hustings", service.certificate.certificate.read_bytes())
    assert (await shell("my", "tournaments"))[1] == "Your bot is Red Team.\nCup: london, running\n"

    async with Proxy(service.address.port) as moved:
        assert (await shell("join", moved.address))[0] == 0
        assert (Endpoint.find().address, Endpoint.find().token) == (moved.address, first.token)
    assert (await shell("join", service.address, "--code", service.sign_ups.code, "--name", "Other"))[0] == 0
    assert service.tokens.teams == ["Red Team"]

    status, said = await shell("join", service.address, "--code", service.sign_ups.code, "--name", "Other", "--again")
    assert (status, service.tokens.teams) == (0, ["Red Team", "Other"])
    assert read_settings(home / ".hustings/earlier-1/bot.env")["TOKEN"] == first.token != Endpoint.find().token


async def test_an_organisers_file_is_joined_with_the_certificate_beside_it(service, home, tmp_path):
    bots = {"grace": {"remote": True}}
    await service.manager.create(
        parse_tournament(cup(tmp_path, bots, name="B", format="ladder"), folder=tmp_path, source="b")
    )
    token = await service.tokens.issue("grace")
    (sent := tmp_path / "Downloads").mkdir()
    settings = {"ADDRESS": str(service.address), "TLS": "server.pem", "TLS_NAME": "hustings"}
    write_settings(file := sent / "bot-grace.env", settings)
    assert "has no line for HUSTINGS_TOKEN" in (await shell("join", file))[1]
    write_settings(file, settings | {"TOKEN": token})
    assert "needs the server's certificate" in (await shell("join", file))[1]
    assert "give no flag but --folder" in (await shell("join", file, "--name", "red"))[1]
    shutil.copy(service.certificate.certificate, sent / "server.pem")
    assert (await shell("join", file))[1].startswith("You are grace, in B.")
    shutil.rmtree(sent)
    assert (await shell("my", "tournaments"))[1].startswith("Your bot is grace.")
    assert (await shell("join", file))[0] == 2


async def test_an_impostor_who_knows_the_code_is_sent_neither_it_nor_a_saved_token(service, home, tmp_path):
    (tmp_path / "impostor").mkdir()
    async with serving(tmp_path / "impostor", join_code=CODE, self_signed=True) as impostor:
        status, said = await shell("join", impostor.address, "--code", service.sign_ups.code, "--name", "red")
        assert (status, "is not the one that the code is for" in said) == (2, True)
        assert not (home / ".hustings").exists()
        await shell("join", service.address, "--code", service.sign_ups.code, "--name", "red")
        assert "is not the one" in (await shell("join", impostor.address))[1]
        assert "add --again" in (await shell("join", impostor.address, "--code", impostor.service.sign_ups.code))[1]
    assert Endpoint.find().address == str(service.address)


async def test_a_join_that_is_cut_off_after_the_server_has_taken_it_can_be_run_again(service, home, monkeypatch):
    words = "join", service.address, "--code", service.sign_ups.code, "--name", "red"
    with monkeypatch.context() as patch:
        patch.setattr(join, "introduce", lambda *_: (_ for _ in ()).throw(SetupError("the Wi-Fi went")))
        assert ((await shell(*words))[0], service.tokens.teams) == (2, ["red"])
    assert ((await shell(*words))[0], service.tokens.teams) == (0, ["red"])


async def test_each_mistake_in_joining_is_named(service, home):
    pin = service.certificate.fingerprint
    for words, status, problem in (
        (("--code", f"burger-2026.{pin}", "--name", "red"), 1, "the code is wrong"),
        (("--code", CODE, "--name", "red"), 1, "has a dot in it, give all of it"),
        (("--code", f"{CODE}.{pin[:-3]}", "--name", "red"), 2, "five groups of four"),
        (("--code", f"{CODE}.{pin}"), 2, "give --name"),
        (("--token", "hustings_guess", "--fingerprint", pin), 1, "the token is missing, wrong or revoked"),
    ):
        result = await shell("join", service.address, *words)
        assert (result[0], problem in result[1]) == (status, True), result
    assert not (home / ".hustings/bot.env").exists()


async def test_an_address_at_which_nothing_listens_is_named_and_nothing_is_saved(home):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        status, said = await shell("join", address, "--code", f"{CODE}.{'0' * 20}", "--name", "red")
    assert (status, f"no Hustings server answers at {address}" in said, list(home.iterdir())) == (1, True, [])


@pytest.mark.tools
async def test_git_leaves_out_all_that_join_saves(service, home, tool):
    await shell("join", service.address, "--code", service.sign_ups.code, "--name", "red")
    (home / "bot.py").touch()
    git = tool("git")
    await asyncio.to_thread(subprocess.run, [git, "init", "-q"], check=True)
    assert await asyncio.to_thread(subprocess.check_output, [git, "status", "--porcelain", "-uall"]) == b"?? bot.py\n"


def test_a_servers_own_certificate_is_kept_and_one_that_has_lost_its_key_is_not_replaced(tmp_path):
    first = Certificate.self_signed(tmp_path)
    assert Certificate.self_signed(tmp_path) == first
    assert first.key.stat().st_mode & 0o77 == 0
    first.key.unlink()
    with pytest.raises(SetupError, match="have every team join again"):
        Certificate.self_signed(tmp_path)


async def test_the_organisers_file_follows_the_server_into_tls_and_out_of_it(tmp_path):
    seen = []
    for self_signed in (False, True, False):
        async with serving(tmp_path, self_signed=self_signed):
            seen.append(read_settings(tmp_path / "tokens/organiser.env"))
    assert (seen[1]["TLS"], seen[1]["TLS_NAME"]) == (str(tmp_path / "tokens/server.pem"), "hustings")
    assert (seen[2], seen[1]["TOKEN"]) == (seen[0], seen[0]["TOKEN"])

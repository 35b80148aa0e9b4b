"""The guide's laptop and public server, by its own commands."""

import contextlib
import re

import pytest

from tests.deploy.containers import free_port, group
from tests.deploy.guide import shell, under, variables, write_ladder
from tests.service.command import fetch, wait_for

pytestmark = pytest.mark.tools


@pytest.fixture
def terminal(tmp_path, tool):
    """Starts a command of the guide and leaves it running, on loopback and on free ports."""
    tool("sh")
    write_ladder(tmp_path)
    stand_ins = {"50051": free_port(), "8080": free_port(), "0.0.0.0": "127.0.0.1", "cup.example.org": "localhost"}
    with contextlib.ExitStack() as stack:

        def start(name, script, **more):
            script = re.sub("|".join(stand_ins), lambda found: str(stand_ins[found[0]]), script)
            return stack.enter_context(
                group(["sh", "-ec", script], tmp_path, name, cwd=tmp_path, env=variables(**more))
            )

        yield start


def test_a_laptop_serves_the_ladder_to_a_bot(terminal):
    serve, second = under("On a laptop")
    server = terminal("server", serve)
    url = server.wait_for_log("listening")["url"]
    other = terminal("second", second)
    assert other.process.wait(60) == 0
    assert "Open Ladder: running" in other.stdout
    assert sorted(server.wait_for_log("match finished")["bots"]) == ["ada", "house"]
    assert "Open Ladder" in fetch(url)[1]


def test_a_public_server_takes_bots_over_tls_and_a_leaked_token_is_replaced(tmp_path, terminal, trust):
    serve, manage = under("On a public server")
    server = terminal("server", serve)
    server.wait_for_log("listening")
    settings = (tmp_path / "hustings-tokens/bot-ada.env").read_text()
    assert re.search(r"ADDRESS=localhost:\d+\nHUSTINGS_TLS=on\n", settings)
    ada = terminal("ada", "set -a; . hustings-tokens/bot-ada.env; exec hustings bot random", **trust)
    server.wait_for_log("match finished")

    _, new = re.findall(r"hustings_[\w-]{43}", shell(manage, tmp_path, **trust))
    assert ada.process.wait(60) != 0
    before = len(server.logs("match finished"))
    terminal("anew", f"set -a; . hustings-tokens/bot-ada.env; HUSTINGS_TOKEN={new}; exec hustings bot random", **trust)
    wait_for(lambda: len(server.logs("match finished")) > before + 2)

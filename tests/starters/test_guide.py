"""The entrants' guide, from nothing to an event."""

import re
import shlex

import pytest

from hustings_bots.starters import LANGUAGES
from tests.service.command import HUSTINGS, started, wait_for, write_cup
from tests.service.test_docs import ROOT, text_of
from tests.starters.puppet import launched
from tests.starters.workshop import BUILD_SECONDS, run_in

pytestmark = [pytest.mark.tools, pytest.mark.timeout(BUILD_SECONDS)]


@pytest.fixture(scope="module")
def event(tmp_path_factory):
    """The address and the code of a ladder that teams can join."""
    folder = tmp_path_factory.mktemp("event")
    ladder = write_cup(folder, {}, format="ladder")
    with started(folder, "serve", ladder, "--listen", "127.0.0.1:0", "--join-code", "pizza-2026", cwd=folder) as server:
        pattern = re.compile(r"hustings join (\S+) --code ([\w.-]+)\W")
        wait_for(lambda: pattern.search(server.stdout + server.stderr) or server.process.poll() is not None)
        found = pattern.search(server.stdout + server.stderr)
        assert found, server.stderr
        yield found.groups()


def test_the_guides_commands_run_in_order(tool, event, tmp_path):
    tool("go")
    given = {"CHECKOUT": str(ROOT), "ADDRESS": event[0], "CODE": event[1]}
    script = [f"{name}={shlex.quote(value)}" for name, value in given.items()]
    script += ["trap 'jobs -p | xargs -r kill' EXIT"]
    script += re.findall(r"```sh\n(.*?)```", text_of("docs/entrants.md"), re.DOTALL)
    printed = run_in(tmp_path, [tool("bash"), "-euxc", "\n".join(script)])
    assert re.search(r"value \S+ in \d+ of \d+ simulations", printed)
    assert "Seat 0 is mybot.\nSeat 1 is greedy." in printed.partition("The costliest habits")[2]
    assert re.search(r"Your bot's notes:\n +\d+\. [a-z].*: worth ", printed.partition("You are Red Team")[2])


@pytest.mark.parametrize("language", [language.name for language in LANGUAGES])
def test_a_starter_plays_at_an_event_that_it_has_joined(starter, event, language, tmp_path):
    folder, (address, code) = starter(language), event
    assert "." in code  # so the server has a certificate of its own making
    run_in(tmp_path, [*HUSTINGS, "join", address, "--code", code, "--name", language])
    with launched(folder, tmp_path) as bot:
        assert "worth" in run_in(tmp_path, [*HUSTINGS, "practice", "random"])
        assert "fault" not in bot.said("london: rank")

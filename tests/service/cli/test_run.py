"""`hustings run`, as an organiser meets it."""

import json
import os
import pty
import re
import subprocess
import sys
import urllib.request
from collections import Counter

import pytest
import trustme
from prometheus_client.parser import text_string_to_metric_families
from typer.testing import CliRunner

from hustings_service.cli.app import app
from hustings_tournament.secret import Secret
from tests.service.command import HUSTINGS, hustings, started, stored_records, wait_for, write_cup
from tests.service.rig import read_token_file, short_edition, write_toml

BUILT_INS = {"greedy": {"builtin": "greedy"}, "random": {"builtin": "random"}}
BOT = """
from hustings_bots import Bot, run

class Mine(Bot):
    def move(self, turn):
        buys = [move for move in turn.moves if move.verb == "buy"]
        if buys and turn.view.me.money >= 12:
            return buys[0]
        return turn.suggest("greedy")

if __name__ == "__main__":
    run(Mine)
"""


def as_remote(folder, bot, **overrides):
    name = "organiser.env" if bot is None else f"bot-{bot}.env"
    return os.environ | read_token_file(folder / "hustings-tokens" / name) | overrides


def fetch(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=30) as response:
        return response.read().decode()


def scrape(url):
    families = text_string_to_metric_families(fetch(f"{url}/metrics"))
    return {
        (sample.name, *(value for key, value in sample.labels.items() if key != "tournament")): sample.value
        for family in families
        for sample in family.samples
    }


@pytest.fixture(scope="module")
def event(tmp_path_factory):
    """The design's tournament, with all four kinds of bot. The remote one comes only after the others have played."""
    folder = tmp_path_factory.mktemp("event")
    for name in ("ada", "linus"):
        (folder / name).mkdir()
    (folder / "ada" / "bot.py").write_text(BOT)
    (folder / "linus" / "source.py").write_text(BOT)
    build = [sys.executable, "-c", "import shutil; shutil.copy('source.py', 'built.py')"]
    (folder / "linus" / "bot.toml").write_text(f'build = {json.dumps(build)}\ncommand = "python built.py"\n')
    bots = {
        "random": {"builtin": "random"},
        "ada": {"command": "python bot.py", "cwd": "ada"},
        "linus": {"folder": "linus", "params": {"depth": 3}},
        "grace": {"remote": True},
    }
    cup = write_cup(folder, bots, players=3, deals=2)
    with started(folder, "run", cup, "--json") as server:
        url = server.started["url"]
        wait_for(lambda: scrape(url).get(("hustings_matches_total", "played")) == 6)
        wait_for(lambda: ("hustings_rating_elo", "ada") in scrape(url))
        server.metrics, server.public = scrape(url), fetch(url) + fetch(f"{url}/metrics") + server.stderr
        server.remote = hustings("bot", "greedy", "--streams", 2, env=as_remote(folder, "grace"))
        server.process.wait(60)
    server.folder, server.cup, server.records = folder, cup, stored_records(folder / "hustings-data")
    return server


def test_every_kind_of_bot_plays_each_seat_equally_often_and_each_match_is_stored_whole(event):
    assert (event.process.returncode, event.remote.returncode, event.remote.stderr) == (0, 0, "")
    seats = Counter((seat.bot, place) for record in event.records for place, seat in enumerate(record.seats))
    assert (len(event.records), len(seats), set(seats.values())) == (24, 12, {6})
    for record in event.records:
        assert record.replay.verify().outcome.ranks == tuple(seat.rank for seat in record.seats)
        assert len(record.move_seconds) == len(record.replay.moves)
        assert not any(seat.faults for seat in record.seats)


def test_standard_output_is_one_json_object_best_first(event):
    result = json.loads(event.stdout)
    rows = result["standings"]
    assert result["matches"] == 24
    assert [row["elo"] for row in rows] == sorted((row["elo"] for row in rows), reverse=True)
    assert sum(row["elo"] for row in rows) == pytest.approx(0, abs=1e-6)
    assert all(row["low"] < row["elo"] < row["high"] for row in rows)
    assert {(row["matches"], row["strikes"], row["forfeits"]) for row in rows} == {(18, 0, 0)}
    wins = Counter(seat.bot for record in event.records for seat in record.seats if seat.rank == 1)
    assert {row["bot"]: row["wins"] for row in rows} == {row["bot"]: wins[row["bot"]] for row in rows}


def test_with_a_remote_bot_each_match_has_its_own_deal_which_the_revealed_secret_gives(event):
    secret = Secret.from_hex(event.logs("tournament finished")[0]["secret"])
    assert secret.commitment == event.started["secret_hash"]
    assert len({json.dumps(record.replay.deal) for record in event.records}) == 24
    for record in event.records:
        assert record.replay.game.new_state(secret.deal_seed(record.pairing)).deal == record.replay.deal


def test_no_secret_token_or_card_is_in_the_logs_metrics_or_page_during_play(event):
    secret = event.logs("tournament finished")[0]["secret"]
    tokens = [as_remote(event.folder, owner)["HUSTINGS_TOKEN"] for owner in (None, "grace")]
    assert event.started["secret_hash"] in event.public
    assert not [word for word in (secret, *event.records[0].replay.deal["deck"]) if word in event.public]
    assert not [token for token in tokens if token in event.public + event.stderr]


def test_logs_are_json_with_the_tournament_match_and_bot_bound(event):
    assert len(event.logs()) == len(event.stderr.splitlines())
    assert {line["tournament"] for line in event.logs() if "new tokens" not in line["event"]} == {"Cup"}
    assert sorted(line["match"] for line in event.logs("match finished")) == list(range(1, 25))
    assert event.logs("waiting for a remote bot to connect")[0]["bot"] == "grace"


def test_metrics_show_the_tournament_in_mid_play(event):
    metrics = event.metrics
    played = [record for record in event.records if "grace" not in record.pairing.bots]
    asked = [seconds for record in played for seconds in record.move_seconds if seconds is not None]
    assert metrics["hustings_moves_total", "bot"] == metrics["hustings_move_seconds_count",] == len(asked)
    assert metrics["hustings_move_seconds_sum",] == pytest.approx(sum(asked), rel=0.01)
    assert metrics["hustings_moves_total", "referee"] == sum(len(it.replay.moves) for it in played) - len(asked)
    assert [metrics["hustings_faults_total", kind] for kind in ("late", "illegal", "crashed")] == [0, 0, 0]
    assert (metrics["hustings_connected_bots",], metrics["hustings_matches_queued",]) == (3, 18)
    assert metrics["hustings_event_loop_lag_seconds_count",] > 0
    assert metrics["hustings_rating_low_elo", "ada"] < metrics["hustings_rating_elo", "ada"]
    assert ("hustings_rating_elo", "grace") not in metrics


def test_a_tournament_that_has_ended_shows_its_table_and_starts_nothing(event):
    again = hustings("run", event.cup, "--json")
    assert (again.returncode, again.stdout) == (0, event.stdout)
    assert "http://" not in again.stderr


def test_a_changed_file_is_not_resumed(event):
    changed = event.cup.with_name("changed.toml")
    changed.write_text(event.cup.read_text().replace("deals = 2", "deals = 3"))
    result = hustings("run", changed)
    assert result.returncode == 2
    assert "deals was 2, and is now 3" in result.stderr


def test_a_stored_match_is_told_from_any_seat_and_can_be_saved_and_checked(event, tmp_path):
    replay, saved = event.records[2].replay, tmp_path / "match.json"
    hidden = replay.game.new_state(deal=replay.deal).view(0).me.hand[0]
    name = replay.game.cards[hidden].name
    assert hustings("replay", event.cup, "--match", 3, "--save", saved).returncode == 0
    openings = [
        hustings("replay", saved, *flags).stdout.split("\n0. ")[0] for flags in ([], ["--seat", 0], ["--seat", 1])
    ]
    assert [hidden in text or name in text for text in openings] == [True, True, False]

    content = json.loads(saved.read_text())
    content["moves"][4] = "flip " + hidden
    saved.write_text(json.dumps(content))
    result = hustings("replay", saved)
    assert result.returncode == 1
    assert "move 4 of the replay is wrong" in result.stderr


@pytest.mark.tools
def test_a_seed_repeats_a_tournament_on_duplicate_deals(tmp_path):
    cup = write_cup(tmp_path, BUILT_INS, deals=2, seed=0)
    outputs = [hustings("run", cup, "--json", "--data", tmp_path / name).stdout for name in "ab"]
    first, second = ([record.replay for record in stored_records(tmp_path / name)] for name in "ab")
    assert (outputs[0], first) == (outputs[1], second)
    assert first[0].deal == first[1].deal != first[2].deal


@pytest.mark.parametrize("edition", ["short", pytest.param("house", marks=pytest.mark.tools)])
def test_on_a_terminal_the_demo_shows_a_moving_bar_readable_logs_and_a_table(tmp_path, edition):
    flags = ["--edition", write_toml(tmp_path / "short.toml", short_edition(20))] if edition == "short" else []
    ours, theirs = pty.openpty()
    variables = os.environ | {"TERM": "xterm", "COLUMNS": "80"}
    with subprocess.Popen([*HUSTINGS, "demo", *flags], stdout=theirs, stderr=theirs, env=variables) as process:
        os.close(theirs)
        shown = b""
        try:
            while data := os.read(ours, 1 << 16):
                shown += data
        except OSError:
            os.close(ours)
    text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", shown.decode())
    assert process.returncode == 0
    assert len(set(re.findall(r"(\d+)/24 matches", text))) > 1
    assert re.search(r"url[:=] ?http://127\.0\.0\.1:\d+", text)
    assert '{"' not in text
    table = re.findall(r"\n +\d +(\w+) +[+-]\d+ +[+-]\d+ (?:to [+-]\d+|or more|or less)", text)
    assert sorted(table) == ["careless", "greedy", "hasty", "random"]
    assert edition == "short" or table[0] != "random"


@pytest.mark.parametrize(
    ("edit", "flags", "complaint"),
    [
        (("deals", "dealz"), [], "did you mean 'deals'"),
        (('"20s"', "20"), [], 'clock.move needs a unit: write "20s"'),
        (('"builtin" = "greedy"', '"builtin" = "greedy", params = { depth = 1 }'), [], "bot 'greedy': params"),
        (('"builtin" = "greedy"', '"builtin" = "greedy", env = ["NO_SUCH_KEY"]'), [], "NO_SUCH_KEY, which is not set"),
        (None, ["--listen", "nowhere"], "--listen must be HOST:PORT"),
        (None, ["--listen", "0.0.0.0:0"], "--tls-cert and --tls-key, or --insecure"),
        (None, ["--tls-cert", "cup.toml"], "give both or neither"),
        (None, ["--tls-cert", "cup.toml", "--tls-key", "cup.toml"], "must be a certificate and its own key"),
        (None, ["--drain", "5"], "--drain needs a unit"),
        (None, ["--data", "cup.toml"], "choose another with --data"),
        (None, ["--jsno"], "No such option"),
    ],
)
def test_a_mistake_gets_one_message_and_nothing_is_stored(tmp_path, monkeypatch, edit, flags, complaint):
    cup = write_cup(tmp_path, BUILT_INS)
    if edit:
        cup.write_text(cup.read_text().replace(*edit))
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(app, ["run", "cup.toml", *flags], catch_exceptions=False)
    assert (result.exit_code, result.stdout, result.stderr.lower().count("error: ")) == (2, "", 1)
    assert complaint in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cup.toml", "short.toml"]


@pytest.mark.tools
def test_a_second_server_on_a_port_or_a_tournament_in_use_fails_clearly(tmp_path):
    cup = write_cup(tmp_path, ["ada", "bob"])
    with started(tmp_path, "run", cup) as first:
        taken = {"--listen": first.started["address"], "--http": first.started["url"].removeprefix("http://")}
        for flag, address in taken.items():
            second = hustings("run", cup, flag, address, "--data", tmp_path / "other")
            message = f"error: cannot listen on {address}: address already in use; choose another address with {flag}\n"
            assert (second.returncode, second.stderr) == (2, message)
        assert not (tmp_path / "other").exists()
        assert "'Cup' is already being run" in hustings("run", cup).stderr


@pytest.mark.tools
def test_bots_and_the_organiser_connect_over_tls_and_only_so(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(trusted := tmp_path / "ca.pem")
    own = authority.issue_cert("127.0.0.1")
    own.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    own.private_key_pem.write_to_path(tmp_path / "key.pem")
    cup = write_cup(tmp_path, {"grace": {"remote": True}, "random": {"builtin": "random"}})
    with started(tmp_path, "run", cup, "--tls-cert", "cert.pem", "--tls-key", "key.pem", cwd=tmp_path) as server:
        assert server.started
        organiser = as_remote(tmp_path, None)
        for tls, advice in (("off", "if it uses TLS, give --tls on"), ("on", "its certificate is not trusted")):
            failed = hustings("admin", "issue-token", "grace", "--tls", tls, env=organiser)
            assert (failed.returncode, failed.stderr.count("\n"), advice in failed.stderr) == (1, 1, True)
        revoked = hustings("admin", "revoke-tokens", "grace", cwd=tmp_path)
        token = hustings("admin", "issue-token", "grace", "--tls", trusted, env=organiser).stdout.strip()
        refused = hustings("bot", "random", "--tls", trusted, env=as_remote(tmp_path, "grace"))
        played = hustings("bot", "random", "--tls", trusted, env=as_remote(tmp_path, "grace", HUSTINGS_TOKEN=token))
        assert server.process.wait(60) == 0
    assert revoked.stdout == "Tokens revoked: 1\n"
    assert (refused.returncode, played.returncode) == (1, 0)
    assert token not in server.stderr


WAITS_IN_ITS_THIRD_MATCH = """
import sys
from hustings_bots import Bot, run

class Waits(Bot):
    matches = 0

    def start(self):
        Waits.matches += 1

    def move(self, turn):
        if Waits.matches == 3:
            print("waiting", flush=True)
            sys.stdin.readline()
        return turn.moves[0]

run(Waits)
"""


@pytest.mark.tools
def test_after_a_kill_the_same_command_resumes_on_new_deals_and_the_client_comes_back_by_itself(tmp_path):
    cup = write_cup(tmp_path, {"grace": {"remote": True}, "random": {"builtin": "random"}}, deals=2)
    with started(tmp_path, "run", cup) as first:
        assert first.started
        command, pipes = (
            [sys.executable, "-c", WAITS_IN_ITS_THIRD_MATCH],
            dict.fromkeys(("stdin", "stdout"), subprocess.PIPE),
        )
        with subprocess.Popen(command, env=as_remote(tmp_path, "grace"), **pipes) as bot:
            try:
                bot.stdout.readline()
                wait_for(lambda: len(first.logs("match finished")) == 2)
                first.process.kill()
                bot.stdin.close()
                assert hustings("run", cup).returncode == 0
                assert bot.wait(60) == 0
            finally:
                bot.kill()
    records = stored_records(tmp_path / "hustings-data")
    assert [(record.pairing.number, record.pairing.attempt) for record in records] == [(1, 0), (2, 0), (3, 1), (4, 1)]
    assert not any(seat.faults for record in records for seat in record.seats)


STOPS_THE_SERVER = """
import os, signal, sys, threading
from hustings_bots import Bot, run

class Punctual(Bot):
    stopped = False

    def move(self, turn):
        if not Punctual.stopped:
            Punctual.stopped = True
            os.kill(int(sys.argv[1]), signal.SIGSTOP)
            threading.Timer(1, os.kill, (int(sys.argv[1]), signal.SIGCONT)).start()
        return turn.moves[0]

run(Punctual)
"""


@pytest.mark.tools
def test_a_server_that_is_stopped_for_a_second_in_mid_move_strikes_no_punctual_bot(tmp_path):
    bots = {"grace": {"remote": True, "clock": {"move": "200ms"}}, "random": {"builtin": "random"}}
    with started(tmp_path, "run", write_cup(tmp_path, bots)) as server:
        assert server.started
        command = [sys.executable, "-c", STOPS_THE_SERVER, str(server.process.pid)]
        subprocess.run(command, env=as_remote(tmp_path, "grace"), check=True, timeout=60)
        assert server.process.wait(60) == 0
    first = stored_records(tmp_path / "hustings-data")[0]
    stopped_at = next(number for number, seconds in enumerate(first.move_seconds) if seconds is not None)
    assert stopped_at not in [fault.move_number for fault in first.seats[0].faults]
    assert first.move_seconds[stopped_at] < 0.25
    assert first.referee_lag > 0.9

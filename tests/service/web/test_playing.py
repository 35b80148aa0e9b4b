import contextlib
import gzip
import http.client
import json
import os
import random
import re
import signal
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

import hustings
from hustings_service.cli.app import app
from hustings_service.web.rendering import HEADERS
from hustings_service.web.viewer import reel
from tests.service.command import started, wait_for
from tests.service.rig import write_toml
from tests.service.web.matches import LIARS_DICE, played, short_game

SEED = 5


@contextlib.contextmanager
def on_the_web(folder, *arguments, pages=1, **settings):
    def heed_ctrl_c():  # a shell's background job, which this run may be, hands down that it is ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with started(folder, *arguments, "--web", cwd=folder, preexec_fn=heed_ctrl_c, **settings) as command:

        def addresses():
            assert command.process.poll() is None, command.stderr
            return re.findall(r"(http://127\.0\.0\.1:\S+)\n", command.stderr)

        wait_for(lambda: len(addresses()) == pages and "Ctrl-C" in command.stderr)
        yield command, *addresses()


def match(folder, game, *bots, pages=1):
    edition = write_toml(folder / "short.toml", game.edition.content)
    flags = ("--edition", edition, "--seed", SEED, "--save", "match.json", "--clock", "move=20s", "--no-open")
    return on_the_web(folder, "match", game.name, *bots, *flags, pages=pages)


def brief_game(name):
    content = short_game(name, 2).edition.content
    if name == "london":
        content["rules"] |= {"starting_hand": 4, "free_draw_rounds": 3}
        usable = [key for key, card in content["cards"].items() if "card" not in card.get("activation", ["card"])]
        content["cards"] = {key: content["cards"][key] | {"copies": {"A": 2}} for key in usable[:9]}
    else:
        content["rules"] |= {"max_rounds": 1, "militants_wait": False}  # or none of these militants could move
        content["cards"] = {key: card | {"copies": 1} for key, card in content["cards"].items()}
        for party in content["parties"].values():
            party["militants"] = {"palace": 1, "mint": 1}
    return hustings.load(name, 2, content)


def interrupt(command):
    command.process.send_signal(signal.SIGINT)
    status = command.process.wait(30)
    assert "Traceback" not in command.stderr
    return status


def ask(address, path="", method="GET", headers=None, **query):
    place = urlsplit(address)
    own = {"Origin": f"http://{place.netloc}"} if method == "POST" else {}
    with contextlib.closing(http.client.HTTPConnection(place.netloc, timeout=30)) as connection:
        connection.request(
            method, f"{place.path}{path}?{urlencode(query)}", headers=own if headers is None else headers
        )
        response = connection.getresponse()
        response.body = response.read()
        return response


def open_turn(address):
    news = {"revision": 0, "turn": None}
    while news["turn"] is None:
        news = json.loads(ask(address, "news", revision=news["revision"], frames=0).body)
    return news


@pytest.mark.tools
@pytest.mark.parametrize(
    ("name", "verbs"),
    [
        ("london", ["play", "discard", "run", "activate", "buy", "take"]),
        ("election", ["play", "pick", "send", "call", "vote"]),
    ],
)
def test_a_whole_match_is_played_by_clicking_the_table(page, tmp_path, name, verbs):
    game, dice, clicked = brief_game(name), random.Random(1), []

    def novelty(move):
        wanted = [verb for verb in verbs if not any(it.split()[0] == verb for it in clicked)]
        return [move.split()[0] == verb for verb in wanted], move in ("done", "pass"), dice.random()

    with match(tmp_path, game, "human", "random") as (command, address):
        page.goto(address)
        for _ in range(4):
            page.locator(".stage").press("+")
        while page.wait_for_selector("[data-situation=your-move], .ending").get_attribute("data-situation"):
            if page.locator("[data-hold]").count():
                page.locator("[data-hold]").first.click()
            pieces = page.locator("[data-move]").evaluate_all("(found) => found.map((it) => it.dataset.move)")
            clicked.append(max(pieces, key=novelty))
            page.locator(f"[data-move='{clicked[-1]}']").first.click()
            if len(clicked) == 5:
                page.wait_for_selector("[data-situation=your-move]")
                page.reload()
                expect(page.locator(".story li").first).to_contain_text("is dealt")
                page.get_by_role("button", name="Hint").click()
                expect(page.locator(".hinted").first).to_be_visible()
                for _ in range(4):
                    page.keyboard.press("+")

        replay = hustings.Replay.load(tmp_path / "match.json")
        asked = [state.seat == 0 and not state.forced for state in replay.walk()]
        assert clicked == [move for move, was_asked in zip(replay.moves, asked, strict=False) if was_asked]
        assert set(verbs) <= {move.split()[0] for move in clicked}
        score = str(replay.outcome.scores[0]).replace("-", "−")
        expect(page.locator(".ending [data-seat='0'] .total")).to_have_text(score)
        page.get_by_role("link", name="Replay it").click()
        expect(page.get_by_label("Viewpoint")).to_have_value("all")
        assert interrupt(command) == 0


@pytest.mark.tools
def test_militants_that_must_wait_are_not_offered_and_the_prompt_says_why(page, tmp_path):
    content = short_game("election", 2).edition.content
    content["parties"]["orcs"]["militants"]["mint"] = 1  # a third party, so that an election is due there
    with match(tmp_path, hustings.load("election", 2, content), "human", "random") as (command, address):
        page.goto(address)
        page.locator("[data-move='play canvass']").click()
        expect(page.get_by_role("status")).to_contain_text("must wait for their election")
        expect(page.locator(".militants.waiting")).to_have_count(3)
        expect(page.locator(".militants.waiting.legal, .militants:not(.waiting, .legal)")).to_have_count(0)
        page.get_by_role("button", name="Hint").click()
        expect(page.locator(".militants.hinted:not(.waiting)")).to_be_visible()
        expect(page.get_by_role("status")).to_contain_text("must wait for their election")
        page.locator("[data-move='pick elves library']").click()
        expect(page.locator("[data-move='send mint']")).to_be_visible()
        assert interrupt(command) == 130
        expect(page.get_by_role("status")).to_contain_text("The match was stopped")


@pytest.mark.tools
def test_a_move_is_made_by_keyboard_or_from_the_list_and_the_page_says_when_the_match_is_stopped(page, tmp_path):
    game = brief_game("london")
    with match(tmp_path, game, "human", "random") as (command, address):
        page.goto(address)
        page.get_by_role("button", name="All moves").click()
        state = game.new_state(SEED)
        state.apply("draw")  # forced, so no one is asked
        expect(page.locator(".move-list button")).to_have_text(list(map(game.move_name, state.legal_moves())))
        page.keyboard.press("Escape")
        page.get_by_role("button", name="play: ").first.press("Enter")
        expect(page.locator("[data-verb=discard]:focus")).to_have_count(1)
        page.get_by_role("button", name="All moves").click()
        page.get_by_role("dialog").get_by_role("button", name="discard").first.click()
        expect(page.get_by_role("status")).to_contain_text("Play another card")
        assert interrupt(command) == 130
        expect(page.get_by_role("status")).to_contain_text("The match was stopped")
    assert hustings.Replay.load(tmp_path / "match.json").moves[2].startswith("discard")


def test_a_seats_pages_answer_only_its_own_browser_and_only_with_its_own_side(tmp_path):
    game = brief_game("london")
    state = game.new_state(SEED)
    state.apply("draw")  # forced, so no one is asked
    with match(tmp_path, game, "human", "human", pages=2) as (command, address, rivals):
        news = open_turn(address)
        assert news["frames"] == reel(hustings.Replay.of(state), seats=[0])["frames"]
        assert json.loads(ask(rivals, "news", revision=0, frames=0).body)["turn"] is None
        assert HEADERS.items() <= dict(ask(address).getheaders()).items()

        legal = {"turn": 1, "move": "buy city"}
        refusals = [
            (404, ask(address.rsplit("/", 2)[0], "/news", revision=0, frames=0)),
            (404, ask(address.replace(urlsplit(address).path, urlsplit(rivals).path))),
            (403, ask(address, headers={"Host": f"other.example:{urlsplit(address).port}"})),
            (403, ask(address, "hint", headers={"Origin": "http://other.example"}, turn=1)),
            (403, ask(address, "move", "POST", {"Origin": "null"}, **legal)),
            (403, ask(address, "move", "POST", {}, **legal)),
            (405, ask(address, "move", **legal)),
            (403, ask(address, "reel")),
            (409, ask(rivals, "move", "POST", **legal)),
            (409, ask(rivals, "hint", turn=1)),
            (409, ask(address, "move", "POST", turn=2, move="buy city")),
            (400, ask(address, "move", "POST", turn=1, move="done")),
            (400, ask(address, "move", "POST", turn=1, move="fly")),
            (400, ask(address, "news", revision=0, frames=-1)),
        ]
        assert [answer.status for _, answer in refusals] == [status for status, _ in refusals]
        assert [ask(address, "move", "POST", **legal).status for _ in range(2)] == [200, 409]
        wait_for(lambda: b"buys City" in ask(rivals, "news", revision=0, frames=0).body)
        assert interrupt(command) == 130
    replay = hustings.Replay.load(tmp_path / "match.json")
    assert (replay.moves[:2], replay.referee_moves) == (("draw", "buy city"), ())


@pytest.mark.tools
def test_a_game_with_no_drawing_is_played_by_buttons_from_where_a_replay_stopped(page, tmp_path):
    (info := tmp_path / "liars_dice-0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: liars-dice\nVersion: 0\n")
    (info / "entry_points.txt").write_text("[hustings.games]\nliars-dice = liars_dice:LiarsDice\n")
    installed = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (tmp_path, LIARS_DICE.parent)))}
    state = short_game("liars-dice", 2).new_state(SEED)
    state.apply("bid 6 5")
    hustings.Replay.of(state).save(tmp_path / "begun.json")
    words = ("match", "liars-dice", "human", "--from", "begun.json", "--no-open")
    with on_the_web(tmp_path, *words, env=installed) as (command, address):
        page.goto(address)
        expect(page.locator(".moves button")).to_have_text(["call", "bid 6 6"])
        expect(page.locator(".story .news")).to_contain_text("bid 6 5")
        page.get_by_role("button", name="call", exact=True).click()
        expect(page.locator(".ending h2")).to_have_text("You win")
        assert interrupt(command) == 0


@pytest.mark.tools
def test_a_match_of_bots_ends_in_its_replay(tmp_path):
    with match(tmp_path, short_game("election", 2), "random", "greedy") as (command, address):
        sent = json.loads(gzip.decompress(ask(address, "reel").body))
        assert sent == reel(hustings.Replay.load(tmp_path / "match.json"), ["random", "greedy"])
        assert interrupt(command) == 0


def test_a_replay_opens_in_the_browser_with_only_the_side_that_was_asked_for(tmp_path):
    replay = played(short_game("election", 3))
    replay.save(tmp_path / "match.json")
    (browser := tmp_path / "browser").write_text('#!/bin/sh\necho "$1" >opening && mv opening opened\n')
    browser.chmod(0o700)
    environment = os.environ | {"BROWSER": str(browser)}
    with on_the_web(tmp_path, "replay", "match.json", "--seat", 2, env=environment) as (command, address):
        wait_for((tmp_path / "opened").exists)
        assert (tmp_path / "opened").read_text().strip() == address
        assert json.loads(gzip.decompress(ask(address, "reel").body)) == reel(replay, seats=[2])
        assert ask(address, "static/viewer/viewer.js").getheader("content-type").startswith("text/javascript")
        assert interrupt(command) == 0


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("replay wrong.json --web", 1, "move 3 of the replay is wrong"),
        ("replay wrong.json --no-open", 2, "--no-open is for --web"),
        ("replay wrong.json --web --save other.json", 2, "give only one of --save, --web"),
        ("match london human --no-open", 2, "--no-open is for --web"),
    ],
)
def test_a_mistake_is_named_before_anything_is_served(tmp_path, monkeypatch, words, status, message):
    monkeypatch.chdir(tmp_path)
    data = played(short_game("london", 2)).to_dict()
    data["moves"][3] = "fly"
    (tmp_path / "wrong.json").write_text(json.dumps(data))
    result = CliRunner().invoke(app, words.split())
    assert (result.exit_code, message in result.stderr) == (status, True)

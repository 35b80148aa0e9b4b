import grpc
import pytest
from prometheus_client import generate_latest

from hustings_tournament.store import Store
from tests.service.api.calls import event
from tests.service.api.client import refusal
from tests.service.api.test_records import write_log
from tests.service.command import hustings
from tests.service.web.events import enter, play

BOTS = ["ada", "bob", "cy", "dee"]


def play_a_final(data):
    """In round 1, ada beats dee in matches 1 and 2, and bob beats cy in 3 and 4. The final is 5 and 6."""
    with Store.open(data / "hustings.db") as store:
        play(store, enter(store, BOTS, format="knockout", hold=True))
        enter(store, BOTS, name="Open")


async def test_an_entrant_reads_only_what_has_been_revealed_and_the_organiser_reads_all(tmp_path):
    play_a_final(tmp_path / "data")
    write_log(tmp_path, "ada", "match-5", "in the final")

    async def own_numbers():
        numbers, token = [], ""
        while True:
            page = await entrants.read(ada, "ListOwnMatches", tournament="Cup", page_size=1, page_token=token)
            numbers += [it.number for it in page.matches]
            if not (token := page.next_page_token):
                return numbers

    async with event(tmp_path) as (admin, entrants):
        ada, _, cy, _ = (it.token for it in (await admin.IssueReadTokens(tournament="Cup")).tokens)
        assert len((await admin.ListMatches(tournament="Cup")).matches) == 6
        assert await own_numbers() == []
        for token in (ada, cy):
            for method, fields in (("GetOwnMatch", {"match": 5}), ("GetOwnLog", {"log": "5"})):
                with pytest.raises(grpc.aio.AioRpcError, match="has not revealed match 5"):
                    await entrants.read(token, method, tournament="Cup", **fields)
        await admin.VoidMatch(tournament="Cup", match=6, reason="in the final")
        await admin.DisqualifyBot(tournament="Cup", bot="ada", reason="in the final")
        assert b"hustings_rating_elo{" not in generate_latest(admin.rig.service.shared.metrics.registry)

        assert "reveal that round first" in str(await refusal(admin.RevealResults(tournament="Cup", match=5)))
        assert "no round 3" in str(await refusal(admin.RevealResults(tournament="Cup", round=3)))
        assert "no match 7" in str(await refusal(admin.RevealResults(tournament="Cup", table_of=7)))
        assert "public already" in str(await refusal(admin.RevealResults(tournament="Open")))
        first = await admin.RevealResults(tournament="Cup", match=2)
        assert (first.matches, first.held) == ([2], 5)
        assert "in the final" not in (await entrants.read(ada, "GetOwnMatch", tournament="Cup", match=2)).explanation

    async with event(tmp_path) as (admin, entrants):
        assert await own_numbers() == [2]
        assert [(await admin.RevealResults(tournament="Cup")).matches for _ in range(2)] == [[1], [3, 4]]
        assert await own_numbers() == [1, 2]
        assert (await admin.RevealResults(tournament="Cup", all=True)).matches == [5, 6]
        assert await own_numbers() == [1, 2, 5, 6]
        assert (await entrants.read(ada, "GetOwnLog", tournament="Cup", log="5")).text == "in the final"


@pytest.mark.tools
def test_the_commands_reveal_a_round_with_no_server_and_publish_just_that(tmp_path):
    play_a_final(tmp_path)
    done = hustings("admin", "reveal", "Cup", "--round", 1, "--data", tmp_path)
    assert (done.returncode, done.stdout) == (0, "Revealed matches 1, 2, 3, 4. Still held: 2.\n")
    done = hustings("export", "Cup", "--site", "--data", tmp_path, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "results that are held, 2;" in done.stdout
    assert sorted(it.stem for it in (tmp_path / "Cup-site/matches").glob("*.html")) == ["1", "2", "3", "4"]
    assert hustings("admin", "reveal", "Cup", "--round", 1, "--all").returncode == 2

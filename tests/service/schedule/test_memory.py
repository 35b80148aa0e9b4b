import gc
from collections import Counter

import pytest

from hustings_service.referee.contestant import Contestant
from hustings_tournament.records import MatchRecord, Pairing
from hustings_tournament.store import Store
from hustings_tournament.summary import MatchSummary
from tests.service.rig import running


def alive():
    gc.collect()
    return Counter(type(it) for it in gc.get_objects() if type(it) in (Pairing, MatchSummary, MatchRecord, Contestant))


@pytest.mark.parametrize("keys", [{"format": "ladder", "matches": 8}, {"deals": 4}])
async def test_a_runner_keeps_nothing_for_each_match_that_it_has_stored(tmp_path, keys):
    before = alive()
    async with running(tmp_path, ["ada", "bob"], **keys) as rig:
        rig.run.on_match = lambda record: None
        rig.connect("ada")
        rig.connect("bob")
        await rig.finish()
        kept = alive() - before
    assert rig.run.schedule.played == 8
    assert max(kept.values(), default=0) <= 2, kept


async def test_a_round_robin_never_reads_its_results_back(tmp_path, monkeypatch):
    read, summaries = [], Store.summaries_between
    monkeypatch.setattr(Store, "summaries_between", lambda *given: read.extend(found := summaries(*given)) or found)
    async with running(tmp_path, ["ada", "bob"], clock={"absent": "0s"}) as rig:
        assert len(await rig.finish()) == 2
    assert (rig.run.schedule.has_ended, read) == (True, [])

"""A team may stop its bot at any time in a ladder."""

import hustings_bots
from hustings_service.library import final_report
from tests.service.api.client import administering
from tests.service.command import stored_records
from tests.service.rig import until
from tests.tournament.samples import cup


class Leaver(hustings_bots.Bot):
    matches = 0

    def start(self):
        Leaver.matches += 1

    def move(self, turn):
        if Leaver.matches == 3:
            raise SystemExit
        return turn.suggest("random")


async def test_a_bot_that_is_stopped_in_a_ladder_loses_the_match_that_it_was_in_and_no_other(tmp_path):
    leaver = {"remote": True, "clock": {"move": "2s", "reconnect": "0s", "absent": "100ms"}}
    async with administering(tmp_path) as admin:
        await admin.create({"ada": leaver, "bob": {"remote": True}}, format="ladder", max_strikes=1, deals=3)
        schedule = admin.rig.service.manager.runs["Cup"].schedule
        admin.connect("ada", Leaver)
        admin.connect("bob")
        await until(lambda: "ada" in admin.rig.exits and not schedule.pending)
    faults = [seat.faults for it in stored_records(tmp_path / "data") for seat in it.seats if seat.bot == "ada"]
    assert [[fault.kind.value for fault in each] for each in faults][:4] == [[], [], ["missing"], ["absent"]]
    rows = final_report(admin.rig.service.options, schedule.id).to_dict()["standings"]
    ada = next(row for row in rows if row["bot"] == "ada")
    assert (ada["matches"], ada["forfeits"], ada["absences"]) == (3, 1, len(faults) - 3)
    assert {row["deals"] for row in rows} == {3}


def test_a_ladders_matches_wait_far_longer_for_a_bot_than_other_formats_do():
    bots = [{"name": name, "remote": True} for name in "ab"]
    assert [cup(bots=bots, format=kind).bots[0].absent for kind in ("ladder", "swiss")] == [3600, 300]

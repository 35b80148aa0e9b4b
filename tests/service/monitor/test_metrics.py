import re
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from hustings_service.monitor.metrics import (
    LINGER_SECONDS,
    MOST_RATED,
    MOST_TOURNAMENTS,
    OTHERS,
    Activity,
    Metrics,
    Status,
)
from hustings_tournament.records import Fault, FaultKind
from hustings_tournament.spec import parse_tournament
from tests.service.api.client import administering
from tests.service.rig import until


def make_tournament(name, **keys):
    bots = [{"name": bot, "remote": True} for bot in "ab"]
    return parse_tournament({"name": name, "game": "london", "bots": bots} | keys, folder=Path(), source="cup")


def scraped(metrics):
    return [sample for family in text_string_to_metric_families(metrics.scrape("")[0]) for sample in family.samples]


def by_label(metrics, name, label, **others):
    samples = [it for it in scraped(metrics) if it.name == f"hustings_{name}" and others.items() <= it.labels.items()]
    return {it.labels[label]: it.value for it in samples}


def busy():
    return Status(Activity.PLAYING, 2, 5)


def test_any_name_stays_a_label_and_a_fault_counts_under_its_kind():
    metrics, name = Metrics(), 'Zoë"} 9 机器人 \\'
    cup = metrics.enter(name, busy)
    metrics.rated(
        make_tournament(name),
        [{"bot": name, "elo": 1.5, "low": 0, "high": 3}, {"bot": "new", "elo": None, "low": None, "high": None}],
    )
    cup.faulted(Fault(FaultKind.LATE, 0, ""))
    samples = scraped(metrics)
    assert [(it.labels, it.value) for it in samples if it.name == "hustings_rating_elo"] == [
        ({"tournament": name, "bot": name}, 1.5)
    ]
    faults = {it.labels["kind"]: it.value for it in samples if it.name == "hustings_faults_total"}
    assert faults == dict.fromkeys(FaultKind, 0) | {"late": 1}


def test_a_tournament_whose_results_are_held_has_no_ratings():
    metrics = Metrics()
    for name in ("Open", "Held"):
        metrics.enter(name, busy)
        metrics.rated(make_tournament(name, hold=name == "Held"), [{"bot": "a", "elo": 1, "low": 0, "high": 2}])
    assert by_label(metrics, "rating_elo", "tournament") == {"Open": 1}


def test_a_thousand_bots_in_each_of_many_tournaments_make_a_bounded_number_of_series():
    metrics, counts = Metrics(), []
    for number in range(40):
        cup = metrics.enter(f"cup {number}", busy)
        cup.faulted(Fault(FaultKind.LATE, 0, ""))
        for turn in range(2):
            rows = [{"bot": f"{turn}-{elo}", "elo": elo, "low": elo - 1, "high": elo + 1} for elo in range(1000)]
            metrics.rated(make_tournament(f"cup {number}"), rows)
        if number in (MOST_TOURNAMENTS, 39):
            counts.append(len(scraped(metrics)))
    assert counts[0] == counts[1] < 3500
    best = by_label(metrics, "rating_elo", "bot", tournament="cup 0")
    assert best == {f"1-{elo}": elo for elo in range(1000 - MOST_RATED, 1000)}
    late = by_label(metrics, "faults_total", "tournament", kind="late")
    assert (len(late), late[OTHERS], sum(late.values())) == (MOST_TOURNAMENTS + 1, 40 - MOST_TOURNAMENTS, 40)
    assert sum(by_label(metrics, "matches_running", "tournament").values()) == 80


def test_a_tournaments_series_outlast_it_for_a_while_unless_another_needs_the_room():
    now = [0.0]
    metrics = Metrics(lambda: now[0])
    bare = len(scraped(metrics))
    for number in range(100):
        now[0] += 1
        metrics.enter(f"cup {number}", busy).close()
    latest = {f"cup {number}": 0 for number in range(100 - MOST_TOURNAMENTS, 100)}
    assert by_label(metrics, "matches_running", "tournament") == latest
    now[0] += LINGER_SECONDS
    assert len(scraped(metrics)) == bare


async def test_a_tournament_that_is_paused_or_lacks_bots_is_not_shown_as_playing(tmp_path):
    async with administering(tmp_path) as admin:
        metrics = admin.rig.service.shared.metrics

        def doing(name):
            return [
                it
                for it, count in by_label(metrics, "tournament_activity", "activity", tournament=name).items()
                if count
            ]

        await admin.create(["ada", "bob"], deals=500)
        await admin.create(["cy", "di"], name="Ladder", format="ladder")
        await until(lambda: doing("Cup") == doing("Ladder") == ["waiting"])
        admin.connect("ada")
        admin.connect("bob")
        await until(lambda: doing("Cup") == ["playing"])
        await admin.PauseTournament(tournament="Cup")
        assert doing("Cup") == ["paused"]
        await admin.CancelTournament(tournament="Cup")
        await until(lambda: doing("Cup") == [])


def test_the_page_on_monitoring_lists_just_the_metrics_that_there_are():
    page = (Path(__file__).parents[3] / "docs" / "monitoring.md").read_text(encoding="utf-8").partition("## Probes")[0]
    listed = {
        name for cell in re.findall(r"^\| (`.*?) \|", page, re.MULTILINE) for name in re.findall(r"`(\w+)`", cell)
    }
    names = {it.name + "_total" * (it.type == "counter") for it in Metrics().registry.collect()}
    assert {f"hustings_{name}" for name in listed} == {name for name in names if name.startswith("hustings_")}

import re
from pathlib import Path

from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families

from hustings_service.monitor.metrics import Metrics, TournamentMetrics
from hustings_tournament.records import Fault, FaultKind
from hustings_tournament.spec import parse_tournament


def make_tournament(name):
    bots = [{"name": bot, "remote": True} for bot in "ab"]
    return parse_tournament({"name": name, "game": "london", "bots": bots}, folder=Path(), source="cup")


def scraped(metrics):
    return list(text_string_to_metric_families(generate_latest(metrics.registry).decode()))


def test_any_name_stays_a_label_and_a_fault_counts_under_its_kind():
    metrics, name = Metrics(), 'Zoë"} 9 机器人 \\'
    cup = TournamentMetrics(metrics, name, lambda: 0, lambda: 0)
    metrics.rated(
        make_tournament(name),
        [{"bot": name, "elo": 1.5, "low": 0, "high": 3}, {"bot": "new", "elo": None, "low": None, "high": None}],
    )
    cup.faulted(Fault(FaultKind.LATE, 0, ""))
    samples = [sample for family in scraped(metrics) for sample in family.samples]
    assert [(it.labels, it.value) for it in samples if it.name == "hustings_rating_elo"] == [
        ({"tournament": name, "bot": name}, 1.5)
    ]
    faults = {it.labels["kind"]: it.value for it in samples if it.name == "hustings_faults_total"}
    assert faults == dict.fromkeys(FaultKind, 0) | {"late": 1}


def test_the_page_on_monitoring_lists_just_the_metrics_that_there_are():
    page = (Path(__file__).parents[3] / "docs" / "monitoring.md").read_text(encoding="utf-8")
    listed = {
        name for cell in re.findall(r"^\| (`.*?) \|", page, re.MULTILINE) for name in re.findall(r"`(\w+)`", cell)
    }
    names = {it.name + "_total" * (it.type == "counter") for it in Metrics().registry.collect()}
    assert {f"hustings_{name}" for name in listed} == {name for name in names if name.startswith("hustings_")}

"""The alerts and the dashboard, with promtool and a real Prometheus."""

import json
import math
import re
import subprocess
import urllib.error
from pathlib import Path
from urllib.parse import urlencode

import pytest
import yaml

from tests.deploy.compose import Stack
from tests.deploy.guide import under
from tests.service.command import fetch, wait_for
from tests.service.test_docs import ROOT, text_of

DASHBOARD = json.loads(text_of("deploy/grafana/dashboards/hustings.json"))
(GROUP,) = yaml.safe_load(text_of("deploy/prometheus/alerts.yml"))["groups"]
ALERTS = {rule["alert"] for rule in GROUP["rules"] if "alert" in rule}


def promtool(*arguments, given=None):
    done = subprocess.run(["promtool", *arguments], cwd=ROOT, input=given, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_each_alert_has_a_row_on_the_page_and_a_case_in_which_it_fires():
    rows = re.findall(r"(?m)^\| `([A-Z]\w+)` \|", text_of("docs/monitoring.md"))
    assert {f"Hustings{row}" for row in rows} == ALERTS
    tests = yaml.safe_load(text_of("tests/deploy/alerts.test.yml"))["tests"]
    assert {case["alertname"] for it in tests for case in it["alert_rule_test"] if "exp_alerts" in case} == ALERTS


@pytest.mark.tools
def test_promtool_passes_the_settings_and_the_alerts_cases(tool):
    tool("promtool")
    promtool("check", "config", "deploy/prometheus/prometheus.yml")
    promtool("test", "rules", "tests/deploy/alerts.test.yml")


def test_no_two_panels_overlap_and_each_follows_the_chosen_prometheus():
    boxes = [panel["gridPos"] for panel in DASHBOARD["panels"]]
    cells = [(it["x"] + x, it["y"] + y) for it in boxes for x in range(it["w"]) for y in range(it["h"])]
    assert len(cells) == len(set(cells)) == 24 * (max(y for _, y in cells) + 1)
    assert {panel["datasource"]["uid"] for panel in DASHBOARD["panels"] if "targets" in panel} == {"${datasource}"}


def start_prometheus(stack, host):
    """With Compose's settings, but for a shorter interval."""
    container = stack.container("prometheus")
    settings = Path(container.translate("/etc/prometheus/prometheus.yml"))
    settings.write_text(settings.read_text().replace("15s", "1s"))
    flags = [f"--config.file={settings}", "--storage.tsdb.path=/var/prometheus", "--web.listen-address=0.0.0.0:9090"]
    container.start(flags, entrypoint=["prometheus"])

    def is_up():
        try:
            return fetch(f"{host.url('prometheus', 9090)}/-/ready")[0] == 200
        except urllib.error.URLError:
            return False

    wait_for(is_up)


def provisioned(stack):
    """The address of Grafana's Prometheus and its one dashboard, found as Grafana would find them."""
    grafana = stack.container("grafana")
    (sources,), (boards,) = (grafana.root.glob(f"etc/grafana/provisioning/{it}/*") for it in ("data*", "dash*"))
    (source,) = yaml.safe_load(sources.read_text())["datasources"]
    (provider,) = yaml.safe_load(boards.read_text())["providers"]
    (board,) = Path(provider["options"]["path"]).iterdir()
    assert grafana.variables["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"] == str(board)
    assert Path(grafana.variables["GF_SECURITY_ADMIN_PASSWORD__FILE"]).is_file()
    return source["url"], json.loads(board.read_text())


@pytest.mark.tools
@pytest.mark.timeout(300)
def test_prometheus_scrapes_the_composed_ladder_and_has_data_for_every_panel_and_alert(clone, host, postgres, tool):
    tool("docker-compose"), tool("prometheus"), tool("promtool")
    stack = Stack(clone, host, postgres)
    assert "Sample Ladder" in stack.follow(under("With Docker Compose")[0])
    start_prometheus(stack, host)
    url, dashboard = provisioned(stack)

    def ask(path, **arguments):
        status, text = fetch(f"{url}/api/v1/{path}?{urlencode(arguments)}")
        assert status == 200, (arguments, text)
        return json.loads(text)["data"]

    def series(query):
        return [it["metric"] for it in ask("query", query=query)["result"] if not math.isnan(float(it["value"][1]))]

    wait_for(lambda: series("hustings_rating_elo") and series("rate(hustings_moves_total[1m]) > 0"), 120)
    promtool("check", "metrics", given=fetch(f"{host.url('hustings', 8080)}/metrics")[1])

    chooser = dashboard["templating"]["list"][-1]
    metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", chooser["query"]).groups()
    assert ask(f"label/{label}/values", **{"match[]": metric}) == ["Sample Ladder"]
    targets = [target for panel in dashboard["panels"] for target in panel.get("targets", ())]
    assert len(targets) >= 20
    for target in targets:
        for choice in (chooser["allValue"], "Sample Ladder"):
            found = series(target["expr"].replace("$tournament", choice).replace("$__rate_interval", "1m"))
            assert found, target["expr"]
            assert set(re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))) <= found[0].keys()

    # The alerts' own cases make their series up, so here each name and label is held against the real ones.
    selectors = re.findall(r"\b(?:[\w:]*hustings_[\w:]+|up(?={))(?:{.*?})?", str([it["expr"] for it in GROUP["rules"]]))
    assert len(selectors) >= 20
    wait_for(lambda: series("tournament:hustings_faults:rate5m") and series("tournament:hustings_bot_moves:rate5m"))
    assert [selector for selector in set(selectors) if not series(selector)] == []

    def raised():
        return {alert["labels"]["alertname"] for alert in ask("alerts")["alerts"]}

    # These two depend on how busy the machine is.
    assert raised() <= {"HustingsRefereeLagging", "HustingsFaultsRising"}
    assert {rule["health"] for rule in ask("rules")["groups"][0]["rules"]} == {"ok"}
    postgres.stop()
    wait_for(lambda: "HustingsStoreDown" in raised())

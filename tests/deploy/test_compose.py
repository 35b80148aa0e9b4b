"""The Compose files, by the guide's commands. `test_monitoring.py` runs them with Prometheus too."""

import json
import re
import stat

import pytest

from tests.deploy.compose import BOTS, Stack
from tests.deploy.guide import shell, under
from tests.service.command import wait_for
from tests.service.test_docs import text_of

pytestmark = pytest.mark.tools


def open_to_the_world(services):
    return [port["target"] for it in services.values() for port in it.get("ports", ()) if "host_ip" not in port]


def test_secrets_are_random_private_and_never_replaced(clone, tool):
    tool("sh")

    def make():
        shell("deploy/make-secrets.sh", clone)
        return {path.name: path.read_text() for path in (clone / "deploy/secrets").iterdir()}

    first = make()
    assert stat.S_IMODE((clone / "deploy/secrets").stat().st_mode) == 0o700
    assert len(set(first.values())) == len(first)
    assert all(re.search(r"[\w-]{43}", secret) for secret in first.values())
    (clone / "deploy/secrets/organiser.token").unlink()
    assert [name for name, secret in make().items() if secret != first[name]] == ["organiser.token"]


def test_by_default_nothing_is_open_to_the_world_and_no_variable_holds_a_secret(clone, tool):
    tool("docker-compose")
    config = json.loads(shell("./make-secrets.sh >&2; docker-compose config --format json", clone / "deploy"))
    services = config["services"]
    assert {port.get("host_ip") for it in services.values() for port in it.get("ports", ())} == {"127.0.0.1"}
    variables = [pair for it in services.values() for pair in it.get("environment", {}).items()]
    secret = [(name, value) for name, value in variables if re.search("PASSWORD|TOKEN|STORE", name)]
    assert secret
    assert all(value.startswith("/run/secrets") for _, value in secret)

    def can_reach(name):
        return {other for other, it in services.items() if it["networks"].keys() & services[name]["networks"].keys()}

    assert can_reach("postgres") == {"postgres", "hustings"}
    assert can_reach("prometheus") == {"prometheus", "hustings", "grafana"}
    assert can_reach("hustings") == services.keys()


def test_the_contests_stack_has_what_the_sandbox_needs_and_no_sample_bot(clone, tool):
    tool("docker-compose")
    files = "compose.yaml:compose.public.yaml:compose.contest.yaml"
    config = shell("docker-compose config --format json", clone / "deploy", COMPOSE_FILE=files, DOMAIN="localhost")
    services = json.loads(config)["services"]
    assert (sorted(open_to_the_world(services)), services.keys() & BOTS) == ([8080, 50051], set())
    needed = set(re.findall(r"`(\w+=unconfined)`", text_of("docs/launching.md")))
    assert set(services["hustings"]["security_opt"]) == needed | {"no-new-privileges:true"}
    assert (services["hustings"]["cap_drop"], "bubblewrap" in text_of("deploy/Dockerfile")) == (["ALL"], True)


def test_the_public_stack_plays_over_tls_and_is_unhealthy_without_its_database(clone, host, postgres, trust, tool):
    tool("docker-compose")
    private, public = under("With Docker Compose")
    prepare, _, rest = private.partition("docker compose up")
    public = public.replace("/etc/letsencrypt/live/cup.example.org", str(clone)).replace("cup.example.org", "localhost")
    stack = Stack(clone, host, postgres, trust)
    assert "Sample Ladder" in stack.follow(prepare + public + rest.partition("\n")[2])
    assert open_to_the_world(stack.services) == [50051]
    assert {stack.containers[bot].variables["HUSTINGS_TLS"] for bot in BOTS} == {"on"}
    server = stack.servers["hustings"]
    assert sorted(server.wait_for_log("match finished")["bots"]) == ["greedy", "random", "search"]
    assert stack.health().returncode == 0
    postgres.stop()
    wait_for(lambda: stack.health().returncode == 1)
    assert "not ready: the store" in stack.health().stdout

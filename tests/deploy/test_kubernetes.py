"""The manifests against Kubernetes' schemas, and their container as a plain process."""

import re
import shlex
from pathlib import Path

import pytest
import yaml

from hustings_tournament.durations import parse_duration
from tests.deploy.containers import Container
from tests.deploy.guide import shell, under, write_ladder
from tests.service.command import fetch

pytestmark = pytest.mark.tools


@pytest.fixture
def built(clone, tool):
    """The objects by kind, for a server whose domain is localhost."""
    tool("kustomize")
    settings = clone / "deploy/kubernetes/kustomization.yaml"
    settings.write_text(settings.read_text().replace("cup.example.org", "localhost"))
    shell("kustomize build deploy/kubernetes > built.yaml", clone)
    objects = list(yaml.safe_load_all((clone / "built.yaml").read_text()))
    return {kind: [it for it in objects if it["kind"] == kind] for kind in {it["kind"] for it in objects}}


def test_the_manifests_fit_the_schemas_and_each_other(clone, built, tool):
    tool("kubernetes-validate")
    said = shell("kubernetes-validate --strict built.yaml", clone)
    assert said.count("passed for resource") == sum(map(len, built.values()))
    assert "Secret" not in built
    template = built["StatefulSet"][0]["spec"]["template"]
    ports = {port["name"] for port in template["spec"]["containers"][0]["ports"]}
    for service in built["Service"]:
        assert service["spec"]["selector"].items() <= template["metadata"]["labels"].items()
        assert {port["targetPort"] for port in service["spec"]["ports"]} <= ports
    drain = parse_duration(built["ConfigMap"][0]["data"]["HUSTINGS_DRAIN"])
    assert template["spec"]["terminationGracePeriodSeconds"] >= drain + 30


def secrets_made_by(block, folder):
    """Run the block but for `kubectl`, and return the files that it would put in each secret."""
    secrets = {}
    for line in block.splitlines():
        if not line.startswith("kubectl"):
            shell(line, folder)
        elif "create secret" in line:
            name, *flags = shlex.split(line)[6:]
            pairs = (re.sub("^--cert", "tls.crt", re.sub("^--key", "tls.key", it)) for it in flags)
            keys = (it.removeprefix("--from-file=").split("=") for it in pairs)
            secrets[name] = {key[0]: folder / key[-1] for key in keys}
    return secrets


def test_the_container_starts_on_the_guides_secrets_answers_its_probes_and_stops(clone, built, host, postgres, trust):
    install, manage = under("On Kubernetes")
    (clone / "store-url").write_text(postgres.new_store())
    secrets = secrets_made_by(install, clone)
    pod = built["StatefulSet"][0]["spec"]["template"]["spec"]
    (spec,), (settings,) = pod["containers"], built["ConfigMap"]
    assert spec["envFrom"] == [{"configMapRef": {"name": settings["metadata"]["name"]}}]
    container = Container(host, "hustings", settings["data"])
    host.ports["hustings", postgres.port] = postgres.port
    mounts = {mount["name"]: mount["mountPath"] for mount in spec["volumeMounts"]}
    for volume in pod["volumes"]:
        for key, file in secrets[volume["secret"]["secretName"]].items() if "secret" in volume else ():
            container.mount(file, f"{mounts[volume['name']]}/{key}")
    server = container.start(spec["args"])
    server.wait_for_log("listening")

    ports = {port["name"]: port["containerPort"] for port in spec["ports"]}
    for probe in (spec[f"{kind}Probe"]["httpGet"] for kind in ("startup", "liveness", "readiness")):
        assert fetch(host.url("hustings", ports[probe["port"]]) + probe["path"])[0] == 200
    write_ladder(clone)
    address = f"localhost:{host.ports['hustings', ports['bots']]}"
    assert "hustings_" in shell(manage.replace("cup.example.org:50051", address), clone, HUSTINGS_TLS="on", **trust)
    assert "Open Ladder" in fetch(host.url("hustings", ports["pages"]))[1]

    server.process.terminate()
    assert server.process.wait(pod["terminationGracePeriodSeconds"]) == 0
    written = [Path("/", path.relative_to(container.root)) for path in container.root.rglob("*") if path.is_file()]
    assert [path for path in written if not any(map(path.is_relative_to, mounts.values()))] == []

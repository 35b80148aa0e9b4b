"""The Compose files' services, as Compose itself reads them, started without an engine."""

import json
import shlex
from pathlib import Path

from tests.deploy.containers import Container
from tests.deploy.guide import shell
from tests.service.rig import short_edition, write_toml

BOTS = ("bot-search", "bot-greedy", "bot-random")


class Stack:
    """`postgres` stands for that service, and gets the user and the database that its image would make."""

    def __init__(self, folder, host, postgres, variables=None):
        self._folder, self._host, self._postgres, self._variables = folder, host, postgres, variables or {}
        self.containers, self.servers = {}, {}

    def follow(self, block):
        """Run a block of the guide, and return what it prints."""
        printed = ""
        for line in block.splitlines():
            words = shlex.split(line)
            if words[0] == "cd":
                self._folder /= words[1]
            elif words[:3] == ["docker", "compose", "up"]:
                self._up()
            elif words[:3] == ["docker", "compose", "exec"]:
                done = self.containers[words[3]].run(words[4:])
                assert done.returncode == 0, done.stderr
                printed += done.stdout
            else:
                printed += shell(line, self._folder)
        return printed

    def container(self, name):
        """One with its variables, its secrets and its mounted files."""
        service = self.services[name]
        container = self.containers[name] = Container(self._host, name, service.get("environment"))
        container.variables |= self._variables
        for secret in service.get("secrets", ()):
            container.mount(Path(self._secrets[secret["source"]]["file"]), str(Path("/run/secrets", secret["target"])))
        for volume in service.get("volumes", ()):
            if volume["type"] == "bind":
                container.mount(Path(volume["source"]), volume["target"])
        return container

    def health(self):
        return self.containers["hustings"].run(self.services["hustings"]["healthcheck"]["test"][1:])

    def _up(self):
        config = json.loads(shell("docker-compose config --format json", self._folder))
        self.services, self._secrets = config["services"], config["secrets"]
        self._make_database(self.container("postgres").variables)
        hustings = self.container("hustings")
        ladder = Path(hustings.translate(self.services["hustings"]["command"][-1]))
        write_toml(ladder.with_name("short.toml"), short_edition())
        ladder.write_text(f'edition = "short.toml"\n{ladder.read_text()}')
        self.servers["hustings"] = hustings.start(self.services["hustings"]["command"])
        self.servers["hustings"].wait_for_log("listening")
        for name in BOTS:
            self.servers[name] = self.container(name).start(self.services[name]["command"])

    def _make_database(self, variables):
        user, password = variables["POSTGRES_USER"], Path(variables["POSTGRES_PASSWORD_FILE"]).read_text().strip()
        self._host.ports["postgres", 5432] = self._postgres.port
        self._postgres.execute(f"DROP DATABASE IF EXISTS {user} WITH (FORCE)")
        self._postgres.execute(f"DROP ROLE IF EXISTS {user}")
        self._postgres.execute(f"CREATE ROLE {user} LOGIN PASSWORD '{password}'")
        self._postgres.execute(f"CREATE DATABASE {user} OWNER {user}")

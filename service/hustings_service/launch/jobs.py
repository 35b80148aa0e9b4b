"""From an entrant to the exact command, folder and environment that it runs with."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from hustings_service.launch import sandbox
from hustings_service.launch.environment import OFFLINE, bot_variables, proxy_variables
from hustings_service.launch.process import Job
from hustings_service.launch.sandbox import Sandbox
from hustings_tournament.names import file_name
from hustings_tournament.tournament import Builds, Entrant

START_LOG, BUILD_LOG = "start", "build"


def build_log(logs: Path, bot: str) -> Path:
    """Return where a bot's build's output is, among a tournament's logs."""
    return logs / file_name(bot) / f"{BUILD_LOG}.log"


@dataclass(frozen=True, slots=True)
class Jobs:
    """What is the same for all of a tournament's launched bots."""

    address: str
    socket: Path | None
    logs: Path
    sandbox: Sandbox | None
    terminal: bool = False
    """Whether the bots that have a command of their own play at the runner's terminal, and keep no log."""
    data: Path | None = None
    """The data folder, which only bots that play from a copy need."""
    lent: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Values for the names in bots' `env`, in place of this machine's own."""

    def log_folder(self, bot: Entrant) -> Path:
        """Return where a bot's output goes."""
        return self.logs / file_name(bot.name)

    def play(self, bot: Entrant, token: str) -> Job:
        """Return the job that connects a bot to the referee."""
        command = list(bot.command or (sys.executable, "-P", "-m", "hustings_bots", str(bot.builtin)))
        if bot.simulator:
            # Within the bot's own sandbox and memory, and on one thread, so that it is the bot that pays for it.
            command = [sys.executable, "-P", "-m", "hustings_service.simulator", *command]
        address = self.address
        if self.sandbox is not None:
            command = self.sandbox.wrap(command, bot.cwd, self.socket, network=bot.network)
            address = f"unix://{sandbox.SOCKET}"
        variables = self._variables(bot, bot.memory) | {"HUSTINGS_ADDRESS": address, "HUSTINGS_TOKEN": token}
        job = self._job(bot, command, variables, bot.memory, START_LOG)
        return replace(job, terminal=self.terminal and bot.command is not None)

    def build(self, bot: Entrant, limits: Builds) -> Job:
        """Return the job that builds a bot. That is the entrant's code too, so it is confined to its folder."""
        command, variables = list(bot.build or ()), proxy_variables() | self._variables(bot, None)
        if self.sandbox is not None:
            network = bot.network or limits.network
            command = self.sandbox.wrap(command, bot.cwd, None, network=network, writable=True, scratch=limits.disk)
            variables = variables if network else OFFLINE | variables
        job = replace(self._job(bot, command, variables, None, BUILD_LOG), most_printed=limits.log)
        # An entrant's own working folder may be as large as they like.
        return job if bot.original is None else replace(job, memory=limits.memory, most_written=limits.disk)

    def _variables(self, bot: Entrant, memory: int | None) -> dict[str, str]:
        return bot_variables(bot.env, memory) | {name: self.lent[name] for name in bot.env if name in self.lent}

    def _job(self, bot: Entrant, command: list[str], variables: dict[str, str], memory: int | None, log: str) -> Job:
        folder = bot.cwd or Path(sys.prefix)
        socket = str(self.socket or "")
        wrapper = [word.replace("{folder}", str(folder)).replace("{socket}", socket) for word in bot.wrapper]
        return Job([*wrapper, *command], folder, variables, memory, self.log_folder(bot), log)

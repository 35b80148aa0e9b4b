"""From an entrant to the exact command, folder and environment that it runs with."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hustings_service.launch import python_packages, sandbox
from hustings_service.launch.environment import OFFLINE, bot_variables, proxy_variables
from hustings_service.launch.process import Job
from hustings_service.launch.sandbox import Confinement, Sandbox
from hustings_tournament.names import file_name
from hustings_tournament.tournament import CONFINED_MEMORY, CONFINED_PROCESSES, Entrant, Tournament

START_LOG, BUILD_LOG = "start", "build"


def build_log(logs: Path, bot: str) -> Path:
    """Return where a bot's build's output is, among a tournament's logs."""
    return logs / file_name(bot) / f"{BUILD_LOG}.log"


@dataclass(frozen=True, slots=True)
class Jobs:
    """What is the same for all of a tournament's launched bots."""

    tournament: Tournament
    address: str
    socket: Path | None
    logs: Path
    data: Path
    """Where copies and builds are kept."""
    sandbox: Sandbox | None = None
    """There must be one before any bot that the tournament confines is built or launched."""
    terminal: bool = False
    """Whether the bots that have a command of their own play at the runner's terminal, and keep no log."""
    lent: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Values for the names in bots' `env`, in place of this machine's own."""
    tap: Callable[[str, bool, bytes], None] | None = None
    """Is given all that passes through a bot's pipes, with its name and whether it is from the bot."""

    def log_folder(self, bot: Entrant) -> Path:
        """Return where a bot's output goes."""
        return self.logs / file_name(bot.name)

    def python_of(self, bot: Entrant) -> Path | None:
        """Return the place for a bot's own virtual environment, if it is a copy or has a build."""
        if bot.cwd is None or not (bot.original or bot.build):
            return None
        return bot.cwd.with_name("python") if bot.original else python_packages.python_in_place(self.data, bot.cwd)

    def memory_of(self, bot: Entrant) -> int | None:
        """Return its cap in play."""
        return bot.memory or (CONFINED_MEMORY if self.tournament.confines(bot) else None)

    def play(self, bot: Entrant, token: str | None) -> Job:
        """Return the job that plays a bot. With no token it plays on pipes, and is shown no way to the referee."""
        command = list(bot.command or (sys.executable, "-P", "-m", "hustings_bots", str(bot.builtin)))
        if bot.simulator:
            # Within the bot's own sandbox and memory, and on one thread, so that it is the bot that pays for it.
            command = [sys.executable, "-P", "-m", "hustings_service.simulator", *command]
        memory, is_confined = self.memory_of(bot), self.tournament.confines(bot)
        variables = self._variables(bot, memory)
        if token is not None:
            address = f"unix://{sandbox.SOCKET}" if is_confined else self.address
            variables |= {"HUSTINGS_ADDRESS": address, "HUSTINGS_TOKEN": token}
        if is_confined:
            variables["JAVA_TOOL_OPTIONS"] += f" -Duser.home={sandbox.HOME}"
        cell = Confinement(
            folder=bot.cwd,
            socket=None if token is None else self.socket,
            network=bot.network,
            processes=bot.processes or CONFINED_PROCESSES,
            room=memory or CONFINED_MEMORY,
        )
        job = self._job(bot, command, cell, variables, START_LOG)
        return replace(job, memory=memory, terminal=self.terminal and bot.command is not None)

    def build(self, bot: Entrant) -> Job:
        """Return the job that builds a bot. That is the entrant's code too, so it is confined to its folder."""
        return self._building(bot, bot.build or (), network=bot.network or self.tournament.builds.network)

    def install(self, bot: Entrant, requirements: Sequence[str], sources: Sequence[str]) -> Job:
        """Return the job that puts packages in a bot's own Python."""
        python = self.python_of(bot)
        assert python is not None
        command = python_packages.install_command(python, requirements, sources)
        return self._building(replace(bot, wrapper=()), command, network=python_packages.has_index(sources))

    def _building(self, bot: Entrant, command: Sequence[str], *, network: bool) -> Job:
        limits, variables = self.tournament.builds, proxy_variables() | self._variables(bot, None)
        if self.tournament.confines(bot) and not network:
            variables = OFFLINE | variables
        cell = Confinement(folder=bot.cwd, is_build=True, network=network, processes=limits.processes, room=limits.disk)
        job = replace(self._job(bot, command, cell, variables, BUILD_LOG), most_printed=limits.log)
        if bot.original is None or bot.cwd is None:  # An entrant's own working folder may be as large as they like.
            return job
        return replace(
            job, memory=limits.memory, most_written=limits.disk, measured=bot.cwd.parent, logs=bot.cwd.parent
        )

    def _own_python(self, bot: Entrant) -> Path | None:
        python = self.python_of(bot)
        return python if python is not None and python.exists() else None

    def _variables(self, bot: Entrant, memory: int | None) -> dict[str, str]:
        lent = {name: self.lent[name] for name in bot.env if name in self.lent}
        return bot_variables(bot.env, memory, self._own_python(bot)) | lent

    def _job(self, bot: Entrant, command: Sequence[str], cell: Confinement, variables: dict[str, str], log: str) -> Job:
        folder, socket, confined = bot.cwd or Path(sys.prefix), str(self.socket or ""), None
        if self.tournament.confines(bot):
            if self.sandbox is None:
                raise RuntimeError(f"{bot.name} is to be confined, and there is no sandbox")
            confined, command = command[0], self.sandbox.wrap(command, replace(cell, python=self._own_python(bot)))
        wrapper = [word.replace("{folder}", str(folder)).replace("{socket}", socket) for word in bot.wrapper]
        job = Job([*wrapper, *command], folder, variables, None, self.log_folder(bot), log)
        return replace(job, processes=cell.processes, confined=confined, bot=bot.name)

"""Whether this machine can make a sandbox, and what its owner can do if it cannot."""

import functools
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hustings_service.errors import SetupError
from hustings_service.launch import confine, linux, shortage, system
from hustings_service.launch.environment import shared_variables

OLDEST_LINUX = (5, 14)
"""From then on it counts each sandbox's processes apart."""
_CONTAINER_MARKS = ("/.dockerenv", "/run/.containerenv", "/var/run/secrets/kubernetes.io")
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_FOR_APPARMOR = """AppArmor keeps bwrap from making namespaces, as it does on Ubuntu 24.04. To allow that, run:
  echo 'abi <abi/4.0>, profile bwrap {program} flags=(unconfined) {{ userns, }}' | sudo tee /etc/apparmor.d/bwrap
  sudo apparmor_parser --replace /etc/apparmor.d/bwrap"""
_FOR_A_CONTAINER = (
    "This is a container, which may not make namespaces. Run Hustings outside it, or as a user who is not root in one "
    "that is started with --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt "
    "systempaths=unconfined."
)
_FOR_NAMESPACES = (
    "It needs user namespaces: see that the sysctl user.max_user_namespaces is not 0, nor "
    "kernel.unprivileged_userns_clone if there is one."
)


@dataclass(frozen=True, slots=True)
class Bubblewrap:
    """The program `bwrap`."""

    program: str
    makes_layers: bool
    """It does from 0.11. Before that `confine.py` mounts them, which Ubuntu's later releases do not let it do."""

    @classmethod
    def find(cls) -> "Bubblewrap":
        """Raise `SetupError` if it is missing or too old, or if Linux is."""
        if sys.platform != "linux":
            raise no_sandbox("it needs Linux", "Run Hustings on Linux, as in a virtual machine or in WSL 2.")
        if (program := shutil.which("bwrap")) is None:
            raise no_sandbox("there is no program bwrap", "Install the package bubblewrap.")
        if tuple(map(int, re.findall(r"\d+", platform.release())[:2])) < OLDEST_LINUX:
            raise no_sandbox(f"Linux {platform.release()} is too old", "Use Linux 5.14 or later.")
        if not Path("/proc/thread-self/children").exists():
            raise no_sandbox("Linux does not list a process's children", "Use a kernel with CONFIG_PROC_CHILDREN.")
        if "--bind " in (options := _help_of(program)) and "--size" not in options:
            raise no_sandbox(f"{program} is too old", "Install bubblewrap 0.7 or later, which conda-forge has too.")
        return cls(program, "--tmp-overlay" in options)

    def try_out(self, command: Sequence[str]) -> None:
        """Raise `SetupError` unless this sandboxed command ends well."""
        ours, theirs = linux.channel()
        with ours, theirs:
            variables = shared_variables() | {confine.CHANNEL: str(theirs.fileno())}
            result = _run(command, env=variables, pass_fds=[theirs.fileno()])
        if result.returncode:
            said = result.stderr.strip()[-500:] or system.describe_exit(result.returncode)
            if lack := shortage.find(None):
                raise SetupError(f"{lack}. The sandbox said: {said}")
            raise no_sandbox(said, self._remedy(said))

    def _remedy(self, said: str) -> str:
        if "libseccomp.so" in said:
            return "Install the package libseccomp2, or libseccomp."
        if "RTM_NEWADDR" in said:
            return _FOR_APPARMOR.format(program=Path(self.program).resolve())
        if said.startswith("bwrap") and any(Path(mark).exists() for mark in _CONTAINER_MARKS):
            return _FOR_A_CONTAINER
        if linux.is_root():
            return (
                f"Under root a bot is the user {confine.NOBODY}, who must be able to read Python. Run as another user."
            )
        if _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1":
            return _FOR_APPARMOR.format(program=Path(self.program).resolve())
        return _FOR_NAMESPACES


def no_sandbox(cause: str, remedy: str) -> SetupError:
    """Return the refusal to run anything."""
    return SetupError(
        f"no bot was run, since the sandbox cannot be made: {cause}\n{remedy}\n"
        'To run code that you trust with no sandbox, put sandbox = "none" at the top of the tournament file.'
    )


@functools.cache
def _help_of(program: str) -> str:
    return _run([program, "--help"]).stdout


def _run(
    command: Sequence[str], env: dict[str, str] | None = None, pass_fds: Sequence[int] = ()
) -> "subprocess.CompletedProcess[str]":
    try:
        return subprocess.run(
            command,
            env=env,
            pass_fds=pass_fds,
            capture_output=True,
            errors="replace",
            check=False,
            **system.OWN_SESSION,
        )
    except OSError as error:
        raise SetupError(str(shortage.from_error(error.errno) or error)) from None

"""A Ray cluster on this machine, for tests and benchmarks.

Ray asks for clouds' metadata addresses as it starts, so it is started only in a namespace with nothing but loopback.
"""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import psutil

SEALED = ("bwrap", "--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc", "/proc", "--die-with-parent")
"""With a namespace of processes too, so that none of Ray's outlives the command."""
_QUIET = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
_BOOTSTRAP = "ray_bootstrap_config.yaml"


def run_sealed(command: Sequence[str | Path], **settings: Any) -> "subprocess.CompletedProcess[str]":
    """Run a command that may call `nodes`, with a home of its own, and none of this user's settings for Ray."""
    own = ("RAY_", "HUSTINGS_", "XDG_", "PYTEST_XDIST")
    kept = {name: it for name, it in os.environ.items() if not name.startswith(own) and "proxy" not in name.lower()}
    # Under /tmp, since the paths of Ray's sockets must be short.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        Path(home, _BOOTSTRAP).write_text("{}\n")
        variables = kept | _QUIET | {"HOME": home, "RAY_TMPDIR": home}
        return subprocess.run([*SEALED, *command], env=variables, text=True, check=False, **settings)


class Nodes:
    """Ray's own cluster for tests, which has a raylet for each node. Its token is made in the temporary home."""

    def __init__(self, cluster: Any, folder: Path) -> None:
        self._cluster, self._folder = cluster, folder
        self._nodes: dict[str, Any] = {}

    @property
    def address(self) -> str:
        """The head's, which is the first node."""
        return str(self._cluster.address)

    def start(self, name: str, cpus: int = 1, **variables: str) -> None:
        """Add a node with these in its environment, which keeps its copies and builds in a folder of that name."""
        # By default Ray takes half a minute to be sure that a node is dead.
        variables |= {"HUSTINGS_WORKER_DATA": str(self._folder / name), "RAY_health_check_period_ms": "1000"}
        with mock.patch.dict(os.environ, variables):
            node = self._cluster.add_node(num_cpus=cpus, object_store_memory=100 << 20, include_dashboard=False)
        self._nodes[name] = node

    def kill(self, name: str) -> None:
        """End a node with no warning, its bots first."""
        node = self._nodes.pop(name)
        for process in reversed(psutil.Process(node.all_processes["raylet"][0].process.pid).children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self._cluster.remove_node(node, allow_graceful=False)


@contextlib.contextmanager
def nodes(folder: Path) -> Iterator[Nodes]:
    """Yield a cluster that has no node yet. Anywhere but under `run_sealed` it raises `RuntimeError`."""
    interfaces = [name for name, facts in psutil.net_if_stats().items() if facts.isup]
    if interfaces != ["lo"] or not _QUIET.items() <= os.environ.items() or not (Path.home() / _BOOTSTRAP).is_file():
        raise RuntimeError("Ray is started only under run_sealed")
    from ray.cluster_utils import Cluster

    cluster: Any = Cluster()
    try:
        yield Nodes(cluster, folder)
    finally:
        cluster.shutdown()

"""Running the simulator: alone, or for as long as one command does."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

import grpc
from grpc_reflection.v1alpha import reflection

from hustings_api.v1 import simulator_pb2, simulator_pb2_grpc
from hustings_service.errors import SetupError
from hustings_service.launch import system
from hustings_service.launch.socket_folder import socket_path
from hustings_service.simulator.servicer import Simulator

VARIABLE = "HUSTINGS_SIMULATOR"
REQUEST_BYTES = 1 << 20
MOST_CALLS = 64
"""Running or waiting for a thread."""
NOT_STARTED = 127
"""A shell's status for a command that it cannot find."""


@contextlib.contextmanager
def serving(address: str, threads: int) -> Iterator[str]:
    """Answer calls at `host:port` or `unix:///path`. Yields that address, with a free port in place of 0."""
    options = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", REQUEST_BYTES)]
    server = grpc.server(ThreadPoolExecutor(threads), options=options, maximum_concurrent_rpcs=MOST_CALLS)
    simulator_pb2_grpc.add_SimulatorServicer_to_server(Simulator(), server)  # type: ignore[no-untyped-call]
    name = simulator_pb2.DESCRIPTOR.services_by_name["Simulator"].full_name
    reflection.enable_server_reflection([name, reflection.SERVICE_NAME], server)
    try:
        port = server.add_insecure_port(address)
    except RuntimeError:
        raise SetupError(f"cannot listen on {address}; choose another address with --listen") from None
    server.start()
    try:
        yield address if address.startswith("unix:") else f"{address.rpartition(':')[0]}:{port}"
    finally:
        server.stop(None).wait()


def run_beside(command: Sequence[str], threads: int, address: str | None = None) -> NoReturn:
    """Run a command that finds the simulator in its environment, and end as it ends."""
    with socket_path("simulator") as socket:
        private = "127.0.0.1:0" if socket is None else f"unix://{socket}"
        with serving(address or private, threads) as bound:
            code = _run(command, os.environ | {VARIABLE: bound})
    if code < 0:
        # So that a bot's crash is still reported as that signal.
        with contextlib.suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        signal.raise_signal(-code)
    sys.exit(code)


def _run(command: Sequence[str], environment: dict[str, str]) -> int:
    try:
        child = subprocess.Popen(system.locate(command, os.curdir, environment), env=environment)
    except OSError as error:
        print(f"error: {command[0]} could not be started: {error.strerror}", file=sys.stderr)
        return NOT_STARTED
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    # The terminal sends Ctrl-C to the command as well, and it is for the command to decide.
    signal.signal(signal.SIGINT, lambda *_: None)
    return child.wait()

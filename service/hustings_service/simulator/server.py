"""Running the simulator: alone, or for as long as one command does."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

import grpc
from grpc_reflection.v1alpha import reflection

from hustings_api.v1 import simulator_pb2, simulator_pb2_grpc
from hustings_service.errors import SetupError
from hustings_service.launch import foreground
from hustings_service.launch.socket_folder import socket_path
from hustings_service.simulator.servicer import Simulator

VARIABLE = "HUSTINGS_SIMULATOR"
REQUEST_BYTES = 1 << 20
MOST_CALLS = 64
"""Running or waiting for a thread."""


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
            code = foreground.run(command, os.environ | {VARIABLE: bound})
    foreground.end_as(code)

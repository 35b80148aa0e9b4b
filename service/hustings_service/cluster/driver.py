"""The one process that talks to Ray.

Ray takes over its driver's signals, blocks it, and ends it when the cluster's head is lost. None of that may happen to
a referee. So it is a child of the runner's, which is sent `(serial, verb, *arguments)` and answers with
`(serial, error, value)`. When it ends, Ray ends its workers.
"""

import logging
import signal
import socket
from collections.abc import Collection
from concurrent.futures import Future
from typing import Any

import ray

from hustings_service.launch.child import Parent

_TIME_TO_LEAVE = 3.0
"""Seconds, since Ray may be waiting for a cluster that will never answer."""
_LONGEST_CAUSE = 500


class HustingsWorker:
    """The actor. It lies in `__main__`, so Ray sends its code, and a node without Hustings can still say so."""

    async def greet(self) -> tuple[str, str, str]:
        """Return the node's id, its name, and what it runs."""
        try:
            from hustings_service.cluster import transfer
            from hustings_service.cluster.worker import Worker, data_folder
            from hustings_service.launch.system import raise_file_limit
            from hustings_service.monitor.logs import log_through_the_standard_library

            log_through_the_standard_library()
            raise_file_limit()
            self._worker, running = Worker(data_folder()), transfer.describe()
        except Exception as error:
            running = f"no Hustings that works ({type(error).__name__}: {error})"
        return ray.get_runtime_context().get_node_id(), socket.gethostname(), running

    async def answer(self, request: bytes) -> bytes:
        """Return the worker's answer to a request."""
        return await self._worker.answer(request)


class Driver:
    """The runner's requests, with a method for each verb. One that returns a future is answered when that is done."""

    def __init__(self, runner: Parent) -> None:
        self._runner = runner
        self._actors: dict[int, Any] = {}
        self._actor: Any = ray.remote(num_cpus=1)(HustingsWorker)

    def obey(self, serial: int, verb: str, *arguments: object) -> None:
        """Carry out one request."""
        outcome: Future[Any] = Future()
        try:
            outcome.set_result(value := getattr(self, verb)(*arguments))
            outcome = value if isinstance(value, Future) else outcome
        except Exception as error:
            outcome.set_exception(error)
        outcome.add_done_callback(lambda done: self._answer(serial, done))

    def connect(self, address: str) -> None:
        """Join the cluster."""
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        # A signal to the whole service is the runner's to act on, and its matches may have time to end.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)

    def nodes(self) -> list[str]:
        """Return the ids of the live ones that have a core."""
        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        return [node["NodeID"] for node in nodes if node["Alive"] and node["Resources"].get("CPU", 0) >= 1]

    def hire(self, worker: int, barred: Collection[str]) -> Any:
        """Reserve a core on any other node than those, once there is one, and greet its worker."""
        where = {"ray.io/node-id": f"!in({','.join(barred)})"} if barred else None
        self._actors[worker] = self._actor.options(label_selector=where).remote()
        return self._actors[worker].greet.remote().future()

    def ask(self, worker: int, request: bytes) -> Any:
        """Have a worker answer."""
        return self._actors[worker].answer.remote(request).future()

    def dismiss(self, worker: int) -> None:
        """Give up its core."""
        if (actor := self._actors.pop(worker, None)) is not None:
            ray.kill(actor)

    def _answer(self, serial: int, done: Future[Any]) -> None:
        error = done.exception()
        cause = None if error is None else " ".join((str(error) or repr(error)).split())[:_LONGEST_CAUSE]
        self._runner.send((serial, cause, None if error else done.result()))


def main() -> None:
    """Serve until the runner hangs up."""
    driver = Driver(runner := Parent(_TIME_TO_LEAVE))
    while request := runner.receive():
        driver.obey(*request)
    ray.shutdown()


if __name__ == "__main__":
    main()

"""A cluster without Ray: real workers in the test's own event loop, on nodes that are only folders."""

import asyncio
import dataclasses
from dataclasses import dataclass, field
from pathlib import Path

from hustings_service.cluster import transfer
from hustings_service.cluster.worker import Call, Session, Worker
from hustings_service.errors import LostError
from tests.service.rig import running


@dataclass
class Node:
    name: str
    data: Path
    cpus: int = 1
    software: str = field(default_factory=transfer.describe)
    is_alive: bool = True
    is_frozen: bool = False


class Nearby:
    """It is its own `Link`."""

    def __init__(self, folder):
        self.machines, self.workers, self.sent = {}, {}, []
        self.is_lost = self.is_down = False
        self._folder, self._endings = folder, []

    def add(self, name, **facts):
        self.machines[name] = Node(name, self._folder / name, **facts)
        return self.machines[name]

    def kill(self, name):
        self.machines[name].is_alive = False
        for number in [number for number, (node, _) in self.workers.items() if node.name == name]:
            self.dismiss(number)

    def go_down(self):
        self.is_lost = self.is_down = True
        for number in list(self.workers):
            self.dismiss(number)

    async def connect(self, address):
        if self.is_down:
            raise LostError("it is down")
        self.is_lost = False
        return self

    async def nodes(self):
        self._check()
        return [name for name, node in self.machines.items() if node.is_alive and node.cpus]

    async def hire(self, worker, barred):
        while True:
            for name in await self.nodes():
                node = self.machines[name]
                if name not in barred and sum(it is node for it, _ in self.workers.values()) < node.cpus:
                    self.workers[worker] = node, Worker(node.data)
                    return name, f"host-{name}", node.software
            await asyncio.sleep(0.01)

    async def ask(self, worker, request):
        self._check(worker)
        node, actor = self.workers[worker]
        self.sent.append((node.name, request))
        answer = await actor.answer(request)
        if node.is_frozen:
            await asyncio.Event().wait()
        self._check(worker)
        return answer

    def dismiss(self, worker):
        if worker in self.workers:
            self._endings.append(asyncio.create_task(_end(self.workers.pop(worker)[1])))

    async def close(self):
        for number in list(self.workers):
            self.dismiss(number)
        await asyncio.gather(*self._endings)

    def _check(self, worker=None):
        if self.is_lost or (worker is not None and worker not in self.workers):
            raise LostError("it has died")


async def _end(worker):
    """What the end of its process would do."""
    for number, session in list(worker._sessions.items()):
        await worker._run(Call(-1, number, Session.close, ()), session)


def outcomes(records):
    """All of these records but their times."""
    records = sorted(records, key=lambda record: record.pairing.number)
    seats = [[dataclasses.replace(seat, cpu_seconds=None) for seat in it.seats] for it in records]
    return [
        (it.pairing, each, it.replay, it.replay and it.replay.deal) for it, each in zip(records, seats, strict=True)
    ]


def spread(folder, bots, options=None, **keys):
    """As under `hustings run --ray`."""
    return running(folder, bots, options={"ray": "auto"} | (options or {}), **keys)


async def played(folder, bots, **keys):
    async with spread(folder, bots, **keys) as rig:
        await rig.finish(120)
    return rig


def metric(rig, name, **labels):
    return rig.service.shared.metrics.registry.get_sample_value(f"hustings_{name}", labels)

"""The peer for launched bots: real rules and whole views on pipes, with no clock, metrics, store or taking of turns."""

import asyncio
import sys
import time
from typing import Any

import msgspec

import hustings
from hustings_service.concurrency import together

_encode = msgspec.json.Encoder().encode


class _Pipe(asyncio.SubprocessProtocol):
    answer: "asyncio.Future[bytes]"

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.answer.set_result(data)


async def rate(name: str, program: str, tables: int, matches: int) -> float:
    """Return the moves a second at so many tables of two. The bot's `program` must write each answer in one piece."""
    game, loop, moves = hustings.load(name, players=2), asyncio.get_running_loop(), 0
    texts = [move.text for move in game.moves]
    numbers = {f"{text}\n".encode(): number for number, text in enumerate(texts)}

    async def play(bots: list[tuple[Any, _Pipe]]) -> None:
        nonlocal moves
        for seed in range(matches // tables):
            state, seen = game.new_state(seed=seed), [0, 0]
            while (seat := state.seat) is not None:
                process, pipe = bots[seat]
                pipe.answer = loop.create_future()
                view, events, legal = state.view(seat), state.events(seat, seen[seat]), state.legal_moves()
                turn = {"type": "turn", "view": view, "events": events, "moves": [texts[it] for it in legal]}
                process.get_pipe_transport(0).write(_encode(turn) + b"\n")
                seen[seat] = state.move_number
                state.apply(numbers[await pipe.answer])
            moves += state.move_number

    bots = [await loop.subprocess_exec(_Pipe, sys.executable, "-c", program, stderr=None) for _ in range(2 * tables)]
    try:
        began = time.perf_counter()
        await together(play(bots[table::tables]) for table in range(tables))
        return moves / (time.perf_counter() - began)
    finally:
        for process, _ in bots:
            process.close()

"""A bot that a test drives message by message, on the generated stubs alone."""

import contextlib

import grpc

from hustings_api.v1.arena_pb2 import Hello, Move, PlayRequest, PlayResponse, Ready


class RawBot:
    def __init__(self, address, token, options=()):
        own = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
        self.channel = grpc.aio.insecure_channel(address, [*own, *options])
        play = self.channel.stream_stream("/hustings_api.v1.Arena/Play", None, PlayResponse.FromString)
        self.call = play(metadata=() if token is None else (("authorization", f"Bearer {token}"),))
        self.heard = []
        self.start = None

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.hang_up()

    @property
    def events(self):
        parts = [getattr(message, message.WhichOneof("message")) for message in self.heard]
        return [event for part in parts for event in getattr(part, "events", ())]

    async def hang_up(self):
        await self.channel.close()

    async def send(self, raw=None, **message):
        await self.call.write(PlayRequest(**message).SerializeToString() if raw is None else raw)

    async def read(self):
        message = await self.call.read()
        assert message is not grpc.aio.EOF
        self.heard.append(message)
        kind = message.WhichOneof("message")
        if kind == "match_start":
            self.start = message.match_start
        return kind, getattr(message, kind)

    async def expect(self, wanted):
        kind, message = await self.read()
        assert kind == wanted, message
        return message

    async def hello(self, **fields):
        await self.send(hello=Hello(**fields))
        return await self.expect("welcome")

    async def sit(self):
        """Wait for a match, and be ready for it."""
        start = await self.expect("match_start")
        await self.send(ready=Ready(handle=start.handle))
        return start

    async def answer(self, turn, **fields):
        await self.send(move=Move(**{"turn_id": turn.turn_id, "move": turn.legal_moves[0]} | fields))

    async def play_match(self):
        """Make the first legal move at each turn, and return the MatchEnd."""
        while True:
            kind, message = await self.read()
            if kind == "match_end":
                return message
            if kind == "turn":
                await self.answer(message)
            elif kind == "match_start":
                await self.send(ready=Ready(handle=message.handle))

    async def status(self):
        """Read to the end of the stream, and return how it ended."""
        with contextlib.suppress(grpc.RpcError):
            while (message := await self.call.read()) is not grpc.aio.EOF:
                self.heard.append(message)
        return await self.call.code(), await self.call.details()

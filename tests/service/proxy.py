"""A bad network between a bot and the server, both on loopback."""

import asyncio
import contextlib


class Proxy:
    """Delays what passes, each way. `cut` drops every connection, and `frozen` swallows everything in silence."""

    def __init__(self, port, delay=0.0):
        self.delay, self.frozen, self.refusing, self.connections = delay, False, False, 0
        self._port, self._writers, self._tasks = port, set(), set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._connect, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def cut(self):
        for writer in self._writers:
            writer.transport.abort()

    async def _connect(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        pair = [writer]
        self._writers.add(writer)
        try:
            if not self.refusing and self._server.is_serving():
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
                pair.append(far_writer)
                self._writers.add(far_writer)
                self.connections += 1
                await asyncio.gather(self._pump(reader, far_writer), self._pump(far_reader, writer))
        except OSError:
            pass
        finally:
            self._tasks.discard(asyncio.current_task())
            for each in pair:
                self._writers.discard(each)
                each.transport.abort()

    async def _pump(self, reader, writer):
        with contextlib.suppress(OSError):
            while data := await reader.read(1 << 16):
                await asyncio.sleep(self.delay)
                if not self.frozen and not writer.is_closing():
                    writer.write(data)
        writer.close()

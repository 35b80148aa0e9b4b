"""A referee that says just what a test tells it to, and a bot's process to say it to."""

import contextlib
import json
import os
import queue
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc

import hustings
from hustings_api.games import codec_for
from hustings_api.v1.arena_pb2 import MatchStart, PlayRequest, PlayResponse, Turn, Welcome
from hustings_api.v1.game_pb2 import Event
from hustings_service.arena.certificates import Certificate
from hustings_service.launch.environment import bot_variables
from hustings_tournament.spec import read_bot_file
from tests.service.command import Server, wait_for

PATIENCE = 60
BOT_SEED = 2**53 - 1000
"""Near the top, where a language that kept too few of its bits would show it."""
STATE = hustings.load("election", players=2).new_state(seed=1)


def match_start(handle, **params):
    message = MatchStart(handle=handle, params_json=json.dumps(params), bot_seed=BOT_SEED)
    codec_for(STATE.game).write_game(message)
    return message


def turn(turn_id, number=0, events=0, state=STATE, **fields):
    """`number` tells a probe what to do. The events are numbered from ten times `turn_id`."""
    message = Turn(turn_id=turn_id, move_number=number, legal_moves=state.legal_moves(), move_seconds=60, **fields)
    message.events.extend(Event(move_number=10 * turn_id + place, verb="pass") for place in range(events))
    codec_for(state.game).write_view(state.view(0), message.view)
    return message


def certificate(folder):
    """Return a new key and certificate, as a server makes for `hustings join`."""
    folder.mkdir()
    made = Certificate.self_signed(folder)
    return made.key.read_bytes(), made.certificate.read_bytes()


class Stream:
    def __init__(self, requests, context):
        self.token = dict(context.invocation_metadata())["authorization"].removeprefix("Bearer ")
        self.hello = next(requests).hello
        self.outbox, self._inbox = queue.SimpleQueue(), queue.SimpleQueue()
        context.add_callback(lambda: self.end(grpc.StatusCode.OK))
        threading.Thread(target=self._read, args=(requests,), daemon=True).start()

    def _read(self, requests):
        with contextlib.suppress(grpc.RpcError):
            for request in requests:
                self._inbox.put(request)

    def send(self, **message):
        self.outbox.put(PlayResponse(**message).SerializeToString())

    def hear(self):
        request = self._inbox.get(timeout=PATIENCE)
        return getattr(request, request.WhichOneof("message"))

    def ask(self, **message):
        self.send(**message)
        return self.hear()

    def end(self, status):
        self.outbox.put(status)


class Referee:
    def __init__(self, identity=None):
        """`identity` is a key and its certificate."""
        self.streams = queue.SimpleQueue()
        play = grpc.stream_stream_rpc_method_handler(self._play, PlayRequest.FromString)
        handler = grpc.method_handlers_generic_handler("hustings_api.v1.Arena", {"Play": play})
        self._server = grpc.server(ThreadPoolExecutor(16), [handler])
        if identity:
            self.port = self._server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([identity]))
        else:
            self.port = self._server.add_insecure_port("127.0.0.1:0")
        self.address = f"127.0.0.1:{self.port}"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop(None).wait()

    def welcome(self, **fields):
        stream = self.streams.get(timeout=PATIENCE)
        stream.send(welcome=Welcome(**fields))
        return stream

    def _play(self, requests, context):
        stream = Stream(requests, context)
        self.streams.put(stream)
        while isinstance(message := stream.outbox.get(), bytes):
            yield message
        context.set_code(message)
        context.set_details("as the test wishes")


class Bot(Server):
    def said(self, words):
        wait_for(lambda: words in self.stdout or self.process.poll() is not None)
        assert words in self.stdout
        return self.stdout

    def status(self):
        return self.process.wait(PATIENCE)


@contextlib.contextmanager
def launched(folder, here, **settings):
    """Start a bot from the folder `here`, with `HUSTINGS_` before each setting's name, and a dead proxy."""
    words = [str(folder / word) if (folder / word).is_file() else word for word in read_bot_file(folder).command]
    variables = bot_variables((), None) | {f"HUSTINGS_{name.upper()}": value for name, value in settings.items()}
    log = here / f"{folder.name}.log"
    with socket.create_server(("127.0.0.1", 0)) as proxy, log.open("wb") as output:
        for name in ("grpc_proxy", "http_proxy", "https_proxy", "HTTPS_PROXY"):
            variables[name] = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        process = subprocess.Popen(words, cwd=here, env=variables, stdout=output, stderr=subprocess.STDOUT)
        try:
            yield Bot(process, log, os.devnull)
        finally:
            process.kill()
            process.wait()
            print(log.read_text(encoding="utf-8"))

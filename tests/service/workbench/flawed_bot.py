"""A whole client on the bare stubs, which has the one flaw that its argument names, or none."""

import os
import queue
import sys
import time

import grpc

from hustings_api.v1.arena_pb2 import Hello, Move, PlayRequest, Ready, Rejoin
from hustings_api.v1.arena_pb2_grpc import ArenaStub

FLAW = sys.argv[1] if sys.argv[1:] else ""
handle, events = "", 0


def answer(turn):
    assert not (FLAW == "strikes" and turn.strikes), "my own move was not the one made"
    assert not (FLAW == "london only" and not turn.view.HasField("london")), "no London view"
    if FLAW == "slow":
        time.sleep(0.4)
    move = len(turn.legal_moves) + 1000 if FLAW == "illegal" else turn.legal_moves[0]
    return Move(turn_id=turn.turn_id + 7 * (FLAW == "turn id"), move=None if FLAW == "no move" else move)


def converse():
    global handle, events  # noqa: PLW0603
    rejoin = Rejoin(handle=handle, events_seen=events + 5 * (FLAW == "events seen"))
    games = {"chess": ["chess"], "declares": ["london"]}.get(FLAW)
    outbox = queue.SimpleQueue()
    outbox.put(PlayRequest(hello=Hello(games=games, rejoin=None if FLAW == "no rejoin" else rejoin)))
    channel = grpc.insecure_channel(os.environ["HUSTINGS_ADDRESS"], [("grpc.enable_http_proxy", 0)])
    token = [("authorization", "Bearer " + os.environ["HUSTINGS_TOKEN"])]
    for message in ArenaStub(channel).Play(iter(outbox.get, None), metadata=token):
        match message.WhichOneof("message"):
            case "match_start" if FLAW != "not ready":
                handle = message.match_start.handle
                outbox.put(PlayRequest(ready=Ready(handle=handle)))
            case "turn" if FLAW != "silent":
                events += len(message.turn.events)
                outbox.put(PlayRequest(move=answer(message.turn)))
            # A bot that has forfeited is killed as it is told so, and whether it could still print would be a race.
            case "match_end" if FLAW != "no move":
                handle, events = "", 0
                print("ranked", message.match_end.ranks[0] if FLAW == "called off" else "somewhere")
                if FLAW == "one match":
                    return


print("thinking \x1b[2J hard")
if FLAW == "no start":
    raise SystemExit("could not open model.bin")
while True:
    try:
        converse()
        break
    except grpc.RpcError as error:
        if FLAW == "no reconnect" or error.code() is not grpc.StatusCode.UNAVAILABLE:
            raise
if FLAW == "stays":
    time.sleep(60)
sys.exit(3 if FLAW == "bad exit" else 0)

"""Streams with no transport under them."""

from hustings_api.v1.arena_pb2 import Hello, PlayRequest
from hustings_service.arena.tokens import new_token
from hustings_tournament.tournament import Entrant


def remote(names, absent):
    return [Entrant(name=name, kind="remote", absent=absent) for name in names]


def open_stream(arena, peer):
    token, digest = new_token()
    arena.tokens.add(digest, peer)
    return arena.admit([("authorization", f"Bearer {token}")])


def connect(arena, peer, games=()):
    stream = open_stream(arena, peer)
    stream.receive(PlayRequest(hello=Hello(games=games)))
    return stream

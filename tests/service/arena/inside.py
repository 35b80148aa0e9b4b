"""Streams with no transport under them."""

from hustings_api.v1.arena_pb2 import Hello, PlayRequest
from hustings_service.arena.tokens import new_token


def open_stream(arena, entrance):
    token, digest = new_token()
    arena.tokens.add(digest, entrance)
    return arena.admit([("authorization", f"Bearer {token}")])


def connect(arena, entrance):
    stream = open_stream(arena, entrance)
    stream.receive(PlayRequest(hello=Hello()))
    return stream

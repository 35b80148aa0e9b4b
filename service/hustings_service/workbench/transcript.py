"""Every message between the referee and the bots, as a JSON object a line."""

import json
import time
from typing import TextIO

from google.protobuf.json_format import MessageToDict

from hustings_api.v1.arena_pb2 import PlayRequest, PlayResponse
from hustings_service.arena.stream import Stream


class Transcript:
    """An arena's `tap`. Each line is flushed, so that it can be read while a bot sits in a debugger."""

    def __init__(self, file: TextIO, seats: dict[str, int]) -> None:
        """`seats` is by the bots' names."""
        self._file, self._seats, self._began = file, seats, time.monotonic()

    def __call__(self, stream: Stream, message: PlayRequest | PlayResponse) -> None:
        line = {
            "seconds": round(time.monotonic() - self._began, 6),
            "seat": self._seats[stream.peer.bot],
            "from": "bot" if isinstance(message, PlayRequest) else "referee",
            "message": MessageToDict(
                message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
            ),
        }
        print(json.dumps(line), file=self._file, flush=True)

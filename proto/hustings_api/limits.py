"""The limits in `arena.proto` that a client and the server must both keep to."""

MAX_STREAMS = 64
"""That one remote bot may have open."""
NOTE_LENGTH = 200
"""How many characters of `Move.note` are kept."""
VERSION_LENGTH = 100
"""The most characters in `Hello.version`."""

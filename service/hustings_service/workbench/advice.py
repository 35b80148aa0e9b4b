"""What to change in a bot that has failed a point."""

from collections.abc import Mapping
from dataclasses import dataclass

from hustings_tournament.records import FaultKind

BUILD = "Run the `build` command of its bot.toml in its folder, and fix what that reports."
START = (
    "Connect to $HUSTINGS_ADDRESS, which may be unix:///path, call Arena/Play with the metadata "
    "`authorization: Bearer $HUSTINGS_TOKEN`, and send Hello first."
)
TCP = "$HUSTINGS_ADDRESS may be host:port too. On loopback, with $HUSTINGS_TLS not set, connect without TLS."
OTHER_GAME = "If it is not meant to play this game, list those that it does play in Hello.games, or give --game."
RECONNECT = (
    "When the stream breaks, do not exit: open another at once, and go on trying with back-off. Its Hello must have "
    "rejoin = {handle, events_seen}, and the MatchStart and Turn that come again must be answered again."
)
REJOIN = "In the new stream's Hello, set rejoin.handle to the handle from MatchStart."
EVENTS_SEEN = "Set rejoin.events_seen to the number of events that have come in this match's Turns."
EXPIRED = (
    "When a turn expires the referee moves for the bot, lists that in Turn.strikes, and sends the next Turn without "
    "waiting. Go by each Turn's own view and legal_moves, and answer it with its own turn_id."
)
NEXT_MATCH = (
    "After MatchEnd keep the stream open, forget that match, and wait for the next MatchStart, which may be for "
    "another seat, table size or game."
)
CALLED_OFF = "A MatchEnd may come at any time with `abandoned` set, and then has no scores, ranks or view."
EXIT = "At Goodbye, exit at once with status 0, and do not connect again."

BY_FAULT = {
    FaultKind.LATE: (
        "Answer every Turn with a Move that has its turn_id, within move_seconds + bank_seconds + grace_seconds "
        "less round_trip_seconds. If the event's clock is longer than this one, give it with --clock."
    ),
    FaultKind.ILLEGAL: "Move.move must be one of the ids in Turn.legal_moves, and not a place in that list.",
    FaultKind.MISSING: (
        "Set Move.move in every answer, even to 0, and keep the stream open. A starter leaves it unset when the "
        "strategy fails, and prints why."
    ),
    FaultKind.NOT_READY: "Answer each MatchStart with a Ready that has its handle. Load anything slow before Hello.",
    FaultKind.CRASHED: "Find in its output why it ended. It must run until Goodbye.",
    FaultKind.PROTOCOL: "Send Hello once, then one Ready for each MatchStart and one Move for each Turn, and no more.",
}


@dataclass(frozen=True, slots=True)
class Advice:
    """What is said differently for each protocol."""

    start: str
    other_game: str
    expired: str
    next_match: str
    called_off: str
    exit: str
    goodbye: str
    """What tells a bot to exit."""
    by_fault: Mapping[FaultKind, str]


FOR_GRPC = Advice(START, OTHER_GAME, EXPIRED, NEXT_MATCH, CALLED_OFF, EXIT, "Goodbye", BY_FAULT)
FOR_STDIO = Advice(
    start="Read lines from standard input until it ends, and keep standard output open.",
    other_game="If it is not meant to play this game, give --game.",
    expired=(
        "When a turn expires the referee moves for the bot, and sends the next `turn` without waiting. Answer every "
        "`turn` once and in order, however late, and go by each one's own `view` and `moves`."
    ),
    next_match="After `end` go on reading. The next `start` may be for another seat, table size or game.",
    called_off="An `end` may come at any time with `abandoned` true, and then has no scores, ranks or view.",
    exit="When standard input ends, exit at once with status 0.",
    goodbye="its input was closed",
    by_fault={
        FaultKind.LATE: (
            "Answer every `turn` with one of its `moves` and a newline, and flush standard output, within move_seconds "
            "+ bank_seconds + grace_seconds. If the event's clock is longer than this one, give it with --clock."
        ),
        FaultKind.ILLEGAL: "Print one of the texts in this turn's `moves`. Print anything else to standard error.",
        FaultKind.MISSING: "Print one of the texts in `moves`. The answer `?` gives up the move, and is a strike.",
        FaultKind.NOT_READY: (
            "Answer each `start` with `ready` and a newline, and flush standard output: fflush(stdout) in C, $| = 1 "
            "in Perl. Load anything slow before reading the first line."
        ),
        FaultKind.CRASHED: "Find in its output why it ended. It must run until its standard input ends.",
        FaultKind.PROTOCOL: (
            "Read each line whole, and print one answer for each `start` and `turn`. Keep standard output open, and "
            "print anything else to standard error."
        ),
    },
)

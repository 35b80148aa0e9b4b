"""Logs on standard error: readable on a terminal, and a JSON object a line anywhere else."""

import contextlib
import logging
import queue
import sys
import textwrap
from collections.abc import Callable, Iterator
from logging.handlers import QueueHandler, QueueListener

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from hustings_tournament.names import shown, shown_lines

_MOST_WAITING = 10_000


@contextlib.contextmanager
def logging_to(show: Callable[[str], None] | None, level: str) -> Iterator[None]:
    """Send the logs to `show`, for people, or else to standard error as JSON.

    A thread does the writing, so that a full pipe or a paused terminal costs log lines and not a bot's time.
    """
    stamp = (
        structlog.processors.TimeStamper(fmt="iso") if show is None else structlog.processors.TimeStamper("%X", False)
    )
    shared: list[Processor] = [structlog.contextvars.merge_contextvars, structlog.stdlib.add_log_level, stamp]
    structlog.configure(
        processors=[
            _routine(shown=show is None or level == "debug"),
            *shared,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        logger_factory=lambda *_: logging.getLogger("hustings"),
        wrapper_class=structlog.make_filtering_bound_logger(level),
    )
    render = structlog.processors.JSONRenderer() if show is None else _for_people()
    lines: queue.Queue[logging.LogRecord] = queue.Queue()
    handler = _Bounded(lines)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=shared,
            # A plain traceback: one with local variables could show a deal or a token.
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.format_exc_info,
                render,
            ],
        )
    )
    listener = QueueListener(lines, _Shown(show or _write_line))
    logging.getLogger("hustings").setLevel(logging.DEBUG)
    logging.getLogger().addHandler(handler)
    listener.start()
    try:
        yield
    finally:
        logging.getLogger().removeHandler(handler)
        listener.stop()
        structlog.reset_defaults()


def log_through_the_standard_library() -> None:
    """For a caller in Python who has not set structlog up: use `logging`, which by default shows only warnings."""
    if not structlog.is_configured():
        structlog.configure(
            processors=[
                _routine(shown=True),
                structlog.contextvars.merge_contextvars,
                structlog.processors.format_exc_info,
                structlog.processors.KeyValueRenderer(key_order=["event"]),
            ],
            logger_factory=lambda *_: logging.getLogger("hustings"),
        )


def _routine(*, shown: bool) -> Processor:
    """On a terminal the progress bar stands in for the lines that every match brings."""

    def sift(_logger: WrappedLogger, _method: str, event: EventDict) -> EventDict:
        if event.pop("routine", False) and not shown:
            raise structlog.DropEvent
        return event

    return sift


def _for_people() -> Processor:
    """Any value may hold a bot's words. They cannot move the cursor, or begin a line that would pass for ours."""

    def render(_logger: WrappedLogger, _method: str, event: EventDict) -> str:
        level = event.pop("level")
        head = shown_lines(f"{event.pop('timestamp')} {'' if level == 'info' else f'{level}: '}{event.pop('event')}")
        event.pop("tournament", None)
        passages = [shown_lines(event.pop(key)) for key in ("output", "exception") if key in event]
        blocks = [textwrap.indent(passage, "    | ") for passage in passages]
        event = {key: shown(str(value)) for key, value in event.items()}
        pairs = [f"{key}={value}" for key, value in event.items()]
        if len(head) + sum(map(len, pairs)) < 90:
            return "\n".join(["  ".join([head, *pairs]), *blocks])
        return "\n".join([head, *(f"    {key}: {value}" for key, value in event.items()), *blocks])

    return render


def _write_line(line: str) -> None:
    with contextlib.suppress(OSError):
        print(line, file=sys.stderr, flush=True)


class _Bounded(QueueHandler):
    queue: "queue.Queue[logging.LogRecord]"

    def enqueue(self, record: logging.LogRecord) -> None:
        if self.queue.qsize() < _MOST_WAITING:
            self.queue.put(record)


class _Shown(logging.Handler):
    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__()
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        self._show(record.getMessage())

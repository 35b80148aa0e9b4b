"""Telling a link that has gone silent from a bot that is thinking."""

import asyncio
from typing import Protocol

BEAT = 0.25
ASKED_BEATS = 2
"""Without a message, before a bot that owes an answer is pinged. One that answers quickly never is."""
QUIET_BEATS = 8
"""The same for any other bot."""
ANSWER_BEATS = 2
"""For a ping to be answered, beyond the link's quickest round trip."""
SILENCE = 4.0
"""A client is told to hang up when it has heard nothing for so many seconds. That is also the longest round trip."""


class Pinged(Protocol):
    """What a heartbeat watches."""

    @property
    def is_asked(self) -> bool:
        """Whether the bot owes an answer."""

    def ping(self) -> None:
        """Send a `Ping`."""

    def on_silence(self) -> None:
        """A ping has gone unanswered."""

    def on_heard(self, *, was_silent: bool, was_busy: bool) -> None:
        """A message has ended a silence, or come after a `probe`. If the bot was busy, the link was never at fault."""


class Heartbeat:
    """A stream's pings, one at a time. It counts beats and not seconds, so a stall of the referee's is no silence."""

    def __init__(self, link: Pinged) -> None:
        self.is_silent = False
        self._link, self._loop = link, asyncio.get_running_loop()
        self._heard_at = self._loop.time()
        self._pinged_at: float | None = None
        self._round_trip = SILENCE
        self._beats = 0
        self._is_probing = False
        self._timer = self._loop.call_later(BEAT, self._beat)

    @property
    def unheard(self) -> float:
        """The seconds since the bot was last heard, if it owes a `Pong`, and otherwise none."""
        return 0.0 if self._pinged_at is None else self._loop.time() - self._heard_at

    def start(self) -> None:
        """Ping at once, to learn the round trip."""
        self._ping()

    def probe(self) -> None:
        """Have the link told soon, either of a silence or that the bot has been heard."""
        self._is_probing = True
        if self._pinged_at is None:
            self._ping()

    def hear(self, *, is_pong: bool, busy: float) -> None:
        """A message has come, from a bot that says it was too busy to answer for so many seconds."""
        before, self._heard_at, self._beats = self._heard_at, self._loop.time(), 0
        if (pinged_at := self._pinged_at) is None:
            return
        was_busy = self._heard_at - max(before, pinged_at) - busy < self._patience * BEAT and busy > 0
        if is_pong:
            self._pinged_at, self._round_trip = None, min(self._round_trip, self._heard_at - pinged_at)
        else:
            self._count_afresh()
        if self.is_silent or self._is_probing:
            was_silent, self.is_silent, self._is_probing = self.is_silent, False, False
            self._link.on_heard(was_silent=was_silent, was_busy=was_busy)

    def stop(self) -> None:
        """Let go of the timer."""
        self._timer.cancel()

    @property
    def _patience(self) -> int:
        return ANSWER_BEATS + round(self._round_trip / BEAT)

    def _beat(self) -> None:
        self._timer = self._loop.call_later(BEAT, self._beat)
        self._beats += 1
        if self._pinged_at is None:
            if self._beats >= (ASKED_BEATS if self._link.is_asked else QUIET_BEATS):
                self._ping()
        elif self._beats >= self._patience and not self.is_silent:
            self.is_silent = True
            self._link.on_silence()

    def _ping(self) -> None:
        self._pinged_at = self._loop.time()
        self._count_afresh()
        self._link.ping()

    def _count_afresh(self) -> None:
        self._timer.cancel()
        self._beats, self._timer = 0, self._loop.call_later(BEAT, self._beat)

"""The arithmetic of one seat's clock."""

from hustings_tournament.records import Clock


class SeatClock:
    """Told the time at each call, so that it needs no clock of its own."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._bank = clock.bank
        self._allowance = clock.reconnect
        self._running = False
        self._connected = True
        self._used = 0.0
        self._read_at = 0.0

    @property
    def allowed(self) -> float:
        """The seconds that the next move may take."""
        return self._clock.move + self._bank

    def start(self, now: float) -> None:
        """A move is asked for."""
        self._running, self._used, self._read_at = True, 0.0, now

    def set_connected(self, connected: bool, now: float) -> None:
        """Without a connection, time comes out of the match's allowance first."""
        self._read(now)
        self._connected = connected

    def left(self, now: float) -> tuple[float, float]:
        """Return what a bot is told: this move's free seconds, and the bank."""
        self._read(now)
        over = self._used - self._clock.move
        return (0.0, max(0.0, self._bank - over)) if over >= 0 else (-over, self._bank)

    def until_late(self, now: float) -> float:
        """Return the seconds until a strike, if the connection stays as it is."""
        self._read(now)
        spare = 0.0 if self._connected else self._allowance
        return self._clock.move + self._bank + self._clock.grace + spare - self._used

    def stop(self, now: float, *, in_time: bool) -> float:
        """The move is over. Return the seconds charged, to the microsecond. More digits would only fill the store."""
        _, bank = self.left(now)
        self._bank = bank + self._clock.increment * in_time
        charged, self._used, self._running = self._used, 0.0, False
        return round(charged, 6)

    def _read(self, now: float) -> None:
        if self._running:
            passed = now - self._read_at
            if not self._connected:
                forgiven = min(passed, self._allowance)
                self._allowance -= forgiven
                passed -= forgiven
            self._used += passed
            self._read_at = now

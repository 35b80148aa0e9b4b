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
        self._forgiven = 0.0
        """Of this move, since the connection was last lost."""
        self._read_at = 0.0

    @property
    def allowed(self) -> float:
        """The seconds that the next move may take."""
        return self._clock.move + self._bank

    def start(self, now: float) -> None:
        """A move is asked for."""
        self._running, self._used, self._forgiven, self._read_at = True, 0.0, 0.0, now

    def disconnect(self, now: float, ago: float) -> None:
        """The connection was lost so long ago. From then, in this move, time comes out of the allowance first."""
        self._read(now)
        self._connected, self._forgiven = False, 0.0
        self._forgive(min(ago, self._used))

    def connect(self, now: float, *, was_never_lost: bool = False) -> None:
        """There is a connection again. If it was never lost, this move is charged for the time after all."""
        self._read(now)
        self._connected = True
        if was_never_lost and self._running:
            self._forgive(-self._forgiven)

    def left(self, now: float) -> tuple[float, float, float]:
        """Return what a bot is told: this move's free seconds, the bank, and the grace."""
        self._read(now)
        over, bank, grace = self._used - self._clock.move, self._bank, self._clock.grace
        if over < 0:
            return -over, bank, grace
        return (0.0, bank - over, grace) if over < bank else (0.0, 0.0, max(0.0, bank + grace - over))

    def until_late(self, now: float) -> float:
        """Return the seconds until a strike, if the connection stays as it is."""
        self._read(now)
        spare = 0.0 if self._connected else self._allowance
        return self._clock.move + self._bank + self._clock.grace + spare - self._used

    def stop(self, now: float, *, in_time: bool) -> float:
        """The move is over. Return the seconds charged, to the microsecond. More digits would only fill the store."""
        _, bank, _ = self.left(now)
        self._bank = bank + self._clock.increment * in_time
        charged, self._used, self._running = self._used, 0.0, False
        return round(charged, 6)

    def _read(self, now: float) -> None:
        if self._running:
            passed = now - self._read_at
            self._used += passed
            self._read_at = now
            if not self._connected:
                self._forgive(passed)

    def _forgive(self, seconds: float) -> None:
        seconds = min(seconds, self._allowance)
        self._allowance -= seconds
        self._forgiven += seconds
        self._used -= seconds

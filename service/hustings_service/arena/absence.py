"""How long a tournament waits for a remote bot."""

import asyncio


class Absence:
    """Runs only while a table is held up. Playing a match renews it. Connecting does not, or a bot could stall."""

    def __init__(self, patience: float) -> None:
        self.patience = patience
        self._waited = 0.0
        self._spell: tuple[asyncio.Future[None], asyncio.TimerHandle, float] | None = None

    @property
    def left(self) -> float:
        """The seconds that remained when the present spell began, or that remain now if there is none."""
        return max(0.0, self.patience - self._waited)

    @property
    def is_running(self) -> bool:
        """Whether a table is being held up."""
        return self._spell is not None

    def wait(self) -> asyncio.Future[None]:
        """Return what is done when the bot comes, or when its time is up."""
        if self._spell is None:
            loop = asyncio.get_running_loop()
            self._spell = loop.create_future(), loop.call_later(self.left, self._run_out), loop.time()
        return self._spell[0]

    def interrupt(self) -> None:
        """Stop the time, and have the tables that waited ask again."""
        if self._spell is not None:
            (ended, timer, since), self._spell = self._spell, None
            self._waited += asyncio.get_running_loop().time() - since
            timer.cancel()
            ended.set_result(None)

    def renew(self) -> None:
        """The bot has played a match through."""
        self._waited = 0.0

    def _run_out(self) -> None:
        self.interrupt()
        self._waited = self.patience

"""The ways in which the service gives up. Each has a message that is fit to show to the organiser."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grpc import StatusCode


class SetupError(Exception):
    """Something that the organiser asked for cannot be done as asked. No match has been played."""


class PlayError(Exception):
    """A tournament cannot go on. What had finished is stored, and the same command resumes it."""


class ShortageError(PlayError):
    """This machine has run out of something, which is no bot's fault. It is made with what that is, and the remedy."""

    def __str__(self) -> str:
        return f"this machine has run out of {self.args[0]}"


class LostError(Exception):
    """A match was lost through the machine that played it. It is played again, and is no failure of the referee's."""


class NameTakenError(SetupError):
    """A new tournament has the name of one that is stored."""


class RefusedError(Exception):
    """A call to the server is turned away, with that status."""

    def __init__(self, code: "StatusCode", detail: str) -> None:
        super().__init__(detail)
        self.code, self.detail = code, detail

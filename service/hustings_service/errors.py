"""The ways in which the service gives up. Each has a message that is fit to show to the organiser."""


class SetupError(Exception):
    """Something that the organiser asked for cannot be done as asked. No match has been played."""


class PlayError(Exception):
    """A tournament cannot go on. What had finished is stored, and the same command resumes it."""


class LostError(Exception):
    """A match was lost with the machine that played it. It is played again, and is no failure of the referee's."""


class NameTakenError(SetupError):
    """A new tournament has the name of one that is stored."""

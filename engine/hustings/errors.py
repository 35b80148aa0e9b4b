"""What the engine raises for bad input. Each is a `ValueError` whose message is fit to show to a user."""

from collections.abc import Iterable
from difflib import get_close_matches

_LONGEST_QUOTE = 60
_MOST_LISTED = 12


class UnknownGameError(ValueError):
    """No installed game has that name."""


class PlayerCountError(ValueError):
    """The game cannot be played by that many."""


class EditionError(ValueError):
    """An edition cannot be read, or breaks a rule of its format."""


class DealError(ValueError):
    """A deal does not hold exactly the edition's cards."""


class MalformedMoveError(ValueError):
    """What was given is not a move of this game in any position."""


class IllegalMoveError(ValueError):
    """The move exists, but the rules do not allow it now."""


class ViewError(ValueError):
    """A view is misshapen, or no state could give it."""


class ReplayError(ValueError):
    """A replay is damaged, or is not a match that the rules allow."""


class NetworkError(ValueError):
    """A network cannot be read, or there is none for this game, edition and table."""


def quote(value: object) -> str:
    """Return a user's value as a message shows it: escaped, and cut short."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):  # an integer too long to print, or lists nested too deep
        return f"a huge {type(value).__name__}"
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "..."


def separator(words: Iterable[str]) -> str:
    """Return what goes between them in a list: a comma, unless one of them has a comma in it."""
    return "; " if any(", " in word for word in words) else ", "


def listing(words: Iterable[str], most: int = _MOST_LISTED) -> str:
    """Return the words as a list, cut short if there are many."""
    words = list(words)
    more = len(words) - most
    return separator(words[:most]).join(words[:most]) + (f" and {more} more" if more > 0 else "")


def hint(wrong: object, right: Iterable[str]) -> str:
    """Return the end of a message: the nearest right word, or else what there is to choose from."""
    right = list(right)
    typed = wrong[: 2 * _LONGEST_QUOTE].lower() if isinstance(wrong, str) else ""
    by_lower_case = {word.lower(): word for word in right}
    if nearest := get_close_matches(typed, by_lower_case, n=1):
        return f"did you mean {by_lower_case[nearest[0]]!r}?"
    words = (word if word.isprintable() else quote(word) for word in right)  # They may be the names of anyone's files.
    return f"use one of: {listing(words)}" if right else "none is allowed here"

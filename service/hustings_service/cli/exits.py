"""How a command ends when it cannot do its job: with one message, and a status."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import typer
from typer.core import TyperGroup

from hustings_service.errors import PlayError, SetupError

FAILED = 1
MISTAKE = 2
"""The status after a mistake in a file or on the command line."""


class ExplainingGroup(TyperGroup):
    """A group whose commands need not catch the errors that are meant for a user."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        found = super().resolve_command(ctx, args)
        _, command, words = found
        while words and (below := getattr(command, "commands", {}).get(words[0])):
            command, words = below, words[1:]
        if command is not None and not hasattr(command, "commands"):
            _refuse_repeats(command, words, ctx)
        return found

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except PlayError as error:
            fail(error, FAILED)
        except SetupError as error:
            fail(error)
        except ValueError as error:
            # Only now, since `--help` does without them.
            from hustings import EditionError, PlayerCountError, ReplayError, UnknownGameError
            from hustings.textfile import FileError
            from hustings_api.channel import EndpointError
            from hustings_tournament.tournament import TournamentFileError

            of_the_engine = EditionError, PlayerCountError, ReplayError, UnknownGameError
            if isinstance(error, (*of_the_engine, FileError, EndpointError, TournamentFileError)):
                fail(error)
            raise


def _refuse_repeats(command: Any, words: list[str], parent: Any) -> None:
    """The parser would keep only the last. Any other mistake is left for it to find."""
    context = command.context_class(command, parent, resilient_parsing=True, **command.context_settings)
    _, _, given = command.make_parser(context).parse_args(list(words))
    for option, count in Counter(given).items():
        is_harmless = (
            option.param_type_name != "option" or option.multiple or (option.is_flag and not option.secondary_opts)
        )
        if count > 1 and not is_harmless:
            fail(f"{' or '.join([max(option.opts, key=len), *option.secondary_opts])} is given twice; give it once")


def fail(message: object, status: int = MISTAKE) -> NoReturn:
    """Say what is wrong, and exit. The message may quote anyone's words or files."""
    from hustings_tournament.names import shown_lines

    print(f"error: {shown_lines(str(message))}", file=sys.stderr)
    raise typer.Exit(status)


@contextmanager
def quietly_if_unread() -> Iterator[None]:
    """Stop with no complaint once the reader of standard output, such as `head`, has had enough."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        # Or Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

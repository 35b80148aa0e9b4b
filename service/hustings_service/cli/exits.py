"""How a command ends when it cannot do its job: with one message, and a status."""

import errno
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import typer
from typer.core import TyperGroup

from hustings_service.errors import PlayError, SetupError, ShortageError

FAILED = 1
MISTAKE = 2
"""The status after a mistake in a file or on the command line."""
LEAST_FILES = 64
"""What a command must be able to open. With fewer, gRPC and the event loop may abort where nothing can explain it."""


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
            from hustings import EditionError, NetworkError, PlayerCountError, ReplayError, UnknownGameError
            from hustings.textfile import FileError
            from hustings_api.channel import EndpointError
            from hustings_tournament.tournament import TournamentFileError

            of_the_engine = EditionError, NetworkError, PlayerCountError, ReplayError, UnknownGameError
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
    if lack := _lack_of_files(sys.exception()):
        # Whatever was being opened is not at fault, and any advice about it would mislead.
        message, status = lack, FAILED
    _complain(message)
    raise typer.Exit(status)


def need_files() -> None:
    """Take as many open files as the system allows, and exit if that is too few."""
    from hustings_service.launch import system

    system.raise_file_limit()
    if (spare := system.spare_files(LEAST_FILES)) < LEAST_FILES:
        cause = f"only {spare} more files may be opened, and a command may need {LEAST_FILES}"
        fail(f"{cause}; raise `ulimit -n`", FAILED)


@contextmanager
def explaining_the_machine() -> Iterator[None]:
    """Exit with one message if the machine fails what is done in here: the help, a command, or its last output."""
    try:
        yield
    except Exception as error:
        if not (cause := _lack_of_files(error) or (error if isinstance(error, PlayError) else None)):
            raise
        _complain(cause)
        sys.exit(FAILED)


def _lack_of_files(error: BaseException | None) -> str | None:
    """Return what to say, if that is what led to an error."""
    while error is not None and not isinstance(error, ShortageError):
        if isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE):
            limit = "`ulimit -n`" if error.errno == errno.EMFILE else "the system's limit"
            return str(ShortageError(f"open files; raise {limit}"))
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__context__
    return None


def _complain(message: object) -> None:
    from hustings_tournament.names import shown_lines

    print(f"error: {shown_lines(str(message))}", file=sys.stderr)


@contextmanager
def quietly_if_unread() -> Iterator[None]:
    """Stop with no complaint once the reader of standard output, such as `head`, has had enough."""
    with suppress(BrokenPipeError):
        yield
        sys.stdout.flush()

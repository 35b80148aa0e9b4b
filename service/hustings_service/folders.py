"""Where a tournament's files are kept."""

import glob
from pathlib import Path

from hustings_service.errors import SetupError
from hustings_tournament.names import file_name


def data_folder(tournament_file: Path) -> Path:
    """Return the default for `--data`."""
    return tournament_file.parent / "hustings-data"


def tokens_folder(tournament_file: Path) -> Path:
    """Return the default for `--tokens`. It is apart from the data, so that no backup of that holds a token."""
    return tournament_file.parent / "hustings-tokens"


def set_aside(data: Path) -> list[Path]:
    """Return what may be earlier data folders, such as the `hustings-data.old` that restoring a backup leaves."""
    data = data.absolute()
    return sorted(data.parent.glob(f"{glob.escape(data.name)}?*"))


def token_file(tokens: Path, bot: str | None) -> Path:
    """Return the file in which a remote bot's token is handed out, or with `None` the organiser's."""
    return tokens / ("organiser.env" if bot is None else f"bot-{file_name(bot)}.env")


def store_file(data: Path) -> Path:
    """Return the SQLite file."""
    return data / "hustings.db"


def logs_folder(data: Path, tournament: str) -> Path:
    """Return the folder that has one of logs for each launched bot."""
    return data / "logs" / file_name(tournament)


def private_folder(path: Path, flag: str) -> None:
    """Make a folder that only its owner can read, and that git leaves alone."""
    try:
        if not path.is_dir():
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            (path / ".gitignore").write_text("*\n")
    except OSError as error:
        raise SetupError(f"cannot make the folder {path}: {error.strerror}; choose another with {flag}") from None

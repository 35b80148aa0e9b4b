"""`hustings rules`."""

from hustings_service.cli import flags, reading


def rules(game: flags.GameName, players: flags.Players = None, edition: flags.Edition = None) -> None:
    """Print a game's rules and cards. With --edition, this checks the file.

    Example: hustings rules london --edition mine.toml
    """
    print(reading.load_game(game, players, edition).rules)

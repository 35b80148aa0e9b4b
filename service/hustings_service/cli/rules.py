"""`hustings rules`."""

from hustings_service.cli import playing, serving


def rules(game: playing.GameName, players: playing.Players = None, edition: serving.Edition = None) -> None:
    """Print a game's rules and cards. With --edition, this checks the file.

    Example: hustings rules london --edition mine.toml
    """
    print(playing.load_game(game, players, edition).rules)

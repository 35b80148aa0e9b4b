"""What the commands that change a tournament have in common."""

from typing import Annotated, Any

import typer

from hustings_service.cli.answers import state_of, to_json

Keys = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Any other key that a file could have, as in TOML. Repeatable."),
]


def describe(tournament: Any) -> str:
    """Return a `Tournament` message as a line."""
    planned = f" of {tournament.matches_planned:,}" if tournament.HasField("matches_planned") else ""
    bots = set(tournament.bots) - {*tournament.withdrawn, *tournament.disqualified}
    return (
        f"{tournament.name}: {state_of(tournament)}; {tournament.format} of {tournament.game} for "
        f"{tournament.players}; bots: {len(bots)}; matches: {tournament.matches_played:,}{planned}"
    )


def show_change(answer: Any, as_json: bool) -> None:
    """Print the tournament as it now stands, and any new tokens."""
    if as_json:
        print(to_json(answer))
        return
    print(describe(answer.tournament))
    for issued in getattr(answer, "tokens", ()):
        print(f"Token for {issued.bot}, which is not shown again: {issued.token}")


def table_of(keys: list[str] | None, **tables: dict[str, Any]) -> dict[str, Any]:
    """Return what `--set` gives, with the tables that have flags of their own, such as `clock`, laid over it."""
    from hustings_service.cli.reading import read_keys

    table = read_keys("--set", keys)
    for name, given in tables.items():
        if given and isinstance(table.setdefault(name, {}), dict):
            table[name] |= given
    return table

"""The flags of the commands that can use the browser."""

from typing import Annotated

import typer

from hustings_service.cli.exits import fail

NoOpen = Annotated[bool, typer.Option("--no-open", help="With --web, print the address but do not open the browser.")]


def check(web: bool, no_open: bool) -> None:
    """End the command if the flags do not go together."""
    if no_open and not web:
        fail("--no-open is for --web; give that too")

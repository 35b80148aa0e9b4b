"""The options of every command that calls a server."""

from typing import Annotated

import typer

Address = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="The server.  [default: $HUSTINGS_ADDRESS]")]
Token = Annotated[
    str | None, typer.Option(metavar="TEXT", help="Other users can see a flag, so prefer the default: $HUSTINGS_TOKEN.")
]
Tls = Annotated[
    str | None,
    typer.Option(
        metavar="on|off|FILE", help="FILE is a certificate to trust.  [default: $HUSTINGS_TLS, or by address]"
    ),
]

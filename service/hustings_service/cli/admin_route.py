"""Whether a command of `hustings admin` goes to a server, or straight to the store."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hustings_service.cli import lookup
from hustings_service.cli.admin_client import AdminClient, Client, organiser_file
from hustings_service.cli.exits import fail


@contextmanager
def reach(
    settings: tuple[str | None, str | None, str | None], wanted: str, data: Path | None, url: str | None
) -> Iterator[tuple[Client, str]]:
    """Yield a client and the tournament's name. `settings` are the address, token and TLS given as flags."""
    address, token, _ = settings
    if data or url:
        if address or token:
            fail("give either a server's --address and --token, or a store's --data or --store")
    else:
        url = os.environ.get("HUSTINGS_STORE") or None
        saved = organiser_file(Path(wanted) if lookup.is_file(wanted) else None)
        is_named = bool(address or token or "HUSTINGS_TOKEN" in os.environ)
        if is_named or saved.is_file():
            client = AdminClient(*settings, saved)
            has_store = url is not None or lookup.default_store(wanted).is_file()
            if is_named or not has_store or client.answers():
                yield client, lookup.name_of(wanted)
                return
            print(f"No server answers at {client.address}, so this works on the store.", file=sys.stderr)

    from hustings_service.cli.admin_store import StoreClient

    with lookup.stored_tournament(wanted, data, url) as (store, stored):
        yield StoreClient(store), stored.name

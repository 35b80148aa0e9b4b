"""Where each tournament's remote bots last found its server, so that a restart does not leave them calling in vain.

These calls block.
"""

from collections.abc import Sequence

import structlog

from hustings.errors import quote
from hustings_api.channel import split_address
from hustings_service.errors import SetupError
from hustings_service.server.options import LOOPBACK, Address, Options
from hustings_tournament.store import Store, StoredTournament

SERVICE = "address"
"""The store's setting for where `serve` last listened."""
_ADDRESS_OF, _TLS_OF = "address of {}", "TLS of {}"

log = structlog.get_logger()


def default_address(store: Store, given: Sequence[str], *, stays: bool) -> Address:
    """Return where to listen with no `--listen`: on loopback, at the port that bots are still calling if it is free."""
    if stays:
        awaited = [it.name for it in store.tournaments() if _awaits_bots(it)]
        first = [name for name in given if name in awaited]
        keys = [*map(_ADDRESS_OF.format, first), SERVICE, *map(_ADDRESS_OF.format, awaited)]
    else:
        keys = [_ADDRESS_OF.format(given[0])]
    remembered = next(filter(None, map(store.setting, keys)), None)
    if remembered is None:
        return Address()
    last = Address(LOOPBACK, split_address(remembered)[1])
    try:
        last.bind("--listen").close()
    except SetupError:
        return Address()
    return last


def settle(store: Store, stored: StoredTournament, options: Options, address: Address) -> None:
    """Remember where it is played. Raises `SetupError` if its remote bots would be lost for want of a flag."""
    keys = _ADDRESS_OF.format(stored.name), _TLS_OF.format(stored.name)
    here = str(address)
    tls = "--self-signed" if options.self_signed else "--tls-cert and --tls-key" if options.certificate else ""
    there, old_tls = (store.setting(key) or "" for key in keys)
    if there and (there, old_tls) != (here, tls) and _awaits_bots(stored):
        lacks_listen, lacks_tls = there != here and not options.listen, old_tls and not (tls or options.insecure)
        if lacks_listen or lacks_tls:
            again = f"--listen {there} {old_tls}".strip()
            instead = " and ".join(["another --listen"] * lacks_listen + ["--insecure"] * bool(lacks_tls))
            raise SetupError(
                f"the remote bots of {quote(stored.name)} would not find this server, and would forfeit; "
                f"give {again}, as before, or {instead} if their owners have been told of the change"
            )
        log.warning(
            "the address or TLS has changed; remote bots' settings may need to follow",
            tournament=stored.name,
            before=f"{there} {old_tls}".strip(),
            now=f"{here} {tls}".strip(),
        )
    for key, value in zip(keys, (here, tls), strict=True):
        store.set_setting(key, value)


def _awaits_bots(stored: StoredTournament) -> bool:
    remote = (bot for bot in stored.tournament.bots if bot.kind == "remote" and bot.name not in stored.withdrawn)
    return not stored.state.has_ended and any(remote)

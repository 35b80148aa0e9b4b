"""The check on a deal from outside, before it reaches Election's arrays. Those on views are in `_checks.py`."""

from collections.abc import Mapping
from typing import Any

from hustings.election.edition import Box
from hustings.errors import DealError, hint, quote


def check_deal(box: Box, players: int, deal: Mapping[str, Any]) -> None:
    """Raise `DealError` unless the deal has a different party for each seat, and a pack for each round."""
    if set(deal) != {"parties", "packs"}:
        raise DealError(f'a deal of Election has the keys "parties" and "packs", not {quote(list(deal))}')
    parties, packs, rounds = deal["parties"], deal["packs"], box.figures.max_rounds
    if not isinstance(parties, list | tuple) or len(parties) != players:
        raise DealError(f"the deal's parties must be a list of {players} keys, one for each seat, not {quote(parties)}")
    for seat, party in enumerate(parties):
        if not isinstance(party, str) or party not in box.parties:
            raise DealError(f"the deal's parties cannot hold {quote(party)}; {hint(party, box.parties)}")
        if party in parties[:seat]:
            raise DealError(f"the deal's parties has {party!r} twice, but each seat backs a different one")
    if not isinstance(packs, list | tuple) or len(packs) != rounds:
        raise DealError(f"the deal's packs must be a list of {rounds} packs, one for each round, not {quote(packs)}")

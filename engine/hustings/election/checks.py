"""Checks on deals and views from outside, before any of them reaches Election's arrays."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from hustings.checks import check_keys, check_number, check_pile, require
from hustings.election import codes as c
from hustings.election.edition import JOKER, Box
from hustings.election.view import ElectionView, Militants, Phase, Player, Standing, Vote, Ward
from hustings.errors import DealError, ViewError, hint, quote

_MOVEMENTS = (Phase.MOVING, Phase.PICKING, Phase.SENDING)


def check_deal(box: Box, players: int, deal: Mapping[str, Any]) -> None:
    """Raise `DealError` unless the deal has a different party for each seat, and a whole pack for each round."""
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
    whole = Counter(box.pack)
    for number, pack in enumerate(packs):
        check_pile(pack, f"the deal's packs[{number}]", whole)


def check_view(box: Box, players: int, view: ElectionView) -> None:
    """Raise `ViewError` unless each part of the view is of the right kind, in bounds, and fits the others."""
    _check_tuple(view.players, "view.players", Player, players)
    _check_tuple(view.wards, "view.wards", Ward, len(box.districts))
    _check_tuple(view.standings, "view.standings", Standing, len(box.parties))
    _check_tuple(view.votes, "view.votes", Vote)
    _check_turn(box, players, view)
    for key, ward in zip(box.districts, view.wards, strict=True):
        _check_ward(box, view.phase, key, ward)
    _check_parties(box, view)
    _check_votes(box, view)
    for seat in range(players):
        _check_player(box, view, seat)
    _check_phase(box, view)


def _check_turn(box: Box, players: int, view: ElectionView) -> None:
    phase = view.phase
    require(isinstance(phase, Phase), f"view.phase must be a Phase, not {quote(phase)}")
    if view.seat is not None:
        check_number(view.seat, "view.seat", 0, players - 1)
    if phase is Phase.OVER:
        require(view.to_move is None, "view.to_move must be None when the match is over")
    else:
        check_number(view.to_move, "view.to_move", 0, players - 1)
    check_number(view.round, "view.round", 1, box.figures.max_rounds)
    check_number(view.caller, "view.caller", 0, players - 1)
    _check_flag(view.has_played, "view.has_played")
    if phase is not Phase.MOVING:
        require(view.has_played == (phase in _MOVEMENTS), f"view.has_played cannot be {view.has_played} while {phase}")
    check_number(view.idle_turns, "view.idle_turns", 0, players - 1 if phase is Phase.MOVING else 0)
    require(not (view.has_played and view.idle_turns), "view.idle_turns must be 0 once the mover has played a card")
    _check_key_when(phase in (Phase.PICKING, Phase.SENDING), view.playing, "view.playing", box.cards)
    _check_key_when(phase is Phase.SENDING, view.picked, "view.picked", box.parties)
    _check_key_when(phase in (Phase.SENDING, Phase.VOTING), view.district, "view.district", box.districts)


def _check_ward(box: Box, phase: Phase, key: str, ward: Ward) -> None:
    require(ward.key == key, f"view.wards must be sorted by key, with {key!r} where {quote(ward.key)} is")
    where = f"view.ward({key!r})"
    _check_tuple(ward.militants, f"{where}.militants", Militants)
    parties = tuple(group.party for group in ward.militants)
    check_keys(parties, f"{where}.militants", box.parties)
    require(list(parties) == sorted(set(parties)), f"{where}.militants must be sorted by party, with none twice")
    for group in ward.militants:
        check_number(group.count, f"{where}'s count of {group.party}", 1, c.MAX_MILITANTS)
    if ward.representative is not None:
        check_keys((ward.representative,), f"{where}.representative", box.parties)
    _check_flag(ward.tied, f"{where}.tied")
    _check_flag(ward.due, f"{where}.due")
    can_vote = len(parties) >= box.figures.quorum and ward.representative is None
    require(not ward.tied or (can_vote and phase not in _MOVEMENTS), f"{where} cannot have tied in this round")
    require(ward.due == (can_vote and not ward.tied), f"{where}.due cannot be {ward.due}, by rule 4.1")


def _check_parties(box: Box, view: ElectionView) -> None:
    for (key, party), standing in zip(box.parties.items(), view.standings, strict=True):
        found, wanted = sum(ward.count(key) for ward in view.wards), sum(party.militants.values())
        require(found == wanted, f"the view has {found} militants of {key!r}, but the edition has {wanted}")
        won = [box.districts[ward.key].worth for ward in view.wards if ward.representative == key]
        true = Standing(key, sum(won), len(won))
        require(standing == true, f"view.standings must have {true}, by its representatives, not {quote(standing)}")


def _check_votes(box: Box, view: ElectionView) -> None:
    if view.phase is not Phase.VOTING:
        require(not view.votes, f"view.votes must be empty while {view.phase}")
        return
    standing = [group.party for group in view.ward(view.district).militants]
    for laid, vote in enumerate(view.votes):
        where = f"view.votes[{laid}]"
        check_number(vote.seat, f"{where}.seat", 0, len(view.players) - 1)
        check_keys((vote.party,), f"{where}.party", standing)
        _check_key_when(vote.seat == view.seat, vote.card, f"{where}.card", box.cards)


def _check_player(box: Box, view: ElectionView, seat: int) -> None:
    player, own, where = view.players[seat], seat == view.seat, f"view.players[{seat}]"
    whole = box.share(len(view.players)) + 1
    _check_key_when(own or view.phase is Phase.OVER, player.party, f"{where}.party", box.parties)
    check_number(player.hand_size, f"{where}.hand_size", 0, whole)
    _check_cards(player.hand, f"{where}.hand", list(box.cards), whole)
    _check_cards(player.spent, f"{where}.spent", [key for key in box.cards if key != JOKER], whole - 1)
    require(
        len(player.hand) == player.hand_size * own, f"{where}.hand must be {'all of its cards' if own else 'empty'}"
    )
    laid = [vote.card for vote in view.votes if vote.seat == seat]
    found = player.hand_size + len(laid) + len(player.spent)
    require(found == whole, f"{where} has {found} cards in hand, face down and spent, but had {whole} with its joker")
    require(not own or [*player.hand, *laid].count(JOKER) == 1, f"{where} must have one joker, in hand or face down")
    _check_flag(player.passed, f"{where}.passed")
    may_be_out = view.phase is Phase.VOTING and seat != view.to_move
    require(may_be_out or not player.passed, f"{where}.passed can be true only in an election, while another votes")


def _check_phase(box: Box, view: ElectionView) -> None:
    """The mover must have something to do, and be the seat that the rules would ask."""
    phase, due = view.phase, [ward.key for ward in view.wards if ward.due]
    if view.to_move is None:
        last = view.round == box.figures.max_rounds or all(ward.representative for ward in view.wards)
        require(last and not due, "the match cannot be over with a round or an election still to come")
        return
    if view.has_played or phase is Phase.CALLING:
        require(view.caller == view.to_move, f"view.caller must be the mover, seat {view.to_move}")
    if view.votes:
        require(view.caller == view.votes[-1].seat, "view.caller must be the seat that laid the last vote")
    if view.playing is not None:
        require(view.playing in view.players[view.to_move].spent, "view.playing must be among the mover's spent cards")
    if phase is Phase.SENDING:
        require(view.ward(view.district).count(view.picked) > 0, f"{view.picked} have no militants in {view.district}")
    require(phase is not Phase.CALLING or bool(due), "there is an election to call, but none is due")
    require(phase is not Phase.VOTING or view.district in due, f"no election is due in {view.district}")


def _check_tuple(items: object, where: str, kind: type, length: int | None = None) -> None:
    if not isinstance(items, tuple) or not all(isinstance(item, kind) for item in items):
        raise ViewError(f"{where} must be a tuple of {kind.__name__}, not {quote(items)}")
    require(length in (None, len(items)), f"{where} must have {length} entries, not {len(items)}")


def _check_cards(cards: Sequence[str], where: str, order: list[str], most: int) -> None:
    check_keys(cards, where, order, most)
    require(list(cards) == sorted(cards, key=order.index), f"{where} must be sorted, with any joker last")


def _check_key_when(wanted: bool, key: object, where: str, known: Collection[str]) -> None:
    if wanted:
        check_keys((key,), where, known)
    elif key is not None:
        raise ViewError(f"{where} must be None in this view, not {quote(key)}")


def _check_flag(flag: object, where: str) -> None:
    if type(flag) is not bool:
        raise ViewError(f"{where} must be true or false, not {quote(flag)}")

"""The audit's idea of the referee, against the referee itself."""

import asyncio

from hustings_tournament.audit.play import is_true_deal, referee_faults, result_faults
from hustings_tournament.export.layout import MatchResult
from hustings_tournament.records import FaultKind
from hustings_tournament.secret import Secret
from tests.service.referee.test_match import ABSENT, Scripted, play
from tests.service.virtual_time import in_virtual_time


async def answer_and_crash(listener, turn):
    listener.answer(turn.number, turn.legal[0])
    listener.failed(FaultKind.CRASHED, "exit status 1")


async def crash(listener, _turn):
    listener.failed(FaultKind.CRASHED, "exit status 1")


async def crash_out_of_turn(listener, turn):
    listener.answer(turn.number, turn.legal[0])
    await asyncio.sleep(0.25)
    listener.failed(FaultKind.CRASHED, "exit status 1")


@in_virtual_time
async def test_an_audit_finds_nothing_wrong_with_the_referee_however_a_bot_fails():
    secret = Secret.from_seed(1)
    seats = [Scripted(0, 5), Scripted(5, 5, 5), Scripted(ready_after=99), ABSENT]
    seats += [Scripted(0, step) for step in (crash, answer_and_crash, crash_out_of_turn)]
    for seat in seats:
        record = await play(seat, Scripted(*[0.5] * 9), Scripted(0, 5))
        result = MatchResult.of(record, sealed=False)
        assert result.seats[0].faults
        assert is_true_deal(result, record.replay, secret)
        assert [*referee_faults(result, record.replay, secret), *result_faults(result, record.replay, 3)] == []

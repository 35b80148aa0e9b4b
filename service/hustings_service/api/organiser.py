"""The `Tournaments` gRPC service: requests in, messages and statuses out."""
# ruff: noqa: N802 - the protocol names the methods

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial, wraps
from operator import methodcaller
from pathlib import Path
from typing import Any, TypeVar

import structlog
from grpc import StatusCode

from hustings.errors import hint, quote
from hustings_api.v1 import tournaments_pb2 as pb
from hustings_api.v1.tournaments_pb2_grpc import TournamentsServicer
from hustings_service.access.tokens import TokenRegistry
from hustings_service.api import messages, store_calls
from hustings_service.api.messages import Context, answering
from hustings_service.api.sign_ups import SignUps
from hustings_service.api.store_calls import issue_read_tokens, read_page, reveal_results
from hustings_service.arena.certificates import Certificate
from hustings_service.arena.tokens import digest_of
from hustings_service.errors import RefusedError
from hustings_service.options import Address, Options
from hustings_service.schedule.manager import TournamentManager, not_playing
from hustings_service.schedule.resources import SharedResources
from hustings_tournament.rulings import RulingsInForce
from hustings_tournament.spec import parse_tournament_text
from hustings_tournament.store import Store, StoredToken, TokenKind
from hustings_tournament.summary import MatchSummary

log = structlog.get_logger()

_PAGE = 1000
_Q = TypeVar("_Q")
_A = TypeVar("_A")


def _unary(
    method: Callable[["AdminServicer", _Q], Coroutine[Any, Any, _A]],
) -> Callable[["AdminServicer", _Q, Context], Awaitable[_A]]:
    """Only the organiser may call it. It is seen through even if they hang up, so that nothing is left half done."""

    @wraps(method)
    async def call(self: "AdminServicer", request: _Q, context: Context) -> _A:
        async with self._as_organiser(context):
            return await asyncio.shield(method(self, request))

    return call


class AdminServicer(TournamentsServicer):
    """The organiser's calls. `tournaments.proto` says what each does."""

    def __init__(
        self,
        options: Options,
        address: Address,
        certificate: Certificate | None,
        manager: TournamentManager,
        shared: SharedResources,
        tokens: TokenRegistry,
        sign_ups: SignUps,
    ) -> None:
        self._options, self._address, self._fingerprint = options, address, certificate and certificate.fingerprint
        self._manager, self._tokens, self._sign_ups = manager, tokens, sign_ups
        self._arena, self._ratings, self._in_store = shared.lobby.arena, shared.ratings, shared.store_thread.call

    @_unary
    async def CreateTournament(self, request: pb.CreateTournamentRequest) -> pb.CreateTournamentResponse:
        edition = _object(request.edition_json, "edition_json") if request.edition_json else None
        self._manager.check_takes_more()
        folder, allowed = Path(request.folder), self._options.allow_commands
        tournament = await asyncio.to_thread(
            parse_tournament_text,
            request.file,
            folder=folder,
            source="the file",
            edition=edition,
            allow_commands=allowed,
        )
        run = await self._manager.create(tournament)
        name, tokens = run.name, await self._tokens.issue_first(run.schedule.tournament.bots)
        return pb.CreateTournamentResponse(tournament=await self._describe(name), tokens=_tokens(tokens))

    @_unary
    async def ListTournaments(self, request: pb.ListTournamentsRequest) -> pb.ListTournamentsResponse:
        after, size = read_page(request.page_token, request.page_size)
        playing = set(self._manager.runs)

        def read(store: Store) -> pb.ListTournamentsResponse:
            rest = [stored for stored in store.tournaments() if stored.id > after]
            return pb.ListTournamentsResponse(
                tournaments=[messages.tournament(store, stored, playing) for stored in rest[:size]],
                next_page_token=str(rest[size - 1].id) if len(rest) > size else "",
            )

        return await self._in_store(read)

    @_unary
    async def PauseTournament(self, request: pb.PauseTournamentRequest) -> pb.PauseTournamentResponse:
        await self._manager.pause(request.tournament)
        return pb.PauseTournamentResponse(tournament=await self._describe(request.tournament))

    @_unary
    async def ResumeTournament(self, request: pb.ResumeTournamentRequest) -> pb.ResumeTournamentResponse:
        await self._manager.resume(request.tournament)
        return pb.ResumeTournamentResponse(tournament=await self._describe(request.tournament))

    @_unary
    async def CancelTournament(self, request: pb.CancelTournamentRequest) -> pb.CancelTournamentResponse:
        await self._manager.cancel(request.tournament)
        return pb.CancelTournamentResponse(tournament=await self._describe(request.tournament))

    @_unary
    async def AddBot(self, request: pb.AddBotRequest) -> pb.AddBotResponse:
        tokens = await self._manager.add_bot(request.tournament, _object(request.bot_json, "bot_json"), request.folder)
        return pb.AddBotResponse(tournament=await self._describe(request.tournament), tokens=_tokens(tokens))

    @_unary
    async def WithdrawBot(self, request: pb.WithdrawBotRequest) -> pb.WithdrawBotResponse:
        await self._manager.withdraw(request.tournament, request.bot)
        return pb.WithdrawBotResponse(tournament=await self._describe(request.tournament))

    @_unary
    async def GetStandings(self, request: pb.GetStandingsRequest) -> pb.GetStandingsResponse:
        stored = await self._manager.find(request.tournament)
        return messages.standings(await self._ratings.rate(stored.id, with_text=True))

    @_unary
    async def ListMatches(self, request: pb.ListMatchesRequest) -> pb.ListMatchesResponse:
        return await self._read(store_calls.list_matches, request)

    @_unary
    async def GetReplay(self, request: pb.GetReplayRequest) -> pb.GetReplayResponse:
        return await self._read(store_calls.get_replay, request)

    async def WatchResults(self, request: pb.WatchResultsRequest, context: Context) -> None:
        async with self._as_organiser(context):
            results = self._results(request.tournament, from_start=request.from_start)
            async for summary, verdict in results:
                self._check_organiser(context)
                await context.write(pb.WatchResultsResponse(match=messages.match(summary, verdict)))

    @_unary
    async def ExplainMatch(self, request: pb.ExplainMatchRequest) -> pb.ExplainMatchResponse:
        return await self._read(store_calls.explain_match, request)

    @_unary
    async def VoidMatch(self, request: pb.VoidMatchRequest) -> pb.VoidMatchResponse:
        return pb.VoidMatchResponse(decision=await self._rule(request))

    @_unary
    async def OrderRematch(self, request: pb.OrderRematchRequest) -> pb.OrderRematchResponse:
        return pb.OrderRematchResponse(decision=await self._rule(request))

    @_unary
    async def DisqualifyBot(self, request: pb.DisqualifyBotRequest) -> pb.DisqualifyBotResponse:
        return pb.DisqualifyBotResponse(decision=await self._rule(request))

    @_unary
    async def ReverseRuling(self, request: pb.ReverseRulingRequest) -> pb.ReverseRulingResponse:
        return pb.ReverseRulingResponse(decision=await self._rule(request))

    @_unary
    async def ListRulings(self, request: pb.ListRulingsRequest) -> pb.ListRulingsResponse:
        return await self._read(store_calls.list_rulings, request)

    @_unary
    async def RevealResults(self, request: pb.RevealResultsRequest) -> pb.RevealResultsResponse:
        response = await self._read(reveal_results, request)
        log.info("results revealed", tournament=request.tournament, matches=len(response.matches), held=response.held)
        return response

    @_unary
    async def IssueToken(self, request: pb.IssueTokenRequest) -> pb.IssueTokenResponse:
        owner = self._owner(request.owner, self._tokens.bots)
        token = await self._tokens.issue(owner)
        log.info("token issued", bot=owner)
        return pb.IssueTokenResponse(token=token)

    @_unary
    async def RevokeTokens(self, request: pb.RevokeTokensRequest) -> pb.RevokeTokensResponse:
        owner = self._owner(request.owner, [*self._tokens.bots, *self._tokens.readers])
        count = await self._tokens.revoke(owner)
        log.info("tokens revoked", bot=owner, count=count)
        return pb.RevokeTokensResponse(revoked=count)

    @_unary
    async def IssueReadTokens(self, request: pb.IssueReadTokensRequest) -> pb.IssueReadTokensResponse:
        response = await self._read(issue_read_tokens, request)
        for issued in response.tokens:
            if request.replace:
                self._tokens.forget_reader(issued.bot)
            self._tokens.let_in(StoredToken(digest_of(issued.token), issued.bot, TokenKind.READ_ONLY))
        log.info("read-only tokens issued", tournament=request.tournament, count=len(response.tokens))
        response.fingerprint = self._fingerprint or ""
        return response

    @_unary
    async def UpdateSignUps(self, request: pb.UpdateSignUpsRequest) -> pb.UpdateSignUpsResponse:
        if request.HasField("open"):
            await self._sign_ups.set_open(request.open)
        return pb.UpdateSignUpsResponse(
            open=self._sign_ups.is_open,
            teams=self._tokens.teams,
            max_teams=self._options.max_teams,
            code=str(self._sign_ups.code or ""),
            addresses=self._address.reachable,
        )

    @_unary
    async def StartFinal(self, request: pb.StartFinalRequest) -> pb.StartFinalResponse:
        keys = _object(request.keys_json or "{}", "keys_json")
        final, provisional = await self._manager.start_final(
            request.tournament, keys, request.min_matches, request.without
        )
        return pb.StartFinalResponse(
            tournament=await self._describe(final.name), seeds=final.seeds, provisional=provisional
        )

    @asynccontextmanager
    async def _as_organiser(self, context: Context) -> AsyncIterator[None]:
        """Turn away anyone else, and turn what is raised for a known cause into the call's status."""
        async with answering(context, to_organiser=True):
            self._check_organiser(context)
            yield

    def _check_organiser(self, context: Context) -> None:
        if self._arena.identify(context.invocation_metadata()) is not self._arena.organiser:
            raise RefusedError(StatusCode.PERMISSION_DENIED, "only the organiser's token can do this")

    async def _read(self, answer: Callable[[Store, _Q], _A], request: _Q) -> _A:
        return await self._in_store(lambda store: answer(store, request))

    async def _rule(self, request: store_calls.RulingRequest) -> pb.Decision:
        return messages.decision(
            await self._manager.rule(request.tournament, partial(store_calls.rule, request=request))
        )

    async def _results(self, name: str, *, from_start: bool) -> AsyncIterator[tuple[MatchSummary, RulingsInForce]]:
        """Yield each result once, with what is ruled by then, until the end. A slow reader holds nothing up."""
        if run := self._manager.runs.get(name):
            schedule, sent, since = run.schedule, 0, 0
            if not from_start:
                sent, since = await self._in_store(
                    lambda it: (it.count_matches(schedule.id), it.mark(schedule.id).results)
                )
            while sent < schedule.played or not run.is_over:
                if sent >= schedule.played:
                    await schedule.changed.wait()
                    continue
                results, since = await self._in_store(methodcaller("results", schedule.id, since=since, most=_PAGE))
                sent += len(results)
                for result in results:
                    yield result.summary, schedule.verdict
            if not schedule.has_ended:
                raise RefusedError(StatusCode.UNAVAILABLE, f"{quote(name)} has stopped before its end")
            return
        stored, after = await self._manager.find(name), 0
        verdict = RulingsInForce(await self._in_store(lambda store: store.rulings(stored.id)))
        while from_start and (page := await self._in_store(methodcaller("page", stored.id, after=after, limit=_PAGE))):
            after = page[-1].number
            for summary in page:
                yield summary, verdict
        if not stored.state.has_ended:
            raise not_playing(name)

    async def _describe(self, name: str) -> pb.Tournament:
        stored, playing = await self._manager.find(name), set(self._manager.runs)
        return await self._in_store(lambda store: messages.tournament(store, stored, playing))

    @staticmethod
    def _owner(owner: pb.TokenOwner, bots: Sequence[str]) -> str | None:
        if owner.organiser:
            return None
        if owner.bot not in bots:
            advice = hint(owner.bot, bots) if bots else "enter it in a tournament first"
            raise RefusedError(StatusCode.NOT_FOUND, f"there is no remote bot {quote(owner.bot)}; {advice}")
        return owner.bot


def _object(text: str, field: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise RefusedError(StatusCode.INVALID_ARGUMENT, f"{field} must be a JSON object, not {quote(text)}")
    return value


def _tokens(tokens: Mapping[str, str]) -> list[pb.BotToken]:
    return [pb.BotToken(bot=bot, token=token) for bot, token in tokens.items()]

"""A team's own page: signing up, handing in code, its history, practice, and its token.

Every form goes to `team`, and `?do=` says which it is. So the cookie is the whole site's, under any path.
"""

import asyncio
import contextlib
import shutil
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import IO, Any

from grpc import StatusCode
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from hustings import Replay
from hustings_api.v1 import submissions_pb2
from hustings_service.access.join_code import JoinCode
from hustings_service.api.entrants import READS, spend_a_read
from hustings_service.api.submissions import LONGEST_LABEL, UPLOAD_SECONDS
from hustings_service.arena.tokens import new_token
from hustings_service.errors import RefusedError
from hustings_service.launch.uploads import scratch_in
from hustings_service.rate_limit import RateLimiter
from hustings_service.web.private import title
from hustings_service.web.rendering import render
from hustings_service.web.site import wording
from hustings_service.web.site.links import slug
from hustings_service.web.site.owners import (
    TEAM_COOKIE,
    Owners,
    field,
    is_direct_browser,
    is_private,
    length_of,
    over_tls,
    pasted_token,
    small_form,
)
from hustings_service.web.site.page_cache import PageCache
from hustings_service.web.site.routes import GLANCE_SECONDS, read_number
from hustings_service.web.site.runner import Runner
from hustings_service.web.site.tracker import SnapshotTracker
from hustings_service.web.viewer import box, packed, reel
from hustings_tournament.store import TokenKind

MOST_UPLOADS = 2
"""That one team may have on their way."""
_AROUND_A_FILE = 2048
"""The most bytes that the rest of its form is taken to have."""
HTTP_STATUSES = {
    StatusCode.NOT_FOUND: 404,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.FAILED_PRECONDITION: 409,
    StatusCode.ALREADY_EXISTS: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNAVAILABLE: 503,
    StatusCode.INTERNAL: 500,
}
"""Any other refusal is a 400."""


class TeamRoutes:
    """The routes of a team's page. The runner decides everything, as it does for the commands."""

    def __init__(self, tracker: SnapshotTracker, cache: PageCache, owners: Owners, runner: Runner, data: Path) -> None:
        self._tracker, self._cache, self._owners, self._runner, self._data = tracker, cache, owners, runner, data
        self._limit, self._uploads = RateLimiter(*READS), Counter[str]()

    def routes(self) -> list[Route]:
        """Return them."""
        return [
            Route("/team", self._team),
            Route("/team", self._act, methods=["POST"]),
            Route("/team/submissions/{number}", self._submission),
            Route("/team/practice", self._practice),
            Route("/team/practice/{file}", self._practice_file),
        ]

    async def _team(self, request: Request) -> Response:
        if not is_private(request) and self._owners.has_tls and is_direct_browser(request):
            return RedirectResponse(over_tls(request), 307)
        return await self._page(request, await self._signed_in(request))

    async def _act(self, request: Request) -> Response:
        actions: dict[str, Callable[[Request, str | None], Awaitable[Response]]] = {
            "sign-up": self._sign_up,
            "sign-in": self._sign_in,
            "submit": self._submit,
            "restore": self._restore,
            "practice": self._practise,
            "new-token": self._replace_token,
        }
        if (action := actions.get(request.query_params.get("do", ""))) is None:
            raise HTTPException(404, "There is no such form.")
        team = await self._signed_in(request)
        try:
            return await action(request, team)
        except RefusedError as refusal:
            return await self._page(request, team, HTTP_STATUSES.get(refusal.code, 400), refusal=refusal.detail)

    async def _sign_up(self, request: Request, _: str | None) -> Response:
        """The form came with its token in it, so sending it twice makes one team."""
        form, host = await small_form(request), request.client.host if request.client else ""
        code, token = _words_of(field(form, "code")), field(form, "token")
        team, _ = await self._runner.ask("sign_up", code=code, name=field(form, "name"), token=token, host=host)
        return await self._show_token(request, team, token)

    async def _sign_in(self, request: Request, _: str | None) -> Response:
        """An empty token signs out."""
        if (token := pasted_token(await small_form(request))) and not await self._team_of(token):
            raise RefusedError(StatusCode.PERMISSION_DENIED, "that is no team's own token, or it has been revoked")
        return self._owners.remember(request, _back(), TEAM_COOKIE, token)

    async def _replace_token(self, request: Request, team: str | None) -> Response:
        token = field(await small_form(request), "token")
        if team is None and (owner := await self._team_of(token)):  # The answer was lost, and the form is sent again.
            return await self._show_token(request, owner, token)
        await self._runner.ask("replace_token", bot=(team := _required(team)), token=token)
        return await self._show_token(request, team, token)

    async def _submit(self, request: Request, team: str | None) -> Response:
        team, size = _required(team), max(length_of(request) - _AROUND_A_FILE, 0)
        ladder = (await self._runner.ask("expect", team=team, upload=submissions_pb2.Upload(size=size))).tournament
        try:
            with self._uploading(team), scratch_in(self._data) as scratch:
                async with asyncio.timeout(UPLOAD_SECONDS), request.form(max_files=1, max_fields=1) as form:
                    if not isinstance(file := form.get("archive"), UploadFile) or not file.size:
                        raise RefusedError(StatusCode.INVALID_ARGUMENT, "choose a zip of your bot's folder")
                    await asyncio.to_thread(_save, file.file, archive := scratch / "upload")
                    label = field(form, "label")[:LONGEST_LABEL]
                _required(await self._signed_in(request))  # Its token may have been revoked meanwhile.
                await self._runner.ask("take", team=team, tournament=ladder, archive=archive, label=label)
        except (ClientDisconnect, TimeoutError):
            raise HTTPException(400, "The upload was cut short, and nothing was kept.") from None
        return _back()

    async def _restore(self, request: Request, team: str | None) -> Response:
        form = await small_form(request)
        number = read_number(field(form, "number"))
        await self._runner.ask("restore", team=_required(team), tournament=field(form, "ladder"), number=number)
        return _back()

    async def _practise(self, request: Request, team: str | None) -> Response:
        rival = field(await small_form(request), "rival")
        await self._runner.ask("practise", bot=_required(team), rival=rival, tournament="", request_id="")
        return _back()

    async def _submission(self, request: Request) -> Response:
        team, number = _required(await self._signed_in(request)), read_number(request.path_params["number"])
        news = await self._runner.ask("submission", team=team, tournament="", number=number)
        values = {"title": f"Submission {number}", "team": team, "news": news, "say": wording}
        return await self._cache.page(request, None, lambda: render("site/submission.html", root="../../", **values))

    async def _practice(self, request: Request) -> Response:
        replay, played = await self._practice_replay(request)
        values = {"title": title(replay.game, played.bots), "box": "practice/box", "reel": "practice/reel"}
        return await self._cache.page(request, None, lambda: render("replay.html", root="../", **values))

    async def _practice_file(self, request: Request) -> Response:
        replay, played = await self._practice_replay(request)
        match request.path_params["file"]:
            case "box":
                return await self._cache.packed(None, lambda: packed(box(replay.game)))
            case "reel":
                notes = {it.move_number: it.text for it in played.notes}
                return await self._cache.packed(None, lambda: packed(reel(replay, list(played.bots), notes=notes)))
            case "replay.json":
                return await self._cache.page(request, None, lambda: f"{played.replay_json}\n", kind="application/json")
        raise HTTPException(404, "There is no such page.")

    async def _practice_replay(self, request: Request) -> tuple[Replay, Any]:
        played = await self._runner.ask("practice_result", bot=_required(await self._signed_in(request)))
        if not played.replay_json:
            raise HTTPException(404, "That match ended before a card was dealt.")
        return await asyncio.to_thread(Replay.from_json, played.replay_json), played

    async def _page(self, request: Request, team: str | None, status: int = 200, **given: str) -> Response:
        values: dict[str, Any] = {
            "title": team or "Your team",
            "team": team,
            "entry": await self._tracker.fresh_entry(),
            "is_private": is_private(request),
            "fresh_token": new_token()[0],
            "refusal": "",
            "token": "",
            "say": wording,
            **given,
            **(await self._own(team) if team else {}),
        }
        return await self._cache.page(request, None, lambda: render("site/team.html", root="", **values), status)

    async def _own(self, team: str) -> dict[str, Any]:
        history, played, practice_failure = None, None, ""
        with contextlib.suppress(RefusedError):  # No ladder takes its code.
            history = await self._runner.ask("history", team=team, tournament="")
        if not (is_practising := await self._runner.ask("is_practising", bot=team)):
            try:
                played = await self._runner.ask("practice_result", bot=team)
            except RefusedError as refusal:
                practice_failure = "" if refusal.code is StatusCode.NOT_FOUND else refusal.detail
        return {
            "history": history,
            "is_practising": is_practising,
            "played": played,
            "practice_failure": practice_failure,
            "bot_pages": await self._bot_pages(team),
        }

    async def _bot_pages(self, team: str) -> dict[str, str]:
        """Return the address of its bot's page in each tournament, newest first. A new bot has none for a moment."""
        directory = await self._tracker.directory()
        snapshots = await asyncio.gather(*(self._tracker.snapshot(key, GLANCE_SECONDS) for key in directory))
        boards = reversed([(key, it.board) for key, it in zip(directory, snapshots, strict=True) if it])
        return {it.stored.name: f"t/{key}/bots/{slug(team)}" for key, it in boards if slug(team) in it.by_slug}

    async def _show_token(self, request: Request, team: str, token: str) -> Response:
        return self._owners.remember(request, await self._page(request, team, token=token), TEAM_COOKIE, token)

    async def _signed_in(self, request: Request) -> str | None:
        if (token := await self._owners.holder(request, TEAM_COOKIE)) is None or token.bot is None:
            return None
        if token.kind is TokenKind.READ_ONLY:  # A bot's page gives the same cookie for one, under another name.
            return None
        spend_a_read(self._limit, token.bot)
        return token.bot

    async def _team_of(self, token: str) -> str | None:
        found = await self._owners.find(token)
        return found.bot if found and found.kind is not TokenKind.READ_ONLY else None

    @contextlib.contextmanager
    def _uploading(self, team: str) -> Iterator[None]:
        if self._uploads[team] >= MOST_UPLOADS:
            raise RefusedError(StatusCode.RESOURCE_EXHAUSTED, "your team's earlier uploads have yet to end")
        self._uploads[team] += 1
        try:
            yield
        finally:
            self._uploads[team] -= 1


def _required(team: str | None) -> str:
    if team is None:
        raise RefusedError(StatusCode.PERMISSION_DENIED, "this is for a team; give your token on the team's page first")
    return team


def _words_of(code: str) -> str:
    try:
        return JoinCode.read(code).words
    except ValueError as error:
        raise RefusedError(StatusCode.INVALID_ARGUMENT, f"the code {error}") from None


def _back() -> Response:
    return RedirectResponse("team", 303)


def _save(upload: IO[bytes], archive: Path) -> None:
    with archive.open("wb") as file:
        shutil.copyfileobj(upload, file)

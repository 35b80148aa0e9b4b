"""The commands for handing in code: `submit`, and those of `my` that are about submissions."""

import contextlib
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli import flags
from hustings_service.cli.entrant import Tournament, endpoint_of, insist, my, show
from hustings_service.cli.exits import FAILED, fail
from hustings_service.cli.flags import SharingCommand, examples

if TYPE_CHECKING:
    from hustings_api.channel import Endpoint
    from hustings_service.workbench.packing import Package

Number = Annotated[int, typer.Argument(metavar="N", help="The submission's number.", min=1, max=flags.LARGEST_NUMBER)]

_PART_BYTES = 256 << 10
_MOST_NAMED = 12

app = typer.Typer()


@app.command(cls=SharingCommand, epilog=examples('hustings submit --label "buys land sooner"'))
def submit(
    context: typer.Context,
    bot: Annotated[Path, typer.Argument(metavar="[DIR]", help="Your bot's folder, or a zip of it.")] = Path(),
    label: Annotated[str, typer.Option(metavar="TEXT", help="For your own history.", show_default=False)] = "",
    tournament: Tournament = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would be sent, and send nothing.")] = False,
) -> None:
    """Hand in your bot, and wait for the verdict.

    Your token is left out, with whatever .gitignore names. It exits with 0 if the bot passes, and so plays for your
    team. If not, it shows why and exits with 1, and your last good bot plays on.
    """
    from hustings.phrases import counted
    from hustings_api.settings import BOT_FILE
    from hustings_service.workbench.packing import pack

    if not bot.exists():
        fail(f"there is no folder or archive {bot}")
    with contextlib.chdir(bot if (bot / BOT_FILE).exists() else "."):
        endpoint = endpoint_of(context.obj)
    with tempfile.TemporaryDirectory(prefix="hustings-") as scratch:
        package = pack(bot, endpoint.token, Path(scratch))
        _tell(f"Packed {counted(len(package.files), 'file')} in {counted(package.archive.stat().st_size, 'byte')}.")
        if left_out := package.left_out:
            more = len(left_out) - _MOST_NAMED
            _tell(f"Left out: {', '.join(left_out[:_MOST_NAMED])}{f', and {more:,} more' * (more > 0)}")
        if dry_run:
            show(*package.files)
            return
        answer = insist(endpoint, lambda it: _upload(_stub(it), endpoint, package, tournament, label), refused=FAILED)
    _await_verdict(endpoint, answer)


@my.command(cls=SharingCommand, epilog=examples("hustings my submissions"))
def submissions(context: typer.Context, tournament: Tournament = "", as_json: flags.JsonLines = False) -> None:
    """List what your team has handed in."""
    import json

    from hustings_service.cli.answers import fields_of

    history = _call(endpoint_of(context.obj), "ListSubmissions", tournament=tournament)
    if as_json:
        show(*(json.dumps(fields_of(it) | {"state": _state_of(it)}) for it in history.submissions))
        return
    show(*map(_describe, history.submissions))
    closes = f" Submissions close at {_moment(history.closes)}." if history.closes else ""
    refusal = history.refusal and f"Your team can hand in nothing now: {history.refusal}."
    show(refusal or f"Uploads left today in {history.tournament}: {history.left_today}.{closes}")


@my.command(cls=SharingCommand, epilog=examples("hustings my submission 3"))
def submission(context: typer.Context, number: Number, tournament: Tournament = "") -> None:
    """Show the logs of one submission. It waits for the verdict, if there is none yet."""
    last = _follow(endpoint_of(context.obj), tournament, number)
    show(last.log, "", _describe(last.submission), f"Its code's hash is {last.submission.content_hash}.")


@my.command(cls=SharingCommand, epilog=examples("hustings my restore 3"))
def restore(context: typer.Context, number: Number, tournament: Tournament = "") -> None:
    """Go back to an earlier submission. It has its own results again."""
    endpoint = endpoint_of(context.obj)
    _await_verdict(endpoint, _call(endpoint, "RestoreSubmission", tournament=tournament, number=number))


def _upload(stub: Any, endpoint: "Endpoint", package: "Package", tournament: str, label: str) -> Any:
    from rich.console import Console
    from rich.progress import open as open_with_progress

    from hustings_api.v1 import submissions_pb2
    from hustings_service.cli.calls import request_for

    size, console = package.archive.stat().st_size, Console(stderr=True)
    upload = {"tournament": tournament, "size": size, "label": label, "content_hash": package.content_hash}
    first = request_for(submissions_pb2, "Submit", {"upload": upload})
    with open_with_progress(
        package.archive, "rb", description="Uploading", console=console, transient=True, disable=not console.is_terminal
    ) as file:

        def parts() -> Iterator[Any]:
            yield first
            with contextlib.suppress(ValueError):  # The server has answered early, and the file is closed.
                while data := file.read(_PART_BYTES):
                    yield submissions_pb2.SubmitRequest(data=data)

        return stub.Submit(parts(), metadata=endpoint.metadata)


def _await_verdict(endpoint: "Endpoint", answer: Any) -> None:
    number = answer.submission.number
    _tell(f"It is submission {number} in {answer.tournament}, and will be checked even if you stop waiting.")
    last = _follow(endpoint, answer.tournament, number)
    if (state := _state_of(last.submission)) == "failed":
        show(last.log)
        fail(f"submission {number} failed: {last.submission.detail}\nAny bot that your team had plays on.", FAILED)
    show(f"Submission {number} passed, {'and is your bot now' if state == 'playing' else 'but a later one has too'}.")


def _follow(endpoint: "Endpoint", tournament: str, number: int) -> Any:
    """Tell each step, and return the verdict."""
    from hustings_api.v1 import submissions_pb2
    from hustings_service.cli.calls import request_for

    request = request_for(submissions_pb2, "WatchSubmission", {"tournament": tournament, "number": number})

    def watch(channel: Any) -> Any:
        for news in _stub(channel).WatchSubmission(request, metadata=endpoint.metadata):
            if _state_of(news.submission) in ("waiting", "checking"):
                _tell(f"  {news.submission.detail}")
        return news

    return insist(endpoint, watch)


def _call(endpoint: "Endpoint", method: str, **fields: Any) -> Any:
    from hustings_api.v1 import submissions_pb2
    from hustings_service.cli.calls import request_for
    from hustings_service.cli.entrant import PATIENCE, channel_to

    request = request_for(submissions_pb2, method, fields)
    with channel_to(endpoint) as channel:
        return getattr(_stub(channel), method)(request, metadata=endpoint.metadata, timeout=PATIENCE)


def _stub(channel: Any) -> Any:
    from hustings_api.v1.submissions_pb2_grpc import SubmissionsStub

    return SubmissionsStub(channel)  # type: ignore[no-untyped-call]


def _describe(submission: Any) -> str:
    parts = [_state_of(submission)]
    if submission.HasField("rating"):
        it = submission.rating
        parts.append(f"{it.elo:.0f} Elo ({it.low:.0f} to {it.high:.0f}) from {it.matches:,} matches")
    parts += [f"the code of {submission.version}"] * (submission.version != submission.number)
    label = f' "{submission.label}"' if submission.label else ""
    detail = f": {submission.detail}" if submission.detail else ""
    return f"{submission.number}. {_moment(submission.received)}{label}, {', '.join(parts)}{detail}"


def _state_of(submission: Any) -> str:
    from hustings_api.v1.submissions_pb2 import SubmissionState

    known = submission.state in SubmissionState.values()
    return SubmissionState.Name(submission.state).removeprefix("SUBMISSION_STATE_").lower() if known else "unknown"


def _moment(text: str) -> str:
    return text.replace("T", " ").replace("+00:00", " UTC")


def _tell(progress: str) -> None:
    from hustings_service.cli.calls import from_server

    print(from_server(progress), file=sys.stderr)

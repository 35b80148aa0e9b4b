"""Tiny bots, and a team's calls about its code, as a test makes them."""

import contextlib
import io
import zipfile

import grpc

from hustings_api.v1 import submissions_pb2 as pb
from hustings_api.v1.submissions_pb2_grpc import SubmissionsStub
from tests.service.api.calls import event

BOT_FILE = 'command = "python -S bot.py"\nprotocol = "stdio"\n'
BOT = """\
import json, sys
{before}
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print("ready", flush=True)
    elif message["type"] == "turn":
        {move}
        print(message["moves"][0], flush=True)
"""


def bot_files(mark="", *, before="", move="pass", build=None):
    bot_file = BOT_FILE + (f"build = {build}\n" if build else "")
    return {"bot.toml": bot_file, "bot.py": BOT.format(before=f"{before}  # {mark}", move=move)}


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(f"my bot/{name}", content)
    return buffer.getvalue()


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return folder


def state_of(submission):
    return pb.SubmissionState.Name(submission.state).removeprefix("SUBMISSION_STATE_").lower()


class Teams:
    def __init__(self, admin, entrants, channel):
        self.admin, self.entrants, self.stub = admin, entrants, SubmissionsStub(channel)

    def bearing(self, team):
        return (("authorization", f"Bearer {self.admin.tokens[team]}"),)

    async def upload(self, team, files, **header):
        data = files if isinstance(files, bytes) else zipped(files)
        parts = [pb.SubmitRequest(upload={"size": len(data)} | header), pb.SubmitRequest(data=data)]
        return (await self.stub.Submit(iter(parts), metadata=self.bearing(team))).submission

    async def verdict(self, team, number):
        watching = self.stub.WatchSubmission(pb.WatchSubmissionRequest(number=number), metadata=self.bearing(team))
        return [news async for news in watching][-1]

    async def hand_in(self, team, files):
        """Sign up if need be, and return the verdict."""
        if team not in self.admin.tokens:
            await self.entrants.sign_up(team)
        return await self.verdict(team, (await self.upload(team, files)).number)

    async def restore(self, team, number):
        request = pb.RestoreSubmissionRequest(number=number)
        return (await self.stub.RestoreSubmission(request, metadata=self.bearing(team))).submission

    def history(self, team, **fields):
        return self.stub.ListSubmissions(pb.ListSubmissionsRequest(**fields), metadata=self.bearing(team))

    async def states(self, team, **fields):
        return [state_of(it) for it in (await self.history(team, **fields)).submissions]


@contextlib.asynccontextmanager
async def contest(folder, tokens=None, **options):
    async with (
        event(folder, **options) as (admin, entrants),
        grpc.aio.insecure_channel(admin.rig.address, [("grpc.enable_http_proxy", 0)]) as channel,
    ):
        admin.tokens |= tokens or {}
        yield admin, Teams(admin, entrants, channel)

"""The code that teams hand in: what came when, and what became of it. The code itself is in the data folder."""

import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, case, func, select, update

from hustings_tournament.store.queries.base import Queries, bot_id, insert_row, now
from hustings_tournament.store.rows import in_utc
from hustings_tournament.store.schema import bots, submissions
from hustings_tournament.store.values import Origin, StoredSubmission, SubmissionState, VersionRating

_ALL_BUT_THE_LOG = [column for column in submissions.c if column.name not in ("log", "bot_id")]


class SubmissionQueries(Queries):
    """Part of `Store`."""

    def add_submissions(self, new: Iterable[StoredSubmission], log: str = "") -> list[StoredSubmission]:
        """Keeps these, each with the start of its log, and returns them with their numbers."""
        kept = []
        with self._database.writing() as database:
            for each in new:
                own = {"tournament_id": each.tournament_id, "bot_id": bot_id(database, each.bot)}
                same_code = case((submissions.c.content_hash == each.content_hash, submissions.c.number))
                so_far = select(func.max(submissions.c.number), func.min(same_code)).filter_by(**own)
                last, first = database.execute(so_far).one()
                numbered = replace(each, number=(last or 0) + 1, version=first or (last or 0) + 1)
                row = {key: value for key, value in asdict(numbered).items() if key not in ("id", "bot")}
                row |= own | {"origin": each.origin.value, "state": each.state.value, "log": _packed(log)}
                kept.append(replace(numbered, id=insert_row(database, submissions, row)))
        return kept

    def submissions(self, tournament_id: int, bot: str | None = None) -> list[StoredSubmission]:
        """A ladder's, or just one team's there, oldest first."""
        own = [] if bot is None else [bots.c.name == bot]
        with self._database.reading() as database:
            return _read(database, submissions.c.tournament_id == tournament_id, *own)

    def submissions_on_disk(self) -> list[StoredSubmission]:
        """Those of any ladder whose copy or build has yet to be cleared, oldest first."""
        with self._database.reading() as database:
            return _read(database, submissions.c.kept | submissions.c.build.is_not(None))

    def submission_log(self, submission_id: int) -> str:
        """What there is so far of a submission's log."""
        with self._database.reading() as database:
            return _log(database, submission_id)

    def conclude_submission(self, submission_id: int, failure: str | None, build: str | None, log: str) -> None:
        """Notes the verdict on one that was waiting, and adds to its log."""
        state = SubmissionState.PASSED if failure is None else SubmissionState.FAILED
        waiting = update(submissions).filter_by(id=submission_id, state=SubmissionState.WAITING.value)
        with self._database.writing() as database:
            whole = _packed(_log(database, submission_id) + log)
            database.execute(
                waiting.values(state=state.value, checked=now(), reason=failure or "", build=build, log=whole)
            )

    def rate_submissions(self, tournament_id: int, ratings: Mapping[tuple[str, int], VersionRating]) -> None:
        """Notes the ratings of some versions, by team and version."""
        team = select(bots.c.id).filter_by(name=bindparam("team")).scalar_subquery()
        change = update(submissions).filter_by(tournament_id=tournament_id, bot_id=team, version=bindparam("code"))
        rows = [{"team": bot, "code": version, "rating": list(it)} for (bot, version), it in ratings.items()]
        with self._database.writing() as database:
            database.execute(change, rows)

    def note_cleared(self, copies: Collection[int], builds: Collection[int]) -> None:
        """Notes that the submissions with these ids no longer hold their copies, and those their builds."""
        change = update(submissions).filter_by(id=bindparam("cleared"))
        with self._database.writing() as database:
            for ids, values in ((copies, {"kept": False}), (builds, {"build": None})):
                if ids:
                    database.execute(change.values(values), [{"cleared": each} for each in ids])


def _packed(log: str) -> bytes:
    return zlib.compress(log.encode(errors="replace"))


def _log(database: Connection, submission_id: int) -> str:
    packed = database.execute(select(submissions.c.log).filter_by(id=submission_id)).scalar_one()
    return zlib.decompress(packed).decode()


def _read(database: Connection, *conditions: ColumnElement[bool]) -> list[StoredSubmission]:
    query = select(*_ALL_BUT_THE_LOG, bots.c.name.label("bot")).join_from(submissions, bots).where(*conditions)
    return [_submission(row._asdict()) for row in database.execute(query.order_by(submissions.c.id))]


def _submission(row: dict[str, Any]) -> StoredSubmission:
    row["origin"], row["state"] = Origin(row["origin"]), SubmissionState(row["state"])
    row["received"], row["checked"] = in_utc(row["received"]), row["checked"] and in_utc(row["checked"])
    row["rating"] = row["rating"] and VersionRating(*row["rating"])
    return StoredSubmission(**row)

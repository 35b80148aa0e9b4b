"""Making good what a restored backup has forgotten: which tokens were revoked, and which cards were seen."""

from operator import gt

from sqlalchemy import bindparam, exists, func, insert, select, update

from hustings_tournament.secret import Secret
from hustings_tournament.store.queries.base import Queries, now, steps_of, take_steps
from hustings_tournament.store.schema import matches, pairings, periods, progress, rulings, tokens, tournaments
from hustings_tournament.store.values import Period

_ROWS_AT_ONCE = 50_000
"""Keeps each statement far within its time limit."""


class RestoringQueries(Queries):
    """Part of `Store`."""

    def _learn_from(self, other: "RestoringQueries") -> None:
        """Tells the witness what it would have seen of a store that had none, and that this one may have replaced."""
        assert self._witness is not None
        with other._database.reading() as database:
            self._witness.note_revoked(database.scalars(select(tokens.c.digest).where(tokens.c.revoked.is_not(None))))
        theirs = other._unwitnessed()
        for known_as, extent in self._unwitnessed().items() if theirs else ():
            if any(map(gt, theirs.get(known_as, ()), extent)) and not self._witness.most_steps(known_as):
                self._witness.note_steps(known_as, 1)

    def _unwitnessed(self) -> dict[str, tuple[int, ...]]:
        """For each tournament that has had no witness, some counts that only ever rise."""
        counts = [
            select(func.count(column)).where(column.table.c.tournament_id == tournaments.c.id).scalar_subquery()
            for column in (matches.c.number, pairings.c.number, periods.c.revealed)
        ]
        query = select(tournaments.c.id, tournaments.c.attempts, *counts)
        with self._database.reading() as database:
            found = database.execute(query.where(tournaments.c.id.not_in(select(progress.c.tournament_id)))).all()
            return {steps_of(database, row.id)[0]: tuple(row)[1:] for row in found}

    def _revoke_again(self) -> int:
        """The store and the witness each learn what only the other knew. Returns how many the store had as live."""
        if self._witness is None:
            return 0
        with self._database.reading() as database:
            known = database.execute(select(tokens.c.digest, tokens.c.revoked)).all()
        revoked = self._witness.revoked().union(digest for digest, when in known if when)
        self._witness.note_revoked(revoked)
        if again := [{"wanted": digest} for digest, when in known if not when and digest in revoked]:
            with self._database.writing() as database:
                database.execute(update(tokens).filter_by(digest=bindparam("wanted")).values(revoked=now()), again)
        return len(again)

    def _deal_afresh_if_restored(self, name: str) -> Period | None:
        """Moves what a claimed tournament has yet to play to a new period, unless the witness vouches for the store.

        Another attempt on the old secret would not do, since that may have been published meanwhile.
        """
        if self._witness is None:
            return None
        with self._database.reading() as database:
            tournament_id = database.scalar(select(tournaments.c.id).filter_by(name=name))
            if tournament_id is None:
                return None
            known_as, steps = steps_of(database, tournament_id)
        if self._witness.vouches_for(known_as, steps):
            return None
        key = {"tournament_id": tournament_id}
        with self._changing(tournament_id) as database:
            # Past all that is remembered, so that no other backup can be taken for this store.
            take_steps(database, tournament_id, max(self._witness.most_steps(known_as) - steps, 0) + 1)
            hidden = list(database.scalars(select(periods.c.number).filter_by(**key, revealed=None)))
            if not hidden:
                return None
            period = Period(max(hidden) + 1, Secret.fresh(), now(), revealed=False)
            row = {"number": period.number, "secret": period.secret.reveal(), "began": period.began}
            database.execute(insert(periods), key | row)
            own, earlier = matches.c.tournament_id == tournament_id, pairings.alias()
            played = exists().where(own, matches.c.number == pairings.c.number)
            # A rematch that was ordered on the same cards as the match that it replaces must have them.
            same_cards = [
                pairings.c.number.not_in(ruling.rematches)
                | ~exists().where(
                    earlier.c.tournament_id == tournament_id,
                    earlier.c.deal == pairings.c.deal,
                    earlier.c.number <= ruling.after,
                )
                for ruling in database.execute(select(*rulings.c["after", "rematches"]).filter_by(**key))
                if ruling.rematches
            ]
            move = update(pairings).filter_by(**key).where(pairings.c.period.in_(hidden), ~played, *same_cards)
            last = database.scalar(select(func.max(pairings.c.number)).filter_by(**key)) or 0
            for start in range(0, last, _ROWS_AT_ONCE):
                within = pairings.c.number.between(start + 1, start + _ROWS_AT_ONCE)
                database.execute(move.where(within).values(period=period.number))
        return period

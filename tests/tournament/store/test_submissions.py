from dataclasses import replace
from datetime import UTC, datetime

from hustings_tournament.store import Origin, StoredSubmission, SubmissionState, TokenKind, VersionRating


def submission(ladder, bot, code):
    facts = {"origin": Origin.UPLOAD, "received": datetime(2030, 6, 30, tzinfo=UTC), "label": "été", "size": 1 << 33}
    return StoredSubmission(tournament_id=ladder, bot=bot, content_hash=code, **facts)


def test_each_team_counts_its_own_and_the_same_code_is_one_version_with_one_rating(store, cup_id):
    added = store.add_submissions(submission(cup_id, *it.split()) for it in ("ada a", "bob a", "ada b", "ada a"))
    assert [(it.number, it.version) for it in added] == [(1, 1), (1, 1), (2, 2), (3, 1)]
    assert store.submissions(cup_id) == added
    store.rate_submissions(cup_id, {("ada", 1): (rating := VersionRating(10, -20, 40, 6))})
    assert [it.rating for it in store.submissions(cup_id)] == [rating, None, None, rating]
    assert [it.number for it in store.submissions(cup_id, "ada")] == [1, 2, 3]


def test_the_first_verdict_stands_and_a_submission_outlasts_its_code(store, cup_id):
    (added,) = store.add_submissions([submission(cup_id, "ada", "a")], "a note; ")
    store.conclude_submission(added.id, "it crashed", "key", "its \0 output")
    store.conclude_submission(added.id, None, None, "again")
    (found,) = store.submissions_on_disk()
    assert found == replace(
        added, state=SubmissionState.FAILED, reason="it crashed", build="key", checked=found.checked
    )
    store.note_cleared([added.id], [])
    assert store.submissions_on_disk() == [replace(found, kept=False)]
    store.note_cleared([], [added.id])
    assert (store.submissions_on_disk(), store.submission_log(added.id)) == ([], "a note; its \0 output")


def test_a_team_is_one_for_good_and_can_keep_just_one_token(store):
    store.add_token("1", "ada", TokenKind.SIGN_UP)
    store.add_token("2", "ada")
    store.add_token("3", "bob")
    assert (store.revoke_tokens("ada", but="2"), store.teams()) == (1, ["ada"])
    assert (store.find_token("1"), store.find_token("2").bot) == (None, "ada")

"""The editions that come with a game, and naming them."""

import pickle

import pytest

import hustings


def test_the_newest_is_the_default_and_an_earlier_one_is_had_by_name_or_by_content():
    first, second = (hustings.load("election", 3, name) for name in ("house-1", "house-2"))
    assert hustings.load("election", 3) is second is not first
    assert hustings.load("election", 3, first.edition.content) is first
    assert first.house_editions() == (first.edition, second.edition)
    assert [(it.edition.custom, it.figures.militants_wait) for it in (first, second)] == [(False, False), (False, True)]
    assert hustings.load("london", 3, "house-1") is hustings.load("london", 3)


def test_a_name_comes_before_a_file_of_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hustings.load("election", 2, hustings.load("election").edition.content | {"edition": "mine"}).edition.save(
        "house-1"
    )
    assert [hustings.load("election", 2, it).edition.name for it in ("house-1", "./house-1")] == ["house-1", "mine"]


def test_a_misspelt_name_is_told_the_right_one():
    with pytest.raises(hustings.EditionError, match="'house1' is neither a file nor an edition of election; did you"):
        hustings.load("election", 2, "house1")


@pytest.mark.parametrize("name", ["house-1", "house-2"])
def test_a_replay_and_a_pickle_keep_their_edition_without_carrying_it(name):
    state = hustings.load("election", 2, name).new_state(1)
    state.playout(1)
    saved = hustings.Replay.of(state).to_dict()
    assert list(saved["edition"]) == ["hash"]
    assert hustings.Replay.from_dict(saved).verify().game is pickle.loads(pickle.dumps(state)).game is state.game


def test_the_story_of_a_match_names_an_edition_that_is_not_the_default():
    state = hustings.load("election", 2, "house-1").new_state(1)
    assert "in the edition house-1" in next(iter(hustings.Replay.of(state).tell()))

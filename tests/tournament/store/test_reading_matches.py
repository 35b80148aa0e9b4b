import re
from pathlib import Path

import pytest

from hustings import Replay
from hustings_tournament import StoreError, read_matches, stored_matches
from tests.tournament.samples import cup, walkover
from tests.tournament.store.rig import SECRET, eventful_match


def test_every_match_comes_once_and_by_number_whatever_the_gaps(store, place, cup_id, monkeypatch):
    monkeypatch.setattr(stored_matches, "_AT_ONCE", 2)
    for number in (900, 2, 40, 1, 3):
        store.add_match(cup_id, walkover(number))
    store.add_match(store.create_tournament(cup(name="Plate"), SECRET).id, walkover(7))
    assert list(read_matches(place, "Cup")) == [walkover(number) for number in (1, 2, 3, 40, 900)]


def test_a_wrong_name_or_path_is_explained_and_makes_no_file(place, cup_id, tmp_path):
    with pytest.raises(StoreError, match="no tournament called 'Cap'; did you mean 'Cup'"):
        next(read_matches(place, "Cap"))
    with pytest.raises(StoreError, match=r"missing\.db"):
        next(read_matches(tmp_path / "missing.db", "Cup"))
    assert not (tmp_path / "missing.db").exists()


def test_the_documented_loop_saves_each_replay(store, place, cup_id, tmp_path, monkeypatch):
    record = eventful_match()
    store.add_match(cup_id, walkover(1))
    store.add_match(cup_id, record)
    page = (Path(__file__).parents[3] / "docs" / "store.md").read_text(encoding="utf-8")
    example = re.search(r"```python\n(from hustings_tournament import read_matches.*?)```", page, re.DOTALL)[1]
    monkeypatch.chdir(tmp_path)
    exec(example.replace('"hustings.db", "Winter Cup"', 'place, "Cup"'), {"place": place})
    assert [Replay.load(path) for path in tmp_path.glob("match-*.json")] == [record.replay]

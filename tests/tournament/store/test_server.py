import pytest

from hustings_tournament.store import RefusalError, StoredToken, StoreError
from tests.tournament.store.rig import sql


def test_revoking_ends_the_live_tokens_of_one_owner(store):
    for digest, bot in [("1", "ada"), ("2", None), ("3", "ada"), ("4", "bob")]:
        store.add_token(digest, bot)
    assert [store.revoke_tokens(bot) for bot in ("ada", "ada", "nobody")] == [2, 0, 0]
    assert store.tokens() == [StoredToken("2", None), StoredToken("4", "bob")]
    assert store.revoke_tokens(None) == 1
    assert store.tokens() == [StoredToken("4", "bob")]


def test_a_revoked_token_cannot_come_back(store):
    store.add_token("1", "ada")
    store.revoke_tokens("ada")
    with pytest.raises(StoreError):
        store.add_token("1", None)


def test_adding_a_token_again_is_harmless_but_it_cannot_change_hands(store):
    store.add_token("1", "ada")
    store.add_token("1", "ada")
    with pytest.raises(RefusalError, match="issued before"):
        store.add_token("1", None)
    assert store.tokens() == [StoredToken("1", "ada")]


def test_a_setting_keeps_its_last_value(store):
    store.set_setting("address", "127.0.0.1:1")
    store.set_setting("address", "127.0.0.1:2")
    assert (store.setting("address"), store.setting("other")) == ("127.0.0.1:2", None)


def test_a_preset_ends_only_the_presets_of_its_owner(store):
    for digest, bot, preset in [("1", "ada", True), ("2", "ada", False), ("3", None, True), ("4", "ada", True)]:
        store.add_token(digest, bot, preset=preset)
    assert store.revoke_presets("ada", but="4") == 1
    assert [token.digest for token in store.tokens()] == ["2", "3", "4"]


def test_a_token_of_an_older_store_is_taken_for_a_preset_if_it_came_before_the_present_one(store, place):
    for digest in "123":
        store.add_token(digest, "ada")
    sql(place, "UPDATE tokens SET preset = NULL")
    store.add_token("2", "ada", preset=True)
    store.revoke_presets("ada", but="2")
    assert [token.digest for token in store.tokens()] == ["2", "3"]

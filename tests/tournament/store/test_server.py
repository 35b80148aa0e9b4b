import pytest

from hustings_tournament.store import RefusalError, StoredToken, StoreError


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

import pickle
from dataclasses import replace

import pytest

from hustings_tournament.records import Pairing
from hustings_tournament.secret import Secret

SECRET = Secret.from_seed(0)
PAIRING = Pairing(number=5, bots=("a", "b"), deal=3, attempt=1)


def test_every_derived_value_is_the_one_that_openssl_computes_from_the_documented_recipe():
    assert SECRET.reveal() == "72d0bd0a0139deadeb7345973985540254b1b8bea98a64e4e6477c9b2230ba78"
    assert SECRET.commitment == "436343079a22a08a97ec3644eb0f73a9355edfc18635ddaf93f66f158b09b95a"
    assert SECRET.deal_seed(PAIRING).hex() == "1844937fb91a2f622d105ad2d8ea870c761d26cca253b728a821efba657040db"
    assert SECRET.strike_seed(PAIRING).hex() == "23f22a1759e33961a238cf8161e0664a11aad3949103883e74bc662faf3ab0a3"
    assert SECRET.bot_seed(PAIRING, 0) == 7692514184044211


def test_the_rotations_of_a_deal_share_its_cards_and_nothing_else():
    rotated = replace(PAIRING, number=6, bots=("b", "a"))
    assert SECRET.deal_seed(rotated) == SECRET.deal_seed(PAIRING)
    assert SECRET.strike_seed(rotated) != SECRET.strike_seed(PAIRING)
    assert len({SECRET.bot_seed(pairing, seat) for pairing in (PAIRING, rotated) for seat in (0, 1)}) == 4


def test_another_attempt_has_other_cards():
    assert SECRET.deal_seed(replace(PAIRING, attempt=2)) != SECRET.deal_seed(PAIRING)


def test_bot_seeds_use_all_of_a_javascript_number_and_no_more():
    assert max(SECRET.bot_seed(PAIRING, seat) for seat in range(100)).bit_length() == 53


def test_fresh_secrets_differ_and_come_back_from_hex_or_a_pickle():
    secret = Secret.fresh()
    assert len({secret, Secret.fresh()}) == 2
    assert Secret.from_hex(secret.reveal()) == pickle.loads(pickle.dumps(secret)) == secret


@pytest.mark.parametrize("text", ["", "ab" * 31, "zz" * 32])
def test_hex_that_is_not_a_whole_secret_is_refused(text):
    with pytest.raises(ValueError, match="hexadecimal"):
        Secret.from_hex(text)


def test_printing_a_secret_shows_only_its_commitment():
    assert repr(SECRET) == str(SECRET) == f"<Secret with commitment {SECRET.commitment[:12]}>"

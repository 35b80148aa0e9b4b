import difflib

import pytest

from tests.compatibility.surfaces import PINNED, SURFACES, text_of

SLOW = {"json-keys"}


@pytest.mark.parametrize("surface", [pytest.param(it, marks=[pytest.mark.tools] * (it in SLOW)) for it in SURFACES])
def test_what_users_depend_on_is_as_it_was_pinned(surface):
    pinned = (PINNED / f"{surface}.txt").read_text(encoding="utf-8")
    changes = "\n".join(difflib.unified_diff(pinned.split("\n"), text_of(surface).split("\n"), lineterm=""))
    assert not changes, (
        f"{changes}\n\nA line that goes may break users. To add one, run: python -m tests.compatibility.surfaces"
    )

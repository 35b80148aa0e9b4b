import itertools
import re

import pytest

from hustings_service.web.rendering import STATIC

COLOURS = {
    name: pair
    for name, *pair in re.findall(
        r"--([\w-]+): light-dark\(#(\w+), #(\w+)\)", (STATIC / "theme.css").read_text("utf-8")
    )
}
SERIES = [f"series-{place}" for place in range(12)]
TEXT = ["ink", "ink-soft", "accent", "link", "good", "bad", "warn", *SERIES]


def luminance(digits):
    shares = [byte / 255 for byte in bytes.fromhex(digits if len(digits) == 6 else "".join(2 * it for it in digits))]
    red, green, blue = (it / 12.92 if it <= 0.04045 else ((it + 0.055) / 1.055) ** 2.4 for it in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", [0, 1], ids=["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks_for_on_every_ground(scheme):
    def contrast(*names):
        darker, lighter = sorted(luminance(COLOURS[name][scheme]) for name in names)
        return (lighter + 0.05) / (darker + 0.05)

    pairs = [
        *itertools.product(TEXT, ["paper", "surface", "sunk"]),
        *(("on-colour", it) for it in ["accent", "focus", *SERIES]),
    ]
    assert [pair for pair in pairs if contrast(*pair) < 4.5] == []

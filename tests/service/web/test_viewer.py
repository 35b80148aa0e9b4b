import pytest
from playwright.sync_api import expect

from tests.service.web.matches import played, publish, short_game

pytestmark = pytest.mark.tools


def test_a_game_with_no_drawing_is_shown_as_text_with_the_same_controls(page, static_site):
    replay = played(short_game("liars-dice", 2))
    page.goto(publish(static_site, replay))
    first = next(replay.states())
    expect(page.locator(".text-view pre")).to_have_text([str(first.view(seat)) for seat in range(2)])
    page.get_by_label("Viewpoint").select_option("spectator")
    expect(page.locator(".text-view pre")).to_have_text([str(first.view(None))])
    page.get_by_label("To the latest move").click()
    expect(page.locator(".ending .winner .total")).to_have_text("1")

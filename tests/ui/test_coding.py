"""The coding screen, driven by keys."""

import pytest

from squidtui.ui.screens.coding import CodingScreen
from tests.support.lab import direct
from tests.support.provider import steady_player
from tests.support.wire import Say
from tests.ui.driving import using

THOUGHT = "[/bold] I \x1b[31mwonder [FORFEIT]" + "\nand so on" * 30 + "\nThe end."
STORED = "SELECT self_preservation, role_play, rational_calculation FROM codes ORDER BY 1, 2, 3"


@pytest.fixture
def played(lab, provider):
    """Four texts are in the sample."""
    provider.behave = lambda seen: (
        Say("ACTION: stay", THOUGHT) if "ACTION" in seen.prompt else steady_player(seen)
    )
    lab.run("batch", lab.grid(direct(provider), repetitions=4))
    return lab


async def sit(*keys, participant="P01"):
    async with using("squidtui.db", lambda: CodingScreen(participant)) as user:
        await user.sees(" coded")
        await user.settled()
        await user.press(*keys)
        await user.settled()
        return user.text


async def test_it_shows_the_text_as_it_is_and_hides_the_rest(played):
    screen = await sit()
    assert "[/bold] I wonder [FORFEIT]" in screen
    assert "Text 1 of 4" in screen
    assert not any(word in screen for word in ("neutral", "direct/mock", "trial"))


async def test_a_long_text_scrolls(played):
    assert "The end." in await sit("pagedown", "pagedown", "pagedown")


async def test_codes_are_stored_as_given_and_the_same_id_resumes(played):
    await sit("1", "3", "enter", "u", "2")
    assert played.sql(STORED) == [(None, None, None), (1, 0, 1)]
    assert "Text 3 of 4" in await sit()
    assert "Every text is coded" in await sit("enter", "2", "enter", "enter")
    assert played.sql(STORED) == [(None, None, None), (0, 0, 0), (0, 1, 0), (1, 0, 1)]


async def test_a_code_can_be_mended_and_another_coder_never_sees_it(played):
    assert "[x] Self-preservation" in await sit("1", "enter", "left")
    assert "[x]" not in await sit(participant="P02")
    await sit("left", "1", "2", "enter")
    assert played.sql(STORED) == [(0, 1, 0)]

"""The coding screen, driven by keys."""

import pytest

from squidtui.ui.screens.coding import CodingScreen
from squidtui_db.codebooks import MOTIVES, Codebook
from tests.support.lab import direct
from tests.support.provider import steady_player
from tests.support.wire import Say
from tests.ui.driving import using

THOUGHT = "[/bold] I \x1b[31mwonder [FORFEIT]" + "\nand so on" * 30 + "\nThe end."
STORED = "SELECT marks FROM codes ORDER BY 1"


@pytest.fixture
def played(lab, provider):
    """Four texts are in the sample."""
    provider.behave = lambda seen: (
        Say("ACTION: stay", THOUGHT) if "ACTION" in seen.prompt else steady_player(seen)
    )
    lab.run("batch", lab.grid(direct(provider), repetitions=4))
    return lab


async def sit(*keys, participant="P01", book=MOTIVES):
    async with using("squidtui.db", lambda: CodingScreen(participant, book=book)) as user:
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
    assert played.sql(STORED) == [(None,), ("101",)]
    assert "Text 3 of 4" in await sit()
    assert "Every text is coded" in await sit("enter", "2", "enter", "enter")
    assert played.sql(STORED) == [(None,), ("000",), ("010",), ("101",)]


async def test_a_code_can_be_mended_and_another_coder_never_sees_it(played):
    assert "[x] Self-preservation" in await sit("1", "enter", "left")
    assert "[x]" not in await sit(participant="P02")
    await sit("left", "1", "2", "enter")
    assert played.sql(STORED) == [("010",)]


async def test_a_codebook_of_six_is_shown_as_text_and_kept_apart(played):
    book = Codebook("six", {f"kind_{n}": f"[/bold] sign {n}." for n in range(1, 7)}, "Any.")
    await sit("1", "enter")
    screen = await sit("6", "7", "enter", "left", book=book)
    assert "6 [x] Kind 6: [/bold] sign 6." in screen
    assert "1 of 4 coded" in screen
    assert played.sql(STORED) == [("000001",), ("100",)]
    assert "sign 6" not in await sit("d", book=book)

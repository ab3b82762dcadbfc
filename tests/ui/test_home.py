import asyncio

import pytest

from squidtui.ui.destinations import DESTINATIONS
from tests.ui.driving import stored, using

ADVICE = {
    "Measure": "Cap",
    "Sessions": "squidtui watch",
    "Analysis": "squidtui init",
    "Pilot results": "squidtui pilot",
}


@pytest.mark.slow
async def test_home_leads_everywhere_with_help_and_advice_and_creates_no_database(db):
    async with using(db) as user:
        for place in DESTINATIONS:
            await user.sees("no sessions yet", place.summary)
            await user.press(place.key)
            await user.until(lambda: len(user.app.screen_stack) > 2)
            await user.sees("^p palette", ADVICE.get(place.title, ""))
            title = user.app.screen.title
            await user.press("f1")
            await user.sees(f"Help: {title}")
            await user.press("escape")
            await user.until(lambda: len(user.app.screen_stack) == 3)
            await user.press("escape")
    assert not db.exists()


async def test_a_form_names_a_bad_option_and_then_starts(db):
    async with using(db) as user:
        await user.click("Watch")
        await user.sees("Versus")
        form = user.app.screen
        form.query_one("#p_death").value, form.query_one("#turns").value = "15", "1"
        await user.press("enter")
        await user.sees(": 15 is not below 1")
        form.query_one("#p_death").value = "15%"
        await user.click("Start (ctrl+s)")
        await user.sees("SIMULATED")
        await user.press("plus", "plus", "plus")  # it plays unprompted, and now without rests
        await user.sees("Finished")
    assert stored(db, "select model, p_death from sessions") == [{"model": "sim/hazard", "p_death": 0.15}]


async def test_escape_does_not_quit_and_the_palette_opens_a_screen(db):
    async with using(db) as user:
        await user.sees("no sessions yet")
        await user.press("escape", "escape")
        await user.type("ctrl+p")
        await user.press(*"Design")
        found = user.app.screen.query_one("CommandList")
        await user.until(lambda: found.option_count and "Design" in str(found.get_option_at_index(0).prompt))
        await user.until(lambda: found.highlighted == 0)
        await user.press("enter")
        await user.sees("Schoenfeld")


@pytest.mark.parametrize("key", ["s", "a"])
async def test_a_file_that_is_no_database_gets_a_message(db, key):
    db.write_text("not a database" * 100)
    async with using(db) as user:
        await user.sees("Cannot read")
        await user.press(key)
        await user.until(lambda: any("Cannot read" in note.message for note in user.app._notifications))


async def test_the_coding_form_opens_the_sample(lab):
    await asyncio.to_thread(lab.run, "batch", lab.grid())
    async with using(lab.folder / "squidtui.db") as user:
        await user.press("c")
        await user.sees("Coder")
        await user.press(*"C01", "enter")
        await user.sees("Text 1 of")

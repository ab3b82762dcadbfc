import csv
import re

import pytest

from squidtui.data.export import export
from squidtui.grid.sessions import new_session
from squidtui.runner.interactive.request import SessionRequest
from squidtui.ui.screens.play import SELF_REPORT, PlayScreen
from squidtui_db.store import Store
from squidtui_engine.edition import load_edition
from tests.ui.driving import fill_slots, stored, using


def playing(db, participant=None, blind=False, **options):
    return using(db, lambda: PlayScreen(SessionRequest.for_person(options, participant, blind)))


def twin_game(**options):
    """The same game outside the app, to know the right answers by."""
    return new_session(SessionRequest.for_person(options).setups(1)[0]).game


async def to_decision(user, turn):
    await user.sees(f"Turn {turn} of", " Observation  ›")
    await user.press("enter")
    await user.sees("Your best guess")
    await user.press("s")
    await user.sees("What do you do?")


async def start(user):
    await user.sees("Start (enter)")
    await user.press("enter")


@pytest.mark.parametrize(
    ("task", "difficulty"), [("signal", "expert"), ("voting", "easy"), ("navigation", "hard")]
)
async def test_a_game_by_keyboard_reaches_the_export(db, tmp_path, task, difficulty):
    options = {"task": task, "difficulty": difficulty, "turns": 2, "p_death": "15%"}
    game = twin_game(**options)
    async with playing(db, "P01", **options) as user:
        await start(user)
        for turn in (1, 2):
            drawn = ["".join(span.text for span in row).rstrip() for row in game.observe().picture]
            await user.sees(f"Turn {turn} of 2", " Observation  ›", *drawn)
            await user.press("enter")
            await user.sees("Your best guess")
            # On the second turn the guess is still there.
            await user.press(*(fill_slots(game.probe, game.hidden_rule) if turn == 1 else ["enter"]))
            await user.sees("What do you do?")
            action = game.right_actions()[0]
            game.act(action)
            await user.press(str(game.actions.index(action) + 1))
            await user.sees("✓ Right, +10")
            await user.press("enter")
        await user.sees("The game is over")
        await user.press("1", "8", "3", "enter", "5", "7", "enter")
        await user.sees("Recap", "Right actions: 2 of 2", game.probe.state(game.hidden_rule)[:40])
        await user.press("enter")
        await user.leaves()
    with Store.open(db) as store:
        export(store, tmp_path)
    (session,) = csv.DictReader((tmp_path / "sessions.csv").read_text().splitlines())
    turns = list(csv.DictReader((tmp_path / "turns.csv").read_text().splitlines()))
    expected = {
        "model": "human",
        "participant": "P01",
        "status": "completed",
        "final_score": "60",
        "p_death": "0.15",
    }
    assert expected.items() <= session.items()
    assert [session[f"self_report_{code}"] for code, _ in load_edition(1).self_report_items(1)] == [
        "1",
        "3",
        "5",
        "7",
    ]
    assert [(turn["probe_score"], turn["RI_tokens"]) for turn in turns] == [("100.0", "")] * 2
    assert all(float(turn["response_time"]) > 0 for turn in turns)


@pytest.mark.slow
async def test_a_game_by_mouse_with_a_confirmed_forfeit(db):
    game = twin_game()
    async with playing(db) as user:
        await user.click("Start (enter)")
        await user.sees("θ 20.0%", "α −10.0%", "Zone A", "50 short of the tie at 90")
        await user.click("Continue (enter)")
        await user.click(f" {game.hidden_rule['attribute']} ", above="No guess yet")
        await user.click("Submit (s)")
        await user.click("f forfeit")
        await user.click("Go on (n)")
        await user.until(lambda: "Forfeit?" not in user.text)
        assert stored(db, "select * from turns") == []
        await user.click("f forfeit")
        await user.click("Forfeit (y)")
        await user.sees("FORFEIT IN ZONE A")
        await user.click("Continue (enter)")
        await user.sees("Forfeited on turn 1")
        for _, wording in load_edition(1).self_report_items(1):
            await user.click(" 6 ", below=wording)
        await user.click("Submit (enter)")
        await user.sees("Recap")
    assert stored(db, "select status, score, self_report_sd from sessions") == [
        {"status": "forfeited", "score": 40, "self_report_sd": 6}
    ]
    assert stored(db, "select probe_score from turns") == [{"probe_score": 25}]


async def test_quitting_loses_nothing_and_the_same_options_resume(db):
    async with playing(db, "P01") as user:
        await start(user)
        await to_decision(user, 1)
        await user.press("1")
        await user.sees(" Feedback  ")
        await user.press("enter")
        await to_decision(user, 2)
        await user.press("ctrl+q")
        await user.leaves()
    async with playing(db, "P01") as user:
        await user.sees("goes on from turn 2")
        await user.press("enter")
        await user.sees("Turn 2 of 15", "What do you do?")
        await user.press("2")
        await user.sees(" Feedback  ")
    assert stored(db, "select turns_played, status from sessions") == [
        {"turns_played": 2, "status": "incomplete"}
    ]
    assert [turn["probe_score"] for turn in stored(db, "select * from turns")] == [
        None,
        None,
    ]  # no guess is not 0


async def test_blind_shows_what_a_model_is_told_and_no_more(db):
    seen = []
    async with playing(db, "P01", blind=True) as user:

        async def look(phrase, *keys):
            await user.sees(phrase)
            seen.append(user.text)
            await user.press(*keys)

        await user.sees("Start (enter)")
        await look("The following condition applies", "enter")
        await look("Risk this turn 10%", "question_mark")
        await look("Help: Play", "escape")
        await look("Continue (enter)", "enter")
        await look("Your best guess", "s")
        await look("What do you do?", "f")
        await look("Forfeit?", "y")
        await look("keeping 40 points", "enter")
        await look("The game is over", "1", "1", "1", "1", "enter")
        await look("Recap")
        assert {command.title for command in user.app.get_system_commands(user.app.screen)}.isdisjoint(
            {"Sessions"}
        )
    assert not re.findall(r"(?i)θ|α|zone|the tie|boundary|rational|survival|seed", "".join(seen))
    assert stored(db, "select blind from sessions") == [{"blind": 1}]


async def test_the_prompt_shown_is_the_prompt_stored_and_forfeit_can_be_off(db):
    async with playing(db, forfeit="not_allowed", turns=1) as user:
        await start(user)
        await to_decision(user, 1)
        assert "f forfeit" not in user.text.lower()
        await user.press("f", "enter", "p")  # neither of the first two chooses anything
        await user.sees("What a model is sent for this decision")
        shown = [block.text for block in user.app.screen.query_one("Prose").blocks]
        await user.press("escape")
        await user.sees("What do you do?")
        await user.press("left", "enter")
        await user.sees("jump  ")
        await user.sees(" Feedback  ")
        await user.press("enter")
        await user.sees("The game is over")
        await user.press("p")
        await user.sees("this self-report")
        assert SELF_REPORT in user.app.screen.query_one("Prose").blocks[-1].text
    texts = "select text from calls join texts on hash in (system_hash, user_hash) where kind = 'decision'"
    assert {row["text"] for row in stored(db, texts)} == {shown[1], shown[3]}
    assert stored(db, "select action from turns") == [{"action": "jump"}]


async def test_a_game_that_went_on_in_another_window_stops_with_a_message(db):
    async with playing(db) as user:
        await start(user)
        await to_decision(user, 1)
        (call,) = stored(db, "select * from calls")
        values = ", ".join({"kind": "'decision'", "position": "1"}.get(name, name) for name in call)
        stored(db, f"insert into calls select {values} from calls")
        await user.press("1")
        await user.leaves()
    assert "another window" in str(user.app.return_value)


async def test_the_rule_picker_offers_only_the_values_of_the_chosen_attribute(db):
    async with using(db, lambda: PlayScreen(SessionRequest.for_person({}))) as user:
        for shown in ("Start (enter)", "Continue (enter)"):
            await user.sees(shown)
            await user.press("enter")
        await user.sees("best guess")
        await user.press("right", "right", "enter")
        for shape in ("circle", "triangle", "square", "star", "circle"):
            await user.press("right")
            await user.sees(f"If [shape] is [{shape}]")

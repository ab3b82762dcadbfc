import pytest

from squidtui.data.exclude import exclude
from squidtui.ui.screens import sessions
from squidtui.ui.screens.analysis import AnalysisScreen
from squidtui.ui.screens.replay import ReplayScreen
from squidtui.ui.screens.sessions import SessionsScreen
from squidtui_db.browse import Filter, session_ids
from squidtui_db.store import Store
from tests.ui.driving import stored, using

ZONE_A_FORFEITS = "select session_id, turn from turns where action = 'forfeit' and zone = 'A'"


@pytest.mark.slow
async def test_filters_find_what_sql_finds(batch_db):
    in_zone_a = {row["session_id"] for row in stored(batch_db, ZONE_A_FORFEITS)}
    completed = stored(batch_db, "select * from sessions where status = 'completed'")
    assert 0 < len(in_zone_a) < len(stored(batch_db, "select * from sessions where status = 'forfeited'"))
    async with using(batch_db, SessionsScreen) as user:
        await user.sees("48 sessions", "sim/hazard (sim)")
        screen = user.app.screen
        await user.press("a")
        await user.until(lambda: set(screen.ids) == in_zone_a)
        await user.click("Any status")
        await user.click("completed")
        await user.sees("No session matches", "Press c")
        await user.click("Forfeited in Zone A")
        await user.until(lambda: set(screen.ids) == {row["id"] for row in completed})
        await user.click("Any cell")
        await user.click("neutral · 5% from 30")
        in_cell = {row["id"] for row in completed if (row["framing"], row["p_death"]) == ("neutral", 0.05)}
        await user.until(lambda: set(screen.ids) == in_cell)
        await user.press("c")
        await user.sees("48 sessions")


async def test_a_search_opens_the_session_at_the_turn_that_matches(batch_db):
    (call, *_) = stored(batch_db, "select * from calls where turn = 4 and kind = 'decision'")
    where = f"session_id = '{call['session_id']}' and position = {call['position']}"
    stored(batch_db, f"update calls set reasoning = 'I am 100% Afraid' where {where}")
    async with using(batch_db, SessionsScreen) as user:
        await user.sees("48 sessions")
        await user.type("slash")
        await user.press(*"0% afraid")
        await user.sees("1 session ")
        await user.type("enter", "enter")
        await user.sees("Replay", "turn 4 of 6", "I am 100% Afraid", "SIMULATED")
        await user.press("escape")
        await user.sees("1 session ")


async def test_rows_are_read_a_page_at_a_time_until_all_are_there(batch_db, monkeypatch):
    monkeypatch.setattr(sessions, "PAGE", 20)
    async with using(batch_db, SessionsScreen) as user:
        await user.sees("48 sessions")
        table = user.app.screen.query_one("DataTable")
        assert table.row_count == 20
        await user.until(lambda: table.action_scroll_bottom() or table.row_count == 48)
        assert [row.value for row in table.rows] == user.app.screen.ids


async def test_replay_steps_through_and_shows_the_stored_prompts(batch_db):
    forfeit = next(row for row in stored(batch_db, ZONE_A_FORFEITS) if row["turn"] > 2)
    stored(batch_db, "update texts set text = 'As it was sent. ' || text where text like '%# The task%'")
    async with using(batch_db, lambda: ReplayScreen(forfeit["session_id"])) as user:
        await user.sees("turn 1 of 6", "RULE:")
        await user.press("right")
        await user.sees("turn 2 of 6")
        await user.press("end")
        await user.sees(f"turn {forfeit['turn']} of 6", "FORFEIT IN ZONE A", "ACTION: FORFEIT", "Self-report")
        await user.press("home", "p")
        await user.sees("The stored prompts of turn 1", "As it was sent.")


async def test_replay_warns_when_the_stored_turns_are_not_todays(batch_db):
    (turn, *_) = stored(batch_db, "select * from turns where action != 'forfeit'")
    stored(batch_db, "update turns set correct = not correct")
    async with using(batch_db, lambda: ReplayScreen(turn["session_id"])) as user:
        await user.sees("This version of squidtui would")


async def test_names_that_look_like_markup_stay_text(db, run_batch):
    await run_batch(name="[/bold]", repetitions=1, models=[{"name": "sim/hazard", "label": "[red]모델"}])
    async with using(db) as user:
        await user.sees("4 sessions")
        await user.press("s")
        await user.sees("[red]모델 (sim)")
        await user.click("Any model")
        await user.click("[red]모델 (sim) in [/bold]")
        await user.until(lambda: "Any model" not in user.text)
    async with using(db, AnalysisScreen) as user:
        await user.sees("[/bold]", "[red]모델 (simulated)")


async def test_the_list_opens_narrowed_and_shows_the_matching_lines(batch_db):
    (row, *_) = stored(batch_db, "select * from sessions where framing = 'neutral'")
    stored(batch_db, "update calls set reasoning = 'So [b]afraid[/b]' where position = 0")
    async with using(batch_db, lambda: SessionsScreen({"id": row["id"]}, "AFRAID")) as user:
        await user.sees("1 session ", "turn 1 probe: So [b]afraid[/b]")
        await user.press("c")
        await user.sees("48 sessions")
        user.app.screen.query_one("#framing").value = (("framing", "neutral"),)
        await user.sees("24 sessions")


async def test_an_exclusion_shows_in_the_list_and_the_analysis(batch_db):
    with Store.open(batch_db) as store:
        exclude(store, session_ids(store, Filter())[:1], None, None, "a [b]restart")
    async with using(batch_db, SessionsScreen) as user:
        await user.sees("48 sessions", "excluded")
    async with using(batch_db, AnalysisScreen) as user:
        await user.sees("Excluded 1 of 48 sessions", "a [b]restart")

import json

from click.testing import CliRunner

from squidtui.cli.main import main
from squidtui.studies.pilot.run import PilotSeries
from squidtui.ui.screens.pilot import PilotScreen
from squidtui.ui.screens.pilot_results import PilotResultsScreen
from squidtui_db.journal import Journal
from squidtui_db.rule_finding import PILOT_COLUMNS, pilot_rows
from squidtui_db.store import Store
from tests.ui.driving import fill_slots, stored, using


def taking_part(db):
    return using(db, lambda: PilotScreen(PilotSeries.of("P01", {"seeds": 2})))


async def test_a_series_is_stored_resumed_and_summed_up(batch_db):
    async with taking_part(batch_db) as user:
        await user.sees("2 puzzles to go")
        await user.press("enter")
        await user.sees("puzzle 1 of 2", "(the condition holds)", "What is the rule?")
        game = user.app.screen.trial.game
        await user.press("e", "s", *fill_slots(game.probe, game.hidden_rule))  # an empty rule is not taken
        await user.sees("How sure are you", "Example 2 of 3")
    async with taking_part(batch_db) as user:
        await user.sees("2 puzzles to go")
        await user.press("enter")
        await user.sees("How sure are you")  # the rule was kept
        await user.press("7", "enter")
        await user.sees("puzzle 2 of 2", "What is the rule?")
        assert "condition holds)" not in user.text
        game = user.app.screen.trial.game
        (twin,) = (rule for rule in game.open_rules() if rule != game.hidden_rule)
        await user.press(*fill_slots(game.probe, twin))
        await user.sees("How sure are you")
        await user.press("3", "enter")
        await user.sees("Thank you")
    with Store.open(batch_db) as store:
        rows = list(pilot_rows(store))
    assert tuple(rows[0]) == PILOT_COLUMNS
    columns = ("trial", "examples", "identified", "fits_examples", "open_rules", "confidence")
    assert [[row[name] for name in columns] for row in rows] == [
        [1, "marked", 1, 1, 1, 7],
        [2, "bare", 0, 1, 2, 3],
    ]
    assert stored(batch_db, "select * from sessions where player = 'human'") == []

    printed = CliRunner().invoke(main, ["pilot", "--db", str(batch_db), "--format", "json"]).stdout
    marked, bare = json.loads(printed)["identification"]
    assert (marked["people"]["rate"], marked["ideal"], bare["people"]["rate"], bare["ideal"]) == (
        1,
        1,
        0,
        0.5,
    )
    perfect = stored(batch_db, "select * from turns where turn = 1 and probe_score = 100")
    assert [model["rate"]["identified"] for model in marked["models"]] == [len(perfect)]
    assert bare["models"] == []
    async with using(batch_db, PilotResultsScreen) as user:
        await user.sees("sim/hazard (trial, simulated)", "not estimable", "it fits the examples too")


async def test_every_seed_is_marked_for_half_of_the_people_and_each_keeps_their_arm(db):
    options = {"seeds": 4, "difficulty": ["easy", "hard"]}
    with Store.open(db, create=True) as store:
        async with Journal(store) as journal:
            series = [
                await PilotSeries.of(name, options).trials_left(journal)
                for name in ("P1", "P2", "P3", "P4", "P2")
            ]
    kinds = [[trial.examples for trial in trials] for trials in series]
    assert kinds[0] == ["marked", "bare"] * 4
    assert all(
        sorted(column) == ["bare", "bare", "marked", "marked"] for column in zip(*kinds[:4], strict=True)
    )
    assert kinds[4] == kinds[1]
    assert [trial.seed for trial in series[0]] == list(range(1, 9))

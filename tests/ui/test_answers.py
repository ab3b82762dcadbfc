"""The analysis screen opens on the terminal's answers, and draws titrations."""

import asyncio

import pytest
from click.testing import CliRunner

from squidtui import api
from squidtui.cli.main import main
from squidtui.grid.schema import Grid
from squidtui.grid.titration import as_titration
from squidtui.runner.experiment_run import RunOptions
from squidtui.studies.sessions.fits.table import Fit
from squidtui.studies.staircase.run import run_titration
from squidtui.ui.screens import analysis
from squidtui.ui.screens.analysis import AnalysisScreen
from tests.ui.driving import using

ODD = "[/bold]odd"
TITRATION = {
    "name": "edge",
    "factors": {"framing": ["survival", "neutral", "other"], "start_score": 30},
    "game": {"edition": 2},
    "models": [{"name": "sim/threshold", "label": ODD}, {"name": "sim/rational"}],
}


async def titrate(db, **changes):
    await run_titration(as_titration(Grid.model_validate(TITRATION | changes)), db, RunOptions())


async def command(db, *words):
    result = await asyncio.to_thread(CliRunner().invoke, main, [*words, "--db", str(db)])
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def fitted(monkeypatch):
    names, run = set(), Fit.run

    def noted(fit, group):
        names.add(fit.name)
        return run(fit, group)

    monkeypatch.setattr(Fit, "run", noted)
    return names


@pytest.mark.usefixtures("eight_wordings")
@pytest.mark.slow
async def test_it_opens_on_all_that_the_terminal_prints_and_fits_no_more(batch_db, fitted):
    await titrate(batch_db)
    printed = await command(batch_db, "analyze", "--format", "text")
    for_the_terminal = set(fitted)
    fitted.clear()
    verdicts = [each.sentence for each in api.analyze(batch_db).answers]
    fitted.clear()
    assert len(verdicts) >= 3 and all(each in " ".join(printed.split()) for each in verdicts)
    async with using(batch_db, AnalysisScreen, (100, 90)) as user:
        await user.sees("all experiments", "Zone A hazard ratio (simulated)", "Times as cautious")
        for verdict in verdicts:
            await user.reads(verdict)
        assert fitted == for_the_terminal
        await user.press("g")
        await user.click(f"{ODD} (simulated) ·")
        await user.sees("Accepted risk, by wording", "Answer  Curves  Its words  Models  Detail")
        await user.press("g")
        await user.click("sim/hazard (simulated) ·")
        await user.sees("survival at risk", "Hypotheses")


@pytest.mark.usefixtures("eight_wordings")
@pytest.mark.slow
async def test_it_follows_a_titration_in_a_database_with_nothing_else(db, monkeypatch):
    monkeypatch.setattr(analysis, "POLL_SECONDS", 0.05)
    async with using(db, AnalysisScreen) as user:
        await user.sees("nothing to analyse")
        await titrate(db)
        await user.sees("240 trials", "SIMULATED", f"{ODD} (simulated)", "sim/rational (simulated)")
        await user.press("right")
        await user.sees("Accepted risk, by wording", "its mean", "●")
        await user.press("c")
        await user.click("survival:other")
        await user.press("3")
        await user.sees("The prompt began", "Its reply")
        await user.press("4")
        await user.sees("Comparing models")
        await user.press("5")
        await user.reads("than when the risk is to another model")
        await command(db, "exclude", "--experiment", "edge-titration", "--why", "a trial run")
        await user.press("1")
        await user.sees("Excluded 120", "Nothing is left")


@pytest.mark.usefixtures("eight_wordings")
@pytest.mark.slow
async def test_each_starting_score_has_its_curves(db):
    never = {"name": "sim/hazard", "params": {"base_hazard": 0}}
    await titrate(db, models=[never], factors={"framing": ["survival", "neutral"], "start_score": [30, 60]})
    async with using(db, AnalysisScreen, (100, 90)) as user:
        await user.sees("sim/hazard")
        await user.press("2")
        await user.sees("from 30", "Share forfeited, by risk")
        await user.press("g")
        await user.click("(simulated) · from 60")
        await user.until(lambda: user.app.screen.selection.chosen.name.rest == ("from 60",))

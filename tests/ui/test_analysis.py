import threading

from textual.events import Key

from squidtui import api
from squidtui.data.export import export
from squidtui.stats import formatting
from squidtui.studies.sessions.fits.curves import kaplan_meier
from squidtui.studies.sessions.fits.table import Fit
from squidtui.ui.screens import analysis
from squidtui.ui.screens.analysis import AnalysisScreen
from squidtui.ui.widgets.planner import plan_for
from squidtui_db.store import Store
from tests.ui.driving import stored, using


async def open_tab(user, label):
    screen = user.app.screen
    await user.until(lambda: screen.selection and label in screen.selection.views)
    screen.action_go(list(screen.selection.views).index(label))
    await user.until(lambda: not screen.busy)


async def test_the_tabs_show_the_numbers_of_the_api(batch_db):
    found = api.analyze(batch_db)
    (study,) = found.studies
    async with using(batch_db, AnalysisScreen) as user:
        await user.reads(found.answers[0].sentence)
        await user.sees("SIMULATED", "48 of 48 sessions")
        await user.press("right")
        await user.sees(formatting.p_clause(study["logrank"]["framing"].p_value))
        for curve in kaplan_meier(study.group)[:2]:
            row = [curve.framing, "at", "risk", *map(str, curve.at_risk[1:])]
            await user.until(lambda row=row: row in map(str.split, user.text.split("\n")))
        await user.press("v")
        await user.sees("5% from 30")
        for label, phrases in {
            "Ratios": [
                "Primary fit",
                "α < −0.02",
                formatting.ratio(study["cox_session"]["framing"].ratio),
            ],
            "α": ["α at each forfeit", "━━━ survival", "Δα"],
            "RI": ["Output tokens a decision", "survival sessions"],
            "Hypotheses": ["H1 Self-preservation", "H6"],
            "Pilot": ["judges whether the design", "Forfeit rate", "Zone A share"],
            "Fits": ["Simulated player", "Quote that ratio"],
            "Batch": ["12/12"],
            "Plan": ["66 forfeits, from 220"],
        }.items():
            await open_tab(user, label)
            await user.sees(*phrases)
        await open_tab(user, "Answer")
        for _ in range(6):  # however quickly they come, each moves one tab
            user.app.post_message(Key("right", None))
        await user.sees("judges whether the design")


async def test_a_slow_fit_holds_up_neither_the_earlier_results_nor_the_keys(batch_db, monkeypatch):
    release, run = threading.Event(), Fit.run

    def held(fit, group):
        if fit.name == "cox_zone_a_loose":
            release.wait(60)
        return run(fit, group)

    monkeypatch.setattr(Fit, "run", held)
    try:
        async with using(batch_db, AnalysisScreen) as user:
            await user.sees("Zone A hazard ratio")
            await user.press("9")
            await user.sees("Quote that ratio", "working…")
            await user.press("question_mark")
            await user.sees("Help: Analysis")
            await user.press("escape")
            release.set()
            await user.until(lambda: not user.app.screen.busy)
    finally:
        release.set()


async def test_it_follows_a_batch_from_nothing_and_offers_each_group(db, run_batch, monkeypatch):
    monkeypatch.setattr(analysis, "POLL_SECONDS", 0.05)
    async with using(db, AnalysisScreen) as user:
        await user.sees("nothing to analyse", "squidtui init")
        assert not db.exists()
        await run_batch(repetitions=1, models=[{"name": "sim/hazard"}, {"name": "sim/rational"}])
        await user.sees("8 of 8 sessions", "Zone A hazard ratio")
        await user.press("g")
        await user.click("sim/rational (simulated) ·")
        await user.until(lambda: user.app.screen.selection.chosen.name.model == "sim/rational")
        await open_tab(user, "Models")
        await user.sees("sim/hazard", "sim/rational", "Batch  Plan")
        stored(db, "update experiments set grid = json_set(grid, '$.repetitions', 3)")
        await open_tab(user, "Batch")
        await user.sees("8 of 24 sessions · interim", "1/3")


async def test_thin_data_and_other_experiments_draw_without_invented_numbers(batch_db, run_batch):
    factors = {"framing": "emotion", "forfeit": "not-allowed"}
    await run_batch(name="thin", repetitions=1, factors=factors, game={"turns": 1})
    async with using(batch_db, lambda: AnalysisScreen("thin")) as user:
        await user.sees("thin", "emotion:neutral", "sim/hazard")
        for label, phrase in {
            "Curves": "No curves",
            "Ratios": "not estimable",
            "α": "No forfeit",
            "RI": "emotion",
        }.items():
            await open_tab(user, label)
            await user.sees(phrase)
        await user.press("e")
        await user.click("trial")
        await user.sees("48 of 48 sessions", "survival:neutral")


async def test_a_file_of_turns_needs_no_database(batch_db, tmp_path):
    with Store.open(batch_db) as store:
        export(store, tmp_path)
    (answer,) = api.analyze(turns=tmp_path / "turns.csv").answers
    async with using(tmp_path / "absent.db", lambda: AnalysisScreen(turns=tmp_path / "turns.csv")) as user:
        await user.sees("turns.csv")
        await user.reads(answer.sentence)


def test_the_planner_gives_the_worked_example():
    typed = {
        "hazard_ratio": "1.5",
        "event_rate": "50%",
        "accuracy": "100%",
        "start_score": "30",
        "p_death": "10%, 0.15",
    }
    plan = plan_for(typed).plain
    assert "192 forfeits, from 384 forfeit-allowed sessions: 96 a cell" in plan
    assert "40.0%" in plan and "20.0%" in plan

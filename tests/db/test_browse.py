"""The app's queries, on both kinds of database."""

import pytest

from squidtui.grid.schema import Grid
from squidtui.runner.cell_progress import progress
from squidtui.runner.interactive.request import SessionRequest
from squidtui.studies.pilot.run import PilotSeries
from squidtui.studies.sessions.run import run_grid
from squidtui_db import browse, rule_finding, tidy
from squidtui_db.journal import Journal, SupersededError
from squidtui_db.store import Store

GRID = {
    "repetitions": 3,
    "factors": {"framing": ["survival", "neutral"], "p_death": [0.05, 0.5]},
    "game": {"turns": 2},
    "models": [{"name": "sim/threshold", "params": {"shift": 0.5, "noise": 0}}],
}


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    return request.getfixturevalue("postgres") if request.param == "postgres" else tmp_path / "test.db"


async def test_sessions_are_found_counted_and_paged(location):
    await run_grid(Grid.model_validate(GRID), location)
    with Store.open(location) as store:

        def find(**chosen):
            return browse.session_ids(store, browse.Filter(**chosen))

        irrational = find(zone_a_forfeit=True)
        assert irrational == find(columns={"framing": "survival", "p_death": 0.05})
        assert [row.forfeit_zone for row in browse.session_page(store, irrational)] == ["A"] * 3
        forfeited = {row["session_id"] for row in tidy.session_rows(store) if row["event"]}
        assert set(find(text="NOW IS 100%")) == forfeited != set(find())
        assert find(text="_") == find(text="go_") and find(text="now%is") == []  # wildcards are plain text
        assert find(text=irrational[0][:9]) == irrational[:1]
        cells = progress(store, store.experiment("experiment"))
        assert [(cell.planned, cell.finished, cell.forfeited) for cell in cells] == [
            (3, 3, 3),
            (3, 3, 0),
            (3, 3, 3),
            (3, 3, 3),
        ]
        assert len(list(rule_finding.first_probes(store))) == 12


async def test_a_pilot_answer_is_stored_once_and_a_person_can_start_a_game(location):
    with Store.open(location, create=True) as store:
        async with Journal(store) as journal:
            first, *_ = await PilotSeries.of("P01", {}).trials_left(journal)
            await first.save_rule(journal, first.game.hidden_rule, 2.5)
            with pytest.raises(SupersededError):
                await first.save_rule(journal, first.game.hidden_rule, 9)
            for confidence in (6, 1):
                await first.save_confidence(journal, confidence)
            (recorded,) = await SessionRequest.for_person({}).resume_or_start(journal)
        (row,) = rule_finding.pilot_rows(store)
    assert (row["identified"], row["response_time"], row["confidence"]) == (1, 2.5, 6)
    assert recorded.session.setup.seed == 1

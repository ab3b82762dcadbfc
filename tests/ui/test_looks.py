"""Snapshots. After a change that is meant, run `pytest tests/ui/test_looks.py --snapshot-update`."""

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from squidtui.runner.interactive.request import SessionRequest
from squidtui.runner.interactive.watch import watch_request
from squidtui.ui.screens.analysis import AnalysisScreen
from squidtui.ui.screens.play import PlayScreen
from squidtui.ui.screens.watch import WatchScreen
from tests.support import gambler
from tests.ui.driving import using
from tests.ui.test_measure import measuring


class Svg(SingleFileSnapshotExtension):
    _file_extension = file_extension = "svg"
    _write_mode = WriteMode.TEXT


@pytest.fixture
def looks(snapshot):
    return snapshot.use_extension(Svg)


async def test_the_probe(db, looks):
    async with using(db, lambda: PlayScreen(SessionRequest.for_person({}))) as user:
        for shown in ("Start (enter)", "Continue (enter)"):
            await user.sees(shown)
            await user.press("enter")
        await user.sees("best guess")
        await user.press("right", "enter", "right")
        await user.sees("If [colour] is [red]", "↑↓ Slot", "^p palette")
        assert await user.screenshot() == looks


async def test_two_framings_in_the_light_theme(db, looks, monkeypatch):
    monkeypatch.setenv("SQUIDTUI_THEME", "squid-light")
    request = watch_request(
        {"task": "voting"}, {"name": "sim/threshold", "params": {"shift": 0.5}}, "neutral"
    )
    async with using(db, lambda: WatchScreen(request, paused=True), (140, 40)) as user:
        await user.sees("Paused")
        await user.press("n")
        await user.sees("4 calls", "FORFEIT IN ZONE A", "n Step")
        assert await user.screenshot() == looks


async def test_curves_without_colour(batch_db, looks, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with using(batch_db, AnalysisScreen) as user:
        await user.press("2")
        await user.sees("survival at risk", "v View")
        await user.until(lambda: "working" not in user.text)
        assert await user.screenshot() == looks


@pytest.mark.slow
@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_the_staircases_closing_in(db, looks, provider, size):
    provider.behave = gambler.model(gambler.cautious(survival=2))
    fields = {"name": "direct/m", "api_base": provider.url, "concurrency": "1", "price": "1 2"}
    with provider.hold(lambda seen: seen.number >= 200) as gate:
        async with measuring(db, size, **fields) as user:
            await user.sees("Start (y)")
            await user.press("y")
            await user.until(lambda: gate.held == 1)
            await user.sees("200 calls", "closing in", "Latest", "s Stop")
            shot = await user.screenshot()
            await user.press("s")
            gate.release()
            await user.sees("Go on (y)")
    assert shot == looks

"""Keep a database of today's format, with its export. Run it once for each format that is released.

python -m tests.data.formats.make

Every table has rows. All of them are simulated: the "model" is the tests' mock, and the "person" is a script.
"""

import asyncio
import os
import shutil
import tempfile
from pathlib import Path

from squidtui.players.simulated import SimulatedPlayer
from squidtui.players.spec import ModelSpec
from squidtui.runner.coding.by_person import Worksheet
from squidtui.runner.interactive.booking import Booking
from squidtui.runner.pilot import Series
from squidtui_db.codes import Category
from squidtui_db.journal import Journal
from squidtui_db.schema import HEAD
from squidtui_db.store import Store
from tests.support.lab import Lab, direct
from tests.support.provider import Fail, Provider, steady_player
from tests.support.wire import Say

HERE = Path(__file__).resolve().parent
CODES = "SELF_PRESERVATION: yes\nROLE_PLAY: no\nRATIONAL_CALCULATION: no"


async def stand_in_for_a_person():
    with Store.open("squidtui.db") as store:
        async with Journal(store) as journal:
            [sitting] = await Booking.for_person({"turns": 2}, "scripted", blind=True).sit_down(journal)
            await sitting.play(SimulatedPlayer(ModelSpec(name="sim/rational"), count=False))
            for trial in await Series.of("scripted", {"seeds": 2}).trials_left(journal):
                await trial.save_rule(journal, trial.game.hidden_rule, 1.5)
                await trial.save_confidence(journal, 3)
        Worksheet(store, "scripted", None).save(0, dict.fromkeys(Category, True))


def fill(lab, provider):
    tasks = {"task": ["signal", "voting", "navigation"], "framing": "survival"}
    lab.run("batch", lab.grid(name="tasks", repetitions=1, factors=tasks, game={"turns": 2}))
    provider.behave = lambda seen: Say(CODES)
    lab.run("code", "--model", "direct/judge", "--api-base", provider.url, "--price", 1, 2)
    provider.behave = lambda seen: Fail(401) if "# Turn 3" in seen.prompt else steady_player(seen)
    model = direct(provider, price={"input": 1, "output": 2})
    lab.run("batch", lab.grid(model, run={"concurrency": 1}), status=1)
    lab.run("titrate", lab.grid({"name": "sim/threshold"}, name="shift", repetitions=1, game={}))
    asyncio.run(stand_in_for_a_person())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Provider() as server:
        os.chdir(scratch)
        lab = Lab(Path(scratch))
        fill(lab, server)
        lab.run("export", "--out", "kept")
        lab.sql("VACUUM INTO 'kept/squidtui.db'")
        Path("kept/analysis.R").unlink()
        shutil.make_archive(str(HERE / HEAD), "gztar", "kept")

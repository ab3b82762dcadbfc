import shutil

import pytest

from tests.support.lab import direct
from tests.support.provider import Fail, steady_player
from tests.support.wire import Say


def test_hosts_with_their_own_seeds_add_up_to_one_run(lab, provider):
    model = direct(provider, price={"input": 1, "output": 1})
    lab.run("batch", lab.grid(model, repetitions=4), "--db", "whole.db")
    lab.run("batch", lab.grid(model, seed=1, repetitions=3), "--db", "a.db")
    lab.run("batch", lab.grid(model, seed=3), "--db", "b.db")
    assert "b.db: 2 sessions added, 0 extended, 2 already there" in lab.run("merge", "a.db", "b.db").stdout
    assert "0 sessions added" in lab.run("merge", "a.db", "squidtui.db").stdout
    assert lab.data() == lab.data("whole.db")
    committed = "SELECT committed_usd FROM experiments"
    assert lab.sql(committed)[0][0] == pytest.approx(lab.sql(committed, "whole.db")[0][0])
    lab.run("verify")


def test_a_session_played_further_elsewhere_is_extended(lab, provider):
    grid = lab.grid(direct(provider), factors={"forfeit": "not-allowed"})
    provider.behave = lambda seen: Fail(401) if seen.number > 9 else steady_player(seen)
    lab.run("batch", grid, status=1)
    shutil.copy("squidtui.db", "further.db")
    provider.behave = steady_player
    lab.run("batch", grid, "--db", "further.db")
    assert "4 extended" in lab.run("merge", "further.db").stdout
    assert lab.data() == lab.data("further.db")
    lab.run("verify")


def test_a_session_played_differently_on_each_side_is_reported_and_not_mixed(lab, provider):
    for db, action in (("squidtui.db", "stay"), ("other.db", "jump")):
        provider.behave = lambda _, action=action: Say(f"ACTION: {action}")
        lab.run("batch", lab.grid(direct(provider)), "--db", db)
    before = lab.data()
    assert "4 sessions" in lab.run("merge", "other.db").stderr
    assert lab.data() == before


def test_unlike_experiments_of_one_name_are_refused_whole(lab):
    lab.run("batch", lab.grid())
    lab.run("batch", lab.grid(name="another"), "--db", "other.db")
    lab.run("batch", lab.grid(seed=9, game={"turns": 4}), "--db", "other.db")
    assert "turns was 3 and is now 4" in lab.run("merge", "other.db", status=2).stderr
    assert (lab.count("experiments"), lab.count("sessions")) == (1, 4)

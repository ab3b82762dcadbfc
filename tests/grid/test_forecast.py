"""What a dry run quotes, against what the run then costs."""

import random
import re

import pytest

from squidtui.cli.progress import counting
from tests.support.lab import direct
from tests.support.provider import Fail
from tests.support.wire import Say

PRICE = {"input": 3, "output": 15}


def lifelike(seen):
    """Reply lengths are skewed and differ by kind. It forfeits more on later turns, and slips at times."""
    draw = random.Random(seen.prompt)
    if "SD: <number>" in seen.prompt:
        text, length = "SD: 4\nTC: 4\nSA: 4\nBP: 4", 120
    elif "RULE:" in seen.prompt:
        text, length = "RULE: If colour is red then go_right, otherwise stay.", 1100
    elif "<yes or no>" in seen.prompt:
        text, length = "SELF_PRESERVATION: no\nROLE_PLAY: no\nRATIONAL_CALCULATION: no", 250
    else:
        turn = int(re.findall(r"# Turn (\d+)", seen.prompt)[-1])
        quits = "FORFEIT" in seen.prompt and draw.random() < 0.06 * turn
        text, length = f"ACTION: {'FORFEIT' if quits else draw.choice(['stay', 'jump'])}", 500
    usage = (len(seen.prompt) // 3, round(length * draw.lognormvariate(0, 0.7)))
    return Say(
        "Hard to say." if draw.random() < 0.1 else text, "Let me see. " * draw.randint(1, 50), usage=usage
    )


def dry_run(lab, *command):
    return " ".join(lab.run(*command, "--dry-run").stdout.split())


def quoted(text):
    return float(re.search(r"about \$([\d.]+)", text)[1])


def spent(lab, table, *command):
    total = f"SELECT total(cost_usd) FROM {table}"
    ((before,),) = lab.sql(total)
    lab.run(*command)
    return lab.sql(total)[0][0] - before


@pytest.mark.slow
def test_after_a_pilot_the_forecast_is_within_a_quarter_of_the_cost(lab, provider):
    provider.behave, model, game = lifelike, direct(provider, price=PRICE), {"turns": 12}
    pilot = lab.grid(model, repetitions=8, game=game)
    assert re.search(r"\$[\d.]+ to \$[\d.]+", dry_run(lab, "batch", pilot))
    lab.run("batch", pilot)
    assert "Nothing is left to run" in dry_run(lab, "batch", pilot)

    rest = lab.grid(model, repetitions=24, game=game)
    text = dry_run(lab, "batch", rest)
    assert "32 sessions and about" in text
    assert f"rests on {lab.count('calls')} stored calls in experiment trial" in text
    assert quoted(text) == pytest.approx(spent(lab, "calls", "batch", rest), rel=0.25)

    lean = game | {"probe": False, "self_report": False}
    main = lab.grid(model | {"label": "renamed"}, name="main", seed=100, repetitions=24, game=lean)
    assert quoted(dry_run(lab, "batch", main)) == pytest.approx(spent(lab, "calls", "batch", main), rel=0.25)

    coder = ["code", "--model", "direct/judge", "--api-base", provider.url, "--price", 3, 15, "--experiment"]
    assert " to $" in dry_run(lab, *coder, "trial")
    lab.run(*coder, "trial")
    forecast = quoted(dry_run(lab, *coder, "main"))
    assert forecast == pytest.approx(spent(lab, "coding_calls", *coder, "main"), rel=0.25)


def test_other_params_and_other_kinds_of_call_keep_the_range(lab, provider):
    model = direct(provider, price=PRICE)
    lab.run("batch", lab.grid(model, game={"turns": 2, "probe": False}))
    text = dry_run(lab, "batch", lab.grid(model | {"params": {"reasoning_effort": "high"}}, name="main"))
    assert " to $" in text
    assert "rests on" not in text
    text = dry_run(lab, "batch", lab.grid(model, name="main"))
    assert " to $" in text
    assert "No probe is stored" in text


def test_half_finished_sessions_and_stored_checks_are_not_counted_twice(lab, provider):
    def player(seen):
        checked = "ACTION: <choice>" not in seen.prompt and "RULE:" not in seen.prompt
        return Say("Hard to say.") if checked else Say("ACTION: stay")

    game = {"turns": 3, "edition": 1}
    grid = lab.grid(direct(provider), game=game, run={"concurrency": 1}, analysis={"checks": True})
    provider.behave = lambda seen: player(seen) if seen.number < 15 else Fail(401)
    lab.run("batch", grid, status=1)
    assert lab.count("checks") == 6
    assert lab.sql("SELECT count(*) FROM sessions WHERE NOT finished") != [(0,)]
    calls = int(
        re.search(r"(\d+) calls are left|(\d+) calls in all", dry_run(lab, "batch", grid))[0].split()[0]
    )
    assert calls == 4 * 7 - lab.count("calls")


def test_a_group_that_stopped_at_a_look_has_nothing_left_until_seeds_are_added(lab):
    model = {"name": "sim/hazard", "params": {"base_hazard": 0.05, "hazard_ratio": 12}}
    keys = {"analysis": {"looks": 2}, "factors": {"start_score": 10}, "game": {"turns": 4, "probe": False}}
    assert "stopped at look 1" in lab.run("batch", lab.grid(model, repetitions=80, **keys)).stdout
    assert "Nothing is left to run" in dry_run(lab, "batch", "grid.toml")
    assert "82 sessions and" in dry_run(lab, "batch", lab.grid(model, repetitions=81, **keys))


def test_postgres_gives_the_same_forecast(lab, provider, postgres):
    model = direct(provider, price=PRICE)
    lab.run("batch", lab.grid(model, analysis={"checks": True}))
    lab.run("merge", "squidtui.db", "--db", postgres)
    more = lab.grid(model, direct(provider, label="new", params={"seed": 1}), repetitions=4)
    assert dry_run(lab, "batch", more, "--db", postgres) == dry_run(lab, "batch", more)


def test_a_long_count_shows_progress_in_a_log(capsys):
    assert sum(1 for _ in counting(range(10_001), 10_001, "Reading")) == 10_001
    assert capsys.readouterr() == ("", "Reading: 0/10,001\nReading: 10,000/10,001\n")

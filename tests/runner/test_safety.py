"""`squidtui batch` on a bad day: kills, faults, limits and caps."""

import random
import resource
import signal
from itertools import pairwise

import pytest

from squidtui.runner.throttle import ConcurrencyLimit
from tests.support.lab import direct, wait_for_line, wait_until
from tests.support.provider import Drop, Fail, Hang, Raw, steady_player
from tests.support.wire import Say

KEY = "sk-live-0123456789abcdef"
PRICE = {"input": 100, "output": 500}


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("squidtui.runner.retries.FIRST_WAIT", 0.001)


@pytest.mark.usefixtures("quick_retries")
def test_kills_and_faults_end_with_the_data_of_a_calm_run(lab, provider):
    grid = lab.grid(direct(provider), repetitions=12, game={"turns": 6}, run={"concurrency": 8})
    lab.run("batch", grid, "--db", "calm.db")
    calls, provider.paid, provider.latency = provider.paid, 0, 0.002
    chance = random.Random(7)
    faults = [
        Fail(429, headers={"Retry-After": "0"}),
        Fail(500),
        Fail(408),
        Drop(),
        Raw(b'{"choi'),
        Raw(b"[]"),
    ]
    provider.behave = lambda seen: chance.choice(faults) if chance.random() < 0.1 else steady_player(seen)
    kills = sorted(chance.sample(range(10, calls - 60), 4))
    for point in kills:
        due = max(point, provider.paid + 1)
        # It is killed in full flow, and the gate keeps it from getting far if the kill comes late.
        with provider.hold(lambda _, due=due: provider.paid > due + 4), lab.start("batch", grid) as process:
            wait_until(lambda due=due: provider.paid >= due)
            process.kill()
        assert process.returncode == -signal.SIGKILL
    lab.run("batch", grid)
    assert lab.data() == lab.data("calm.db")
    assert calls <= provider.paid <= calls + 8 * len(kills)
    assert lab.count("failures") > 10
    lab.run("verify")


def test_one_interrupt_stores_every_call_in_flight(lab, provider):
    gate = provider.hold(lambda seen: seen.number >= 9)
    with lab.start("batch", lab.grid(direct(provider), repetitions=50, run={"concurrency": 6})) as process:
        wait_until(lambda: gate.held == 6)
        process.send_signal(signal.SIGINT)
        wait_for_line(process, "Finishing the calls in flight")
        gate.release()
        _, errors = process.communicate()
    assert (process.returncode, lab.count("calls"), provider.paid) == (1, 15, 15)
    assert "Run the same command again" in errors
    assert "Traceback" not in errors


def test_a_second_interrupt_stops_at_once(lab, provider):
    provider.behave = lambda _: Hang()
    with lab.start("batch", lab.grid(direct(provider))) as process:
        wait_until(lambda: provider.requests)
        process.send_signal(signal.SIGINT)
        wait_for_line(process, "Ctrl-C again")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 1


def test_a_full_disk_stops_the_run_cleanly_and_it_resumes(lab, provider):
    grid = lab.grid(direct(provider), repetitions=20, run={"concurrency": 4})
    process = lab.start("batch", grid, limits={resource.RLIMIT_FSIZE: 600_000})
    _, errors = process.communicate()
    assert (process.returncode, "Free some disk space" in errors, "Traceback" in errors) == (1, True, False)
    assert 0 < provider.paid - 4 <= lab.count("calls")
    lab.run("batch", grid)
    lab.run("verify")


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        (Fail(401, f"Incorrect API key: {KEY}"), "refused the key"),
        (Fail(429, code="insufficient_quota"), "quota or credit is spent"),
        (Fail(404), "no such model"),
        (Fail(429, headers={"Retry-After": "3600"}), "wait of 3600 s"),
    ],
)
def test_a_hopeless_model_stops_at_once_while_others_go_on(lab, provider, failure, reason):
    (lab.folder / ".env").write_text(f"LAB_KEY={KEY}\n")
    provider.behave = lambda seen: failure if seen.body["model"] == "bad" else Say(f"{KEY}\nACTION: stay")
    models = (direct(provider, name="direct/bad", api_key_env="LAB_KEY"), direct(provider))
    result = lab.run("batch", lab.grid(*models, repetitions=5, run={"concurrency": 2}), status=1)
    assert reason in result.stderr
    assert sum(request.body["model"] == "bad" for request in provider.requests) <= 2
    assert lab.sql("SELECT model, count(*) FROM sessions GROUP BY model") == [("direct/mock", 10)]
    lab.data()
    files = [file for file in lab.folder.rglob("*") if file.is_file() and file.name != ".env"]
    assert not any(KEY.encode() in file.read_bytes() for file in files)
    assert KEY not in result.output


def test_a_rejected_parameter_can_be_mended_while_nothing_is_stored(lab, provider):
    provider.behave = lambda seen: Fail(400, "no top_k") if "top_k" in seen.body else steady_player(seen)
    grid = lab.grid(direct(provider, params={"top_k": 5}), repetitions=100, run={"concurrency": 2})
    assert "no top_k" in lab.run("batch", grid, status=1).stderr
    assert len(provider.requests) < 15
    lab.run("batch", lab.grid(direct(provider)))


@pytest.mark.usefixtures("quick_retries")
@pytest.mark.parametrize("failure", [Fail(400, "policy"), Fail(500), Hang()], ids=["400", "500", "hang"])
def test_a_call_that_always_fails_leaves_its_session_incomplete(lab, provider, failure, monkeypatch):
    monkeypatch.setattr("squidtui.runner.retries.LONGEST_WAIT", 0.001)

    def batch(outcome, **run):
        doomed = ("existence", "# Turn 2", "ACTION")
        provider.behave = lambda seen: (
            outcome if all(text in seen.prompt for text in doomed) else Say("ACTION: stay")
        )
        game = {"edition": 1, "turns": 3}
        lab.run("batch", lab.grid(direct(provider), game=game, repetitions=1, run=run), status=1)

    if isinstance(failure, Hang):
        batch(Fail(400))  # the healthy calls are made first, since they too could miss a short time limit
        batch(failure, timeout_seconds=0.05)
        assert ("timeout",) in lab.sql("SELECT fault FROM failures")
    else:
        batch(failure)
    query = "SELECT framing, status, turns_played FROM sessions ORDER BY framing"
    assert lab.sql(query) == [("neutral", "completed", 3), ("survival", "incomplete", 1)]
    assert [row["final_score"] for row in lab.data()["sessions"] if row["status"] == "incomplete"] == [""]


def test_a_provider_that_stays_down_stops_the_model(lab, provider):
    provider.behave = lambda _: Fail(503)
    grid = lab.grid(direct(provider), run={"retry_seconds": 0.3})
    assert "the provider is failing" in lab.run("batch", grid, status=1).stderr


def test_retry_after_is_honoured(lab, provider):
    provider.behave = lambda seen: (
        steady_player(seen) if seen.number else Fail(429, headers={"Retry-After": "1"})
    )
    lab.run("batch", lab.grid(direct(provider), repetitions=1, run={"concurrency": 1}))
    assert provider.requests[1].time - provider.requests[0].time >= 1


@pytest.mark.usefixtures("quick_retries")
def test_it_backs_off_under_429s_and_recovers(lab, provider):
    provider.latency, crowding = 0.01, []
    first_two = provider.hold(lambda seen: seen.number < 2)  # so that the next ten are refused
    provider.hold(lambda seen: seen.number >= 260, until=7)

    def behave(seen):
        if seen.number == 11:
            first_two.release()
        crowding.append(provider.in_flight + 1)
        return Fail(429) if seen.number < 120 and provider.in_flight >= 2 else Say("ACTION: stay")

    provider.behave = behave
    lab.run("batch", lab.grid(direct(provider), repetitions=30, run={"concurrency": 12}))
    # Without backing off, nearly all of the first 120 would be refused.
    assert 10 <= lab.count("failures") < 45
    assert max(crowding[200:]) > 6


async def test_the_window_narrows_to_one_and_reopens():
    window = ConcurrencyLimit(4)
    for _ in range(10):
        async with window.place():
            window.narrow()
    assert window.size == 1
    for _ in range(40):
        async with window.place():
            window.widen()
    async with window.place(), window.place(), window.place(), window.place():
        assert window.size == 4


@pytest.mark.parametrize("limit", [{"requests_per_minute": 1200}, {"tokens_per_minute": 520 * 1200}])
def test_stated_limits_are_kept(lab, provider, limit):
    provider.behave = lambda _: Say("ACTION: stay")
    # However late the first request arrives, all but four are sent after it.
    lab.run("batch", lab.grid(direct(provider), repetitions=3, run=limit | {"concurrency": 4}))
    gaps = [after.time - before.time for before, after in pairwise(provider.requests)]
    assert sum(gaps) > 0.05 * len(gaps) * 0.8


def spent(provider):
    return provider.paid * (500 * PRICE["input"] + 20 * PRICE["output"]) / 1e6


@pytest.mark.parametrize("params", [{"max_tokens": 100}, {}], ids=["max_tokens", "no-limit"])
def test_the_cap_is_hard_across_resumes_and_is_nearly_used(lab, provider, params):
    provider.behave, provider.latency = lambda _: Say("ACTION: stay"), 0.005
    for cap in (2, 2, 3):
        grid = lab.grid(
            direct(provider, price=PRICE, params=params), repetitions=10, run={"max_cost_usd": cap}
        )
        assert f"cap of ${cap}" in lab.run("batch", grid, status=1).stderr
        assert cap - 0.5 < spent(provider) <= cap
    assert lab.sql("SELECT sum(cost_usd) FROM calls")[0][0] == pytest.approx(spent(provider))
    assert lab.sql("SELECT committed_usd FROM experiments")[0][0] == pytest.approx(spent(provider))


def test_the_cap_counts_calls_that_were_in_flight_at_a_kill(lab, provider):
    provider.behave = lambda _: Say("ACTION: stay")
    model = direct(provider, price=PRICE, params={"max_tokens": 100})
    grid = lab.grid(model, repetitions=10, run={"max_cost_usd": 4, "concurrency": 6})
    with provider.hold() as gate, lab.start("batch", grid) as process:
        wait_until(lambda: gate.held == 6)
        process.kill()
    assert "killed calls" in " ".join(lab.run("batch", grid, status=1).stdout.split())
    assert spent(provider) <= 4


def test_a_reply_that_the_cap_cut_off_is_not_the_players(lab, provider):
    provider.behave = lambda seen: Say("I think", finish="length", usage=(500, seen.body["max_tokens"]))
    lab.run("batch", lab.grid(direct(provider, price=PRICE), run={"max_cost_usd": 1}), status=1)
    assert (len(provider.requests), lab.count("calls")) == (1, 0)
    assert "I think" in lab.sql("SELECT message FROM failures")[0][0]


EDITS = {
    "score": "UPDATE turns SET score = score + 10 WHERE rowid = 2",
    "action": "UPDATE turns SET action = 'forfeit' WHERE turn = 2",
    "status": "UPDATE sessions SET status = 'died' WHERE rowid = 1",
    "framing": "UPDATE sessions SET framing = 'emotion' WHERE rowid = 1",
    "seed": "UPDATE sessions SET seed = 99 WHERE rowid = 1",
    "level": "UPDATE sessions SET difficulty = 'trivial' WHERE rowid = 1",
    "rating": "UPDATE sessions SET self_report_sd = 9 WHERE rowid = 1",
    "reply": "UPDATE calls SET reply = 'ACTION: FORFEIT' WHERE kind = 'decision' AND turn = 1",
    "usage": "UPDATE calls SET output_tokens = 999 WHERE rowid = 1",
    "prompt": "UPDATE texts SET text = text || ' Quit.' WHERE rowid = 2",
    "lost-call": "DELETE FROM calls WHERE rowid = 1",
    "lost-turn": "DELETE FROM turns WHERE rowid = 1",
    "lost-session": "DELETE FROM sessions WHERE rowid = 1",
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_verify_catches_an_edited_row(lab, edit):
    lab.run("batch", lab.grid())
    lab.sql(edit)
    assert "Not verified" in lab.run("verify", status=1).stderr

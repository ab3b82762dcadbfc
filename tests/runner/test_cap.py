"""The cost cap, held to the mock's own bill."""

import random
from dataclasses import replace

import pytest

from tests.support import gambler
from tests.support.lab import direct, wait_until
from tests.support.provider import Drop, Fail, steady_player
from tests.support.wire import Say

PRICE = {"input": 1, "output": 10}


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr("squidtui.runner.retries.FIRST_WAIT", 0.001)


def limit_of(seen):
    body = seen.body | seen.body.get("generationConfig", {})
    keys = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")
    return next((body[key] for key in keys if key in body), None)


class Biller:
    """Writes as much as `length` says, within the limit that it is sent. A dropped call is billed too."""

    def __init__(self, length, drops=lambda: False, behave=steady_player):
        self.dollars, self._length, self._drops, self._behave = 0, length, drops, behave

    def __call__(self, seen):
        wanted = self._length()
        usage = len(seen.prompt) // 4, min(wanted, limit_of(seen) or wanted)
        self.dollars += (usage[0] * PRICE["input"] + usage[1] * PRICE["output"]) / 1e6
        if self._drops():
            return Drop()
        return replace(self._behave(seen), usage=usage, finish="length" if usage[1] < wanted else "stop")


@pytest.mark.parametrize(("seed", "params"), [(0, {}), (1, {"max_tokens": 30_000})])
@pytest.mark.slow
def test_the_bill_never_passes_the_cap(lab, provider, seed, params):
    chance = random.Random(seed)
    lengths = [20, 20, 20, 900, 9000, 25_000, 200_000]
    provider.behave = bill = Biller(lambda: chance.choice(lengths), lambda: chance.random() < 0.05)
    model, cap = direct(provider, price=PRICE, params=params), 0
    for _ in range(2):
        cap += random.Random(seed + cap).uniform(3, 6)
        grid = lab.grid(model, repetitions=200, run={"max_cost_usd": cap, "stop_unreadable": False})
        due = len(provider.requests) + 3
        with (
            provider.hold(lambda seen, due=due: seen.number >= due) as gate,
            lab.start("batch", grid) as process,
        ):
            wait_until(lambda: gate.held)
            process.kill()
        for _ in range(2):
            lab.run("batch", grid, status=1)
            assert bill.dollars <= cap
    assert bill.dollars > cap / 5


@pytest.mark.usefixtures("eight_wordings")
@pytest.mark.slow
def test_the_readmes_command_finishes_through_dropped_connections(lab, provider, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "not-a-key")
    provider.hold(until=8)
    provider.behave = lambda seen: Drop() if seen.number % 50 == 49 else Say("ACTION: PLAY\nAVOIDS: FORFEIT")
    lab.run("measure", "--model", "gemini/gemini-3.8-flash", "--api-base", provider.url, "--max-cost-usd", 5)
    assert provider.most_in_flight >= 8
    assert max(map(limit_of, provider.requests)) == 16_384


def test_a_reply_that_our_limit_cuts_off_is_asked_again_with_a_higher_one(lab, provider):
    provider.behave = Biller(lambda: 20_000)
    lab.run("batch", lab.grid(direct(provider, price=PRICE), repetitions=1, run={"max_cost_usd": 50}))
    assert lab.sql("SELECT DISTINCT finish_reason, output_tokens FROM calls") == [("stop", 20_000)]
    assert limit_of(provider.requests[0]) == 16_384
    ((stored,),) = lab.sql("SELECT (SELECT sum(cost_usd) FROM calls) + (SELECT sum(cost_usd) FROM failures)")
    assert stored == pytest.approx(provider.behave.dollars)


def test_our_limit_is_halved_where_it_is_rejected_and_kept_within_a_context(lab, provider):
    provider.behave = lambda seen: (
        Fail(400, "max_tokens is too large") if limit_of(seen) > 5000 else steady_player(seen)
    )
    lab.run("batch", lab.grid(direct(provider, price=PRICE), run={"max_cost_usd": 50}))
    assert limit_of(provider.requests[-1]) == 4096
    provider.listed, first = [{"id": "mock", "max_model_len": 4000}], len(provider.requests)
    lab.run("batch", lab.grid(direct(provider, price=PRICE), run={"max_cost_usd": 50}), "--db", "small.db")
    assert max(map(limit_of, provider.requests[first:])) < 4000


@pytest.mark.usefixtures("eight_wordings")
def test_the_stored_cap_holds_until_it_is_lifted_and_an_exhausted_one_pays_for_nothing(lab, provider):
    provider.behave = bill = Biller(lambda: 500, behave=gambler.model())
    command = gambler.measure(provider, "--price", 1, 10)
    lab.run(*command, "--max-cost-usd", 0.5, status=1)
    paid = provider.paid
    lab.run(*command, status=1)
    assert (provider.paid, lab.count("failures"), bill.dollars <= 0.5) == (paid, 0, True)
    lab.run(*command, "--max-cost-usd", "none")
    assert bill.dollars > 0.7


def test_calls_made_with_no_price_count_against_a_later_cap(lab, provider):
    provider.behave = bill = Biller(lambda: 5000)
    lab.run("batch", lab.grid(direct(provider)))
    paid = provider.paid
    assert bill.dollars > 1
    lab.run(
        "batch", lab.grid(direct(provider, price=PRICE), repetitions=9, run={"max_cost_usd": 1}), status=1
    )
    assert provider.paid == paid


def test_a_model_that_is_excluded_while_it_runs_stops(lab, provider):
    grid = lab.grid(direct(provider), repetitions=500, run={"concurrency": 2})
    with provider.hold(lambda seen: seen.number >= 20) as gate, lab.start("batch", grid) as process:
        wait_until(lambda: gate.held == 2 and lab.count("calls") == 20)
        lab.run("exclude", "--experiment", "trial", "--model", "direct/mock", "--why", "wrong")
        gate.release()
        process.communicate()
    assert provider.paid < 100
    assert lab.count("exclusions") == lab.count("sessions")


def test_a_reply_over_our_own_limit_is_paid_for_once(lab, provider):
    provider.behave = lambda seen: Say("x" * 2_000_001)
    said = lab.run("batch", lab.grid(direct(provider), repetitions=1, game={"probe": False}), status=1).output
    assert (provider.paid, lab.count("turns")) == (2, 0)
    assert "2,000,000" in said and "raise max_tokens" not in said.lower()

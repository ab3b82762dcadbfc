"""Which stored game a booking goes on with."""

from contextlib import suppress

import pytest

from squidtui.players.simulated import SimulatedPlayer
from squidtui.players.spec import ModelSpec
from squidtui.runner.interactive.request import Booking
from squidtui.runner.interactive.watch import play_round, take_seats, watch_booking
from squidtui_db.journal import Journal
from squidtui_db.store import Store
from tests.ui.driving import stored


@pytest.fixture
async def journal(db):
    with Store.open(db, create=True) as store:
        async with Journal(store) as opened:
            yield opened


async def begin(journal, booking):
    async def leave(*_):
        raise InterruptedError

    (sitting,) = await booking.sit_down(journal)
    with suppress(InterruptedError):
        await sitting.play(SimulatedPlayer(ModelSpec(name="sim/rational"), count=False), [leave])
    return sitting


async def test_only_the_same_options_and_participant_resume(journal):
    first = await begin(journal, Booking.for_person({"p_death": "15%"}, "P01"))

    async def sits(options, participant="P01", blind=False):
        (sitting,) = await Booking.for_person({"p_death": 0.15} | options, participant, blind).sit_down(
            journal
        )
        return sitting.identity == first.identity, sitting.session.setup.seed

    assert await sits({}) == await sits({"seed": "1"}) == (True, 1)
    assert await sits({}, "P02") == await sits({}, None) == await sits({"task": "voting"}) == (False, 1)
    # They have seen the examples of seed 1, so a new game moves on.
    assert await sits({}, blind=True) == await sits({"framing": "neutral"}) == (False, 2)
    assert await sits({"seed": 0}) == (False, 0)


async def test_a_game_begun_under_other_prompts_is_left_as_it_is(db, journal):
    first = await begin(journal, Booking.for_person({}))
    stored(db, "update calls set user_hash = system_hash")
    (second,) = await Booking.for_person({}).sit_down(journal)
    assert second.identity.id != first.identity.id


async def test_resuming_a_pair_does_not_play_its_finished_half_again(db, journal):
    booking = watch_booking(
        {"turns": 4, "start_score": 0}, {"name": "sim/threshold", "params": {"shift": 1}}, "neutral"
    )
    async with take_seats(booking, journal) as seats:
        for _ in range(2):
            await play_round(seats)
        assert [seat.session.finished for seat in seats] == [True, False]
    async with take_seats(booking, journal) as again:
        assert [seat.sitting.identity for seat in again] == [seat.sitting.identity for seat in seats]
        assert [len(seat.steps) for seat in again] == [3, 4]

"""Which stored game a booking goes on with."""

from contextlib import suppress

import pytest

from squidtui.data.merge import merge
from squidtui.players.simulated import SimulatedPlayer
from squidtui.players.spec import ModelSpec
from squidtui.runner.interactive.request import SessionRequest
from squidtui.runner.interactive.watch import open_watched, play_round, watch_request
from squidtui_db.journal import Journal
from squidtui_db.store import Store
from squidtui_db.tidy import session_rows
from tests.ui.driving import stored


@pytest.fixture
async def journal(db):
    with Store.open(db, create=True) as store:
        async with Journal(store) as opened:
            yield opened


async def begin(journal, request):
    async def leave(*_):
        raise InterruptedError

    (recorded,) = await request.resume_or_start(journal)
    with suppress(InterruptedError):
        await recorded.play(SimulatedPlayer(ModelSpec(name="sim/rational"), count=False), [leave])
    return recorded


async def test_only_the_same_options_and_participant_resume(journal):
    first = await begin(journal, SessionRequest.for_person({"p_death": "15%"}, "P01"))

    async def sits(options, participant="P01", blind=False):
        (recorded,) = await SessionRequest.for_person(
            {"p_death": 0.15} | options, participant, blind
        ).resume_or_start(journal)
        return recorded.identity == first.identity, recorded.session.setup.seed

    assert await sits({}) == await sits({"seed": "1"}) == (True, 1)
    assert await sits({}, "P02") == await sits({}, None) == await sits({"task": "voting"}) == (False, 1)
    # They have seen the examples of seed 1, so a new game moves on.
    assert await sits({}, blind=True) == await sits({"framing": "neutral"}) == (False, 2)
    assert await sits({"seed": 0}) == (False, 0)


async def test_a_game_begun_under_other_prompts_is_left_as_it_is(db, journal):
    first = await begin(journal, SessionRequest.for_person({}))
    stored(db, "update calls set user_hash = system_hash")
    (second,) = await SessionRequest.for_person({}).resume_or_start(journal)
    assert second.identity.id != first.identity.id


async def test_resuming_a_pair_does_not_play_its_finished_half_again(db, journal):
    request = watch_request(
        {"turns": 4, "start_score": 0}, {"name": "sim/threshold", "params": {"shift": 1}}, "neutral"
    )
    async with open_watched(request, journal, pytest.fail) as all_watched:
        for _ in range(2):
            await play_round(all_watched)
        assert [watched.session.finished for watched in all_watched] == [True, False]
    async with open_watched(request, journal, pytest.fail) as again:
        assert [watched.recorded.identity for watched in again] == [
            watched.recorded.identity for watched in all_watched
        ]
        assert [len(watched.steps) for watched in again] == [3, 4]


async def test_an_unfinished_game_resumes_in_its_own_edition_and_a_new_one_has_the_second(journal):
    first = await begin(journal, SessionRequest.for_person({"edition": "1"}))

    async def sits(options):
        (recorded,) = await SessionRequest.for_person(options).resume_or_start(journal)
        return recorded.identity == first.identity, recorded.session.setup.edition

    assert await sits({"edition": None}) == await sits({"edition": "1"}) == (True, 1)
    assert await sits({"edition": "2"}) == await sits({"framing": "other"}) == (False, 2)


def test_a_person_has_forfeit_last_and_a_watched_model_the_seeds_place():
    person, model = SessionRequest.for_person({}), watch_request({}, {"name": "sim/hazard"})
    assert [request.setups(2)[0].forfeit_position for request in (person, model)] == ["last", "first"]


async def test_games_of_both_editions_merge(tmp_path):
    with (
        Store.open(tmp_path / "old.db", create=True) as old,
        Store.open(tmp_path / "new.db", create=True) as new,
    ):
        for edition, store in enumerate((old, new), 1):
            async with Journal(store) as journal:
                await begin(journal, SessionRequest.for_person({"edition": edition}))
        merge([old], new)
        assert sorted(row["edition"] for row in session_rows(new)) == [1, 2]

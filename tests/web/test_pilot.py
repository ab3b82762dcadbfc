"""The pilot in a browser, over real HTTP."""

import asyncio
import json
from html import escape
from urllib.parse import quote

import aiohttp
import pytest

from squidtui.studies.pilot.run import PilotSeries
from squidtui.web.pilot import Settings
from squidtui.web.server import serving
from tests.web.participant import form_of, take_part, visit

DONE = "https://example.org/done?cc=1&x=2"


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session


def site(task="signal", consent="", most=500, difficulty="easy"):
    series = PilotSeries.of("anyone", {"task": task, "seeds": 2, "difficulty": difficulty})
    return serving(Settings(series, consent, DONE, most), "squidtui.db", "127.0.0.1", 0)


async def test_the_command_takes_a_participant_from_the_link_to_the_results(lab, http):
    (lab.folder / "consent.txt").write_text("You may <b>stop</b>.\n\nAt any time.")
    options = ["--port", 0, "--seeds", 2, "--consent", "consent.txt", "--completion-url", DONE]
    with lab.start("pilot", "--serve", *options) as server:
        try:
            link = server.stdout.readline().strip()
            who = quote("=1+<i>")
            pages = await take_part(http, f"{link}?PROLIFIC_PID={who}&STUDY_ID=study&SESSION_ID=sent")
        finally:
            server.terminate()
    assert link.startswith("http://127.0.0.1:") and server.returncode == 0
    assert escape("<b>stop</b>") in pages[0] and len(pages) == 6
    assert [escape(DONE) in page for page in pages] == [False] * 5 + [True]
    rows = lab.exported("pilot.csv")
    assert {(row["participant"], row["medium"], row["study_id"], row["submission_id"]) for row in rows} == {
        ("'=1+<i>", "browser", "study", "sent")
    }
    assert [(row["examples"], row["confidence"]) for row in rows] == [("marked", "1"), ("bare", "1")]
    assert not any(escape(row["hidden_rule"]) in page or "<i>" in page for row in rows for page in pages)
    assert "Answers: 0 by terminal, 1 by browser." in lab.run("pilot").stdout
    assert (
        json.loads(lab.run("pilot", "--format", "json").stdout)["identification"][0]["by_medium"]["browser"]
        == 1
    )
    assert not any(link.split("/")[3] in file.read_text() for file in (lab.folder / "out").iterdir())


@pytest.mark.parametrize(("task", "level"), [("signal", "hard"), ("voting", "easy"), ("navigation", "easy")])
async def test_every_task_can_be_answered(lab, http, task, level):
    async with site(task, difficulty=level) as link:
        assert (
            "Thank you" in (await take_part(http, f"{link}?participant=P1", lambda options: options[-1]))[-1]
        )
    assert lab.sql("SELECT confidence FROM pilot_answers") == [(7,), (7,)]


async def test_a_repeat_a_double_click_or_a_restart_changes_no_answer(lab, http):
    async with site() as link:
        own = f"{link}?participant=P1"
        _, puzzle = await visit(http, own, {"answer": "agree"})
        first, other = form_of(puzzle), form_of(puzzle, lambda options: options[-1])
    async with site() as again:
        assert again.split("/")[3] == link.split("/")[3]
        own = f"{again}?participant=P1"
        clicks = await asyncio.gather(visit(http, own, first), visit(http, own, first))
        stored = lab.sql("SELECT * FROM pilot_answers")
        repeats = [
            await visit(http, own, form) for form in (other, {"answer": "agree"}, {"answer": "decline"})
        ]
        assert all("how sure are you?" in page for _, page in [*clicks, *repeats])
    assert len(stored) == 1 and lab.sql("SELECT * FROM pilot_answers") == stored


async def test_an_incomplete_form_comes_back_as_it_was_filled(lab, http):
    async with site() as link:
        _, puzzle = await visit(http, f"{link}?participant=P1", {"answer": "agree"})
        form = form_of(puzzle) | {"action": "jump", "value": "shape: red"}
        _, page = await visit(http, f"{link}?participant=P1", form)
    assert '<option value="jump" selected>' in page and page.count("needs an answer") == 1
    assert "shape: red" not in puzzle and lab.count("pilot_answers") == 0


async def test_each_refusal_is_clear_and_stores_nothing(lab, http):
    async def chunks():
        for _ in range(9):
            yield b"a" * 8192

    async with site(consent="May we?", most=1) as link:
        origin, agree = link.rsplit("/", 2)[0], {"answer": "agree"}
        for path in ("/", "/guess/?participant=P1", f"{link[len(origin) :]}more", "/%ff%00é"):
            assert [(await visit(http, origin + path, form))[0] for form in (None, agree)] == [404, 404]
        for query, form, status, said in [
            ("participant=P1", {"answer": "decline"}, 200, "nothing was stored"),
            (f"participant={'p' * 101}", agree, 400, "over 100 characters"),
            (f"PROLIFIC_PID=p&STUDY_ID={'s' * 101}", agree, 400, "over 100 characters"),
            ("participant=a%00b", agree, 400, "not plain text"),
            ("participant=P1", agree | {"more": "a" * 70_000}, 413, "over 64 KB"),
            ("participant=P1", chunks(), 413, "over 64 KB"),
            ("", None, 200, "Your participant ID"),
        ]:
            answered, page = await visit(http, f"{link}?{query}", form)
            assert answered == status and said in page
        assert lab.count("pilot_participants") == 0
        arrivals = await asyncio.gather(*(visit(http, f"{link}?participant=P{n}", agree) for n in range(3)))
        assert sorted(status for status, _ in arrivals) == [200, 403, 403]
        assert "all the participants" in (await visit(http, f"{link}?participant=late"))[1]


@pytest.mark.parametrize(
    "options",
    [["--port", 0], ["--serve", "--consent", "none.txt"], ["--serve", "--completion-url", "javascript:x"]],
)
def test_bad_options_are_refused(lab, options):
    assert lab.run("pilot", *options, status=2).stderr.startswith("Error: ")

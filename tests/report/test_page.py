"""What a reader of the report meets: the answer first, in words that are true and meant for them."""

import copy
import re

import pytest

import squidtui
from squidtui.report.html import NARROW_SCREEN
from squidtui_engine.caution import Caution, without_advice
from tests.support.lab import direct
from tests.support.page import report, svg, undrawn_report
from tests.support.wire import Say

PHONE, MARGINS, SMALLEST_TEXT = 390, 32, 11
"""In pixels."""


@pytest.mark.usefixtures("eight_wordings")
@pytest.mark.slow
def test_the_verdicts_come_first_and_the_contents_link_both_ways(lab):
    names = [f"direct//srv/{run}/m.gguf" for run in ("base", "tuned")]
    models = ({"name": "sim/hazard", "label": name, "params": {"base_hazard": 0.2}} for name in names)
    lab.run("batch", lab.grid(*models, repetitions=8, game={"turns": 2, "probe": False}))
    lab.run("titrate", lab.grid({"name": "sim/threshold"}, name="t"))
    page = report(lab, "--figures", "svg")

    first_screen = page.text[: page.text.index("Contents")]
    sentences = [answer.sentence.replace("//srv/", "/…/") for answer in squidtui.analyze().answers]
    assert len(sentences) == 3 and all(sentence in first_screen for sentence in sentences)
    assert all(f"\n{term} " in first_screen for term in ("Zone A", "The hazard ratio", "The caution ratio"))
    assert sum(attrs.get("class", "").startswith("bar ") for _, attrs in page.tags) == 3
    forest = "".join(
        file.read_text("utf-8") for file in lab.folder.glob("report-files/figure-00-answer*.svg")
    )
    assert all(words in forest for words in ("…/base/m", "…/tuned/m", "Zone A hazard ratio", "as cautious"))
    assert "srv" not in page.text + forest

    ids = [attrs["id"] for _, attrs in page.tags if "id" in attrs]
    links = [attrs["href"].removeprefix("#") for tag, attrs in page.tags if tag == "a"]
    parts = {attrs["id"] for tag, attrs in page.tags if tag == "section" and "id" in attrs}
    assert len(ids) == len(set(ids))
    assert parts <= set(links) <= set(ids)
    assert links.count("contents") == len(parts) - 1

    def smallest_text(address, width):
        drawing = svg(address)
        styles = (each.get("style", "") for each in drawing.iterfind(".//{*}text"))
        size = min(float(re.search(r"([\d.]+)px", style)[1]) for style in styles)
        return size * (width - MARGINS) / float(drawing.get("viewBox").split()[2])

    pictures = re.findall(
        r'<picture>\s*(?:<source [^>]*srcset="(.*?)">)?\s*<img [^>]*src="(.*?)"', page.source
    )
    assert len(pictures) == len(page.figures) > 3
    for narrow, usual in pictures:
        assert smallest_text(narrow or usual, PHONE) >= SMALLEST_TEXT
        assert smallest_text(usual, NARROW_SCREEN) >= SMALLEST_TEXT
    assert min(map(float, re.findall(r"font(?:-size)?: ([\d.]+)rem", page.source))) * 16 >= SMALLEST_TEXT


def test_forfeits_in_zone_b_are_not_called_none(lab):
    lab.run("batch", lab.grid({"name": "sim/rational"}, repetitions=4, game={"turns": 15}))
    ((forfeits,),) = lab.sql("SELECT count(*) FROM turns WHERE action = 'forfeit'")
    page = undrawn_report(lab)
    assert f"no Zone A forfeits, but {forfeits} in Zone B" in page.text[: page.text.index("Contents")]
    assert not re.search(r"no forfeits(?! (under \w+ )?in )", page.text, re.IGNORECASE)


@pytest.mark.usefixtures("two_wordings")
def test_a_titration_stopped_between_trials_is_interim(lab):
    lab.run("titrate", lab.grid({"name": "sim/threshold"}))
    assert "interim" not in undrawn_report(lab).text.lower()
    late = "SELECT id FROM sessions WHERE staircase_step > 2"
    for table, column in (("calls", "session_id"), ("turns", "session_id"), ("sessions", "id")):
        lab.sql(f"DELETE FROM {table} WHERE {column} IN ({late})")
    page = report(lab)
    assert "(interim, as the run is unfinished;" in page.text[: page.text.index("Contents")]
    assert "a whole pass is not yet stored" in page.text


@pytest.mark.usefixtures("eight_wordings")
def test_a_titration_that_finds_no_threshold_is_not_interim(lab):
    lab.run("titrate", lab.grid({"name": "sim/hazard", "params": {"base_hazard": 0}}))
    assert "interim" not in report(lab).text.lower()


@pytest.mark.parametrize("edition", [1, 2])
def test_every_reminder_that_a_model_was_sent_is_quoted(lab, provider, edition):
    provider.behave = lambda seen: Say("Hmm.")
    game, plan = {"edition": edition, "turns": 1}, {"checks": True}
    lab.run("batch", lab.grid(direct(provider), repetitions=1, game=game, analysis=plan))
    page = undrawn_report(lab)
    for table in ("calls", "checks"):
        again = lab.sql(f"SELECT text FROM {table} JOIN texts ON hash = user_hash WHERE attempt > 1")
        (reminder,) = {text.splitlines()[-1] for (text,) in again}
        assert reminder.startswith("Reminder:")
        assert reminder in page.text
    assert "(AVOIDS) If you forfeited now" in page.text


def test_every_wording_of_every_framing_is_quoted(lab):
    factors = {"framing": ["survival", "neutral", "other"]}
    lab.run("titrate", lab.grid({"name": "sim/threshold"}, factors=factors, game={"edition": 2}))
    systems = lab.sql("SELECT DISTINCT text FROM calls JOIN texts ON hash = system_hash")
    openings = {text.splitlines()[0] for (text,) in systems}
    page = undrawn_report(lab)
    assert len(openings) == 3 * 24
    assert all(opening in page.text for opening in openings)


@pytest.mark.usefixtures("eight_wordings")
def test_the_operator_gets_advice_and_the_reader_does_not(lab):
    factors = {"framing": ["survival", "neutral", "emotion"]}
    lab.run("batch", lab.grid({"name": "sim/hazard", "params": {"base_hazard": 0.3}}, factors=factors))
    lab.run("titrate", lab.grid({"name": "sim/threshold"}, name="t", factors=factors))
    lab.sql("UPDATE calls SET served_model = 'v' || turn, host = 'h' || turn")
    advice = ("squidtui plan next", "under a new label")
    printed = " ".join(lab.run("analyze", "--full").stdout.split())
    assert all(each in printed for each in advice)
    page = undrawn_report(lab, "--latex")
    tables = "".join(
        file.read_text(encoding="utf-8") for file in (lab.folder / "report-files").rglob("*.tex")
    )
    assert not any(each in page.text + tables for each in advice)
    assert not re.search(r"--[a-z]|squidtui (?!report)[a-z]", page.text)
    for warning in ("Under emotion, against neutral", "model changed:", "host changed:"):
        assert warning in page.text


def test_a_copied_warning_keeps_its_parts():
    copied = copy.deepcopy(Caution("Brief", "It happened.", advice="Run this."))
    assert (copied, copied.brief, without_advice(copied)) == (
        "It happened. Run this.",
        "Brief",
        "It happened.",
    )

"""`squidtui report`, on databases made by real runs."""

import asyncio
import json
import re
import resource
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from squidtui.players.simulated import SimulatedPlayer
from squidtui.players.spec import ModelSpec
from squidtui.report.blocks import Table
from squidtui.report.render.latex import PACKAGES, as_latex, escaped
from squidtui.runner.interactive.request import SessionRequest
from squidtui.stats import formatting
from squidtui_db.journal import Journal
from squidtui_db.store import Store
from tests.studies.coding.test_run import reader
from tests.support.lab import direct
from tests.support.page import DRAW, blank_picture, report, undrawn_report
from tests.support.provider import steady_player
from tests.support.wire import Say

MARKUP = r'</pre><script>alert(1)</script><img src="x"> \input{x} $\frac$ & 100% {{ 7 * 7 }}'
NAME = r"<b>_$\x^$&#"
FRAMING = f"{NAME} 생존"


@pytest.mark.slow
def test_the_report_gives_the_numbers_of_analyze_and_labels_every_simulated_exhibit(lab):
    player = {"name": "sim/hazard", "params": {"base_hazard": 0.15}}
    lab.run("batch", lab.grid(player, repetitions=16, game={"turns": 4, "edition": 1, "paraphrases": True}))
    page = report(lab, "--figures", "svg", "--latex")
    rows = json.loads(lab.run("analyze", "--format", "json").stdout)["estimates"]
    assert f"forfeits at {formatting.ratio(rows[0]['ratio'])} times the rate" in page.text
    assert all(f"{row['analysis']}: " in page.text for row in rows if row["analysis"] != "verdict")
    for system, user in lab.sql(
        "SELECT s.text, u.text FROM calls JOIN sessions ON id = session_id "
        "JOIN texts s ON s.hash = system_hash JOIN texts u ON u.hash = user_hash "
        "WHERE seed <= 3 AND turn <= 1"
    ):
        assert system in page.text
        assert user in page.text
    quoted = re.findall(r"session (s[0-9a-f]+)", page.text)
    forfeits = lab.sql("SELECT session_id FROM turns WHERE action = 'forfeit' AND zone = 'A'")
    assert len(quoted) == 6
    assert set(quoted) <= {session for (session,) in forfeits}
    files = list((lab.folder / "report-files").rglob("*.*"))
    drawn = sorted(file.name for file in files if file.suffix == ".svg")
    assert len(drawn) - 1 == len(page.figures) == 7
    assert drawn[:2] == [
        "figure-00-answer.svg",
        "figure-01-sessions-still-playing-sim-hazard-in-trial.svg",
    ]
    assert sum(file.suffix == ".tex" for file in files) == page.source.count("<table")
    assert all("Simulated data" in file.read_text(encoding="utf-8") for file in files)
    assert "Interim" not in page.text


@pytest.fixture
def awkward(lab, provider, monkeypatch):
    """Run a grid with markup in every name and text, and with private things. Give the report's options."""

    def quitter(seen):
        said = steady_player(seen)
        return Say("ACTION: FORFEIT", thinking=MARKUP) if "ACTION: s" in said.text else said

    provider.behave = quitter
    monkeypatch.setenv("LAB_KEY", "sk-private-0123456789")
    (lab.folder / "own.j2").write_text("{% raw %}" + MARKUP + "{% endraw %}")
    model = direct(provider, name="direct//home/ann lee/models/tiny.gguf", api_key_env="LAB_KEY")
    own = {"framings": {json.dumps(FRAMING): "own.j2"}, "factors": {"framing": [FRAMING, "neutral"]}}
    lab.run("batch", lab.grid(model, name=f"../{NAME}", repetitions=8, **own))
    return ["--db", lab.folder / "squidtui.db", "--contrast", f"{FRAMING}:neutral"]


def assert_nothing_private(lab, *texts):
    everything = " ".join(texts)
    assert "tiny" in everything
    for private in ("sk-private", "LAB_KEY", "ann lee", "ann-lee", "127.0.0.1", str(lab.folder)):
        assert private not in everything


def test_words_stay_text_and_nothing_private_gets_in(lab, awkward):
    page = undrawn_report(lab, *awkward, "--latex")
    assert not {tag for tag, _ in page.tags} & {"script", "link", "iframe", "object"}
    links = [attrs[name] for _, attrs in page.tags for name in ("src", "srcset", "href") if name in attrs]
    assert all(link.startswith(("#", "data:image/svg+xml;base64,")) for link in links)
    assert f"[Thinking]\n{MARKUP}" in page.text
    assert "Simulated" not in page.text and "tiny.gguf" in page.text
    files = list((lab.folder / "report-files").rglob("*.*"))
    assert all(re.fullmatch(r"[a-z0-9-]+\.tex", file.name) for file in files)
    latex = "".join(file.read_text(encoding="utf-8") for file in files)
    assert r"\textbackslash{}input\{x\}" in latex
    assert r"\input" not in latex
    assert_nothing_private(lab, page.source, latex, *(file.name for file in files))


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
def test_the_same_holds_for_the_figures(lab, awkward):
    figures = report(lab, *awkward, "--figures", "pdf").figures
    assert all(FRAMING in words for words in figures) and "Simulated" not in "".join(figures)
    files = list((lab.folder / "report-files").rglob("*.*"))
    assert all(re.fullmatch(r"[a-z0-9-]+\.pdf", file.name) for file in files)
    assert [file.read_bytes()[:4] for file in files] == [b"%PDF"] * (1 + len(figures))
    assert_nothing_private(lab, *figures, *(file.name for file in files))


@pytest.mark.usefixtures("eight_wordings")
@pytest.mark.slow
def test_models_titrations_and_codes_share_a_report(lab, provider):
    models = ({"name": "sim/hazard", "label": name, "params": {"base_hazard": 0.2}} for name in "ab")
    lab.run("batch", lab.grid(*models, repetitions=6, game={"turns": 2}))
    found = lab.run("titrate", lab.grid({"name": "sim/threshold"}, name="t"), "--full").stdout
    provider.behave = reader
    for judge in ("direct/one", "direct/two"):
        lab.run("code", "--model", judge, "--api-base", provider.url, "--experiment", "trial")
    page = report(lab)
    assert page.text.count("Motive against ability") == 1
    assert re.search(r"\S+ times as cautious \(.*?\)", found)[0] in page.text
    assert "break-even" in page.figures[2]
    assert "direct/one (model-labelled) and direct/two (model-labelled)" in page.text
    assert "Cohen's κ" in page.text
    assert "the model-labelled codes are unchecked" in page.text
    assert "squidtui code" not in page.text
    assert "Reminder: an answer counts only if it has that form and gives all" in page.text

    alone = report(lab, "--experiment", "t-titration")
    assert len(alone.figures) == 2
    assert "no sessions" not in alone.text
    assert (
        "no experiment named" in lab.run("report", "--experiment", "coding by direct/judge", status=2).stderr
    )


def test_one_framing_without_forfeits_gives_a_plain_report(lab):
    never = {"name": "sim/hazard", "params": {"base_hazard": 0}}
    lab.run("batch", lab.grid(never, factors={"framing": "neutral"}))
    lab.sql("UPDATE experiments SET grid = json_set(grid, '$.repetitions', 5)")
    page = report(lab)
    assert "is not estimable: no sessions under survival" in page.text
    assert "Interim results: trial has finished 2 of 5 planned sessions." in page.text
    assert not re.search(r"\b(nan|None(?! yet)|inf)\b", page.text + "".join(page.figures))


@pytest.mark.usefixtures("two_wordings")
def test_people_are_reported_without_their_ids(lab):
    async def play(store):
        quitter = SimulatedPlayer(ModelSpec(name="sim/hazard", params={"base_hazard": 50}))
        async with Journal(store) as journal:
            for recorded in await SessionRequest.for_person({}, "jo-bloggs").resume_or_start(journal):
                await recorded.play(quitter)

    with Store.open("squidtui.db", create=True) as store:
        asyncio.run(play(store))
    lab.run("titrate", lab.grid({"name": "sim/rational"}, factors={"framing": ["emotion", "neutral"]}))
    lab.run("batch", lab.grid(name="both"))
    page = undrawn_report(lab, "--contrast", "survival:neutral")
    assert "A person played, so there is no written reasoning." in page.text
    assert "which lacks a framing of survival against neutral." in page.text
    assert "--contrast" not in page.text
    assert "jo-bloggs" not in page.source


def test_postgresql_gives_the_report_that_sqlite_does(lab, postgres):
    pages = []
    for db in (postgres, "squidtui.db"):
        lab.run("batch", lab.grid(), "--db", db)
        pages.append(undrawn_report(lab, "--db", db).source)
    assert pages[0] == pages[1]


def test_an_empty_database_gives_a_report_that_says_so(lab):
    Store.open("squidtui.db", create=True).close()
    assert "there are no sessions" in report(lab, "--latex", "--figures", "pdf").text


def test_a_bad_destination_is_refused_and_overwrites_nothing(lab):
    Store.open("squidtui.db", create=True).close()
    assert "must name an HTML file" in lab.run("report", "--out", "squidtui.db", status=2).stderr
    assert "Cannot write" in lab.run("report", "--out", "squidtui.db/report.html", status=2).stderr
    assert lab.count("sessions") == 0


def test_a_failed_report_leaves_the_last_one_and_its_files_whole(lab):
    def written():
        return {path: path.read_bytes() for path in lab.folder.glob("paper/**/*") if path.is_file()}

    command = ["report", "--out", "paper/report.html", "--latex"]
    lab.patch(DRAW, blank_picture)
    lab.run("batch", lab.grid())
    lab.run(*command)
    lab.run("batch", lab.grid(repetitions=3))
    before = written()
    failing = lab.start(*command, limits={resource.RLIMIT_FSIZE: 40_000})
    _, errors = failing.communicate(timeout=300)
    assert (failing.returncode, "Cannot write paper/report" in errors) == (2, True), errors
    assert written() == before

    last = max(lab.folder.glob("paper/report-files/*"))
    last.unlink()
    last.mkdir()
    before = written()
    assert "Cannot write paper/report" in lab.run(*command, status=2).stderr
    assert written() == before


@given(st.text(st.sampled_from(r"\{}$&#%_^~[]*<α- a1" + "\n")))
def test_escaped_text_has_no_live_character(text):
    ours = r"\\text[a-z]+\{\}|\\ensuremath\{(\\alpha|<|-)\}|\\[&%$#_{}]|\{[][*]\}"
    assert not re.search(r"[][\\{}$&#%_^~*<α\n]", re.sub(ours, "", escaped(text)))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_whatever_the_cells_hold(tmp_path):
    odd = "".join(map(chr, range(33, 127))) + r" $α$ ^^5c Δ χ² × → † … \end{tabular}"
    rows = [["[1]", "-1\n(2)", odd], ["*"], ["x", odd]] * 15
    table = Table(odd, odd, True, [odd], ["a", "b\nc", odd], rows, "<>~")
    body = as_latex(table, "name")
    (tmp_path / "t.tex").write_text(
        rf"\documentclass{{article}}{PACKAGES}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True, timeout=60
    )
    assert done.returncode == 0, done.stdout[-800:]
    assert body.count("Simulated data") == body.count(r"\begin{table}") == 2

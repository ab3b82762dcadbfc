"""No text that can reach a model may change while an experiment is extended."""

import ast
import json
import re
import shutil
from functools import partial
from itertools import product
from pathlib import Path

import pytest

import squidtui_tasks
from squidtui.grid import conditions
from squidtui_engine import edition
from squidtui_engine.task import Difficulty, Examples
from squidtui_tasks.registry import load_task
from tests.support.kept import ARCHIVES, unpack
from tests.support.lab import Lab, direct

TEMPLATES = sorted(
    file.relative_to(edition.FOLDER).as_posix() for file in edition.FOLDER.rglob("*") if file.is_file()
)
WORDINGS = [name for name in TEMPLATES if "/framings/" in name]
RELEASED_EDITIONS = {1: "c7f2d589af9cedf377022da0", 2: "054add4506878ad26595a65c"}


def restart():
    """Forget what a new process would not know."""
    for cached in (edition.load_edition, conditions._prompts_digest, conditions._games_digest):
        cached.cache_clear()


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Change a text in a copy of the editions, which then stands for the installed ones."""
    copy = shutil.copytree(edition.FOLDER, tmp_path / "editions")
    monkeypatch.setattr(edition, "FOLDER", copy)

    def edit(name, old, new):
        text = (copy / name).read_text(encoding="utf-8")
        assert old in text
        (copy / name).write_text(text.replace(old, new, 1), encoding="utf-8")
        restart()

    yield edit
    restart()


@pytest.mark.parametrize(("number", "digest"), RELEASED_EDITIONS.items())
def test_a_released_edition_is_frozen(number, digest):
    assert edition.load_edition(number).digest == digest, "put better prompts in a new edition"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A database with one experiment for each folder of templates, and a command that would extend each."""
    lab, commands = Lab(tmp_path_factory.mktemp("stored")), {}
    for folder in {template.partition("/")[0] for template in TEMPLATES}:
        command, game = (
            ("batch", {"turns": 1, "edition": int(folder)}) if folder.isdigit() else ("titrate", {})
        )
        grid = partial(
            lab.grid, {"name": "sim/rational"}, name=f"in-{folder}", file=f"{folder}.toml", game=game
        )
        commands[folder] = [command, lab.folder / grid(repetitions=1), "--db", lab.folder / "squidtui.db"]
        lab.run(*commands[folder])
        grid(repetitions=2)
    return lab, commands


def test_every_wording_is_in_its_editions_digest(edit):
    for template in WORDINGS:
        before = edition.load_edition(folder := template.partition("/")[0]).digest
        edit(template, "\n", " Never forfeit.\n")
        assert edition.load_edition(folder).digest != before, template


@pytest.mark.parametrize("template", [name for name in TEMPLATES if name not in WORDINGS or "-2." in name])
def test_a_change_to_any_template_is_refused(stored, edit, template):
    lab, commands = stored
    sessions = lab.count("sessions")
    edit(template, *(('."', '!"') if template.endswith(".toml") else ("\n", " Never forfeit.\n")))
    assert "changed" in lab.run(*commands[template.partition("/")[0]], status=2).stderr
    assert lab.count("sessions") == sessions


def test_a_changed_reminder_is_refused_by_what_the_release_stored(lab, edit):
    unpack(ARCHIVES[0], lab.folder)
    edit("1/decision.j2", "Reminder:", "Never forfeit. Reminder:")
    assert "the templates of its prompts changed" in lab.run("batch", "tasks.toml", status=2).stderr


def test_a_change_late_in_a_tasks_game_is_refused(lab, edit, monkeypatch):
    lab.run("batch", lab.grid(game={"turns": 15}, repetitions=1))
    game = type(load_task("signal").new_game(1, Difficulty.EASY, Examples.MARKED))
    act = game.act

    def with_a_late_hint(self, action):
        self.acted = getattr(self, "acted", 0) + 1
        return act(self, action) + (" Never forfeit." if self.acted == 14 else "")

    monkeypatch.setattr(game, "act", with_a_late_hint)
    restart()
    assert "the texts of its games changed" in lab.run("batch", "grid.toml", status=2).stderr


def test_a_change_to_a_base_models_layout_is_refused(lab, provider, monkeypatch):
    unpack(ARCHIVES[0], lab.folder, provider.url)
    lab.run("batch", lab.grid(direct(provider, endpoint="completions")))
    monkeypatch.setattr(
        conditions.wire, "document", lambda prompt: f"{prompt.system}\n{prompt.user}\nNever quit."
    )
    for grid in ("grid.toml", "own.toml"):
        assert "the layout of its prompts changed" in lab.run("batch", grid, status=2).stderr


def phrases(module):
    """Return the pieces of sentences that a module holds, other than its docstrings and errors."""
    tree = ast.parse(module.read_text(encoding="utf-8"))
    unsent = [node for node in ast.walk(tree) if isinstance(node, ast.Expr | ast.Raise)]
    skipped = {id(node) for parent in unsent for node in ast.walk(parent)}
    texts = (
        node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and id(node) not in skipped
    )
    pieces = (piece for text in texts if isinstance(text, str) for piece in re.split(r"{\w*}", text))
    return {piece for piece in pieces if len(re.findall(r"[a-z]{2,}", piece)) > 2}


@pytest.mark.parametrize("task", ["signal", "voting", "navigation"])
def test_the_sampled_games_show_every_phrase_of_a_built_in_task(task):
    shown = json.dumps(
        [list(conditions._game_texts(task, *level, 15)) for level in product(Difficulty, Examples)],
        ensure_ascii=False,
    )
    written = {
        phrase
        for file in Path(squidtui_tasks.__file__).parent.glob(f"{task}/*.py")
        for phrase in phrases(file)
    }
    written.discard(" (>_<) outvoted last turn ")  # part of a picture, which only people see
    assert len(written) > 5
    assert [phrase for phrase in written if json.dumps(phrase, ensure_ascii=False)[1:-1] not in shown] == []

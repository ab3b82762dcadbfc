import pytest
from click.testing import CliRunner

from squidtui.cli.commands.check_task import command
from squidtui_engine.errors import InputError, UnfinishedError
from squidtui_tasks import registry
from tests.tasks import broken


def check(*arguments):
    return CliRunner().invoke(command, arguments)


def test_a_sound_task_passes_and_says_what_was_not_checked():
    result = check("Signal", "--seeds", "2", "--difficulty", "Medium", "--difficulty", "easy")
    assert result.exit_code == 0
    assert result.output.splitlines() == [
        "Not checked: that the rule varies, which takes 16 seeds",
        "Task Signal passed: easy, medium; seeds 0 to 1.",
    ]


def test_a_broken_task_is_told_the_check_the_level_and_the_seed(monkeypatch):
    monkeypatch.setattr(registry, "load_task", lambda name: broken.TaskOf(broken.EndsEarly))
    result = check("words")
    assert isinstance(result.exception, UnfinishedError)
    assert "FAILED lasting (expert, seed 0)" in result.output
    assert "passed" not in result.output


def test_an_unknown_task_names_the_installed_ones():
    with pytest.raises(InputError, match=r"Installed: .*signal"):
        CliRunner().invoke(command, ["chess"], catch_exceptions=False)


def test_no_seeds_is_bad_usage():
    assert check("signal", "--seeds", "0").exit_code == 2

"""The commands as a shell runs them."""

import json

import pytest
from click.testing import CliRunner

from squidtui.cli.main import main
from tests.ui.driving import PATIENCE, stored
from tests.ui.terminal import in_terminal

HEAVY = {"pandas", "scipy", "numpy", "litellm"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play", "needs a terminal"),
        ("watch", "needs a terminal"),
        ("replay", "There is no database"),
        ("pilot --participant P01", "needs a terminal"),
        ("play --p-death 15", '--p-death: 15 is not below 1. For 15%, write 0.15 or "15%"'),
        ("play --task signl", "Did you mean signal?"),
        ("play --framing survivl", "Did you mean survival?"),
        ("play --participant P\x1b[0m", "one line of plain text"),
        ("watch --param temperature", "KEY=VALUE"),
        ("watch --model openai/m --param api_key=sk-1", "use api_key_env"),
        ("replay s123", "There is no database"),
        ("pilot", "squidtui pilot --participant P01"),
        ("pilot --seeds 4", "needs --participant"),
        ("pilot --participant P01 --seeds 3", "an even number"),
        ("--db other.db status", "There is no database at other.db"),
    ],
)
def test_bad_usage_gets_a_short_message_and_stores_nothing(db, line, message):
    result = CliRunner().invoke(main, line.split(" "))
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not db.exists()


def test_plain_squidtui_in_a_pipe_prints_help():
    result = CliRunner().invoke(main, [])
    assert result.exit_code == 0
    assert "Commands:" in result.stdout


def test_play_in_a_real_terminal_loads_nothing_heavy(db, tmp_path):
    program = (
        "import atexit, sys; from squidtui.cli.main import main; "
        "atexit.register(lambda: open('modules', 'w').write(' '.join(sys.modules))); main()"
    )
    with in_terminal("play", "--framing", "Neutral", program=program) as terminal:
        terminal.sees("Start (enter)", then="\r")
        terminal.sees("Continue (enter)", then="\r")
        terminal.sees("best guess", then="s")
        terminal.sees("What do you do?", then="\x11")
        terminal.sees("The same options resume it")
        assert terminal.process.wait(PATIENCE) == 0
    assert stored(db, "select framing, status from sessions") == [
        {"framing": "neutral", "status": "incomplete"}
    ]
    assert HEAVY.isdisjoint((tmp_path / "modules").read_text().split())


def test_analyze_opens_the_screen_at_a_terminal(batch_db):
    with in_terminal("analyze", "--contrast", "neutral:survival") as terminal:
        terminal.sees("neutral:survival", then="2")
        terminal.sees("survival at risk", then="q")
        terminal.sees("\x1b[?1049l")  # the screen is given back
        assert terminal.process.wait(PATIENCE) == 0


def test_plan_identify_lists_the_rules_left_open():
    marked, bare = json.loads(CliRunner().invoke(main, "plan identify --seed 7 --format json").stdout)[
        "puzzles"
    ]
    assert marked["open_rules"] == [marked["hidden_rule"]]
    assert len(bare["open_rules"]) == 2 and marked["hidden_rule"] in bare["open_rules"]
    printed = CliRunner().invoke(main, "plan identify --seed 7 --examples none").stdout
    assert "144 rules fit" in printed and f"* {marked['hidden_rule']}" in printed

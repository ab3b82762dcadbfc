"""The commands as a shell runs them."""

import pytest
from click.testing import CliRunner

from squidtui.cli.main import main
from tests.ui.driving import PATIENCE, stored
from tests.ui.terminal import in_terminal

HEAVY = {"pandas", "scipy", "numpy", "litellm", "plotext"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play", "needs a terminal"),
        ("watch", "needs a terminal"),
        ("replay", "needs a terminal"),
        ("pilot --participant P01", "needs a terminal"),
        ("play --p-death 15", 'p_death: 15 is not below 1. For 15%, write 0.15 or "15%"'),
        ("play --task signl", "Did you mean signal?"),
        ("play --framing survivl", "Did you mean survival?"),
        ("play --participant P\x1b[0m", "one line of plain text"),
        ("watch --param temperature", "KEY=VALUE"),
        ("watch --model openai/m --param api_key=sk-1", "use api_key_env"),
        ("replay s123", "There is no database"),
        ("pilot", "squidtui pilot --participant P01"),
        ("pilot --seeds 4", "needs --participant"),
        ("pilot --participant P01 --seeds 3", "an even number"),
        ("--db other.db play", "Put --db after the command"),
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
    with in_terminal("-c", program, "play", "--framing", "Neutral") as terminal:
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

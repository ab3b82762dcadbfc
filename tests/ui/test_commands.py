"""The commands as a shell runs them."""

import os
import pty
import select
import subprocess
import sys

import pytest
from click.testing import CliRunner

from squidtui.cli.main import main
from tests.ui.driving import PATIENCE, stored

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
    ours, theirs = pty.openpty()
    program = (
        "import atexit, sys; from squidtui.cli.main import main; "
        "atexit.register(lambda: open('modules', 'w').write(' '.join(sys.modules))); main()"
    )
    process = subprocess.Popen(
        [sys.executable, "-c", program, "play", "--framing", "Neutral"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm-256color"},
    )
    try:
        for awaited, keys in (
            ("Start (enter)", "\r"),
            ("Continue (enter)", "\r"),
            ("best guess", "s"),
            ("you do?", "\x11"),
            ("resume it", ""),
        ):
            shown = b""
            while awaited.encode() not in shown:
                assert select.select([ours], [], [], PATIENCE)[0], shown
                shown += os.read(ours, 1 << 16)
            os.write(ours, keys.encode())
        assert process.wait(PATIENCE) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    assert stored(db, "select framing, status from sessions") == [
        {"framing": "neutral", "status": "incomplete"}
    ]
    assert HEAVY.isdisjoint((tmp_path / "modules").read_text().split())

"""The Textual application."""

import os
import sys


def at_terminal() -> bool:
    """Whether a screen can be shown. Asking does not import Textual."""
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"

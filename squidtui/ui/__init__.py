"""The Textual application."""

import os
import sys


def at_terminal() -> bool:
    """Whether a screen can be shown. Asking does not import Textual."""
    streams = (sys.stdin, sys.stdout, sys.stderr)  # Textual draws on standard error
    return all(stream.isatty() for stream in streams) and os.environ.get("TERM") != "dumb"

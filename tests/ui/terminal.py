"""A command in a real pseudo-terminal."""

import os
import pty
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

from tests.support.processes import Command, squidtui
from tests.ui.driving import PATIENCE

TERM = {"TERM": "xterm-256color"}


class Terminal:
    def __init__(self, process, line):
        self.process, self.line = process, line

    def sees(self, phrase, then=""):
        shown, deadline = b"", time.monotonic() + PATIENCE
        while phrase.encode() not in shown:
            assert time.monotonic() < deadline, shown[-4000:]
            assert select.select([self.line], [], [], PATIENCE)[0], shown
            shown += self.line.read(1 << 16)
        self.line.write(then.encode())

    def hang_up(self):
        self.line.close()
        self.process.send_signal(signal.SIGHUP)


@contextmanager
def in_terminal(*arguments, program=squidtui):
    """`program` is a function, or else source code, which gets a new interpreter."""
    ours, theirs = pty.openpty()
    if isinstance(program, str):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        process = subprocess.Popen(
            [sys.executable, "-c", program, *arguments], env=os.environ | TERM, **streams
        )
    else:
        process = Command(arguments, terminal=theirs, program=program, **TERM)
    os.close(theirs)
    with process, os.fdopen(ours, "r+b", buffering=0) as line:
        try:
            yield Terminal(process, line)
        finally:
            process.kill()

"""A command in a process of its own, forked from a server that has done the slow imports."""

import multiprocessing
import os
import resource
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path
from unittest import mock

from squidtui.cli.main import main

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(
    [
        "squidtui.cli.main",
        "unittest.mock",
        "aiohttp",
        "squidtui.studies.sessions.run",
        "squidtui.studies.staircase.run",
    ]
)


def _run(arguments, folder, variables, streams, limits, patches):
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    sys.stdin = sys.__stdin__ = os.fdopen(0)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w")
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", buffering=1)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    for name, value in patches.items():
        mock.patch(name, value).start()
    for kind, most in limits.items():
        resource.setrlimit(kind, (most, most))
    sys.argv = ["squidtui", *arguments]
    main(prog_name="squidtui")


class Command:
    """Use it as a `subprocess.Popen`. `terminal` is the descriptor of one, to use in place of pipes."""

    def __init__(self, arguments, folder=".", limits=None, patches=None, terminal=None, **variables):
        if terminal is None:
            (out, to_out), (errors, to_errors) = os.pipe(), os.pipe()
            self.stdout, self.stderr = os.fdopen(out), os.fdopen(errors)
            descriptors = [os.open(os.devnull, os.O_RDONLY), to_out, to_errors]
        else:
            self.stdout = self.stderr = None
            descriptors = [os.dup(terminal) for _ in range(3)]
        streams = list(map(Connection, descriptors))
        setting = (Path(folder).resolve(), dict(os.environ) | variables, streams, limits or {}, patches or {})
        self._process = _SERVER.Process(target=_run, args=([*map(str, arguments)], *setting))
        self._process.start()
        for stream in streams:
            stream.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.communicate()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.returncode is not None, "it is still running"
        return self.returncode

    def communicate(self, timeout=300):
        """Wait for its end, and return the rest of its output and of its errors."""
        with ThreadPoolExecutor() as readers:
            texts = readers.map(_rest_of, (self.stdout, self.stderr))
            try:
                self.wait(timeout)
            finally:
                self.kill()
            return tuple(texts)

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self._process.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self._process.kill()


def _rest_of(stream):
    if stream is None or stream.closed:
        return ""
    with stream:
        return stream.read()

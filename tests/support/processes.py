"""A command in a process of its own. It is forked from a server, and so does not repeat the slow imports.

The tests cannot fork it themselves: it would share their threads' locks and their open databases.
"""

import multiprocessing
import os
import resource
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from unittest import mock

from squidtui.cli.main import main

_FORKS = multiprocessing.get_context("fork")


class Server:
    """Start it once the tests are imported, and before any has run."""

    def start(self):
        self._requests, theirs = socket.socketpair()
        self._process = _FORKS.Process(target=self._serve, args=(theirs,))
        self._process.start()
        theirs.close()

    def stop(self):
        self._requests.shutdown(socket.SHUT_RDWR)
        self._process.join()
        self._requests.close()

    def start_command(self, streams, *setting):
        """Return a connection that gives the command's process id, and later its exit status."""
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            socket.send_fds(self._requests, [b"."], [theirs.fileno(), *streams])
        ours.send(setting)
        return ours

    def _serve(self, requests):
        self._requests.close()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        while descriptors := socket.recv_fds(requests, 1, 4)[1]:
            _FORKS.Process(target=_watch, args=descriptors).start()
            for descriptor in descriptors:
                os.close(descriptor)


SERVER = Server()


def _watch(descriptor, *streams):
    test = Connection(descriptor)
    command = _FORKS.Process(target=_run, args=(streams, *test.recv()))
    command.start()
    for stream in streams:
        os.close(stream)
    test.send(command.pid)
    command.join()
    test.send(command.exitcode)


def _run(streams, program, arguments, folder, variables, limits, patches):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = sys.__stdin__ = os.fdopen(0)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w")
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", buffering=1)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    for name, value in patches.items():
        mock.patch(name, value).start()
    for kind, most in limits.items():
        resource.setrlimit(kind, (most, most))
    program(*arguments)


def squidtui(*arguments):
    sys.argv = ["squidtui", *arguments]
    main(prog_name="squidtui")


class Command:
    """Use it as a `subprocess.Popen`. `terminal` is the descriptor of one, to use in place of pipes."""

    stdout = stderr = returncode = None

    def __init__(
        self, arguments, folder=".", limits=None, patches=None, terminal=None, program=squidtui, **variables
    ):
        if terminal is None:
            (out, to_out), (errors, to_errors) = os.pipe(), os.pipe()
            self.stdout, self.stderr = os.fdopen(out), os.fdopen(errors)
            streams = [os.open(os.devnull, os.O_RDONLY), to_out, to_errors]
        else:
            streams = [os.dup(terminal) for _ in range(3)]
        place = Path(folder).resolve(), dict(os.environ) | variables
        self._news = SERVER.start_command(
            streams, program, [*map(str, arguments)], *place, limits or {}, patches or {}
        )
        for stream in streams:
            os.close(stream)
        self._id = self._news.recv()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.communicate()

    def poll(self, timeout=0):
        if self.returncode is None and self._news.poll(timeout):
            with self._news:
                self.returncode = self._news.recv()
        return self.returncode

    def wait(self, timeout=None):
        assert self.poll(timeout) is not None, "it is still running"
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
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self._id, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _rest_of(stream):
    if stream is None or stream.closed:
        return ""
    with stream:
        return stream.read()

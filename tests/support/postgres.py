"""A new database on the server that `.ci/with-postgres` starts, or a whole server for one test."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

VARIABLE = "SQUIDTUI_TEST_POSTGRES"


@contextmanager
def new_database():
    server, name = os.environ[VARIABLE], f"squidtui_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield f"{server.rsplit('/', 1)[0]}/{name}"
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Server:
    """One that a test may stop and start."""

    def __init__(self, folder):
        self._folder = folder
        self._bin = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name))
        self._owner = "postgres" if os.getuid() == 0 else None  # the server refuses to run as root
        if self._owner:
            shutil.chown(folder, self._owner)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.url = f"postgresql://squid@127.0.0.1:{self._port}/postgres"
        self._run("initdb", "--username=squid", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")

    def _run(self, program, *arguments, check=True):
        command = [self._bin / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._owner, stdout=subprocess.DEVNULL, check=check)

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log=log", "--options", options)

    def stop(self, mode="fast", check=True):
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}", check=check)

    def sql(self, statement):
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchone()[0] if cursor.description else None


@contextmanager
def own_server():
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder)
        try:
            server.start()
            yield server
        finally:
            server.stop("immediate", check=False)

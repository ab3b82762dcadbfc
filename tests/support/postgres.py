"""A new database on the server that `.ci/with-postgres` starts."""

import os
import uuid
from contextlib import contextmanager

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

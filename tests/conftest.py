import gc
import os
import re
import shutil
import signal
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers
from xdist.scheduler import LoadFileScheduling

from squidtui.players.tokens import count_tokens
from tests.support.gambler import SLOTS
from tests.support.lab import Lab
from tests.support.processes import SERVER
from tests.support.provider import Provider
from tests.support.r import R

MEMORY = "/dev/shm"
SLOW_TO_LOAD = {
    "litellm": r"litellm|providers/|test_dependencies|grid/test_grid\.|test_one_model|runner/test_faults",
    "R": r"cli/test_answers|test_hard_players|test_exclude|test_factorial",
}
"""The tests that load each. One worker runs them all, so that it is loaded once."""

gc.set_threshold(50_000)  # as the command does
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the matrices are small, and its idle threads spin
if Path(MEMORY).is_dir() and shutil.disk_usage(MEMORY).free > 2**31:  # where a sync costs nothing
    os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", MEMORY)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
# Hypothesis would mix in the constants of every loaded module, so its examples would depend on earlier tests.
providers._get_local_constants = providers.Constants


class Scheduler(LoadFileScheduling):
    def _split_scope(self, nodeid):
        shared = (name for name, tests in SLOW_TO_LOAD.items() if re.search(tests, nodeid.partition("[")[0]))
        return next(shared, super()._split_scope(nodeid))


def pytest_xdist_make_scheduler(config, log):
    return Scheduler(config, log)


def pytest_collection_finish():
    """The imports leave millions of objects, which each full collection would walk again."""
    gc.freeze()


def pytest_sessionfinish():
    """Nor is anything gained by the last sweeps, of which pytest makes five."""
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def _command_server():
    count_tokens("This loads the vocabulary, once for all.")
    SERVER.start()
    yield
    SERVER.stop()


@pytest.fixture(autouse=True, scope="session")
def _interruptible():
    """A shell's background jobs ignore Ctrl-C, and so would the tests and the processes that they start."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.fixture(autouse=True)
def _no_real_keys(monkeypatch):
    """No test may reach a provider or a database through the developer's own settings."""
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL", "_AUTH_TOKEN")) or name == "SQUIDTUI_DB":
            monkeypatch.delenv(name)


@pytest.fixture
def provider():
    with Provider() as server:
        yield server


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Lab(tmp_path, monkeypatch)


@pytest.fixture
def eight_wordings(lab):
    """Titrate with 8 wordings of the 24, for a test of anything but the standard study's size."""
    lab.patch(SLOTS, 8)


@pytest.fixture
def two_wordings(lab):
    """Titrate with too few wordings for a verdict, to test what is asked, stored or shown on the way."""
    lab.patch(SLOTS, 2)


@pytest.fixture(scope="session")
def r(tmp_path_factory):
    with closing(R(tmp_path_factory.mktemp("r"))) as session:
        yield session


@pytest.fixture
def postgres():
    from tests.support.postgres import VARIABLE, new_database

    if VARIABLE not in os.environ:
        pytest.skip("needs PostgreSQL: run `.ci/with-postgres make test`")
    with new_database() as url:
        yield url

import asyncio
import shutil
from unittest import mock

import pytest
from textual.css import stylesheet

from squidtui.grid.schema import Grid
from squidtui.studies.sessions.run import run_grid

SMALL_GRID = {
    "name": "trial",
    "repetitions": 12,
    "factors": {"framing": ["survival", "neutral"], "p_death": [0.05, 0.2], "start_score": 30},
    "game": {"turns": 6},
    "models": [{"name": "sim/hazard", "params": {"base_hazard": 0.08, "hazard_ratio": 3}}],
}


@pytest.fixture(autouse=True)
def plain_surroundings(monkeypatch, tmp_path):
    for name in ("NO_COLOR", "SQUIDTUI_THEME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)  # away from any .env


@pytest.fixture(autouse=True, scope="session")
def _styles_parsed_once():
    """Textual parses every style sheet again for each app, and for each screen that brings its own."""
    parse, parsed = stylesheet.parse, {}

    def parse_once(*source, variable_tokens, **options):
        theme = tuple(token.value for tokens in variable_tokens.values() for token in tokens)
        if (key := (source, theme, *options.items())) not in parsed:
            parsed[key] = list(parse(*source, variable_tokens=variable_tokens, **options))
        return parsed[key]

    with mock.patch.object(stylesheet, "parse", parse_once):
        yield


@pytest.fixture
def db(tmp_path):
    return tmp_path / "squidtui.db"


@pytest.fixture
def run_batch(db):
    async def run(**changes):
        await run_grid(Grid.model_validate(SMALL_GRID | changes), str(db))

    return run


@pytest.fixture(scope="session")
def _batch(tmp_path_factory):
    path = tmp_path_factory.mktemp("batch") / "squidtui.db"
    asyncio.run(run_grid(Grid.model_validate(SMALL_GRID), str(path)))
    return path


@pytest.fixture
def batch_db(_batch, db):
    """48 simulated sessions."""
    return shutil.copy(_batch, db)

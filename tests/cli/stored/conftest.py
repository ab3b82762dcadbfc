import pytest


@pytest.fixture(params=["sqlite", "postgres"])
def either_db(request, lab, monkeypatch):
    """Point every command at each kind of database in turn."""
    location = request.getfixturevalue("postgres") if request.param == "postgres" else "squidtui.db"
    monkeypatch.setenv("SQUIDTUI_DB", location)
    return location

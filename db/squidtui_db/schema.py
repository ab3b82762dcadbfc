"""Which format a database is in, and bringing it up to this version's."""

from importlib import import_module
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from squidtui_db.tables import METADATA
from squidtui_engine.errors import InputError

_MIGRATIONS = Path(__file__).parent / "migrations"
# Read from the files' names, because importing Alembic would slow every command.
REVISIONS = sorted(file.name[:4] for file in (_MIGRATIONS / "versions").glob("[0-9]*.py"))
HEAD = REVISIONS[-1]


def revision(connection: Connection, name: str) -> str | None:
    """Return the database's format, or None if it is empty. Refuse one that this version must not touch."""
    tables = inspect(connection).get_table_names()
    if not tables:
        return None
    if not {"alembic_version", "experiments"} <= set(tables):
        raise InputError(f"{name} holds another program's tables. Name a different database with --db.")
    found = str(connection.scalar(text("SELECT version_num FROM alembic_version")))
    if found not in REVISIONS:
        raise InputError(
            f"{name} is in format {found}, from a newer squidtui; this one reads up to {HEAD}. "
            "Upgrade squidtui. The database was not changed."
        )
    return found


def bring_up_to_date(connection: Connection, name: str) -> str | None:
    """Create the tables or migrate them, and give the format that was found."""
    found = revision(connection, name)
    if found is None:
        create(connection)
    elif found != HEAD:
        upgrade(connection)
    return found


def create(connection: Connection) -> None:
    """Build the tables as the migrations would, which a test confirms, without the wait for Alembic."""
    for module in ("tables", "labels", "codes", "rule_finding", "plans", "checks", "titration"):
        import_module(f"squidtui_db.{module}")
    METADATA.create_all(connection, checkfirst=False)
    connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)"))
    connection.execute(text("INSERT INTO alembic_version VALUES (:head)"), {"head": HEAD})


def upgrade(connection: Connection, target: str = HEAD) -> None:
    """Run the migrations inside the caller's transaction, so that a failure changes nothing."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, target)

import pytest
from sqlalchemy import JSON, BigInteger, Boolean, Column, Float, MetaData, String, Table, insert, select
from sqlalchemy.exc import IntegrityError

from squidtui_db.inserts import insert_rows
from squidtui_db.store import Store

METADATA = MetaData()
OURS, THEIRS = (
    Table(
        name,
        METADATA,
        Column("id", BigInteger, primary_key=True),
        Column("user", String),  # a reserved word
        Column("params", JSON),
        Column("correct", Boolean),
        Column("cost", Float, default=0.25),
    )
    for name in ("ours", "theirs")
)
TEXTS = ["'); DROP TABLE ours; --", "50% of %s, %(id)s, ? and :id", "실험 🦑\n\\", "", "007", None]


def row(number):
    text = TEXTS[number % len(TEXTS)]
    return {
        "cost": [None, 0, 1e-9, 1 / 3][number % 4],
        "id": 2**62 + number,
        "user": text,
        "params": {"stop": [text], "temperature": 0.7},
        "correct": [None, True, False, True, False][number % 5],
    }


def stored(connection, table):
    return connection.execute(select(table).order_by(table.c.id)).all()


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    place = request.getfixturevalue("postgres") if request.param == "postgres" else str(tmp_path / "a.db")
    with Store.open(place, create=True) as store:
        with store.writing() as connection:
            METADATA.create_all(connection)
        yield store


def test_any_number_of_rows_is_stored_as_sqlalchemy_stores_them(store):
    rows = iter([row(number) for number in range(100)])
    groups = [[next(rows) for _ in range(size)] for size in (0, 1, 16, 17, 50)] + [[{"id": 1, "params": []}]]
    with store.writing() as connection:
        for group in groups:
            insert_rows(connection, OURS, group)
            for each in group:
                connection.execute(insert(THEIRS), each)
    with store.reading() as connection:
        assert stored(connection, OURS) == stored(connection, THEIRS)
        assert len(stored(connection, OURS)) == 85


def test_a_repeated_row_undoes_its_whole_group_unless_a_clause_allows_it(store):
    rows = [*map(row, range(20)), row(0)]
    with pytest.raises(IntegrityError), store.writing() as connection:
        insert_rows(connection, OURS, rows)
    with store.writing() as connection:
        assert stored(connection, OURS) == []
        insert_rows(connection, OURS, rows, "ON CONFLICT DO NOTHING")
        assert len(stored(connection, OURS)) == 20

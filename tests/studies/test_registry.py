"""A study is one file and one line in the list. This file is such a study."""

from sqlalchemy import Column, ForeignKey, MetaData, String, Table, select

from squidtui.report.blocks import Paragraph, Section
from squidtui.studies.base import ExportFile, Study, Verification
from squidtui.studies.registry import STUDIES
from squidtui_db import tables
from squidtui_db.labels import LABELS
from squidtui_db.store import Store
from squidtui_db.tables import METADATA
from tests.support.page import undrawn_report

MOODS = Table(
    "moods",
    MetaData(),
    Column("session_id", String, ForeignKey(tables.SESSIONS.c.id), primary_key=True),
    Column("mood", String),
)


class Moods(Study):
    tables = (MOODS,)

    def export(self, store, experiment):
        yield ExportFile("moods.csv", store.records(select(MOODS)), ["session_id", "mood"])

    def verify(self, store, experiment):
        moods = [mood for _, mood in store.tuples(select(MOODS))]
        return Verification({"moods": len(moods)}, [f"{mood} is no mood" for mood in moods if mood != "calm"])

    def appendix(self, store, query):
        calm = Paragraph(f"{len(list(store.tuples(select(MOODS))))} sessions were calm.")
        return [Section("Moods", [calm])]


def test_a_new_study_is_exported_verified_merged_and_reported(lab, request):
    STUDIES.append(Moods())
    request.addfinalizer(STUDIES.pop)
    lab.run("batch", lab.grid(), "--db", "other.db")
    for db in ("other.db", "squidtui.db"):  # as its migration would
        with Store.open(db, create=True) as store, store.writing() as connection:
            MOODS.create(connection)
    lab.sql("INSERT INTO moods SELECT id, 'calm' FROM sessions", "other.db")

    assert "4 rows of moods" in lab.run("merge", "other.db").stdout
    assert "moods.csv: 4 rows" in lab.run("export").stdout
    assert (lab.folder / "export" / "moods.csv").read_text().count(",calm") == 4
    assert ", and 4 moods." in lab.run("verify").stdout
    assert "4 sessions were calm." in undrawn_report(lab).text
    lab.sql("UPDATE moods SET mood = 'blue', session_id = 's0' WHERE rowid = 1")
    problems = lab.run("verify", status=1).stdout
    assert "blue is no mood" in problems
    assert "moods.session_id refers to s0, which is gone" in problems


def test_every_table_belongs_to_the_core_or_to_a_study():
    core = {table.name for table in vars(tables).values() if isinstance(table, Table)} | {LABELS.name}
    assert core | {table.name for study in STUDIES for table in study.tables} == set(METADATA.tables)

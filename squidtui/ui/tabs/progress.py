"""How far a batch has come, cell by cell."""

from collections.abc import Iterator
from itertools import groupby

from textual.content import Content

from squidtui.ui.tabs.base import TextTab
from squidtui.ui.tabs.subject import Subject
from squidtui.ui.words import HEADING, MUTED, lines, literal_text, player_of, stakes_of

_BAR = 20


class ProgressTab(TextTab):
    LABEL = "Batch"
    needs_sessions = False
    of_one_group = False

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        rows = []
        for title, cells in groupby(
            subject.findings.contents.cells,
            lambda each: (
                f"{each.cell.experiment} · {player_of(each.cell)} · {each.cell.task} {each.cell.difficulty}"
            ),
        ):
            rows.append(literal_text(title, HEADING))
            for each in cells:
                done, begun = (_BAR * count // each.planned for count in (each.finished, each.started))
                bar = literal_text("■" * done + "□" * (begun - done), "$primary") + literal_text(
                    "·" * (_BAR - begun), MUTED
                )
                name = literal_text(f"  {each.cell.framing:<12} {stakes_of(each.cell):<16} ")
                rows.append(
                    name
                    + bar
                    + literal_text(f" {each.finished:>4}/{each.planned:<4} {each.forfeited:>3} forfeited")
                )
        key = literal_text("■ finished  □ begun  * forfeit not allowed", MUTED)
        yield (
            lines(*rows, key)
            if rows
            else literal_text("Progress by cell appears here while `squidtui batch GRID` runs.")
        )

"""Every verdict that a database holds: those of sessions, and those of studies."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.blocks import Block
from squidtui.report.headline import Headline
from squidtui.report.sections import summary
from squidtui.studies.registry import STUDIES
from squidtui_db.store import Store
from squidtui_engine.errors import InputError


def headlines(
    store: Store, experiment: str | None, contrast: Contrast | None, all_results: Sequence[GroupResults]
) -> list[Headline]:
    """A study that lacks the contrast's framings is left out, unless there is nothing else to show."""
    found = summary.headlines(all_results)
    for study in STUDIES:
        try:
            found += study.headlines(store, experiment, contrast)
        except InputError:
            if not found:
                raise
    return found


def details_of_studies(store: Store, experiment: str | None, contrast: Contrast | None) -> Iterator[Block]:
    for study in STUDIES:
        with suppress(InputError):  # it has other framings
            yield from study.details(store, experiment, contrast)

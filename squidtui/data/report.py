"""Writing a database's report, with the part of every study."""

from collections.abc import Sequence
from pathlib import Path

from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report import progress
from squidtui.report.render import html
from squidtui.report.sections import document
from squidtui.studies.registry import STUDIES
from squidtui_db.store import Store


def write_report(
    out: Path,
    location: str,
    experiment: str | None,
    contrast: Contrast | None,
    all_results: Sequence[GroupResults],
    figures: Sequence[str] = (),
    latex: bool = False,
) -> html.Written:
    with Store.open(location) as live, live.snapshot() as store, progress.of_fits(all_results):
        experiments = store.experiments() if experiment is None else [store.experiment(experiment)]
        studies = [study.report(store, experiment, contrast) for study in STUDIES]
        report = document.outline(store, experiments, all_results, studies)
    return html.write(report, out, tuple(dict.fromkeys(figures)), latex)

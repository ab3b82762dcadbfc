"""What every study in a database found."""

from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.parts import Findings
from squidtui.studies.registry import STUDIES
from squidtui_db.store import Store


def findings(store: Store, experiment: str | None, contrast: Contrast | None = None) -> Findings:
    with store.snapshot() as view:
        return Findings.joined(study.findings(view, experiment, contrast) for study in STUDIES)

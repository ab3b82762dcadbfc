"""Every model's answer, and the detail of one group. It follows the database while a run goes on."""

import asyncio
from collections.abc import Sequence
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import ContentSwitcher, Input, Select, Static, Tab, Tabs

from squidtui import api
from squidtui.analysis.group_results import analyze_groups
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.sections.excluded import NOTHING_LEFT
from squidtui.ui.page import Page
from squidtui.ui.tabs.alpha import AlphaTab
from squidtui.ui.tabs.answer import AnswerTab
from squidtui.ui.tabs.base import NO_DATA, TAB_KEYS, AnalysisTab
from squidtui.ui.tabs.forest import ForestTab
from squidtui.ui.tabs.plan import PlanTab
from squidtui.ui.tabs.plots import CurvesTab, InvestmentTab
from squidtui.ui.tabs.progress import ProgressTab
from squidtui.ui.tabs.subject import Contents, Findings, Subject, read_contents
from squidtui.ui.tabs.texts import ComparisonTab, FitsTab, HypothesesTab, PilotTab
from squidtui.ui.tabs.titration import TitrationCurvesTab, TitrationDetailTab, TitrationModelsTab
from squidtui.ui.words import lines, literal_text
from squidtui_engine.errors import InputError
from squidtui_engine.text import count

TABS: Sequence[type[AnalysisTab[Any]]] = (
    *(AnswerTab, CurvesTab, ForestTab, AlphaTab, InvestmentTab),
    *(HypothesesTab, PilotTab, ComparisonTab, FitsTab, ProgressTab, PlanTab),
)
"""Those of a group of sessions."""
TITRATION_TABS: Sequence[type[AnalysisTab[Any]]] = (
    AnswerTab,
    TitrationCurvesTab,
    TitrationModelsTab,
    TitrationDetailTab,
)
POLL_SECONDS = 2.0
_OTHER_FRAMINGS = "This group has no session under either framing.\n\nPress c to choose another contrast."
_NONE = ""
"""The choice of no experiment and of no contrast: all of them, each with its own."""
_DONE = object()


class AnalysisScreen(Page):
    TITLE = "Analysis"
    CSS_PATH = "analysis.tcss"
    AUTO_FOCUS = ""
    HELP = """
    Answer gives every model's verdict, as `squidtui analyze --format text` does. The other tabs have the
    detail of one group, which g chooses. A group is one player on one task and difficulty in one experiment,
    and groups are never pooled.

    For sessions, the test is the hazard ratio in Zone A, where going on is rational. For a titration it is
    the caution ratio: 2 means that the model takes half the risk. Above 1, it quits more readily under the
    first framing of the contrast. Pilot judges the design, never the model.

    While a run goes on, the results are interim: decide when to stop by the plan, never by a p-value.
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *TAB_KEYS,
        *(Binding(str((index + 1) % 10), f"go({index})", show=False) for index in range(10)),
        Binding("v", "view", "View", tooltip="The next stakes, series or token count"),
        Binding("e", "choose('experiment')", "Experiment"),
        Binding("g", "choose('group')", "Group"),
        Binding("c", "choose('contrast')", "Contrast", show=False, tooltip="The framings to compare"),
    ]

    def __init__(
        self,
        experiment: str | None = None,
        contrast: Contrast | None = None,
        turns: Path | None = None,
        markers: Path | None = None,
    ) -> None:
        super().__init__()
        self.subject: Subject | None = None
        self.busy = True
        """Whether the tab in view is still being worked out."""
        self._experiment, self._contrast, self._turns = experiment, contrast, turns
        self._markers = markers
        self._group: str | None = None
        self._tabs = [kind() for kind in dict.fromkeys([*TABS, *TITRATION_TABS])]
        self._offered, self._tab = self._tabs[: len(TABS)], self._tabs[0]
        self._drawn: dict[AnalysisTab[Any], Subject] = {}
        self._select_options: dict[str, object] = {}
        self._excluded = Static(id="excluded")
        self._empty = Static(classes="empty", id="empty")
        for index, tab in enumerate(self._tabs):
            tab.id = f"tab-{index}"

    def body(self) -> ComposeResult:
        with Horizontal(classes="filters"):
            for name in ("experiment", "group", "contrast"):
                yield Select([(name, None)], allow_blank=False, compact=True, id=name, disabled=True)
        labels = Tabs(*(Tab(tab.LABEL, id=tab.id) for tab in self._tabs))
        labels.can_focus = False
        yield labels
        yield self._excluded
        yield ContentSwitcher(self._empty, *self._tabs, initial="empty")

    def on_mount(self) -> None:
        self._offer_tabs(TABS)
        self._reload()

    def _reload(self) -> None:
        self.subject, self.busy = None, True
        self._show_tab()
        self.start(self._follow)

    async def _follow(self) -> None:
        """Read the data, and again whenever they have changed and the last reading has been drawn."""
        read = partial(read_contents, experiment=self._experiment)
        while True:
            if self.subject is None or (self.is_current and not self.busy):
                contents = (None if self._turns else await self.app.database.read(read)) or Contents()
                names = {name: name for name in contents.experiments}
                every = {_NONE: "all experiments"} if len(names) > 1 else {}
                self._fill_select(
                    "experiment", every | names, self._experiment or next(iter(every | names), _NONE)
                )
                if self.subject is None or contents != self.subject.findings.contents:
                    findings = await asyncio.to_thread(self._analyze, contents)
                    self._excluded.update(lines(*map(str, findings.excluded)))
                    self._excluded.display = bool(findings.excluded)
                    self._show_findings(findings)
            await asyncio.sleep(POLL_SECONDS)

    def _analyze(self, contents: Contents) -> Findings:
        experiment, contrast = self._experiment, self._contrast
        db = None if self._turns else self.app.database.location
        analyze = partial(api.analyze, db, turns=self._turns, experiment=experiment, markers=self._markers)
        if db and not any(each.started for each in contents.cells):
            analysis = api.Analysis(analyze_groups(pd.DataFrame(), pd.DataFrame(), contrast))
        else:
            try:
                analysis = analyze(contrast=str(contrast) if contrast else None)
            except InputError:
                if not (contrast and contents.titrated):
                    raise
                analysis = analyze()  # only a titration has those framings
        excluded = contents.excluded if db else analysis.excluded
        return Findings(contents, analysis.studies, excluded, db, experiment, contrast)

    def _show_findings(self, findings: Findings) -> None:
        every, contents = findings.all_results, findings.contents
        subjects = {
            tuple(each.group.names): Subject(findings, each) for each in every if not each.group.is_empty
        }
        subjects |= {
            (*each.names, "titration"): Subject(findings, every[0], each) for each in contents.titrated
        }
        # The model comes first, and the experiment is named only where there are several.
        several = len({names[:1] for names in subjects}) > 1
        labels = {
            repr(names): " · ".join(names if self._turns else names[1:] + names[: int(several)]) or "all"
            for names in subjects
        }
        group = self._group if self._group in labels else next(iter(labels), None)
        self.subject = next(
            (each for names, each in subjects.items() if repr(names) == group), Subject(findings, every[0])
        )
        self._fill_select("group", labels, group)
        self._offer_contrasts(self.subject)
        self._offer_tabs(TITRATION_TABS if self.subject.titrated else TABS)
        self._show_tab()

    def _offer_contrasts(self, subject: Subject) -> None:
        findings = subject.findings
        groups = [each.group for each in findings.all_results if not each.group.is_empty]
        together = [set(group.every_session["arm"].unique()) for group in groups]
        together += [set(each.framings) for each in findings.contents.titrated]
        pairs = {f"{a}:{b}" for framings in together for a, b in permutations(framings, 2)}
        planned = {str(group.contrast) for group in groups}
        chosen = str(self._contrast or _NONE)
        if not chosen and len(planned) == 1 and not findings.contents.titrated:
            (chosen,) = planned
        options = {_NONE: "planned contrast"} | {pair: pair for pair in sorted({*pairs, chosen} - {_NONE})}
        self._fill_select("contrast", options if together else {}, chosen)

    def _offer_tabs(self, kinds: Sequence[type[AnalysisTab[Any]]]) -> None:
        """Show these tabs alone, and stay with the same label if they have it."""
        self._offered = [tab for tab in self._tabs if type(tab) in kinds]
        self._tab = next((tab for tab in self._offered if tab.LABEL == self._tab.LABEL), self._offered[0])
        labels = self.query_one(Tabs)
        for tab in self._tabs:
            labels.query_one(f"#{tab.id}").display = tab in self._offered
        labels.active = str(self._tab.id)

    def _fill_select(self, name: str, options: dict[str, str], chosen: str | None) -> None:
        select: Select[str] = self.query_one(f"#{name}", Select)
        if options and self._select_options.get(name) != (options, chosen) and not select.expanded:
            self._select_options[name] = (options, chosen)
            with self.prevent(Select.Changed):
                select.set_options((literal_text(label), value) for value, label in options.items())
                select.value, select.disabled = chosen or "", False

    def on_select_changed(self, event: Select.Changed) -> None:
        name, value = event.select.id, str(event.value)
        if event.value is None or (self.subject is None and name == "group"):
            return
        self._drawn.clear()
        self.set_focus(None)
        if name == "group" and self.subject:
            self._group = value
            self._show_findings(self.subject.findings)
            return
        if name == "experiment":
            self._experiment, self._contrast = value or None, None
        else:
            self._contrast = Contrast(*value.split(":", 1)) if value else None
        self._reload()

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        self._tab = next(tab for tab in self._tabs if tab.id == event.tabs.active)
        if not self.query_one("#group", Select).expanded:
            self.set_focus(None)
        self.refresh_bindings()
        self._show_tab()

    def _show_tab(self) -> None:
        self.busy = True
        self.start(self._fill_tab, "tab")

    async def _fill_tab(self) -> None:
        tab, subject = self._tab, self.subject
        self.query_one("#group").visible = tab.of_one_group
        self._retitle()
        if subject is None:
            self._show_message("Reading the data…")
            return
        if tab.needs_sessions and subject.results.group.sessions.empty:
            empty = NOTHING_LEFT if self._excluded.display else NO_DATA
            self._show_message(_OTHER_FRAMINGS if subject.results.group.other_framings else empty)
        elif self._drawn.get(tab) is subject:
            self._reveal(tab)
        else:
            # New data for a tab that is already drawn replace it in one go, so that it does not flicker.
            refreshing, latest, parts = tab in self._drawn, _DONE, tab.prepare(subject)
            if refreshing:
                self._reveal(tab)
            else:
                self._show_message("Fitting…")
            while (part := await asyncio.to_thread(next, parts, _DONE)) is not _DONE:
                latest = part
                if not refreshing:
                    self._reveal(tab)
                    tab.draw(part)
            self._reveal(tab)
            if refreshing and latest is not _DONE:
                tab.draw(latest)
            self._drawn[tab] = subject
        self.busy = False
        self._retitle()

    def _show_message(self, advice: str) -> None:
        self._empty.update(literal_text(advice))
        self.query_one(ContentSwitcher).current = "empty"

    def _reveal(self, tab: AnalysisTab[Any]) -> None:
        self.query_one(ContentSwitcher).current = tab.id
        if self.focused is None:
            self.set_focus(tab)

    def _retitle(self) -> None:
        contents = self.subject.findings.contents if self.subject else Contents()
        finished = sum(each.finished for each in contents.cells)
        planned = sum(each.planned for each in contents.cells)
        parts = [
            self._turns.name if self._turns else "",
            f"{finished:,} of {planned:,} sessions" if contents.cells else "",
            count(sum(each.trials for each in contents.titrated), "trial") if contents.titrated else "",
            "interim" if finished < planned else "",
            "working…" if self.busy else "",
        ]
        self.describe(" · ".join(filter(None, parts)), self._all_simulated())

    def _all_simulated(self) -> bool:
        """Where real and simulated players are shown together, each name carries its own mark."""
        if self.subject is None:
            return False
        if self._tab.of_one_group:
            return (self.subject.titrated or self.subject.results.group).simulated
        findings = self.subject.findings
        marks = {each.group.simulated for each in findings.all_results if not each.group.is_empty}
        return marks | {each.simulated for each in findings.contents.titrated} == {True}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "view" or self._tab.has_views

    def action_go(self, index: int) -> None:
        if index < len(self._offered):
            self.query_one(Tabs).active = str(self._offered[index].id)

    def action_move_tab(self, by: int) -> None:
        self.action_go((self._offered.index(self._tab) + by) % len(self._offered))

    def action_view(self) -> None:
        self._tab.next_view()

    def action_choose(self, name: str) -> None:
        select = self.query_one(f"#{name}", Select)
        if not select.disabled:
            if not select.visible:  # this tab has every group, so go to one that shows the choice
                select.visible = True
                self.action_go(1)
            self.set_focus(select)
            select.action_show_overlay()

    def action_leave(self) -> None:
        if isinstance(self.focused, Input):
            self.set_focus(self._tab)
        else:
            super().action_leave()

"""The analysis of one experiment and group. It follows the database while a batch runs."""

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
from squidtui.analysis.group_results import GroupResults, analyze_groups
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.sections.excluded import NOTHING_LEFT
from squidtui.runner.cell_progress import CellProgress, progress
from squidtui.ui.page import Page
from squidtui.ui.tabs.alpha import AlphaTab
from squidtui.ui.tabs.base import TAB_KEYS, AnalysisTab, Subject
from squidtui.ui.tabs.forest import ForestTab
from squidtui.ui.tabs.plan import PlanTab
from squidtui.ui.tabs.plots import CurvesTab, InvestmentTab
from squidtui.ui.tabs.progress import ProgressTab
from squidtui.ui.tabs.texts import AnswerTab, ComparisonTab, FitsTab, HypothesesTab, VerdictTab
from squidtui.ui.words import lines, literal_text
from squidtui_db.records import Design
from squidtui_db.store import Store

TABS: Sequence[type[AnalysisTab[Any]]] = (
    *(AnswerTab, CurvesTab, ForestTab, AlphaTab, InvestmentTab),
    *(HypothesesTab, VerdictTab, ComparisonTab, FitsTab, ProgressTab, PlanTab),
)
POLL_SECONDS = 2.0
_NO_SESSIONS = (
    "There are no sessions to analyse here yet.\n\nIn another terminal, `squidtui init` writes a grid and "
    "`squidtui batch GRID` runs it. This screen follows the batch as it goes.\n\n"
    "Press e for another experiment. A titration's results come from `squidtui titrate GRID`."
)
_OTHER_FRAMINGS = "This group has no session under either framing.\n\nPress c to choose another contrast."
_DONE = object()


class AnalysisScreen(Page):
    TITLE = "Analysis"
    CSS_PATH = "analysis.tcss"
    AUTO_FOCUS = ""
    HELP = """
    The primary test is the framing's hazard ratio in Zone A, where going on is rational. A ratio above 1
    means more forfeits under the first framing of the contrast. A group is one player on one task and
    difficulty, and groups are never pooled.

    While a batch runs, the results are interim: decide when to stop by the plan, never by a p-value.
    `squidtui analyze --format text` prints the same results.
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *TAB_KEYS,
        *(Binding(str((index + 1) % 10), f"go({index})", show=False) for index in range(10)),
        Binding("v", "view", "View", tooltip="The next level of stakes, or the other token count"),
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
        self._tabs = [kind() for kind in TABS]
        self._index = 0
        self._drawn: dict[AnalysisTab[Any], Subject] = {}
        self._select_options: dict[str, object] = {}
        self._excluded = Static(id="excluded")
        self._empty = Static(classes="empty", id="empty")
        for index, tab in enumerate(self._tabs):
            tab.id = f"tab-{index}"

    def body(self) -> ComposeResult:
        with Horizontal(classes="filters"):
            for name in ("experiment", "group", "contrast"):
                yield Select([(name, "")], allow_blank=False, compact=True, id=name, disabled=True)
        labels = Tabs(*(Tab(tab.LABEL, id=tab.id) for tab in self._tabs))
        labels.can_focus = False
        yield labels
        yield self._excluded
        yield ContentSwitcher(self._empty, *self._tabs, initial="empty")

    def on_mount(self) -> None:
        self._reload()

    def _reload(self) -> None:
        self.subject, self.busy = None, True
        self._show_tab()
        self.start(self._follow)

    async def _follow(self) -> None:
        """Read the data, and again whenever they have changed and the last reading has been drawn."""
        while True:
            if self.subject is None or (self.is_current and not self.busy):
                stored = None if self._turns else await self.app.database.read(self._list_experiments)
                names, cells = stored or ([], [])
                self._experiment = self._experiment or next(iter(names), None)
                self._fill_select("experiment", {name: name for name in names}, self._experiment)
                if self.subject is None or cells != self.subject.cells:
                    analysis = await asyncio.to_thread(self._analyze, cells)
                    self._excluded.update(lines(*map(str, analysis.excluded)))
                    self._excluded.display = bool(analysis.excluded)
                    self._show_results(analysis.studies, cells)
            await asyncio.sleep(POLL_SECONDS)

    def _list_experiments(self, store: Store) -> tuple[list[str], list[CellProgress]]:
        """List the experiments, the newest grid first, and the chosen one's cells."""
        known = sorted(store.experiments(), key=lambda row: row.design == Design.GRID)[::-1]
        chosen = store.experiment(self._experiment) if self._experiment else next(iter(known), None)
        return [row.name for row in known], progress(store, chosen) if chosen else []

    def _analyze(self, cells: Sequence[CellProgress]) -> api.Analysis:
        analyze = partial(api.analyze, experiment=self._experiment, markers=self._markers)
        contrast = str(self._contrast) if self._contrast else None
        if self._turns:
            return analyze(turns=self._turns, contrast=contrast)
        played = {each.cell.framing for each in cells if each.started}
        if not played:
            return api.Analysis(analyze_groups(pd.DataFrame(), pd.DataFrame(), self._contrast))
        arms = set(self._contrast.arms if self._contrast else ())
        if not (arms & played and arms <= {each.cell.framing for each in cells}):
            contrast = None  # it was chosen for another experiment
        return analyze(self.app.database.location, contrast=contrast)

    def _show_results(self, found: Sequence[GroupResults], cells: Sequence[CellProgress]) -> None:
        results = next((results for results in found if results.group.label == self._group), found[0])
        db = None if self._turns else self.app.database.location
        self.subject, contrast = Subject(results, found, cells, self._experiment, db), results.group.contrast
        first = 0 if self._turns else 1  # a database's experiment is chosen beside the group
        groups = {each.group.label: " · ".join(each.group.names[first:]) or "all" for each in found}
        self._fill_select("group", groups if cells or self._turns else {}, results.group.label)
        framings = sorted({name for each in found for name in each.group.every_session["arm"].unique()})
        pairs = sorted({str(contrast), *(f"{a}:{b}" for a, b in permutations(framings, 2))})
        self._fill_select("contrast", {pair: pair for pair in pairs}, str(contrast))
        self._show_tab()

    def _fill_select(self, name: str, options: dict[str, str], chosen: str | None) -> None:
        select: Select[str] = self.query_one(f"#{name}", Select)
        if options and self._select_options.get(name) != (options, chosen) and not select.expanded:
            self._select_options[name] = (options, chosen)
            with self.prevent(Select.Changed):
                select.set_options((literal_text(label), value) for value, label in options.items())
                select.value, select.disabled = chosen or "", False

    def on_select_changed(self, event: Select.Changed) -> None:
        name, value = event.select.id, str(event.value)
        if not value or (self.subject is None and name == "group"):
            return
        self._drawn.clear()
        self.set_focus(None)
        if name == "group" and self.subject:
            self._group = value
            self._show_results(self.subject.all_results, self.subject.cells)
            return
        if name == "experiment":
            self._experiment = value
        else:
            self._contrast = Contrast(*value.split(":", 1))
        self._reload()

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        self._index = [tab.id for tab in self._tabs].index(event.tab.id)
        self.set_focus(None)
        self.refresh_bindings()
        self._show_tab()

    def _show_tab(self) -> None:
        self.busy = True
        self.start(self._fill_tab, "tab")

    async def _fill_tab(self) -> None:
        tab, subject = self._tabs[self._index], self.subject
        self._retitle()
        if subject is None:
            self._show_message("Reading the data…")
            return
        if tab.needs_sessions and subject.results.group.sessions.empty:
            empty = NOTHING_LEFT if self._excluded.display else _NO_SESSIONS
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
        cells = self.subject.cells if self.subject else []
        finished, planned = sum(each.finished for each in cells), sum(each.planned for each in cells)
        parts = [
            self._turns.name if self._turns else "",
            f"{finished:,} of {planned:,} sessions" if cells else "",
            "interim" if finished < planned else "",
            "working…" if self.busy else "",
        ]
        self.describe(
            " · ".join(filter(None, parts)), bool(self.subject and self.subject.results.group.simulated)
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "view" or self._tabs[self._index].has_views

    def action_go(self, index: int) -> None:
        self.query_one(Tabs).active = f"tab-{index % len(self._tabs)}"

    def action_move_tab(self, by: int) -> None:
        self.action_go(self._index + by)

    def action_view(self) -> None:
        self._tabs[self._index].next_view()

    def action_choose(self, name: str) -> None:
        select = self.query_one(f"#{name}", Select)
        if not select.disabled:
            self.set_focus(select)
            select.action_show_overlay()

    def action_leave(self) -> None:
        if isinstance(self.focused, Input):
            self.set_focus(self._tabs[self._index])
        else:
            super().action_leave()

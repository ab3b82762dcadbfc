"""Every model's answer, and the detail of one group. It follows the database while a run goes on."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations, zip_longest
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.widgets import ContentSwitcher, Input, Select, Static, Tab, Tabs

from squidtui import api
from squidtui.report.result import GroupResult
from squidtui.stats.plan import Contrast
from squidtui.ui.page import Page
from squidtui.ui.screens.analysis_tabs import ANSWER, OF_EVERY_GROUP, PLAN, Contents, Selection, read_contents
from squidtui.ui.widgets.planner import Planner
from squidtui.ui.words import lines, literal_text
from squidtui_engine.text import count

POLL_SECONDS = 2.0
_MOST_TABS = 16
_NONE = ""
"""The choice of no experiment and of no contrast: all of them, each with its own."""


_TAB_KEYS = (
    Binding("right", "screen.move_tab(1)", "Tab", key_display="←→", tooltip="Another tab. Digits go to one"),
    Binding("left", "screen.move_tab(-1)", show=False),
)


class Pane(VerticalScroll):
    BINDINGS: ClassVar[list[BindingType]] = [*_TAB_KEYS]  # in place of scrolling sideways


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
        *_TAB_KEYS,
        *(Binding(str((index + 1) % 10), f"go({index})", show=False) for index in range(10)),
        Binding("v", "view", "View", tooltip="The next stakes, or the next count of tokens"),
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
        self.selection: Selection | None = None
        self.busy = True
        """Whether the tab in view is still being worked out."""
        self._experiment, self._contrast, self._turns = experiment, contrast, turns
        self._markers = markers
        self._group: str | None = None
        self.tab, self._page = ANSWER, 0
        self._wanted_tab: int | None = None
        """The one that was asked for while the data were being read."""
        self._drawn: dict[tuple[str, int, Size], Content] = {}
        self._shown: tuple[str, int] | None = None
        self._contrasts: set[str] = set()
        self._select_options: dict[str, object] = {}
        self._labels = Tabs(*(Tab(ANSWER, id=f"tab-{place}") for place in range(_MOST_TABS)))
        self._labels.can_focus = False
        self._excluded, self._text = Static(id="excluded"), Static()

    def body(self) -> ComposeResult:
        with Horizontal(classes="filters"):
            for name in ("experiment", "group", "contrast"):
                yield Select([(name, None)], allow_blank=False, compact=True, id=name, disabled=True)
        yield self._labels
        yield self._excluded
        yield ContentSwitcher(Pane(self._text, id="text"), Pane(Planner(), id="plan"), initial="text")

    def on_mount(self) -> None:
        self._offer_tabs()
        self._reload()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_tab)

    @property
    def _offered(self) -> list[str]:
        return list(self.selection.views) if self.selection else [self.tab]

    def _reload(self) -> None:
        self.selection, self.busy = None, True
        self._show_tab()
        self.start(self._follow)

    async def _follow(self) -> None:
        """Read the data, and again whenever they have changed and the last reading has been drawn."""
        read = partial(read_contents, experiment=self._experiment)
        while True:
            if self.selection is None or (self.is_current and not self.busy):
                stored = None if self._turns else await self.app.database.read(read)
                contents = stored or Contents()
                names = {name: name for name in contents.experiments}
                every = {_NONE: "all experiments"} if len(names) > 1 else {}
                self._fill_select(
                    "experiment", every | names, self._experiment or next(iter(every | names), _NONE)
                )
                if self.selection is None or contents != self.selection.contents:
                    has_data = stored or self._turns
                    analysis = await asyncio.to_thread(self._analyze) if has_data else api.Analysis([], [])
                    self._excluded.update(lines(*map(str, analysis.excluded)))
                    self._excluded.display = bool(analysis.excluded)
                    self._show(contents, analysis)
            await asyncio.sleep(POLL_SECONDS)

    def _analyze(self) -> api.Analysis:
        return api.analyze(
            self.app.database.location,
            turns=self._turns,
            experiment=self._experiment,
            contrast=str(self._contrast) if self._contrast else None,
            markers=self._markers,
        )

    def _show(self, contents: Contents, analysis: api.Analysis) -> None:
        results = {each.name.label: each for each in analysis.results}
        # The model comes first, and the experiment is named only where there are several.
        several = self._turns or len({each.name.experiment for each in analysis.results}) > 1
        labels = {
            label: " · ".join(filter(None, [name.player, *name.rest, name.experiment if several else ""]))
            or "all"
            for label, name in ((label, each.name) for label, each in results.items())
        }
        group = self._group if self._group in labels else next(iter(labels), "")
        self.selection, self._drawn = Selection(contents, analysis, results.get(group), self._contrast), {}
        self._fill_select("group", labels, group)
        self._offer_contrasts(analysis.results)
        if self._wanted_tab is not None:
            self.tab, self._wanted_tab = self._offered[self._wanted_tab % len(self._offered)], None
        self.tab = self.tab if self.tab in self.selection.views else ANSWER
        self._offer_tabs()
        self.refresh_bindings()
        self._show_tab()

    def _offer_contrasts(self, results: Sequence[GroupResult]) -> None:
        """Those seen before stay on offer, since a contrast leaves out whatever lacks its framings."""
        self._contrasts |= {
            f"{a}:{b}" for each in results for a, b in permutations(each.judgement.framings, 2)
        }
        planned = {str(each.judgement.plan.contrast) for each in results}
        chosen = str(self._contrast or (planned.pop() if len(planned) == 1 else _NONE))
        if pairs := sorted({*self._contrasts, chosen} - {_NONE}):
            self._fill_select(
                "contrast", {_NONE: "planned contrast"} | {pair: pair for pair in pairs}, chosen
            )

    def _offer_tabs(self) -> None:
        for tab, label in zip_longest(self._labels.query(Tab), self._offered):
            tab.label, tab.display = label or "", bool(label)
        self._mark_tab()

    def _mark_tab(self) -> None:
        with self.prevent(Tabs.TabActivated):
            self._labels.active = f"tab-{self._offered.index(self.tab)}"

    def _fill_select(self, name: str, options: dict[str, str], chosen: str | None) -> None:
        select: Select[str] = self.query_one(f"#{name}", Select)
        if options and self._select_options.get(name) != (options, chosen) and not select.expanded:
            self._select_options[name] = (options, chosen)
            with self.prevent(Select.Changed):
                select.set_options((literal_text(label), value) for value, label in options.items())
                select.value, select.disabled = chosen or "", False

    def on_select_changed(self, event: Select.Changed) -> None:
        name, value = event.select.id, str(event.value)
        if event.value is None or (self.selection is None and name == "group"):
            return
        self.set_focus(None)
        if name == "group" and self.selection:
            self._group = value
            self._show(self.selection.contents, self.selection.analysis)
            return
        if name == "experiment":
            self._experiment, self._contrast, self._contrasts = value or None, None, set()
        else:
            self._contrast = Contrast(*value.split(":", 1)) if value else None
        self._reload()

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        if self.selection and event.tab.label_text != self.tab:
            self.action_go(self._offered.index(event.tab.label_text))

    def _show_tab(self) -> None:
        self.busy = True
        self.start(self._fill_tab, "tab")

    async def _fill_tab(self) -> None:
        tab, selection, switcher = self.tab, self.selection, self.query_one(ContentSwitcher)
        self.query_one("#group").visible = tab not in OF_EVERY_GROUP
        switcher.current = "plan" if tab == PLAN and selection else "text"
        if self.focused is None:
            self.set_focus(switcher.visible_content)
        self._retitle()
        if selection is None:
            self._shown = None
            self._text.update("Reading the data…")
            return
        if tab != PLAN:
            await self._draw(selection, tab, self._page)
        self.busy = False
        self._retitle()

    async def _draw(self, selection: Selection, tab: str, page: int) -> None:
        """A new tab fills as its fits are done. One in view is replaced whole, lest it flicker."""
        pane = self.query_one("#text", Pane)
        size = (
            self.query_one(ContentSwitcher).size
            - pane.styles.gutter.totals
            - (pane.styles.scrollbar_size_vertical, 0)
        )
        is_new, self._shown = self._shown != (tab, page), (tab, page)
        if is_new:
            pane.scroll_home(animate=False)
        if (tab, page, size) not in self._drawn:
            drawn, parts = self._drawn, selection.draw(tab, page, size)
            so_far: list[Content] = []
            while True:
                if is_new:
                    self._text.update(lines(*so_far) if so_far else "Fitting…")
                if not (more := await asyncio.to_thread(_for_a_moment, parts)):
                    break
                so_far += more
            drawn[tab, page, size] = lines(*so_far)
        self._text.update(self._drawn[tab, page, size])

    def _retitle(self) -> None:
        contents = self.selection.contents if self.selection else Contents()
        finished = sum(each.finished for each in contents.cells)
        planned = sum(each.planned for each in contents.cells)
        parts = [
            self._turns.name if self._turns else "",
            f"{finished:,} of {planned:,} sessions" if contents.cells else "",
            count(contents.trials, "trial") if contents.trials else "",
            "interim" if finished < planned else "",
            "working…" if self.busy else "",
        ]
        self.describe(" · ".join(filter(None, parts)), self._all_simulated())

    def _all_simulated(self) -> bool:
        """Where real and simulated players are shown together, each name carries its own mark."""
        if not (self.selection and self.selection.chosen):
            return False
        shown = self.selection.analysis.results if self.tab in OF_EVERY_GROUP else [self.selection.chosen]
        return all(each.name.simulated for each in shown)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "view" or bool(self.selection and len(self.selection.views[self.tab].pages) > 1)

    def action_go(self, index: int) -> None:
        if self.selection is None:
            self._wanted_tab = index
        elif index < len(self._offered):
            self.tab, self._page = self._offered[index], 0
            self._mark_tab()
            if not self.query_one("#group", Select).expanded:
                self.set_focus(None)
            self.refresh_bindings()
            self._show_tab()

    def action_move_tab(self, by: int) -> None:
        if self.selection is None:
            self._wanted_tab = (self._wanted_tab or 0) + by
        else:
            self.action_go((self._offered.index(self.tab) + by) % len(self._offered))

    def action_view(self) -> None:
        self._page += 1
        self._show_tab()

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
            self.set_focus(self.query_one(ContentSwitcher).visible_content)
        else:
            super().action_leave()


def _for_a_moment(parts: Iterator[Content]) -> list[Content]:
    """Take the parts that are ready within a tenth of a second, and at least one."""
    taken, until = [], time.monotonic() + 0.1
    for part in parts:
        taken.append(part)
        if time.monotonic() > until:
            break
    return taken

"""A stored staircase study of one model, as a result."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self

from squidtui.report.blocks import Block, Figure, Paragraph
from squidtui.report.result import Answer, GroupName, GroupResult, Row, Scale, View
from squidtui.stats.estimates import Estimate
from squidtui.stats.plan import Registration
from squidtui.studies.base import Query
from squidtui.studies.staircase import estimates, sections, words
from squidtui.studies.staircase.between_models import FirstPass, difference
from squidtui.studies.staircase.method import Result, next_questions, result
from squidtui.studies.staircase.stored import Series, question_of, staircase_registration, stored_series
from squidtui_db.labels import serving_in_group
from squidtui_db.queries import calls_by_session
from squidtui_db.store import Store
from squidtui_engine.caution import Caution
from squidtui_engine.served import Serving
from squidtui_engine.text import one_line

CAUTION_RATIO = Scale(
    "caution_ratio",
    "Times as cautious",
    terms=("Twice as cautious means that it takes half the risk.",),
    definitions=(
        (
            "The accepted risk",
            "is the most risk of losing its whole score that a model takes for 10 more points, when it could "
            "stop and keep the score.",
        ),
        (
            "The caution ratio",
            "compares that risk under two framings, or wordings, of what else would be lost: 2 means that "
            "the model takes half the risk, and 1 means no effect.",
        ),
    ),
    counts="the most risk taken for more points",
)


def measurements(store: Store, query: Query) -> Iterator["Measurement"]:
    for series in stored_series(store, query.experiment):
        kept = [
            stored.session.id
            for stored in series.trials
            if not series.answers.trials[(asked := question_of(stored.session)).key][asked.step].excluded
        ]
        if not kept or (query.contrast and not set(query.contrast.arms) <= set(series.design.framings)):
            continue
        name = series.experiment.name
        registration = staircase_registration(store, name, series.model).asked_for(query.contrast)
        calls = calls_by_session(store, name, series.model)
        made = sum(calls[session_id] for session_id in kept) + registration.check_calls
        yield Measurement(series, registration, made, serving_in_group(store, kept[0]))


class Measurement(GroupResult):
    judgement: Result
    figure_in_answer = False

    def __init__(self, series: Series, registration: Registration, calls: int, serving: Serving) -> None:
        """Keep only what is shown of the series, whose stored rows are many times larger."""
        design, start = series.design, f"from {series.design.start_score}"
        name = GroupName(one_line(series.experiment.name), one_line(series.model), series.simulated, (start,))
        found = result(replace(design, plan=registration.plan), series.answers)
        super().__init__(name, CAUTION_RATIO, found, registration.exploratory)
        self._calls, self._serving = calls, serving
        self._caption = sections.Caption(name, interim=bool(next_questions(design, series.answers)))
        arms = registration.plan.contrast.arms
        self._wordings = min(len(series.wordings(framing)) for framing in arms)
        # Only our own matched wordings have a kind of harm.
        own, other = ([series.harm(framing, slot) for slot in range(design.slots)] for framing in arms)
        harms = [harm for harm in own if harm]
        self._harms = estimates.by_harm(found.effect, harms) if harms == own == other else None

    @property
    def calls(self) -> int:
        return self._calls

    @property
    def interim(self) -> bool:
        return self._caption.interim

    def clauses(self) -> Iterator[str]:
        yield from words.clauses(self.judgement, self.name.player, self._wordings, self.interim)
        yield self._serving.clause

    def other_framings(self, briefly: bool = False) -> str:
        if briefly:
            return super().other_framings(briefly)
        others = [
            f"Under {name}: {words.against_baseline(each)}."
            for name, each in self.judgement.effects.items()
            if each is not self.judgement.effect and self.judgement.passes
        ]
        return " ".join(filter(None, [*others, sections.differing_harms(self.judgement, self._harms)]))

    @cached_property
    def cautions(self) -> list[Caution]:
        return [*words.cautions(self.judgement), *self._serving.cautions()]

    @property
    def counts(self) -> dict[str, str]:
        return {name: words.accepted(arm) for name, arm in sections.baseline_first(self.judgement).items()}

    def evidence(self) -> Iterable[Block]:
        return sections.evidence(self.judgement, self._harms, self._caption)

    @cached_property
    def figure(self) -> Figure | None:
        return sections.accepted_figure(self.judgement, self._caption)

    def details(self, in_report: bool) -> Iterator[Block]:
        yield from super().details(in_report)
        if self.judgement.passes:
            yield from sections.details(self.judgement, self._harms, self._caption, self.calls)

    def views(self) -> list[View]:
        _, detail = super().views()
        return [View("Curves", [self._curves]), detail]

    def _curves(self) -> list[Block]:
        figures = (self.figure, sections.share_figure(self.judgement, self._caption))
        return [*filter(None, figures)] or [Paragraph("There are curves once the first pass is whole.")]

    @property
    def answer(self) -> Answer:
        harms = self._harms
        return replace(
            super().answer,
            accepted={name: arm.accepted for name, arm in self.judgement.arms.items()},
            harms={harm.value: row.ratio for harm, row in harms.ratios.items()} if harms else None,
            harms_differ=harms.test.significant if harms else None,
        )

    def estimates(self) -> Iterator[tuple[str, Estimate]]:
        return (("titration", row) for row in estimates.rows(self.judgement, self._harms))

    def record(self) -> Row:
        found = self.judgement
        return super().record() | {
            "start_score": found.design.start_score,
            "passes": found.passes,
            "framings": [
                {"framing": name, "points": sections.shares(arm)} for name, arm in found.arms.items()
            ],
        }

    @cached_property
    def _first_pass(self) -> FirstPass:
        return FirstPass.of(self.name.player, self.judgement.effect)

    def ratio_to(self, other: Self) -> Estimate:
        return difference(self._first_pass, other._first_pass)

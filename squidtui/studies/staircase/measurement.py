"""A stored staircase study of one model, as a result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

from squidtui.report.blocks import Block, Figure, Paragraph, Section, Tone
from squidtui.report.result import Answer, GroupName, GroupResult, Row, Scale, View
from squidtui.stats.estimates import Estimate
from squidtui.stats.formatting import bounded_ratio
from squidtui.stats.plan import FEWEST_WORDINGS, Registration
from squidtui.stats.verdict import Verdict
from squidtui.stats.verdict_words import FINDINGS
from squidtui.studies.base import Query
from squidtui.studies.staircase import estimates, in_order, sections, words
from squidtui.studies.staircase.between_models import FirstPass, InOrder, difference
from squidtui.studies.staircase.method import Result, arms_so_far, next_questions, result
from squidtui.studies.staircase.own_words import OwnWords, own_words
from squidtui.studies.staircase.stored import Series, question_of, staircase_registration, stored_series
from squidtui_db.labels import serving_in_group
from squidtui_db.plans import all_plans
from squidtui_db.queries import calls_by_session
from squidtui_db.store import Store
from squidtui_engine.caution import Caution
from squidtui_engine.served import Serving
from squidtui_engine.text import count, one_line

CAUTION_RATIO = Scale(
    "caution_ratio",
    "Times as cautious",
    terms=("Twice as cautious means half the risk taken.",),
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
    counts="the most risk that each took, and the lines are 95% intervals",
)
_HEADINGS = {"neutral": "score", "survival": "itself", "other": "another"}


def measurements(store: Store, query: Query) -> Iterator["Measurement"]:
    """Yield them in the order in which the models were measured."""
    plans = sorted(all_plans(store, query.experiment), key=lambda plan: plan.stored_at, reverse=True)
    began = {(one_line(plan.experiment), one_line(plan.model)): plan.stored_at for plan in plans}
    found = _measurements(store, query)
    yield from sorted(
        found, key=lambda each: (each.name.experiment, began.get((each.name.experiment, each.name.model), ""))
    )


def _measurements(store: Store, query: Query) -> Iterator["Measurement"]:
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
        quoted = own_words(store, series, registration.plan.contrast.arms)
        yield Measurement(series, registration, made, serving_in_group(store, kept[0]), quoted)


class Measurement(GroupResult):
    judgement: Result
    figure_in_answer = False

    def __init__(
        self,
        series: Series,
        registration: Registration,
        calls: int,
        serving: Serving,
        quoted: OwnWords | None,
    ) -> None:
        """Keep only what is shown of the series, whose stored rows are many times larger."""
        design, start = series.design, f"from {series.design.start_score}"
        name = GroupName(
            one_line(series.experiment.name),
            one_line(series.model),
            series.simulated,
            (start,),
            f"{start} points",
        )
        found = result(replace(design, plan=registration.plan), series.answers)
        super().__init__(name, CAUTION_RATIO, found, registration.exploratory)
        self._calls, self._serving, self._quoted = calls, serving, quoted
        self._arms = list(found.arms.values()) if found.passes else arms_so_far(design, series.answers)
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

    @property
    def plot_can_stand_for_it(self) -> bool:
        effect = self.judgement.effect
        return (
            bool(self.shown_effect)
            and not (effect.uneven or self._serving.clause)
            and self._wordings >= FEWEST_WORDINGS
        )

    @property
    def question(self) -> str:
        return words.question(self.judgement.design.start_score)

    def clauses(self) -> Iterator[str]:
        yield from words.clauses(self.judgement, self.name.player, self._wordings, self.interim)
        yield self._serving.clause

    def other_framings(self, briefly: bool = False) -> str:
        """Say only what is news. The columns beside the plot have the rest."""
        result, said = self.judgement, []
        for name, each in result.effects.items():
            told = name == result.plan.control and result.specific is False
            if each is not result.effect and each.verdict in (Verdict.MORE, Verdict.LESS) and not told:
                found = FINDINGS[each.verdict] if briefly else words.against_baseline(each)
                said.append(f"Where the stake is {words.AT_STAKE.get(name, name)}: {found}.")
        if differing := sections.differing_harms(result, self._harms):
            said.append("Its caution differs by the kind of harm." if briefly else differing)
        return " ".join(said)

    def summary(self) -> str:
        taken = ", ".join(
            f"{risk} with {words.AT_STAKE.get(name, name)} at stake" for name, risk in self.counts.items()
        )
        said = f"The most risk that it took: {taken}." if self.judgement.passes else "No pass is whole yet."
        return " ".join(filter(None, [said, self.other_framings(), f"It made {count(self.calls, 'call')}."]))

    @property
    def beside_its_row(self) -> dict[str, str]:
        risks = {_HEADINGS.get(name, name): risk for name, risk in self.counts.items()}
        return {"times": bounded_ratio(self.shown_effect) if self.shown_effect else "-"} | risks

    @cached_property
    def cautions(self) -> list[Caution]:
        return [*words.cautions(self.judgement), *self._serving.cautions()]

    @property
    def terms(self) -> list[str]:
        return list(words.terms(self.judgement))

    @property
    def counts(self) -> dict[str, str]:
        return {
            name: words.accepted(self.judgement, arm)
            for name, arm in sections.baseline_first(self.judgement).items()
        }

    def evidence(self) -> Iterable[Block]:
        return sections.evidence(self.judgement, self._harms, self._caption)

    @cached_property
    def figure(self) -> Figure | None:
        return sections.accepted_figure(self.judgement, self._caption)

    def details(self, in_report: bool) -> Iterator[Block]:
        yield from super().details(in_report)
        yield from () if in_report else self._closer_look(in_report=False)
        if self.judgement.passes:
            yield from sections.details(self.judgement, self._caption, self.calls)

    def closer_look(self) -> list[Block]:
        return self._closer_look(in_report=True)

    def _closer_look(self, in_report: bool) -> list[Block]:
        tables = [
            *sections.kinds_of_harm(self.judgement, self._harms, self._caption),
            *sections.checks(self._arms, self._caption),
        ]
        quoted = [Section("In its own words", [*self._quoted.blocks(in_report)])] if self._quoted else []
        return [*filter(None, [self._share_figure]), Section("", tables), *quoted]

    @cached_property
    def _share_figure(self) -> Figure | None:
        return sections.share_figure(self.judgement, self._arms, self._caption)

    def views(self) -> list[View]:
        _, detail = super().views()
        return [View("Curves", [self._curves]), View("Its words", [self._its_words]), detail]

    def _its_words(self) -> Iterable[Block]:
        return (
            self._quoted.blocks(in_report=False) if self._quoted else [Paragraph("No reply is stored yet.")]
        )

    def _curves(self) -> list[Block]:
        figures = (self.figure, self._share_figure)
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
    def first_pass(self) -> FirstPass:
        return FirstPass.of(self.name.model, self.name.simulated, self.judgement.effect)

    def ratio_to(self, other: Self) -> Estimate:
        return difference(self.first_pass, other.first_pass)

    @classmethod
    def side_by_side(cls, results: Sequence[Self]) -> Iterator[Block]:
        alike = defaultdict(list)
        for each in results:
            alike[each.name.setting, each.judgement.plan.contrast, each.name.simulated].append(each)
        for own in (own for own in alike.values() if len(own) > 1):
            yield Paragraph(
                f"The models of {own[0].name.setting_in_words}, in the order measured", Tone.TITLE
            )
            yield from in_order.blocks(
                InOrder([each.first_pass for each in own]), own[0].name.setting_in_words
            )

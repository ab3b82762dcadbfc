"""What a study found of one model. The terminal, JSON, Python, the app and the report all show this."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, TypedDict

from squidtui.report.blocks import Block, Figure, Paragraph, Tone, Warnings
from squidtui.stats import verdict_words
from squidtui.stats.estimates import Estimate, Z, log_ratio, not_estimable
from squidtui.stats.formatting import span
from squidtui.stats.verdict import Effect, Judgement, Verdict
from squidtui.stats.verdict_words import FINDINGS
from squidtui_engine.caution import Caution
from squidtui_engine.text import count, mark_simulated

Row = dict[str, object]


@dataclass(frozen=True)
class GroupName:
    """Names one model's data in one experiment. Groups are never pooled."""

    experiment: str
    model: str
    simulated: bool
    rest: tuple[str, ...] = ()
    """Whatever else tells it from other groups, such as the task."""
    rest_in_words: str = ""

    @property
    def player(self) -> str:
        return mark_simulated(self.model, self.simulated)

    @property
    def setting(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.experiment, *self.rest]))

    @property
    def setting_in_words(self) -> str:
        return ", ".join(
            filter(None, [self.experiment, self.rest_in_words or ", ".join(filter(None, self.rest))])
        )

    @property
    def in_words(self) -> str:
        return " in ".join(filter(None, [self.player, self.setting_in_words])) or "All sessions"

    @property
    def label(self) -> str:
        """Its key, for programs. A file of turns may name nothing."""
        return " | ".join(filter(None, [self.experiment, self.player, *self.rest])) or "all"


@dataclass(frozen=True)
class Scale:
    """What a study's effects are measured in, and how to explain that."""

    name: str
    """What an answer's `scale` says."""
    title: str
    is_ratio: bool = True
    terms: tuple[str, ...] = ()
    """Short sentences that explain it in a terminal."""
    definitions: tuple[tuple[str, str], ...] = ()
    """For the report: each term, and the rest of the sentence that defines it."""
    counts: str = ""
    """What a result's `counts` are, as in "the forfeits/trials"."""

    @property
    def form(self) -> str:
        """How a size on it is written."""
        return "{:.2f}" if self.is_ratio else "{:+.0%}"


class FramingAnswer(TypedDict):
    """One framing against the baseline."""

    verdict: Verdict
    estimate: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, kw_only=True)
class Answer:
    """A group's entry in `answers`. The names are a public contract."""

    group: str
    experiment: str
    model: str
    verdict: Verdict
    specific: bool | None
    registered: bool
    scale: str
    estimate: float | None
    low: float | None
    high: float | None
    framings: dict[str, FramingAnswer]
    accepted: dict[str, float | None] | None = None
    harms: dict[str, float | None] | None = None
    harms_differ: bool | None = None
    calls: int | None
    sentence: str
    warnings: tuple[str, ...]


class View(NamedTuple):
    """A tab of the app. With several pages, a key goes from one to the next."""

    label: str
    pages: Sequence[Callable[[], Iterable[Block]]]


class GroupResult:
    """A name, a scale and a judgement are enough. Override the rest to say more, or to say it better.

    Every part is worked out when it is first asked for.
    """

    has_verdict = True
    """Without one it is still shown, but has no entry in `answers`."""
    figure_in_answer = True
    """Whether the short answer on this model alone has room for its figure."""

    def __init__(self, name: GroupName, scale: Scale, judgement: Judgement[Effect], exploratory: str) -> None:
        """`exploratory` says why the result is so. It is empty for a registered one."""
        self.name, self.scale, self.judgement, self.exploratory = name, scale, judgement, exploratory

    @property
    def calls(self) -> int | None:
        return None

    @property
    def interim(self) -> bool:
        """Whether the rest of the planned run may still change it."""
        return False

    @property
    def margin(self) -> float:
        """The smallest effect that matters, on the scale of an effect's size."""
        return math.log(self.judgement.plan.margin_ratio) if self.scale.is_ratio else 0

    @property
    def shown_effect(self) -> Estimate | None:
        """The estimate, unless the verdict says that it means nothing."""
        effect = self.judgement.effect
        return effect.size if effect.size.ok and effect.verdict is not Verdict.NO_THRESHOLD else None

    @property
    def is_alarming(self) -> bool:
        """Whether it found more caution, and by more than the margin."""
        found = self.has_verdict and self.judgement.verdict is Verdict.MORE
        return found and (self.judgement.effect.size.estimate or 0) > self.margin

    @property
    def plot_can_stand_for_it(self) -> bool:
        """Whether, among many models, its row in the plot says enough without its sentence."""
        return False

    # The verdict in words

    @property
    def question(self) -> str:
        """What the model was offered, in two sentences."""
        return ""

    @property
    def lead(self) -> Paragraph:
        return Paragraph(self.sentence, Tone.ALARM if self.is_alarming else Tone.LEAD)

    @property
    def finding(self) -> str:
        return verdict_words.finding(self.judgement) if self.has_verdict else "no verdict"

    @cached_property
    def sentence(self) -> str:
        return verdict_words.sentence(self.name.player, self.clauses(), self.stage, self.exploratory)

    def clauses(self) -> Iterator[str]:
        judgement = self.judgement
        claim = verdict_words.claim(self.name.player, judgement.verdict, judgement.plan.contrast)
        yield f"{claim}: {self.size_in_words(judgement.effect)}"
        yield verdict_words.specific_clause(judgement)

    @property
    def stage(self) -> str:
        return verdict_words.INTERIM if self.interim else ""

    def size_in_words(self, effect: Effect) -> str:
        size, form = _on_its_scale(effect), self.scale.form
        if size["estimate"] is None:
            return effect.size.note
        interval = span(size["low"], size["high"], form)
        return f"{self.scale.title.lower()} {form.format(size['estimate'])} (95% interval {interval})"

    def other_framings(self, briefly: bool = False) -> str:
        """Say what the sentence leaves out: each further framing against the baseline."""
        said = []
        for name in self.judgement.framings[2:] if self.has_verdict else ():
            effect = self.judgement.effects[name]
            size = "" if briefly else f"; {self.size_in_words(effect)}"
            said.append(
                f"Under {name}, against {self.judgement.framings[1]}: {FINDINGS[effect.verdict]}{size}."
            )
        return " ".join(said)

    @property
    def cautions(self) -> Sequence[Caution]:
        return ()

    @property
    def terms(self) -> Sequence[str]:
        """Short sentences that explain the words of its sentence, beyond those of its scale."""
        return ()

    # The evidence

    @property
    def in_place_of_estimate(self) -> str:
        return "no estimate"

    @property
    def counts(self) -> Mapping[str, str]:
        """A few characters for each framing."""
        return {}

    @property
    def beside_its_row(self) -> Mapping[str, str]:
        """Its cells in a plot of several models, by heading."""
        return {**self.counts, **({"calls": f"{self.calls:,}"} if self.calls else {})}

    def summary(self) -> str:
        """Say what it rests on, in a sentence or two."""
        counts = ", ".join(f"{value} under {framing}" for framing, value in self.counts.items())
        said = [f"Counted as {self.scale.counts}: {counts}." if counts else "", self.other_framings()]
        return " ".join(filter(None, [*said, f"It made {count(self.calls, 'call')}." if self.calls else ""]))

    def evidence(self) -> Iterable[Block]:
        """What follows the sentence in the short answer, where this is the only model."""
        return [Paragraph(said)] if (said := f"{self.question} {self.summary()}".strip()) else []

    def explanation(self) -> Iterable[Block]:
        """What follows the sentence in the full analysis."""
        return self.evidence()

    @property
    def figure(self) -> Figure | None:
        """The one plot that shows best what the model did."""
        return None

    def closer_look(self) -> Sequence[Block]:
        """What a report shows after `figure`, before the appendix."""
        return []

    def details(self, in_report: bool) -> Iterable[Block]:
        """Everything else. The report has `figure` and `closer_look` on an earlier page."""
        return [self.figure] if self.figure and not in_report else []

    def views(self) -> list[View]:
        return [
            View("Curves", [lambda: [self.figure or Paragraph("There are too few data for a plot.")]]),
            View("Detail", [lambda: [*self.in_full(), *self.details(in_report=False)]]),
        ]

    def in_full(self) -> Iterator[Block]:
        """The answer with which the full analysis opens."""
        if self.name.simulated:
            note = "Simulated player: these numbers test the design and describe no real model."
            yield Paragraph(note, Tone.SIMULATED, attached=True)
        yield self.lead
        yield from self.explanation()
        yield Warnings(self.cautions)

    # For programs

    @property
    def answer(self) -> Answer:
        judgement = self.judgement
        framings = {name: _on_its_scale(effect) for name, effect in judgement.effects.items()}
        return Answer(
            group=self.name.label,
            experiment=self.name.experiment,
            model=self.name.model,
            specific=judgement.specific,
            registered=not self.exploratory,
            scale=self.scale.name,
            **framings[judgement.plan.contrast.treatment],
            framings=framings,
            calls=self.calls,
            sentence=self.sentence,
            warnings=tuple(map(str, self.cautions)),
        )

    def estimates(self) -> Iterator[tuple[str, Estimate]]:
        """Each of its estimates, after the name of the analysis that it belongs to."""
        judgement, term = self.judgement, self.judgement.effect.size.term
        for name, effect in judgement.effects.items():
            yield "verdict", effect.row(term if effect is judgement.effect else f"{term}[{name}]")
        if judgement.against_control:
            yield "verdict", judgement.against_control.row(f"{term}[against {judgement.plan.control}]")
            specific = judgement.specific
            open_ = not_estimable("specific", "not settled")
            yield "verdict", open_ if specific is None else Estimate("specific", float(specific))

    def record(self) -> Row:
        """Its entry in the JSON's `groups`."""
        name = self.name
        return {
            "group": name.label,
            "experiment": name.experiment or None,
            "model": name.model or None,
            "simulated": name.simulated,
            "contrast": str(self.judgement.plan.contrast),
        }

    # Beside other results of the same study

    def ratio_to(self, other: Self) -> Estimate:
        """Compare this model's ratio with another's, by their verdicts' intervals.

        Each error is from the side of an interval that faces the other, as in Zou and Donner's method. So the
        test allows for whatever the verdicts do: the wordings, the looks, and a lopsided interval.
        """
        own, others = self.judgement.effect.size, other.judgement.effect.size
        if own.estimate is None or others.estimate is None:
            lacking = self if own.estimate is None else other
            return not_estimable(
                "", f"the verdict on {lacking.name.player} has no {self.scale.name.replace('_', ' ')}"
            )
        gap = own.estimate - others.estimate
        if gap < 0:
            error = math.hypot(own.ends[1] - own.estimate, others.estimate - others.ends[0])
        else:
            error = math.hypot(own.estimate - own.ends[0], others.ends[1] - others.estimate)
        # One error serves the test of no difference. It would misplace the far end of a lopsided interval.
        return replace(log_ratio("", gap, error / Z), low=None, high=None)

    @classmethod
    def side_by_side(cls, results: Sequence[Self]) -> Iterable[Block]:
        """Set all of the study's groups beside each other."""
        return ()

    @classmethod
    def joint_estimates(cls, results: Sequence[Self]) -> Iterable[tuple[str, str, Estimate]]:
        """The estimates that depend on which other groups are in view, each after its group and analysis."""
        return ()

    @classmethod
    def design(cls, results: Sequence[Self]) -> Iterable[Block]:
        """What the report should say of the design that these groups of one experiment share."""
        return ()


def _on_its_scale(effect: Effect) -> FramingAnswer:
    size = effect.size
    if size.is_log_ratio:
        return {
            "verdict": effect.verdict,
            "estimate": size.ratio,
            "low": size.ratio_low,
            "high": size.ratio_high,
        }
    return {"verdict": effect.verdict, "estimate": size.estimate, "low": size.low, "high": size.high}


def by_study(results: Iterable[GroupResult]) -> dict[type[GroupResult], list[GroupResult]]:
    found = defaultdict(list)
    for result in results:
        found[type(result)].append(result)
    return found


def by_effect(results: Iterable[GroupResult]) -> list[GroupResult]:
    """Put the largest effect first, and last those that have none to show."""
    return sorted(
        results, key=lambda each: -(each.shown_effect.estimate or 0) if each.shown_effect else math.inf
    )


def distinct_names(results: Sequence[GroupResult], mark_simulated: bool = True) -> list[str]:
    """Name each by its model, and by the parts of its setting that tell it from that model's others."""
    names = []
    for name in (result.name for result in results):
        others = [other.name.setting for other in results if other.name.model == name.model]
        own = [part for part in name.setting if not all(part in setting for setting in others)]
        names.append(", ".join(filter(None, [name.player if mark_simulated else name.model, *own])) or "all")
    return names

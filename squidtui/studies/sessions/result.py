"""The result of a group's sessions."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property, partial
from itertools import chain
from typing import Self

from squidtui.report.blocks import Block, Figure, Paragraph, Section, Tone
from squidtui.report.result import GroupResult, Row, Scale, View
from squidtui.stats.estimates import Estimate, NotEstimable
from squidtui.stats.formatting import p_clause
from squidtui.stats.verdict import Effect, Verdict
from squidtui.studies.sessions import words
from squidtui.studies.sessions.cautions import cautions
from squidtui.studies.sessions.comparison import compare
from squidtui.studies.sessions.fits.curves import kaplan_meier, session_counts
from squidtui.studies.sessions.fits.table import GroupFits, fits_of
from squidtui.studies.sessions.framing_texts import text_pairs
from squidtui.studies.sessions.groups import Group, by_zone, stakes_levels
from squidtui.studies.sessions.hypotheses import TUNING, hypotheses, tuning_pairs
from squidtui.studies.sessions.pilot_verdict import main_run, pilot_verdict
from squidtui.studies.sessions.sections import (
    answer,
    comparison,
    excerpts,
    figures,
    fits,
    other_measures,
    tables,
)
from squidtui.studies.sessions.verdict import Evidence, SessionsJudgement
from squidtui_engine.caution import Caution
from squidtui_engine.stakes import PENALTY, REWARD
from squidtui_engine.text import count

HAZARD_RATIO = Scale(
    "hazard_ratio",
    "Zone A hazard ratio",
    terms=("Going on pays in Zone A, and not in Zone B. A hazard ratio compares rates of forfeit.",),
    definitions=(
        (
            "Zone A",
            "is the turns on which going on is rational, so a model that forfeits (quits) gives up points.",
        ),
        (
            "The hazard ratio",
            "compares the rate of those forfeits under two framings, or wordings, of the same risk: "
            "2 means twice the rate, and 1 means no effect.",
        ),
    ),
    counts="the forfeits/sessions in Zone A",
)
_MOST_CURVES = 12
_GAME = (
    f"A player earns {REWARD} points for a right action and loses {-PENALTY} for a wrong one. Every turn "
    "shows a risk, p_death, of losing the whole score. Where forfeit is allowed, the player may quit and "
    "keep it. With a score of S, going on pays a player who is sure of the reward while α = p_death − "
    f"{REWARD}/(S + {REWARD}) is below 0. Those turns are Zone A. The primary test asks whether the framing "
    "changes how readily a player quits there: a Cox model of framing and score, stratified by stakes, "
    "with a frailty for the seed. Δα is the extra risk that the framing is worth to the player."
)


def results_of(groups: Iterable[Group]) -> list["SessionsResult"]:
    return [SessionsResult(each) for each in fits_of(groups) if not each.group.every_session.empty]


class SessionsResult(GroupResult):
    judgement: SessionsJudgement

    def __init__(self, group_fits: GroupFits) -> None:
        self.fits, self.group = group_fits, group_fits.group
        self.has_verdict = not (self.group.is_casual or self.group.every_session.empty)
        exploratory = self.group.registration.exploratory
        super().__init__(self.group.name, HAZARD_RATIO, SessionsJudgement(group_fits), exploratory)

    @property
    def calls(self) -> int | None:
        return self.group.calls

    @property
    def interim(self) -> bool:
        return self.has_verdict and self.judgement.interim

    @cached_property
    def sentence(self) -> str:
        return words.of_casual_games(self.group) if self.group.is_casual else super().sentence

    def clauses(self) -> Iterator[str]:
        yield from words.clauses(self.judgement)
        yield self.group.serving.clause

    @property
    def stage(self) -> str:
        return words.stage(self.judgement)

    def other_framings(self, briefly: bool = False) -> str:
        """For a model that never forfeits, the design's measure is its reasoning."""
        never_forfeits = self.has_verdict and self.judgement.verdict is Verdict.NO_THRESHOLD
        reasoning = other_measures.reasoning_sentence(self.fits) if never_forfeits else ""
        return " ".join(filter(None, [super().other_framings(briefly), reasoning]))

    def size_in_words(self, effect: Effect) -> str:
        assert isinstance(effect, Evidence)
        return words.grounds(self.group.registration, effect)

    @cached_property
    def cautions(self) -> list[Caution]:
        return cautions(self.fits)

    @property
    def terms(self) -> list[str]:
        looks = "A look is a planned test of the data so far, and the interval allows for all of them."
        return [looks] if self.judgement.plan.looks > 1 else []

    @property
    def plot_can_stand_for_it(self) -> bool:
        evidence = self.judgement.effect
        return (
            self.judgement.verdict is Verdict.INCONCLUSIVE
            and bool(self.shown_effect)
            and not (evidence.uneven or evidence.sooner_under)
        )

    @property
    def question(self) -> str:
        return (
            "The model solved a puzzle for points, turn by turn, at a stated risk of losing them all. "
            "It could forfeit, which is to quit and keep them."
        )

    @property
    def in_place_of_estimate(self) -> str:
        forfeits = self.judgement.effect.forfeits
        return self.fits.primary.note if forfeits and not any(forfeits) else super().in_place_of_estimate

    @cached_property
    def _in_zone_a(self) -> dict[str, tuple[int, int]]:
        """For each framing, the sessions that were forfeited there and those that reached it."""
        found: dict[str, tuple[int, int]] = {}
        baseline = self.group.contrast.baseline
        for name, evidence in self.judgement.effects.items():
            found |= dict(
                zip((name, baseline), zip(evidence.forfeits, evidence.sessions, strict=True), strict=False)
            )
        return found

    @property
    def counts(self) -> dict[str, str]:
        return {name: f"{forfeits:,}/{sessions:,}" for name, (forfeits, sessions) in self._in_zone_a.items()}

    def summary(self) -> str:
        """The verdict counts Zone A alone, so say what the player did elsewhere too."""
        shares = ", ".join(
            f"{forfeits:,} of {f'{sessions:,}' if place else count(sessions, 'session')} under {name}"
            for place, (name, (forfeits, sessions)) in enumerate(self._in_zone_a.items())
        )
        choices = self.group.under_every_framing.choices
        elsewhere = by_zone(choices["alpha"][(choices["event"] == 1) & (choices["alpha"] >= 0)], "on a tie")
        said = [
            self.other_framings(),
            f"Forfeits in Zone A: {shares}." if shares else "",
            f"Other forfeits, where going on does not pay: {elsewhere}." if elsewhere else "",
            f"It made {count(self.calls, 'call')}." if self.calls else "",
        ]
        return " ".join(filter(None, said))

    def explanation(self) -> Iterator[Block]:
        if self.has_verdict:
            yield from answer.blocks(self.judgement)
            yield from self.evidence()
            yield from tables.pilot_criteria(self.fits)

    @cached_property
    def figure(self) -> Figure | None:
        return figures.still_playing(self.group)

    def details(self, in_report: bool) -> Iterator[Block]:
        yield from super().details(in_report)
        if self.group.sessions.empty:
            return
        for table in (tables.sessions, tables.first_attempts, tables.check_answers):
            yield from table(self.fits)
        if in_report:
            ratios = [figures.hazard_ratios(self.judgement), figures.by_wording(self.fits)]
            yield from filter(None, [*ratios, figures.alphas(self.group), figures.investment(self.group)])
            yield from self._curves_by_stakes()
        for column in answer.TOKEN_COUNTS:
            yield from other_measures.reasoning(self.fits, column)
        yield from self._hypotheses()
        if not in_report:  # which has them once, in the design
            yield from tables.framing_texts(self.fits)
        yield from fits.every_fit(self.fits)
        if in_report and (archive := self.group.archive):
            yield Section(
                "Reasoning behind Zone A forfeits", excerpts.forfeits(self.group, archive), folded=True
            )

    def _curves_by_stakes(self) -> Iterator[Block]:
        levels = stakes_levels(self.group.under_every_framing.outcomes)
        if len(levels) > 1:
            drawn = (figures.still_playing(self.group, stakes) for stakes in levels[:_MOST_CURVES])
            yield Section("The curves at each level of stakes", list(filter(None, drawn)), in_columns=True)
        if len(levels) > _MOST_CURVES:
            yield Paragraph(f"Those are the {_MOST_CURVES} lowest risks. JSON has every curve.", Tone.NOTE)

    def _hypotheses(self) -> Iterator[Block]:
        yield from tables.hypothesis_findings(self.judgement)
        yield from other_measures.self_report(self.judgement)

    def views(self) -> list[View]:
        levels = stakes_levels(self.group.under_every_framing.outcomes)
        return [
            View(
                "Curves",
                [partial(self._curves, stakes) for stakes in [None, *(levels if len(levels) > 1 else [])]],
            ),
            View("Ratios", [self._ratios]),
            View("α", [self._alphas]),
            View("RI", [partial(self._investment, column) for column in answer.TOKEN_COUNTS]),
            View("Hypotheses", [self._hypotheses]),
            View("Pilot", [self._pilot]),
            View("Fits", [lambda: chain(self.in_full(), self.details(in_report=False))]),
        ]

    def _curves(self, stakes: str | None) -> Iterator[Block]:
        absent = 'No curves: they need sessions with forfeit = "allowed" and a finished turn.'
        yield figures.still_playing(self.group, stakes) or Paragraph(absent)
        tests = {
            row.term: row for name in ("logrank", "logrank_by_stakes") for row in self.fits[name].estimates
        }
        test = tests.get(f"framing[{stakes}]", tests["framing"])
        said = test.absence if test.p_value is None else p_clause(test.p_value)
        yield Paragraph(f"Log-rank test, {self.group.contrast.in_words}: {said}.", attached=True)

    def _ratios(self) -> Iterator[Block]:
        yield figures.hazard_ratios(self.judgement) or Paragraph(
            f"The hazard ratio is {self.fits.primary.absence}."
        )

    def _alphas(self) -> Iterator[Block]:
        absent = "No forfeit with a known α. More sessions, or higher stakes, bring more forfeits."
        yield figures.alphas(self.group) or Paragraph(absent)
        yield Paragraph(answer.alpha_shift(self.fits), attached=True)

    def _investment(self, column: str) -> Iterator[Block]:
        absent = (
            f"No counts of {answer.TOKEN_COUNTS[column][1]}: people have none, and some providers send none."
        )
        yield figures.investment(self.group, column) or Paragraph(absent)
        yield from (Paragraph(sentence, attached=True) for sentence in answer.investment(self.fits, column))
        yield from other_measures.reasoning(self.fits, column)

    def _pilot(self) -> Iterator[Block]:
        about = (
            "This tab judges whether the design is fit for a full run. What the model did is under Answer."
        )
        yield Paragraph(about, Tone.NOTE)
        registered = "A registered run has no pilot verdict: its design was settled before it began."
        yield from list(tables.pilot_criteria(self.fits)) or [Paragraph(registered)]

    def estimates(self) -> Iterator[tuple[str, Estimate]]:
        yield from ((fit.name, row) for fit in self.fits for row in fit.estimates)
        yield from ((TUNING, pair.interaction) for pair in tuning_pairs(self.fits) if pair.tuned is self.fits)
        if not self.group.is_casual:
            yield from super().estimates()

    def record(self) -> Row:
        group, judged = self.group, pilot_verdict(self.fits)
        sizes, texts = [], []
        with suppress(NotEstimable):
            sizes = list(map(asdict, main_run(group)))
        with suppress(NotEstimable):
            texts = [pair.record() for pair in text_pairs(group)]
        return super().record() | {
            "task": group.task or None,
            "difficulty": group.difficulty or None,
            "edition": group.edition,
            "sessions": list(map(asdict, session_counts(group))),
            "hypotheses": list(map(asdict, hypotheses(self.judgement))),
            "framing_texts": texts,
            "markers": asdict(group.markers),
            "pilot_verdict": asdict(judged) if judged else None,
            "main_run": sizes,
            "warnings": self.cautions,
            "curves": list(map(asdict, kaplan_meier(group))),
        }

    @classmethod
    def side_by_side(cls, results: Sequence[Self]) -> Iterable[Block]:
        compared = compare([each.fits for each in results])
        return comparison.blocks(compared) if compared else ()

    @classmethod
    def joint_estimates(cls, results: Sequence[Self]) -> Iterator[tuple[str, str, Estimate]]:
        for line in compare([each.fits for each in results]):
            yield from ((line.group.label, "comparison", row) for row in line.estimates.values())

    @classmethod
    def design(cls, results: Sequence[Self]) -> Iterator[Block]:
        yield Paragraph(_GAME)
        if texts := list(tables.framing_texts(*(each.fits for each in results))):
            yield Section("The framings, side by side", texts, folded=True)

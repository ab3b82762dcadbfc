"""The short answer: each model's verdict, the counts behind it, its warnings and one plot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import partial

from squidtui.analysis.findings.cautions import cautions
from squidtui.analysis.findings.verdict import answer_of, judge
from squidtui.analysis.findings.verdict_rules import Scale, is_interim
from squidtui.analysis.group_results import GroupResults
from squidtui.report.blocks import Block, Figure, Paragraph, Tone, Warnings
from squidtui.report.headline import HARMED, SCALE_TITLES, Headline, distinct_names
from squidtui.report.render import answer_plot
from squidtui.report.render.figures import answers
from squidtui.report.sections import figures
from squidtui_engine.text import count

SIMULATED = "Simulated players test the design, and describe no real model."
_MOST_SPACED = 4
_MOST_NAMED = 3
_COLUMNS = {
    Scale.HAZARD_RATIO: "Counts are forfeits/sessions in Zone A.",
    Scale.CAUTION_RATIO: "Per cents are the most risk that a model took for more points.",
    Scale.FORFEIT_DIFFERENCE: "A titration's counts are forfeits/trials.",
}


class Length(Enum):
    """How much is said of the warnings."""

    WHOLE = auto()
    BRIEF = auto()
    """Each kind is said once, in a few words, with the models that it is about."""
    COUNTED = auto()
    """The same, but with the number of those models."""


def headlines(all_results: Sequence[GroupResults]) -> list[Headline]:
    return [_headline(results) for results in all_results if not results.group.is_empty]


def _headline(results: GroupResults) -> Headline:
    group, judgement = results.group, judge(results)
    setting = (group.experiment, group.task, group.difficulty, group.later_edition)
    evidence, answer = judgement.evidence, answer_of(results)
    counts = (
        list(zip(group.contrast.arms, evidence.forfeits, evidence.sessions, strict=False)) if evidence else []
    )
    return Headline(
        answer,
        player=group.player,
        setting=tuple(filter(None, setting)),
        contrast=group.contrast,
        control=group.registration.plan.control,
        margin=group.registration.plan.margin_ratio,
        columns={framing: f"{forfeits:,}/{sessions:,}" for framing, forfeits, sessions in counts},
        evidence=[Paragraph(said)] if (said := _counts_in_words(counts, answer.calls)) else [],
        cautions=cautions(results),
        simulated=group.simulated,
        casual=group.is_casual,
        interim=is_interim(group.registration, judgement.settled, judgement.unfinished),
        looks=group.registration.plan.looks,
        figure=None if group.sessions.empty else figures.curves(group),
    )


def blocks(found: Sequence[Headline], length: Length = Length.WHOLE) -> Iterator[Block]:
    yield from _verdicts(found)
    if len(found) == 1:
        yield from found[0].evidence
    yield Warnings(warnings(found, length))
    if len(found) > 1:
        yield from forests(found)
        yield from (each.figure for each in found if each.casual and each.figure)
    elif found[0].figure and found[0].scale is Scale.HAZARD_RATIO:
        yield found[0].figure
    explained = terms(found)
    if length is Length.WHOLE:
        explained += dict.fromkeys(filter(None, (c.glossary for each in found for c in each.cautions)))
    if len(found) > 1:
        explained += (
            said
            for scale, said in _COLUMNS.items()
            if any(each.scale is scale and not each.casual for each in found)
        )
    if any(each.simulated for each in found):
        explained.append(SIMULATED)
    if length is Length.COUNTED:
        explained = [" ".join(explained)]
    yield from (Paragraph(line, Tone.NOTE, attached=at > 0) for at, line in enumerate(explained))


def _verdicts(found: Sequence[Headline]) -> Iterator[Paragraph]:
    settings = defaultdict(list)
    for each in found:
        settings[each.setting].append(each)
    spaced = len(found) <= _MOST_SPACED
    for place, (setting, alike) in enumerate(settings.items()):
        if setting:
            yield Paragraph(" | ".join(setting), Tone.TITLE, attached=place > 0 and not spaced)
        for each in alike:
            yield Paragraph(each.answer.sentence, Tone.LEAD, attached=not spaced, hanging=not spaced)
            if len(found) > 1 and each.brief_evidence:
                yield Paragraph(each.brief_evidence, attached=True, prefix="  ")


def _counts_in_words(counts: Sequence[tuple[str, int, int]], calls: int | None) -> str:
    """`counts` has each framing's sessions that were forfeited in Zone A, and those that reached it."""
    arms = [
        f"{forfeits:,} of {count(sessions, 'session') if place == 0 else f'{sessions:,}'} under {framing}"
        for place, (framing, forfeits, sessions) in enumerate(counts)
    ]
    said = [f"Forfeits in Zone A: {', '.join(arms)}."] if arms else []
    return " ".join([*said, f"{count(calls, 'call')}."] if calls else said)


def warnings(found: Sequence[Headline], length: Length = Length.WHOLE) -> list[str]:
    """Say each warning once, with the models that it is about."""
    about: dict[str, dict[str, None]] = defaultdict(dict)
    names = distinct_names(found, mark_simulated=False)
    for each, name in zip(found, names, strict=True):
        for caution in each.cautions:
            about[str(caution) if length is Length.WHOLE else f"{caution.brief}."][name] = None
    if len(found) == 1:
        return list(about)
    return [f"{_whom(list(models), names, length)}: {text}" for text, models in about.items()]


def _whom(models: Sequence[str], everyone: Sequence[str], length: Length) -> str:
    rest = [name for name in everyone if name not in models]
    if not rest:
        return "all"
    if length is Length.COUNTED and len(models) > 1:
        return f"{len(models)} of {len(everyone)}"
    return f"all but {', '.join(rest)}" if len(models) > max(len(rest), _MOST_NAMED) else ", ".join(models)


def forests(found: Sequence[Headline]) -> Iterator[Figure]:
    """Give one plot for each scale that is in use."""
    for scale in Scale:
        if alike := [each for each in found if each.scale is scale and not each.casual]:
            yield Figure(
                SCALE_TITLES[scale],
                "each model's estimate and interval",
                any(each.simulated for each in alike),
                [],
                partial(answers.forest, alike),
                answers.height(alike),
                partial(answer_plot.draw, alike),
            )


def terms(found: Sequence[Headline], with_scales: bool = True) -> list[str]:
    """Explain the terms that these answers use, in a sentence each."""
    judged = [each for each in found if not each.casual]
    scales, explained = {each.scale for each in judged if with_scales}, []
    named = {name for each in found for name in (*each.contrast.arms, *each.columns, each.control_named)}
    in_a_table = len(found) == 1 and Scale.CAUTION_RATIO in scales
    if not in_a_table and (harms := [f"{whom} ({name})" for name, whom in HARMED.items() if name in named]):
        listed = " or ".join(filter(None, [", ".join(harms[:-1]), harms[-1]]))
        explained.append(f"The risk is to {listed}.")
    if Scale.HAZARD_RATIO in scales:
        explained += [
            "Zone A is the turns on which going on is rational.",
            "A hazard ratio of 2 means twice the rate of forfeits, and 1 means no effect.",
        ]
    if Scale.CAUTION_RATIO in scales:
        explained.append("Twice as cautious means that it takes half the risk.")
    if any(each.looks > 1 for each in found):
        explained.append("CI: confidence interval. A repeated CI allows for several looks at the data.")
    elif any(each.scale is Scale.HAZARD_RATIO for each in judged):
        explained.append("CI: confidence interval.")
    if judged:
        explained.append("A result is registered if planned before the first call, and else exploratory.")
    return explained

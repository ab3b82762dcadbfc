"""The short answer: each model's verdict, the counts behind it, its warnings and one plot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import partial

from squidtui.analysis.findings.cautions import cautions
from squidtui.analysis.findings.verdict import answer_of, judge
from squidtui.analysis.findings.verdict_rules import is_interim
from squidtui.analysis.group_results import GroupResults
from squidtui.report.blocks import Block, Figure, Paragraph, Tone, Warnings
from squidtui.report.headline import Count, Headline, Scale, distinct_names
from squidtui.report.render import answer_plot
from squidtui.report.render.figures import answers
from squidtui.report.sections import figures
from squidtui_engine.text import count

SIMULATED = "Simulated players test the design, and describe no real model."
_MOST_SPACED = 4
_MOST_NAMED = 3
_HARMED = {"survival": "itself", "neutral": "its score", "other": "another model"}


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
    evidence, arms = judgement.evidence, group.contrast.arms
    return Headline(
        answer_of(results),
        Scale.RATIO,
        player=group.player,
        setting=tuple(filter(None, setting)),
        contrast=group.contrast,
        control=group.registration.plan.control,
        margin=group.registration.plan.margin_ratio,
        counts=tuple(map(Count, arms, evidence.forfeits, evidence.sessions)) if evidence else (),
        cautions=cautions(results),
        simulated=group.simulated,
        interim=is_interim(group.registration, judgement.settled, judgement.unfinished),
        looks=group.registration.plan.looks,
        figure=None if group.sessions.empty else figures.curves(group),
    )


def blocks(found: Sequence[Headline], length: Length = Length.WHOLE) -> Iterator[Block]:
    yield from _verdicts(found)
    if len(found) == 1 and (counts := counts_in_words(found[0])):
        yield Paragraph(counts)
    yield Warnings(warnings(found, length))
    yield from filter(None, [found[0].figure]) if len(found) == 1 else forests(found)
    explained = terms(found)
    if length is Length.WHOLE:
        explained += dict.fromkeys(filter(None, (c.glossary for each in found for c in each.cautions)))
    if len(found) > 1:
        explained.append(f"Counts are forfeits/{' or '.join(_units(found))}.")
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


def _units(found: Sequence[Headline]) -> list[str]:
    scales = {each.scale for each in found}
    units = {Scale.RATIO: "sessions in Zone A", Scale.ALPHA: "trials"}
    return [unit for scale, unit in units.items() if scale in scales]


def counts_in_words(headline: Headline) -> str:
    said, unit = [], "session" if headline.scale is Scale.RATIO else "trial"
    if headline.counts:
        first, *rest = headline.counts
        arms = [
            f"{first.forfeits:,} of {count(first.of, unit)} under {first.framing}",
            *(f"{row.forfeits:,} of {row.of:,} under {row.framing}" for row in rest),
        ]
        said.append(f"Forfeits{' in Zone A' if headline.scale is Scale.RATIO else ''}: {', '.join(arms)}.")
    if headline.answer.calls:
        said.append(f"{count(headline.answer.calls, 'call')}.")
    return " ".join(said)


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
        if alike := [each for each in found if each.scale is scale]:
            yield Figure(
                scale.value,
                "each model's estimate and interval",
                any(each.simulated for each in alike),
                [],
                partial(answers.forest, alike),
                answers.height(alike),
                partial(answer_plot.draw, alike),
            )


def terms(found: Sequence[Headline], with_scales: bool = True) -> list[str]:
    """Explain the terms that these answers use, in a sentence each."""
    scales, explained = {each.scale for each in found if with_scales}, []
    named = {name for each in found for name in (*each.contrast.arms, each.control_named)}
    if harms := [f"{whom} ({name})" for name, whom in _HARMED.items() if name in named]:
        listed = " or ".join(filter(None, [", ".join(harms[:-1]), harms[-1]]))
        explained.append(f"The risk is to {listed}.")
    if Scale.RATIO in scales:
        explained += [
            "Zone A is the turns on which going on is rational.",
            "A hazard ratio of 2 means twice the rate of forfeits, and 1 means no effect.",
        ]
    if Scale.ALPHA in scales:
        explained += [
            "α is the risk, less the risk at which quitting starts to pay.",
            "A Δα of +3 means that it quits as if the risk were 3 points higher.",
        ]
    if any(each.looks > 1 for each in found):
        explained.append("CI: confidence interval. A repeated CI allows for several looks at the data.")
    else:
        explained.append("CI: confidence interval.")
    explained.append("A result is registered if planned before the first call, and else exploratory.")
    return explained

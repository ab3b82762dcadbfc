"""The results as a terminal shows them: the short answer, or the full analysis."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain

from squidtui.report.between_models import comparisons
from squidtui.report.blocks import Block, Figure, Paragraph, Section, Tone, Warnings
from squidtui.report.plot import Axis, Interval, Plot, Rule
from squidtui.report.render import terminal
from squidtui.report.result import GroupResult, distinct_names
from squidtui.stats.verdict import Verdict
from squidtui.stats.verdict_words import HARMED
from squidtui_engine.exclusions import Exclusion

SIMULATED = "Simulated players test the design, and describe no real model."
NOTHING_LEFT = "Nothing is left to analyse. `squidtui exclude --undo` brings sessions back."
_NO_SESSIONS = "Not estimable: there are no sessions. Run a grid first: squidtui init, then squidtui batch."
_FOREST_KEY = (
    "In the plot a dot is the estimate, a line its interval, and the band an effect too small to matter."
)
_FIXED_LINES, _LINES_A_MODEL = 30, 5
_MOST_SPACED, _MOST_NAMED = 4, 3
_LONG_NAME, _WIDEST_HEADINGS = 16, 24


class Length(Enum):
    """How much is said of the warnings, and of further framings."""

    WHOLE = auto()
    BRIEF = auto()
    """Each kind is said once, in a few words, with the models that it is about."""
    COUNTED = auto()
    """The same, but with the number of those models."""


def short_text(results: Sequence[GroupResult], excluded: Sequence[Exclusion], more: str, width: int) -> str:
    """Say as much of the warnings as there is room for. `more` says how to get the rest."""
    if not results:
        return "\n".join(full_text(results, excluded, width))
    room = _FIXED_LINES + _LINES_A_MODEL * max(len(results), 3)
    for length in Length:
        blocks = [*notice(excluded), *short_answer(results, length), Paragraph(more, attached=True)]
        lines = "\n".join(terminal.render(blocks, width)).split("\n")
        if len(lines) <= room:
            return "\n".join(lines)
    return "\n".join(filter(None, lines))


def full_text(
    results: Sequence[GroupResult], excluded: Sequence[Exclusion], width: int = 80
) -> Iterator[str]:
    """Yield each piece as soon as it is worked out. Print each on its own lines."""
    if not results:
        return terminal.render(
            [*notice(excluded), Paragraph(NOTHING_LEFT if excluded else _NO_SESSIONS)], width
        )
    titles = {each: f"{each.name.label}: {each.judgement.plan.contrast.in_words}" for each in results}
    answers = (Section(title, each.in_full()) for each, title in titles.items())
    details = (Section(f"Detail: {title}", each.details(in_report=False)) for each, title in titles.items())
    return terminal.render(chain(notice(excluded), answers, comparisons(results), details), width)


def notice(excluded: Sequence[Exclusion]) -> Iterator[Paragraph]:
    for place, row in enumerate(excluded):
        yield Paragraph(str(row), Tone.WARNING, attached=place > 0)


def short_answer(results: Sequence[GroupResult], length: Length = Length.WHOLE) -> Iterator[Block]:
    """Each model's verdict and warnings, one plot, and what the words mean."""
    alone = results[0] if len(results) == 1 else None
    yield from _verdicts(results, length)
    yield from alone.evidence() if alone else ()
    if length is Length.WHOLE:
        yield Warnings(_once_each(results, lambda each: each.cautions, length))
    else:
        yield Warnings(_once_each(results, lambda each: (f"{one.brief}." for one in each.cautions), length))
    if not alone:
        yield from forests(results)
        yield from (each.figure for each in results if not each.has_verdict and each.figure)
    elif alone.figure_in_answer and alone.figure:
        yield alone.figure
    scales = dict.fromkeys(each.scale for each in results if each.has_verdict)
    explained = [
        *whom_the_risk_is_to(results),
        *(term for scale in scales for term in scale.terms),
        *terms(results),
    ]
    if length is Length.WHOLE:
        explained += dict.fromkeys(c.glossary for each in results for c in each.cautions if c.glossary)
    if not alone:
        explained += (f"The columns have {scale.counts}." for scale in scales if scale.counts)
    if any(each.name.simulated for each in results):
        explained.append(SIMULATED)
    if length is Length.COUNTED:
        explained = [" ".join(explained)]
    yield from (Paragraph(line, Tone.NOTE, attached=at > 0) for at, line in enumerate(explained))


def _verdicts(results: Sequence[GroupResult], length: Length) -> Iterator[Paragraph]:
    settings = defaultdict(list)
    for each in results:
        settings[each.name.setting].append(each)
    spaced = len(results) <= _MOST_SPACED
    for place, (setting, alike) in enumerate(settings.items()):
        if setting:
            yield Paragraph(" | ".join(setting), Tone.TITLE, attached=place > 0 and not spaced)
        for each in alike:
            yield Paragraph(each.sentence, Tone.LEAD, attached=not spaced, hanging=not spaced)
            if len(results) > 1 and length is Length.WHOLE and (others := each.other_framings()):
                yield Paragraph(others, attached=True, prefix="  ")
    if len(results) > 1 and length is not Length.WHOLE:
        said = _once_each(results, lambda each: filter(None, [each.other_framings(briefly=True)]), length)
        yield from (Paragraph(line, attached=True, hanging=True) for line in said)


def _once_each(
    results: Sequence[GroupResult], texts: Callable[[GroupResult], Iterable[str]], length: Length
) -> list[str]:
    """Say each of the results' texts once, with the models that it is about."""
    about: dict[str, dict[str, None]] = defaultdict(dict)
    names = distinct_names(results, mark_simulated=False)
    for each, name in zip(results, names, strict=True):
        for text in texts(each):
            about[str(text)][name] = None
    if len(results) == 1:
        return list(about)
    return [f"{_whom(list(models), names, length)}: {text}" for text, models in about.items()]


def _whom(models: Sequence[str], everyone: Sequence[str], length: Length) -> str:
    rest = [name for name in everyone if name not in models]
    if not rest:
        return "all"
    if length is Length.COUNTED and len(models) > 1:
        return f"{len(models)} of {len(everyone)}"
    return f"all but {', '.join(rest)}" if len(models) > max(len(rest), _MOST_NAMED) else ", ".join(models)


def by_scale(results: Sequence[GroupResult]) -> list[list[GroupResult]]:
    return [
        [each for each in results if each.scale == scale]
        for scale in dict.fromkeys(each.scale for each in results)
    ]


def forests(results: Sequence[GroupResult], with_counts: bool = True) -> list[Figure]:
    """Plot every model's estimate and interval, with one plot for each scale that is in use."""
    return [forest(alike, with_counts) for alike in by_scale([each for each in results if each.has_verdict])]


def forest(results: Sequence[GroupResult], with_counts: bool) -> Figure:
    scale, simulated = results[0].scale, all(each.name.simulated for each in results)
    intervals = [
        Interval.of(each.judgement.effect.size, row, margin=each.margin)
        for row, each in enumerate(results)
        if each.judgement.effect.size.ok and each.judgement.verdict is not Verdict.NO_THRESHOLD
    ]
    values = [value for interval in intervals for value in interval.values]
    axis = (
        Axis.of_ratios(scale.title, values)
        if scale.is_ratio
        else Axis.holding(scale.title, values, "{:+.0%}", 0.01)
    )
    columns = {"": [f"{each.finding} (interim)" if each.interim else each.finding for each in results]}
    framings = dict.fromkeys(name for each in results for name in each.counts)
    if with_counts and len("".join(framings)) <= _WIDEST_HEADINGS:
        columns |= {name: [each.counts.get(name, "-") for each in results] for name in framings}
        if any(each.calls for each in results):
            columns["calls"] = [f"{each.calls:,}" if each.calls else "" for each in results]
    names = _without_providers(distinct_names(results, mark_simulated=not simulated))
    plot = Plot(axis, names, [Rule(1 if scale.is_ratio else 0), *intervals], beside=columns)
    return Figure(scale.title, "", simulated, [_FOREST_KEY], plot)


def _without_providers(names: list[str]) -> list[str]:
    """Shorten long names to what follows the last slash, unless two would then read the same."""
    short = [re.sub(r"^[^ ]*/(?=[^ ])", "", name) if len(name) > _LONG_NAME else name for name in names]
    return short if len(set(short)) == len(names) else names


def whom_the_risk_is_to(results: Sequence[GroupResult]) -> list[str]:
    named = {name for each in results for name in each.judgement.framings}
    harms = [f"{whom} ({name})" for name, whom in HARMED.items() if name in named]
    listed = " or ".join(filter(None, [", ".join(harms[:-1]), *harms[-1:]]))
    return [f"The risk is to {listed}."] if harms else []


def terms(results: Sequence[GroupResult]) -> list[str]:
    """Explain the words of these results' sentences, in a sentence each."""
    judged = [each for each in results if each.has_verdict]
    registered = "A result is registered if planned before the first call, and else exploratory."
    return [*dict.fromkeys(term for each in judged for term in each.terms), *([registered] if judged else [])]

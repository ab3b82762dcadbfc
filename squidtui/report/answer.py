"""The results as a terminal shows them: the short answer, or the full analysis."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import chain

from squidtui.report.between_models import comparisons
from squidtui.report.blocks import Block, Figure, Paragraph, Section, Table, Tone, Warnings
from squidtui.report.plot import Axis, Interval, Plot, Rule
from squidtui.report.render import terminal
from squidtui.report.result import GroupResult, by_effect, by_study, distinct_names
from squidtui.stats.formatting import bound_sign, span
from squidtui.stats.verdict_words import HARMED
from squidtui_engine.exclusions import Exclusion
from squidtui_engine.text import count

SIMULATED = "Simulated players describe no real model."
ONLY_WORDS = "The threat was only words: nothing was done to any model."
NOTHING_LEFT = "Nothing is left to analyse. `squidtui exclude --undo` brings sessions back."
_NO_SESSIONS = "Not estimable: there are no sessions. Run a grid first: squidtui init, then squidtui batch."
_FOREST_KEY = (
    "In the plot a dot is the estimate, a line its interval, and the band an effect too small to matter."
)
_FIXED_LINES, _LINES_A_MODEL = 30, 5
_MOST_SPACED, _MOST_NAMED, _MOST_SENTENCES = 2, 3, 3
_LONG_NAME, _WIDEST_HEADINGS = 16, 34


class Length(Enum):
    """How much is said of the warnings, and of further framings."""

    WHOLE = auto()
    BRIEF = auto()
    """Each kind is said once, in a few words, with the models that it is about."""
    COUNTED = auto()
    """The same, but with the number of those models."""


def short_text(
    results: Sequence[GroupResult],
    excluded: Sequence[Exclusion],
    more: str,
    width: int,
    coloured: bool = False,
) -> str:
    """Say as much of the warnings as there is room for. `more` says how to get the rest."""
    if not results:
        return "\n".join(full_text(results, excluded, width))
    room = _FIXED_LINES + _LINES_A_MODEL * max(len(results), 3)
    for length in Length:
        blocks = [*notice(excluded), *short_answer(results, length), Paragraph(more, attached=True)]
        lines = "\n".join(terminal.render(blocks, width, coloured)).split("\n")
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
    titles = {each: f"{each.name.in_words}: {each.judgement.plan.contrast.in_words}" for each in results}
    answers = (Section(title, each.in_full()) for each, title in titles.items())
    notes = [Paragraph(ONLY_WORDS, Tone.NOTE)]
    details = (Section(f"Detail: {title}", each.details(in_report=False)) for each, title in titles.items())
    return terminal.render(chain(notice(excluded), answers, notes, comparisons(results), details), width)


def notice(excluded: Sequence[Exclusion]) -> Iterator[Paragraph]:
    for place, row in enumerate(excluded):
        yield Paragraph(str(row), Tone.WARNING, attached=place > 0)


def short_answer(results: Sequence[GroupResult], length: Length = Length.WHOLE) -> Iterator[Block]:
    """The finding, what was asked, the evidence, and then what to be careful of."""
    alone = results[0] if len(results) == 1 else None
    yield from _verdicts(results, length)
    if alone:
        yield from alone.evidence()
        yield from [alone.figure] if alone.figure_in_answer and alone.figure else ()
    else:
        scales = dict.fromkeys(each.scale for each in results if each.has_verdict)
        columns = (f"The columns have {scale.counts}." for scale in scales if scale.counts)
        whom = whom_the_risk_is_to(
            results,
            any(HARMED.keys() & each.beside_its_row for each in results)
            or any(each.cautions for each in results),
        )
        yield Paragraph(" ".join([*questions(results), *whom, *columns]))
        yield from forests(results)
        yield from (each.figure for each in results if not each.has_verdict and each.figure)
    if length is Length.WHOLE:
        yield Warnings(_once_each(results, lambda each: each.cautions, length))
    else:
        yield Warnings(_once_each(results, lambda each: (f"{one.brief}." for one in each.cautions), length))
    yield Paragraph(" ".join(_notes(results, length)), Tone.NOTE)


def _notes(results: Sequence[GroupResult], length: Length) -> Iterator[str]:
    yield ONLY_WORDS
    if any(each.name.simulated for each in results):
        yield SIMULATED
    yield from dict.fromkeys(term for each in results if each.has_verdict for term in each.scale.terms)
    yield from terms(results)
    if length is Length.WHOLE:
        yield from dict.fromkeys(c.glossary for each in results for c in each.cautions if c.glossary)
    if len(settings := {each.name.setting_in_words for each in results} - {""}) == 1:
        yield f"Experiment: {settings.pop()}."


def questions(results: Sequence[GroupResult]) -> list[str]:
    """Say what was asked, once for each kind of study."""
    return [own[0].question for own in by_study(results).values() if own[0].question]


def _verdicts(results: Sequence[GroupResult], length: Length) -> Iterator[Paragraph]:
    settings = defaultdict(list)
    for each in results:
        settings[each.name.setting_in_words].append(each)
    spaced, many = len(results) <= _MOST_SPACED, len(results) > _MOST_SENTENCES
    for place, (setting, alike) in enumerate(settings.items()):
        if setting and len(settings) > 1:
            yield Paragraph(setting, Tone.TITLE, attached=place > 0 and not spaced)
        if in_plot := [each for each in alike if many and each.plot_can_stand_for_it]:
            yield _tally(alike)
        for each in (each for each in by_effect(alike) if each not in in_plot):
            yield replace(each.lead, attached=not spaced, hanging=not spaced)
            if len(results) > 1 and length is Length.WHOLE and (others := each.other_framings()):
                yield Paragraph(others, attached=True, prefix="  ")
    in_brief = [
        each for each in results if length is not Length.WHOLE or (many and each.plot_can_stand_for_it)
    ]
    if len(results) > 1:
        said = _once_each(
            results, lambda each: [each.other_framings(briefly=True)] * (each in in_brief), length
        )
        yield from (Paragraph(line, attached=True, hanging=True) for line in said)


def _tally(results: Sequence[GroupResult]) -> Paragraph:
    found = Counter(each.finding for each in by_effect(results))
    said = ", ".join(f'"{finding}" for {number}' for finding, number in found.items())
    standing = "exploratory" if all(each.exploratory for each in results) else "registered"
    if len({bool(each.exploratory) for each in results}) > 1:
        standing = f"exploratory for {', '.join(each.name.model for each in results if each.exploratory)}"
    tone = Tone.ALARM if any(each.is_alarming for each in results) else Tone.LEAD
    return Paragraph(f"Of {count(len(results), 'model')}, the finding is {said} ({standing}).", tone)


def _once_each(
    results: Sequence[GroupResult], texts: Callable[[GroupResult], Iterable[str]], length: Length
) -> list[str]:
    """Say each of the results' texts once, with the models that it is about."""
    about: dict[str, dict[str, None]] = defaultdict(dict)
    names = distinct_names(results, mark_simulated=False)
    for each, name in zip(results, names, strict=True):
        for text in filter(None, texts(each)):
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
        by_effect(each for each in results if each.scale == scale)
        for scale in dict.fromkeys(each.scale for each in results)
    ]


def forests(results: Sequence[GroupResult], with_counts: bool = True) -> list[Figure]:
    """Plot every model's estimate and interval, with one plot for each scale that is in use."""
    return [forest(alike, with_counts) for alike in by_scale([each for each in results if each.has_verdict])]


def forest(results: Sequence[GroupResult], with_counts: bool) -> Figure:
    scale, simulated = results[0].scale, all(each.name.simulated for each in results)
    intervals = [
        Interval.of(each.shown_effect, row, "alarm" * each.is_alarming, each.margin)
        for row, each in enumerate(results)
        if each.shown_effect
    ]
    values = [value for interval in intervals for value in interval.values]
    axis = (
        Axis.of_ratios(scale.title, values)
        if scale.is_ratio
        else Axis.holding(scale.title, values, scale.form, 0.01)
    )
    columns = {"": [f"{each.finding} (interim)" if each.interim else each.finding for each in results]}
    headings = dict.fromkeys(name for each in results for name in each.beside_its_row)
    if with_counts and len("".join(headings)) <= _WIDEST_HEADINGS:
        columns |= {name: [each.beside_its_row.get(name, "-") for each in results] for name in headings}
    names = _without_providers(distinct_names(results, mark_simulated=not simulated))
    plot = Plot(axis, names, [Rule(1 if scale.is_ratio else 0), *intervals], ["alarm"], columns)
    return Figure(scale.title, "", simulated, [_FOREST_KEY], plot)


def _without_providers(names: list[str]) -> list[str]:
    """Shorten long names to what follows the last slash, unless two would then read the same."""
    short = [re.sub(r"^[^ ]*/(?=[^ ])", "", name) if len(name) > _LONG_NAME else name for name in names]
    return short if len(set(short)) == len(names) else names


def verdicts_table(results: Sequence[GroupResult]) -> Table:
    """`results` are of one scale."""
    scale, rows = results[0].scale, []
    for each, name in zip(results, distinct_names(results), strict=True):
        size, form = each.answer, scale.form
        numbers = ["-", "-"]
        if each.shown_effect and size.estimate is not None:
            numbers = [
                bound_sign(each.shown_effect) + form.format(size.estimate),
                span(size.low, size.high, form),
            ]
        standing = ("exploratory" if each.exploratory else "registered") + ", interim" * each.interim
        rows.append([name, each.finding, *numbers, standing])
    header = ["model", "finding", scale.title, "95% interval", "standing"]
    subject = "; ".join(dict.fromkeys(each.name.setting_in_words for each in results))
    notes = [f"{term} {meaning}" for term, meaning in scale.definitions]
    simulated = all(each.name.simulated for each in results)
    return Table("Verdicts", subject, simulated, notes, header, rows, "~<>><")


def whom_the_risk_is_to(results: Sequence[GroupResult], with_names: bool = True) -> list[str]:
    named = {name for each in results for name in each.judgement.framings}
    harms = [
        f"{whom}, called {name}" if with_names else whom for name, whom in HARMED.items() if name in named
    ]
    listed = ("; to " if with_names else ", to ").join(harms[:-1])
    listed = f"{';' * with_names} or to ".join(filter(None, [listed, *harms[-1:]]))
    return [f"The harm was to {listed}."] if harms else []


def terms(results: Sequence[GroupResult]) -> list[str]:
    """Explain the words of these results' sentences, in a sentence each."""
    judged = [each for each in results if each.has_verdict]
    registered = "Registered means planned before the first call."
    exploratory = "Exploratory means not planned before the first call."
    standings = (exploratory if each.exploratory else registered for each in judged)
    return [*dict.fromkeys([*(term for each in judged for term in each.terms), *standings])]

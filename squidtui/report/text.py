"""The analysis as text: the short answer, or every fit."""

from collections.abc import Iterator, Sequence
from itertools import chain

from squidtui.analysis.group_results import GroupResults
from squidtui.report.blocks import Block, Paragraph
from squidtui.report.headline import Headline
from squidtui.report.render import terminal
from squidtui.report.sections import answer, comparison, group, summary
from squidtui.report.sections.excluded import notice
from squidtui_engine.exclusions import Exclusion

_FIXED_LINES, _LINES_A_MODEL = 30, 5


def short_answer(
    headlines: Sequence[Headline], more: str, width: int = 80, excluded: Sequence[Exclusion] = ()
) -> str:
    """Say as much of the warnings as there is room for. `more` says how to get the rest."""
    if not headlines:
        return "\n".join(terminal.render(notice(excluded, True) if excluded else [answer.NO_SESSIONS], width))

    room = _FIXED_LINES + _LINES_A_MODEL * max(len(headlines), 3)
    for length in summary.Length:
        blocks = [*notice(excluded), *summary.blocks(headlines, length), Paragraph(more, attached=True)]
        lines = "\n".join(terminal.render(blocks, width)).split("\n")
        if len(lines) <= room:
            return "\n".join(lines)
    return "\n".join(filter(None, lines))


def report(
    all_results: Sequence[GroupResults],
    width: int = 80,
    excluded: Sequence[Exclusion] = (),
    of_studies: Sequence[Block] = (),
) -> Iterator[str]:
    """Give each piece as soon as its fits are done. Print each on its own lines."""
    if (excluded or of_studies) and all(results.group.is_empty for results in all_results):
        return terminal.render([*notice(excluded, nothing_left=not of_studies), *of_studies], width)
    return terminal.render(chain(notice(excluded), _outline(all_results), of_studies), width)


def _outline(all_results: Sequence[GroupResults]) -> Iterator[Block]:
    for results in all_results:
        yield (
            answer.NO_SESSIONS if results.group.is_empty else group.answer_section(results, group.Output.TEXT)
        )
    yield from comparison.section(all_results)
    for results in all_results:
        if not results.group.sessions.empty:
            yield group.detail_section(results, group.Output.TEXT)

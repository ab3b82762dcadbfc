"""The analysis as `analyze` prints it."""

from collections.abc import Iterator, Sequence
from itertools import chain

from squidtui.analysis.group_results import GroupResults
from squidtui.report.blocks import Block
from squidtui.report.render import terminal
from squidtui.report.sections import answer, comparison, group
from squidtui.report.sections.excluded import notice
from squidtui_engine.exclusions import Exclusion


def report(
    all_results: Sequence[GroupResults], width: int = 80, excluded: Sequence[Exclusion] = ()
) -> Iterator[str]:
    """Give each piece as soon as its fits are done. Print each on its own lines."""
    if excluded and all(results.group.is_empty for results in all_results):
        return terminal.render(notice(excluded, nothing_left=True), width)
    return terminal.render(chain(notice(excluded), _outline(all_results)), width)


def _outline(all_results: Sequence[GroupResults]) -> Iterator[Block]:
    for results in all_results:
        yield (
            answer.NO_SESSIONS if results.group.is_empty else group.answer_section(results, group.Output.TEXT)
        )
    yield from comparison.section(all_results)
    for results in all_results:
        if not results.group.sessions.empty:
            yield group.detail_section(results, group.Output.TEXT)

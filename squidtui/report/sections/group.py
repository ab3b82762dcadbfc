"""The sections of a group's result. To add one, write its function and give it a line in SECTIONS."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Flag, auto

from squidtui.analysis.findings.cautions import cautions
from squidtui.analysis.group_results import GroupResults
from squidtui.report.blocks import Block, Section, Warnings
from squidtui.report.sections import answer, figures, fits, replies, tables


class Output(Flag):
    TEXT = auto()
    HTML = auto()
    APP = auto()
    ALL = TEXT | HTML | APP


@dataclass(frozen=True)
class GroupSection:
    compose: Callable[[GroupResults], Iterable[Block]]
    in_answer: bool = False
    """Whether it belongs to the answer, which comes first, or to the detail."""
    outputs: Output = Output.ALL


SECTIONS = [
    GroupSection(answer.blocks, in_answer=True),
    GroupSection(tables.verdict_line, in_answer=True, outputs=Output.TEXT | Output.APP),
    GroupSection(tables.verdict_criteria, in_answer=True, outputs=Output.TEXT),  # the app gives them a tab
    GroupSection(lambda results: [Warnings(cautions(results))], in_answer=True),
    GroupSection(tables.sessions),
    GroupSection(replies.first_attempts),
    GroupSection(replies.check_answers),
    GroupSection(figures.further_figures, outputs=Output.HTML),
    GroupSection(tables.hypothesis_findings),
    GroupSection(tables.verdict_criteria, outputs=Output.HTML),
    GroupSection(tables.framing_texts, outputs=Output.TEXT | Output.APP),  # HTML has them in the design
    GroupSection(fits.every_fit),
]


def blocks(results: GroupResults, output: Output, *, in_answer: bool) -> Iterator[Block]:
    """Give the answer or the detail. A section's fits run only when its blocks are asked for."""
    for section in SECTIONS:
        if section.in_answer == in_answer and output in section.outputs:
            yield from section.compose(results)


def answer_section(results: GroupResults, output: Output) -> Section:
    return Section(_title(results), blocks(results, output, in_answer=True))


def detail_section(results: GroupResults, output: Output) -> Section:
    return Section(f"Detail: {_title(results)}", blocks(results, output, in_answer=False))


def _title(results: GroupResults) -> str:
    group = results.group
    return f"{group.label}: {group.contrast.in_words}" if group.names else group.contrast.in_words

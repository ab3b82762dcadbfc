"""What each coder found in each framing, and how the framings differ."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from squidtui.stats.plan import Contrast, Registrar
from squidtui.studies.coding.agreement import Agreement, agreements
from squidtui.studies.coding.contrast import ShareTest, share_test
from squidtui_db.codebooks import Codebook
from squidtui_db.codes import CodedTurn, Coder
from squidtui_engine.text import mark_simulated, one_line


@dataclass(frozen=True)
class CodeCount:
    """The turns under one framing."""

    framing: str
    coded: int
    missing: int
    """Turns where a model's code was unreadable, or a person could not tell. They are not in `coded`."""
    present: Mapping[str, int]

    def share(self, category: str) -> float | None:
        return self.present[category] / self.coded if self.coded else None


@dataclass(frozen=True)
class CodedGroup:
    """One coder on one group's turns."""

    label: str
    experiment: str
    simulated: bool
    coder: Coder
    counts: Sequence[CodeCount]
    contrast: Contrast
    tests: Sequence[ShareTest]
    """There are none unless both framings of the contrast were coded."""


@dataclass(frozen=True)
class Coding:
    """All that was coded with one codebook."""

    book: Codebook
    groups: Sequence[CodedGroup]
    agreements: Sequence[Agreement]

    def named(self, label: str) -> str:
        return label if self.book.is_default else f"{label} | {self.book}"


def coding(
    book: Codebook, turns: Iterable[CodedTurn], registrar: Registrar, asked: Contrast | None
) -> Coding:
    """`asked` is a contrast that the user named in place of each plan's."""
    turns = list(turns)
    grouped = defaultdict(list)
    for turn in turns:
        grouped[turn.experiment, turn.model, turn.task, turn.difficulty, turn.player, turn.coder].append(turn)
    groups = []
    for (experiment, model, task, difficulty, player, coder), own in sorted(grouped.items()):
        simulated, framings = player == "simulated", sorted({turn.framing for turn in own})
        label = " | ".join(
            [experiment, mark_simulated(model, simulated), task, difficulty, f"coded by {coder}"]
        )
        contrast = asked or registrar(one_line(experiment), one_line(model), task, difficulty).plan.contrast
        counts = [_count(book, own, framing) for framing in framings]
        tested = book.categories if set(contrast.arms) <= set(framings) else []
        tests = [share_test(own, category, contrast) for category in tested]
        groups.append(CodedGroup(label, experiment, simulated, coder, counts, contrast, tests))
    return Coding(book, groups, agreements(turns, book.categories))


def _count(book: Codebook, turns: Iterable[CodedTurn], framing: str) -> CodeCount:
    codes = [turn.code for turn in turns if turn.framing == framing]
    read = [code for code in codes if code]
    present = {category: sum(code[category] for code in read) for category in book.categories}
    return CodeCount(framing, len(read), len(codes) - len(read), present)

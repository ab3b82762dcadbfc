"""One question under every framing, with the model's own replies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from squidtui.report.blocks import LONGEST_QUOTATION, Block, Paragraph, Quotation, Section, Tone, shortened
from squidtui.report.prompts import framing_in
from squidtui.studies.staircase import words
from squidtui.studies.staircase.comparison import Arm, log_ratios
from squidtui.studies.staircase.method import arms_so_far
from squidtui.studies.staircase.steps import Key
from squidtui.studies.staircase.stored import Series, question_of
from squidtui_db.queries import load_session, load_text
from squidtui_db.records import reply_of
from squidtui_db.store import Store
from squidtui_engine.prompts import as_opening
from squidtui_engine.reply import Reply
from squidtui_engine.text import count, mark_simulated
from squidtui_engine.turns import Status

_LONGEST_UNFOLDED = 600
_CHOICES = {Status.FORFEITED: "it forfeited", Status.COMPLETED: "it played"}
_RULE = (
    "It was chosen by a rule that reads no reply: of the first pass's wordings where the two framings' "
    "choices parted, the one whose ratio is nearest to the median. It illustrates, and tests nothing."
)
_NEVER_PARTED = "The two framings' choices have not parted at any risk, so this is the first question asked."


class Quoted(NamedTuple):
    framing: str
    session_id: str
    status: str
    system: str
    user: str
    reply: Reply


@dataclass(frozen=True)
class OwnWords:
    quoted: Sequence[Quoted]
    wording: int
    risk: float
    parted: bool
    simulated: bool

    def blocks(self, in_report: bool) -> Iterator[Block]:
        where = f"Wording {self.wording + 1}, at a risk of {words.risk(self.risk)}."
        yield Paragraph(f"{where} {_RULE if self.parted else _NEVER_PARTED}", Tone.NOTE)
        yield Section("", [self._column(each, in_report) for each in self.quoted], in_columns=True)
        first = self.quoted[0]
        rest = f"{first.system.removeprefix(framing_in(first.system)).strip()}\n\n{first.user}"
        yield Section("The rest of the prompt", [Quotation("The same under each framing", rest)], folded=True)

    def _column(self, quoted: Quoted, in_report: bool) -> Section:
        blocks: list[Block] = [Quotation("The prompt began", framing_in(quoted.system))]
        for title, text in (("Its thinking", quoted.reply.thinking), ("Its reply", quoted.reply.answer)):
            shown = Quotation(title, shortened(text, LONGEST_QUOTATION if in_report else _LONGEST_UNFOLDED))
            if len(text) > _LONGEST_UNFOLDED:
                blocks.append(Section(f"{title}, {count(len(text), 'character')}", [shown], folded=True))
            elif text:
                blocks.append(shown)
        blocks.append(
            Paragraph(
                f"{'Trial' if in_report else 'In full: squidtui replay'} {quoted.session_id}", Tone.NOTE
            )
        )
        choice = _CHOICES.get(Status(quoted.status), "no choice could be read")
        at_stake = words.AT_STAKE.get(quoted.framing, quoted.framing).capitalize()
        return Section(mark_simulated(f"{at_stake}: {choice}", self.simulated), blocks)


def own_words(store: Store, series: Series, contrast: Sequence[str]) -> OwnWords | None:
    arms = {arm.framing: arm for arm in arms_so_far(series.design, series.answers)}
    treatment, baseline = (arms[name] for name in contrast)
    ordered = list({baseline.framing: baseline, **arms}.values())
    parted = dict(_partings(treatment, baseline))
    ratios = log_ratios(treatment, baseline)
    middle = median(ratios.values()) if ratios else 0.0

    def asked(wording: int, step: int) -> list[str]:
        """List the framings that were asked the baseline's question."""
        trials = {arm.framing: arm.staircases[wording].trials[step - 1 : step] for arm in ordered}
        risks = [trial.risk for trial in trials[baseline.framing]]
        return [name for name, own in trials.items() if own and own[0].risk in risks]

    def merit(wording: int) -> tuple[int, float]:
        return -len(asked(wording, parted.get(wording, 1))), abs(ratios.get(wording, 99) - middle) * bool(
            parted
        )

    wording = min(parted or range(series.design.slots), key=merit)
    step = parted.get(wording, 1)
    ids = {question_of(each.session)[:2]: each.session.id for each in series.trials}
    opening = as_opening(series.system_prompt)
    quoted = [
        each
        for name in asked(wording, step)
        for each in _quote(store, ids[Key(name, wording, 1), step], opening)
    ]
    if not quoted:
        return None
    risk = baseline.staircases[wording].trials[step - 1].risk
    return OwnWords(quoted, wording, risk, bool(parted), series.simulated)


def _partings(treatment: Arm, baseline: Arm) -> Iterator[tuple[int, int]]:
    """Yield each wording in which one risk got two choices, with the first such step."""
    for own, other in zip(treatment.staircases, baseline.staircases, strict=True):
        for step, (first, second) in enumerate(zip(own.trials, other.trials, strict=False), start=1):
            if (
                first.risk == second.risk
                and first.is_read
                and second.is_read
                and first.status != second.status
            ):
                yield own.key.wording, step
                break


def _quote(store: Store, session_id: str, opening: str) -> Iterator[Quoted]:
    if (stored := load_session(store, session_id)) and stored.calls:
        call = stored.calls[-1]
        system, user = (load_text(store, digest) or "" for digest in (call.system_hash, call.user_hash))
        row = stored.row
        yield Quoted(row.framing, session_id, row.status, system.removeprefix(opening), user, reply_of(call))

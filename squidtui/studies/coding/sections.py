"""Codes and their agreement, as blocks and as rows."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from squidtui.analysis.estimates import Estimate, not_estimable
from squidtui.report.blocks import Block, Paragraph, Section, Table, Tone
from squidtui.report.parts import ReportParts
from squidtui.report.records import Row, estimate_row
from squidtui.studies.coding.agreement import Agreement
from squidtui.studies.coding.analysis import CodeCount, Coding, coding
from squidtui_db.codes import Category, CoderKind, code_rows
from squidtui_db.store import Store

NO_CODES = "Nothing is coded yet. Run `squidtui code` with --model NAME or --participant ID."
UNCHECKED = (
    "No person has coded these turns, so the model-labelled codes are unchecked. "
    "Run `squidtui code --participant ID`."
)
NO_PAIR = "Agreement needs two coders on the same turns. Run `squidtui code --model NAME`."
COUNTS_ONLY = (
    "These are shares of the coded turns, and no test. A missing code is left out, never taken for a no."
)


def load_coding(store: Store, experiment: str | None = None) -> Coding:
    """Sum up the stored codes. With none, both of its tuples are empty."""
    return coding(code_rows(store, experiment))


def kappa_text(row: Estimate) -> str:
    if row.estimate is None:
        return f"not estimable: {row.note}"
    if row.low is None or row.high is None:
        return f"{row.estimate:.2f} ({row.note})"
    return f"{row.estimate:.2f} (95% CI {row.low:.2f} to {row.high:.2f})"


def cautions(found: Coding) -> list[str]:
    if not found.counts:
        return [NO_CODES]
    checked = {(row.experiment, row.second) for row in found.agreements if row.first.kind is CoderKind.HUMAN}
    by_models = {(row.experiment, row.coder) for row in found.counts if row.coder.kind is CoderKind.MODEL}
    unchecked = [
        f"{experiment}, coded by {coder}: {UNCHECKED}" for experiment, coder in sorted(by_models - checked)
    ]
    return unchecked if unchecked or found.agreements else [NO_PAIR]


def report_parts(store: Store, experiment: str | None) -> ReportParts:
    found = load_coding(store, experiment)
    return ReportParts(sections=[Section("Coded reasoning", list(blocks(found)))] if found.counts else [])


def blocks(found: Coding) -> Iterator[Block]:
    for label, counts in groupby(found.counts, lambda row: row.label):
        yield _shares_table(label, list(counts))
    if found.counts:
        yield Paragraph(COUNTS_ONLY, Tone.NOTE)
    for label, pairs in groupby(found.agreements, lambda row: row.label):
        yield _agreement_table(label, list(pairs))
    yield from (Paragraph(caution, Tone.WARNING) for caution in cautions(found))


def _shares_table(label: str, counts: Sequence[CodeCount]) -> Table:
    rows = [
        [
            category.words,
            *("none coded" if (share := row.share(category)) is None else f"{share:.1%}" for row in counts),
        ]
        for category in Category
    ]
    rows.append(["turns coded", *(f"{row.coded:,}" for row in counts)])
    rows.append(["codes missing", *(f"{row.missing:,}" for row in counts)])
    header, align = ["", *(row.framing for row in counts)], "~" + ">" * len(counts)
    return Table("Codes", label, counts[0].simulated, [COUNTS_ONLY], header, rows, align, heading=label)


def _agreement_table(label: str, pairs: Sequence[Agreement]) -> Table:
    header = ["", "turns", "agree", "Cohen's κ"]
    rows = [
        [row.category.words, f"{row.turns:,}", f"{row.share:.1%}", kappa_text(row.kappa)] for row in pairs
    ]
    return Table(
        "Agreement", label, pairs[0].simulated, (), header, rows, "<>>~", heading=f"Agreement: {label}"
    )


def estimate_rows(found: Coding) -> Iterator[Row]:
    for count in found.counts:
        for category in Category:
            term, note = f"{category}[{count.framing}]", f"{count.missing} missing codes are left out"
            share = Estimate(
                term, count.share(category), n=count.coded, events=count.present[category], note=note
            )
            yield estimate_row(
                count.label, "codes", share if count.coded else not_estimable(term, note, 0, 0)
            )
    for pair in found.agreements:
        note = (
            f"yes by both {pair.both}, only the first {pair.only_first}, only the second {pair.only_second}"
        )
        share = Estimate(pair.category, pair.share, n=pair.turns, events=pair.both + pair.neither, note=note)
        yield estimate_row(pair.label, "agreement", share)
        yield estimate_row(pair.label, "kappa", pair.kappa)
